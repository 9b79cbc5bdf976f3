package gate

// Blame finds, for each property that a change breaks, a smallest set of its edits
// that breaks the property when it alone is applied to the base.
//
// Breaking is not monotonic: one edit can mend what another breaks, and half of a
// refactoring can break anything. So sets are tried in order of size, in three steps.
//
//  1. Find a first answer cheaply. If replaying the property's trace shows the
//     violation, take the smallest set under which the trace still happens and without
//     which it does not. Otherwise reuse a set that another property blamed, or else
//     take all the edits.
//  2. Search each smaller set, since fewer edits may break the property on another run.
//     One search of a set serves all the properties, and a set that changes nothing needs none.
//     Where a replay can tell, that run must also happen under the candidate.
//  3. If step 2 reaches its limit, minimise the first answer, and say in the summary
//     that a smaller set may exist.
//
// Every answer was seen to break its property. It is smallest unless the summary says
// otherwise. Blame never affects the verdict.

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/minimize"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// The most sets of edits to try in order of size for one property: by replaying
// its trace, which is quick, and by a search.
const (
	maxReplays  = 600
	maxSearches = 40
)

const smallerSet = "the search for a still smaller set to blame"

// A set is some of a patch's edits, as ascending indexes.
type set = []int

// A blamer applies some of a change's edits to the base, and sees what breaks.
type blamer struct {
	*run
	patch subject.Patch
	all   set
	// whole is the candidate. No other set's subject is kept, since each can take
	// megabytes and thousands are tried.
	whole *subject.Subject
	// searched has what the searches of each set have found, by property.
	searched map[string]map[string]answer
	// unblamed has the broken property in hand, and those that come after it.
	unblamed []report.Property
	blamed   []set
}

// blame finds a smallest set of edits for each property that the change breaks.
func (g *run) blame(ctx context.Context, patch subject.Patch) {
	b := blamer{run: g, patch: patch, whole: g.candidate.Bare(), searched: map[string]map[string]answer{}}
	for i := range patch.Edits {
		b.all = append(b.all, i)
	}
	var lost []report.Property
	for _, p := range g.report.Violations() {
		switch was := outcome(g.before, p.Name); {
		case was.Verdict == invariants.Violated:
			g.alreadyBroken++
		case was.Verdict.Passed(), was.Name == "": // the second is a new invariant
			lost = append(lost, p)
		}
	}
	change := g.report.Change
	for k, p := range lost {
		b.unblamed = lost[k:]
		edits := b.smallest(ctx, p)
		if ctx.Err() != nil {
			g.cutShort("the search for blame")
			return
		}
		i := slices.IndexFunc(b.blamed, func(other set) bool { return slices.Equal(other, edits) })
		if i < 0 {
			i = len(b.blamed)
			b.blamed = append(b.blamed, edits)
			change.Blame = append(change.Blame, report.Blame{Edits: []report.Finding{}})
			for _, e := range edits {
				change.Blame[i].Edits = append(change.Blame[i].Edits, patch.Edits[e])
			}
		}
		change.Blame[i].Properties = append(change.Blame[i].Properties, p.Name)
	}
}

// replayable reports whether running p's trace again shows whether p is broken.
func replayable(p report.Property) bool {
	return p.Trace != nil && (p.Kind == invariants.KindAlways || p.Kind == invariants.KindStep)
}

func (b *blamer) smallest(ctx context.Context, p report.Property) set {
	best, breaks := b.all, func(edits set) bool { return b.breaksInSearch(ctx, edits, p) }
	if replayable(p) {
		best = b.byReplay(ctx, p.Trace)
	} else if i := slices.IndexFunc(b.blamed, breaks); i >= 0 {
		best = b.blamed[i]
	}
	// Fewer edits may break the property on another run.
	fewer, triedAll := b.firstOf(ctx, len(best)-1, maxSearches, breaks)
	switch {
	case fewer != nil:
		return fewer
	case triedAll:
		return best
	}
	b.cutShort(smallerSet)
	return minimize.Run(ctx, best, minimize.NonEmpty(breaks))
}

// byReplay returns few edits with which the base takes the violating run t.
//
// Half of a refactoring can break anything, so it prefers a set without which
// the candidate is rid of the run.
func (b *blamer) byReplay(ctx context.Context, t *traces.Trace) set {
	suffices := func(edits set) bool { return reproduces(b.apply(edits), t) }
	causes := func(edits set) bool {
		rest := slices.DeleteFunc(slices.Clone(b.all), func(e int) bool { return slices.Contains(edits, e) })
		return suffices(edits) && !suffices(rest)
	}
	cause, _ := b.firstOf(ctx, len(b.all)-1, maxReplays, causes)
	if cause == nil {
		cause = b.all
	}
	return minimize.Run(ctx, cause, minimize.NonEmpty(suffices))
}

// firstOf returns the first set of up to most edits that passes the test, trying
// the small ones first and no more than limit. decided is false if it gave up.
func (b *blamer) firstOf(ctx context.Context, most, limit int, test func(set) bool) (found set, decided bool) {
	for edits := range subsets(len(b.all), most) {
		limit--
		if limit < 0 || ctx.Err() != nil {
			return nil, false
		}
		if test(edits) {
			return edits, true
		}
	}
	return nil, true
}

// breaksInSearch reports whether a search finds p broken in the base with the
// edits, and, where a replay can tell, on a run that the candidate takes too.
func (b *blamer) breaksInSearch(ctx context.Context, edits set, p report.Property) bool {
	if len(edits) == len(b.all) {
		return true
	}
	key := fmt.Sprint(edits)
	if b.searched[key] == nil {
		b.searched[key] = map[string]answer{}
	}
	known := b.searched[key]
	for known[p.Name] == unasked {
		b.search(ctx, edits, p, known)
	}
	if known[p.Name] == undecided {
		b.cutShort(smallerSet)
	}
	return known[p.Name] == broken
}

// An answer says whether a set of edits breaks a property.
type answer uint8

const (
	unasked answer = iota
	kept
	broken
	undecided
)

// search adds at least one answer for a set. It asks about all the properties that one search can decide
// along with p. If they can be replayed it stops at the first violation, since a faulty set can have
// far more states, and the others may be left unasked.
func (b *blamer) search(ctx context.Context, edits set, p report.Property, known map[string]answer) {
	var names []string
	for _, other := range b.unblamed {
		if other.Model == p.Model && replayable(other) == replayable(p) && known[other.Name] == unasked {
			names, known[other.Name] = append(names, other.Name), kept
		}
	}
	edited, err := b.patch.Apply(edits)
	if err != nil || b.unchanged(p.Model, edited) { // the base keeps them, or lacks them
		return
	}
	s := edited.Bare()
	if !replayable(p) && b.shortcuts.Reduced != nil { // no trace is needed
		s = b.shortcuts.Reduced(edited)
	}
	has, _ := subject.Planned(s, subject.Plan{Models: []string{p.Model}}) // a source that cannot be built breaks nothing
	names = slices.DeleteFunc(names, func(name string) bool {
		return !slices.ContainsFunc(has, func(info invariants.Info) bool { return info.Name == name })
	})
	if len(names) == 0 {
		return
	}
	r := b.check(ctx, s, names, replayable(p))
	stoppedEarly := r != nil && replayable(p) && len(r.Violations()) > 0
	for _, name := range names {
		switch found := outcome(r, name); {
		case found.Verdict == invariants.Violated && (!replayable(p) || reproduces(b.whole, found.Trace)):
			known[name] = broken
		case found.Verdict == invariants.Undecided && stoppedEarly:
			known[name] = unasked
		case found.Verdict == invariants.Undecided && found.Name != "":
			known[name] = undecided
		}
	}
}

// apply returns the base with a set of edits, or nil if that is no valid source.
func (b *blamer) apply(edits set) *subject.Subject {
	edited, err := b.patch.Apply(edits)
	if err != nil {
		return nil
	}
	return edited.Bare()
}

func reproduces(s *subject.Subject, t *traces.Trace) bool {
	if s == nil {
		return false
	}
	replayed, err := s.Replay(t)
	return err == nil && replayed.Status == traces.Reproduced
}

// subsets yields the sets of one to most of n edits, the small ones first.
func subsets(n, most int) iter.Seq[set] {
	return func(yield func(set) bool) {
		var extend func(chosen set, from, size int) bool
		extend = func(chosen set, from, size int) bool {
			if len(chosen) == size {
				return yield(slices.Clone(chosen))
			}
			for e := from; e <= n-(size-len(chosen)); e++ {
				if !extend(append(chosen, e), e+1, size) {
					return false
				}
			}
			return true
		}
		for size := 1; size <= most; size++ {
			if !extend(nil, 0, size) {
				return
			}
		}
	}
}
