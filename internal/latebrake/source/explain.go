package source

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/minimize"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/traces"
)

// references are the proved policies that a faulty one is compared with, in order.
var references = sync.OnceValue(func() []*policy.Policy {
	var all []*policy.Policy
	for _, name := range []string{policy.Default, "deferred-recovery"} {
		if p, err := policy.Load(name); err == nil {
			all = append(all, p)
		}
	}
	return all
})

// nearestFirst puts the reference for late recoveries first if p has those. The other
// would blame the lines that make them safe. A proved built-in with features that p extends comes before both.
func nearestFirst(p *policy.Policy) []*policy.Policy {
	all := slices.Clone(references())
	if p.Assume.LateRecovery {
		slices.Reverse(all)
	}
	for _, b := range policy.Builtins() {
		if p.Features == nil || b.Fault || !slices.Contains(p.Sources, b.Source) {
			continue
		}
		if base, err := policy.Load(b.Name); err == nil && base.Features != nil {
			all = slices.Insert(all, 0, base)
		}
	}
	return all
}

// An explainer says of a path what went wrong, which lines let it, and how to declare that it is meant.
type explainer[S any] func(model.Path[S]) (summary string, causes []model.Note, advice *model.Advice)

// explained returns m with stories that say what went wrong and which lines let it.
//
// A fault often lies steps before the violation, so the lines that come first are
// found by experiment: they are the fewest that, when replaced by those of a
// proved policy, let the same events keep the promise.
func explained[S any](m model.Machine[S], p *policy.Policy, explain explainer[S], build builder[S]) model.Machine[S] {
	narrate, proved := m.Narrate, sync.OnceValue(func() []*policy.Policy { return nearestFirst(p) })
	m.Narrate = func(path model.Path[S]) model.Story {
		story := narrate(path)
		story.Summary, story.Causes, story.Advice = explain(path)
		if story.Summary == "" || path.Failed || needsSearch(p, path.Property) {
			return story
		}
		init := slices.IndexFunc(m.Init, func(s S) bool { return sameFields(m, &s, &path.States[0]) })
		repaired := func(d policy.Document) bool { return keeps(d, build, init, path) }
		if retuned := adviseRetuning(p, repaired); retuned != nil {
			story.Advice = retuned
		}
		for _, reference := range proved() {
			if repairs := minimalRepair(p, reference, repaired); repairs != nil {
				story.Causes = append(repairs, slices.DeleteFunc(story.Causes, func(n model.Note) bool {
					return slices.ContainsFunc(repairs, func(c model.Note) bool { return c.File == n.File && c.Line == n.Line })
				})...)
				break
			}
		}
		return story
	}
	return m
}

// needsSearch reports whether the name is that of a promise of p's own which no one run can keep.
func needsSearch(p *policy.Policy, name string) bool {
	return p.Features != nil && slices.ContainsFunc(p.Features.Properties, func(own *packed.Property) bool {
		return own.Name == name && own.Kind != invariants.KindStep && own.Kind != invariants.KindAlways
	})
}

// adviseRetuning returns the fewest lines of [promises] that satisfy repaired once they have
// the policy's own numbers, or nil if there are none.
func adviseRetuning(p *policy.Policy, repaired func(policy.Document) bool) *model.Advice {
	var retuned []policy.Entry
	settings := policy.Vocabulary().Settings
	for _, own := range settings {
		e, stated := p.Find(own.Key)
		table, name := e.Split()
		i := slices.IndexFunc(settings, func(s policy.Setting) bool {
			return s.Key == policy.PromiseTable+"."+name || s.Key == policy.PromiseTable+"."+table+"_"+name
		})
		if stated && table != policy.PromiseTable && i >= 0 && settings[i].Number(p) != own.Number(p) {
			retuned = append(retuned, policy.Entry{Key: settings[i].Key, At: e.At, Value: e.Value})
		}
	}
	suffice := func(entries []policy.Entry) bool { return repaired(p.With(entries...)) }
	if retuned == nil || !suffice(retuned) {
		return nil
	}
	advice, keys := &model.Advice{Lines: []string{"[" + policy.PromiseTable + "]"}}, []string(nil)
	for _, e := range minimize.DropBlocks(context.Background(), retuned, 1, minimize.NonEmpty(suffice)) {
		_, name := e.Split()
		advice.Lines, keys = append(advice.Lines, name+" = "+e.Written()), append(keys, e.Key)
	}
	advice.Text = "If the retuning is deliberate, the promise must follow it: set " + strings.Join(keys, " and ") + ". The gate takes that for a weakening, to be accepted."
	return advice
}

func sameFields[S any](m model.Machine[S], a, b *S) bool {
	return !slices.ContainsFunc(m.Fields, func(f model.Field[S]) bool { return !f.Get(a).Equal(f.Get(b)) })
}

// keeps reports whether, under d, the path's events do not break its property.
// An event that can no longer happen ends the run. For a property that only a
// search can judge, it reports false.
func keeps[S any](d policy.Document, build builder[S], init int, path model.Path[S]) bool {
	p, err := policy.Compile(d)
	if err != nil {
		return false
	}
	m, props := build(p)
	props = slices.DeleteFunc(props, func(prop invariants.Property[S]) bool {
		info := prop.Info()
		return info.Name != path.Property || info.Kind != invariants.KindStep && info.Kind != invariants.KindAlways
	})
	player, err := traces.Start(m, init, props...)
	if err != nil || len(props) == 0 {
		return false
	}
	for _, action := range path.Actions {
		if len(player.Findings()) > 0 {
			break
		}
		if err := player.Fire(action); err != nil {
			break
		}
	}
	return len(player.Findings()) == 0
}

// minimalRepair returns a note for each of a minimal set of d's entries that satisfy repaired
// once they are the reference's. It returns nil if there is no such set.
func minimalRepair(p, reference *policy.Policy, repaired func(policy.Document) bool) []model.Note {
	var missing, differing []policy.Entry
	d := p.Document
	for _, theirs := range reference.Entries {
		table, _ := theirs.Split()
		switch own, ok := d.Find(theirs.Key); {
		case table == policy.AssumeTable, table == policy.PromiseTable, table == policy.WaiverTable:
		case !ok:
			missing = append(missing, theirs)
		case p.Features != nil && (ofSpec(table) || servesFeature(own, theirs, p, reference)):
		case own.Written() != theirs.Written():
			differing = append(differing, theirs)
		}
	}
	d = d.With(missing...)
	suffice := func(entries []policy.Entry) bool { return repaired(d.With(entries...)) }
	if differing == nil || !suffice(differing) {
		return nil
	}
	slices.Reverse(differing) // so that the later entries are dropped first
	differing = minimize.DropBlocks(context.Background(), differing, 1, minimize.NonEmpty(suffice))
	slices.Reverse(differing)
	var notes []model.Note
	for _, theirs := range differing {
		own, _ := d.Find(theirs.Key)
		at, difference := contrast(own, theirs)
		notes = append(notes, model.Note{Span: at, Role: model.Decided,
			Text: fmt.Sprintf("%s %s, and keeps the promise on these events", reference.Name, difference)})
	}
	return notes
}

// ofSpec reports whether a table has declarations, the world or promises, none of which a repair may touch.
func ofSpec(table string) bool {
	return table != policy.GateTable && table != policy.HandlerTable &&
		slices.ContainsFunc(lang.PolicyTables(), func(t lang.MachineTable) bool { return t.Name == table })
}

var word = regexp.MustCompile(`\w+`)

// servesFeature reports whether an entry of p has something that the reference knows nothing of,
// so that theirs in its place would drop a feature.
func servesFeature(own, theirs policy.Entry, p, reference *policy.Policy) bool {
	added := map[string]bool{policy.AddPenalty.String(): true, policy.Press.String(): true}
	for _, e := range p.Entries {
		if _, known := reference.Find(e.Key); !known {
			_, name := e.Split()
			added[name] = true
		}
	}
	for _, name := range word.FindAllString(theirs.Written(), -1) {
		delete(added, name)
	}
	return slices.ContainsFunc(word.FindAllString(own.Written(), -1), func(name string) bool { return added[name] })
}

// contrast points at what is different in own, and says how theirs differs.
func contrast(own, theirs policy.Entry) (at model.Span, difference string) {
	if own.Value.Items == nil && theirs.Value.Items == nil {
		at = own.Value.Text.Span()
		if at.Line == 0 {
			at = own.Value.At
		}
		return at, "has " + theirs.Written() + " here"
	}
	at = own.At
	added, dropped := only(own, theirs), only(theirs, own)
	if added != nil {
		at = added[0].Text.Span()
	}
	switch {
	case added == nil && dropped == nil:
		return at, "has the order " + quoted(theirs.Value.Items)
	case added == nil:
		return at, "also has " + quoted(dropped) + " here"
	case dropped == nil:
		return at, "does not have " + quoted(added)
	}
	return at, "has " + quoted(dropped) + " instead"
}

// only returns the items of a's list that b's lacks.
func only(a, b policy.Entry) []policy.Value {
	var items []policy.Value
	for _, item := range a.Value.Items {
		if !slices.ContainsFunc(b.Value.Items, func(other policy.Value) bool { return quote(other) == quote(item) }) {
			items = append(items, item)
		}
	}
	return items
}

func quote(v policy.Value) string { return policy.Entry{Value: v}.Written() }

func quoted(items []policy.Value) string {
	const most = 20
	var texts []string
	for _, item := range items[:min(len(items), most)] {
		texts = append(texts, quote(item))
	}
	if len(items) > most {
		texts = append(texts, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(texts, ", ")
}
