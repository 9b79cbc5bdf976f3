package gate

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/models"
	"github.com/latebrake-tools/modelcheck/internal/minimize"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/diff"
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
	*judge
	patch *diff.Patch
	all   set
	// A compiled policy can take megabytes and thousands are tried, so only the
	// candidate's is kept.
	whole *mixture
	// searched has what a search of each set found of the properties in together.
	searched map[string]map[string]report.Property
	// together names the broken properties that only a complete search decides.
	// One search of a mixture serves them all.
	together []string
	blamed   []set
}

// A mixture is the base with a set of edits. It is nil if that is no policy.
type mixture struct {
	policy  *policy.Policy
	subject *subject.Subject
}

// blame finds a smallest set of edits for each property that the change breaks.
func (j *judge) blame(ctx context.Context, patch *diff.Patch, before *report.Report) {
	b := blamer{judge: j, patch: patch, whole: &mixture{j.candidate, models.Bare(j.candidate)}, searched: map[string]map[string]report.Property{}}
	for i := range patch.Edits {
		b.all = append(b.all, i)
	}
	var broken []report.Property
	for _, p := range j.r.Violations() {
		switch was := outcome(before, p.Name); {
		case was.Verdict == invariants.Violated:
			j.alreadyBroken++
		case was.Verdict.Passed(), was.Name == "": // the second is a new invariant
			if broken = append(broken, p); !replayable(p) {
				b.together = append(b.together, p.Name)
			}
		}
	}
	change := j.r.Change
	for _, p := range broken {
		edits := b.smallest(ctx, p)
		if ctx.Err() != nil {
			j.cutShort("the search for blame")
			return
		}
		i := slices.IndexFunc(b.blamed, func(other set) bool { return slices.Equal(other, edits) })
		if i < 0 {
			i, b.blamed, change.Blame = len(b.blamed), append(b.blamed, edits), append(change.Blame, report.Blame{Edits: []report.Finding{}})
			for _, e := range edits {
				change.Blame[i].Edits = append(change.Blame[i].Edits, report.Finding(patch.Edits[e]))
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
	switch fewer, triedAll := b.firstOf(ctx, len(best)-1, maxSearches, breaks); {
	case fewer != nil:
		return fewer
	case triedAll:
		return best
	}
	b.cutShort(smallerSet)
	return shrink(ctx, best, breaks)
}

// byReplay returns few edits with which the base takes the violating run t.
//
// Half of a refactoring can break anything, so it prefers a set without which
// the candidate is rid of the run.
func (b *blamer) byReplay(ctx context.Context, t *traces.Trace) set {
	suffices := func(edits set) bool { return b.mix(edits).reproduces(t) }
	causes := func(edits set) bool {
		rest := slices.DeleteFunc(slices.Clone(b.all), func(e int) bool { return slices.Contains(edits, e) })
		return suffices(edits) && !suffices(rest)
	}
	cause, _ := b.firstOf(ctx, len(b.all)-1, maxReplays, causes)
	if cause == nil {
		cause = b.all
	}
	return shrink(ctx, cause, suffices)
}

// firstOf returns the first set of up to most edits that passes the test, trying
// the small ones first and no more than limit. decided is false if it gave up.
func (b *blamer) firstOf(ctx context.Context, most, limit int, test func(set) bool) (found set, decided bool) {
	for edits := range subsets(len(b.all), most) {
		if limit--; limit < 0 || ctx.Err() != nil {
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
	var found report.Property
	if !replayable(p) {
		found = b.searchTogether(ctx, edits)[p.Name]
	} else if m := b.mix(edits); m != nil {
		found = outcome(b.check(ctx, m.policy, []string{p.Name}, true), p.Name)
	}
	if found.Name != "" && found.Verdict == invariants.Undecided {
		b.cutShort(smallerSet)
	}
	return found.Verdict == invariants.Violated && (!replayable(p) || b.whole.reproduces(found.Trace))
}

func (b *blamer) searchTogether(ctx context.Context, edits set) map[string]report.Property {
	key := fmt.Sprint(edits)
	if b.searched[key] != nil {
		return b.searched[key]
	}
	found := map[string]report.Property{}
	if m := b.mix(edits); m != nil {
		r := b.check(ctx, m.policy, b.together, false)
		for _, name := range b.together {
			p := outcome(r, name)
			p.Trace = nil
			found[name] = p
		}
	}
	b.searched[key] = found
	return found
}

func (b *blamer) mix(edits set) *mixture {
	p, err := b.patch.Apply(edits)
	if err != nil {
		return nil
	}
	return &mixture{p, models.Bare(p)}
}

func (m *mixture) reproduces(t *traces.Trace) bool {
	if m == nil {
		return false
	}
	replayed, err := m.subject.Replay(t)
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
		for size := 1; size <= most && extend(nil, 0, size); size++ {
		}
	}
}

// shrink drops edits for as long as the rest still pass the test.
func shrink(ctx context.Context, edits set, test func(set) bool) set {
	return minimize.Run(ctx, edits, func(fewer set) (set, bool) { return fewer, len(fewer) > 0 && test(fewer) })
}
