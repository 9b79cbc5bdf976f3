package diff

// This file compares two policies of which at least one has features. Both are compiled as such,
// and compared as machines are. The settings are compared as in format 1, and so is each
// invariant that format 1 could express (shadow.go).

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/cone"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/influence"
	machine "github.com/latebrake-tools/modelcheck/internal/machine/diff"
	"github.com/latebrake-tools/modelcheck/internal/machine/meaning"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/report"
)

// features is the part of a [Comparison] that only such policies have.
type features struct {
	*machine.Comparison // nil if one of the two cannot be compiled as a policy with features
	fault               error
	verdict             *machine.Verdict // once needed
}

// typed returns p as a policy with features.
func typed(p *policy.Policy) (*policy.Policy, error) {
	if p.Features != nil {
		return p, nil
	}
	return rebuilt(p, p.Entries)
}

// rebuilt returns p with other entries, as a policy with features.
func rebuilt(p *policy.Policy, entries []policy.Entry) (*policy.Policy, error) {
	d := p.Document
	d.Entries, d.Dialect.Typed = entries, true
	return policy.Compile(d)
}

// rebuiltOrSame is rebuilt for a variant that only makes a comparison sharper, and may be nil.
func rebuiltOrSame(p *policy.Policy, entries []policy.Entry) *policy.Policy {
	if entries == nil {
		return p
	} else if variant, err := rebuilt(p, entries); err == nil {
		return variant
	}
	return p
}

// fileOf writes each latch as the state that it is.
func fileOf(p *policy.Policy) machine.File {
	entries := slices.Clone(p.Entries)
	for i, e := range entries {
		if table, name := e.Split(); table == policy.LatchTable {
			entries[i] = policy.Entry{Key: lang.StateTable + "." + name, At: e.At, Value: text("bool", e)}
		}
	}
	return machine.File{Entries: entries, Machine: p.Features.Machine, Check: func(entries []lang.Entry) (*lang.Machine, error) {
		variant, err := rebuilt(p, entries)
		if err != nil {
			return nil, err
		}
		return variant.Features.Machine, nil
	}}
}

func text(s string, at policy.Entry) policy.Value {
	return policy.Value{Kind: tomldoc.String, At: at.At, Text: tomldoc.Placed(s, at.At)}
}

func compareFeatures(base, candidate *policy.Policy) *Comparison {
	old, err := typed(base)
	new := candidate
	if err == nil {
		new, err = typed(candidate)
	}
	if err != nil {
		return &Comparison{old: &side{Policy: base}, new: &side{Policy: candidate}, features: &features{fault: err}}
	}
	f := &features{Comparison: machine.Compare(fileOf(old), fileOf(new))}
	return &Comparison{old: &side{Policy: rebuiltOrSame(old, f.Base())}, new: &side{Policy: new}, features: f}
}

// Candidate returns the candidate. If either policy has features, it and [Comparison.Base] are
// both compiled as such, unless one cannot be.
func (c *Comparison) Candidate() *policy.Policy { return c.new.Policy }

func (f *features) judged() *machine.Verdict {
	if f.verdict == nil {
		f.verdict = new(f.Judge())
	}
	return f.verdict
}

// Resized returns [Comparison.Base] with those of the candidate's constants and types that are weakenings.
func (c *Comparison) Resized() *policy.Policy {
	if c.features == nil || c.features.fault != nil {
		return c.old.Policy
	}
	return rebuiltOrSame(c.old.Policy, c.features.judged().Base)
}

func editsOf(findings []report.Finding) (edits []Edit) {
	for _, f := range findings {
		edits = append(edits, Edit(f))
	}
	return edits
}

func (f *features) uncompared() []Edit {
	return []Edit{{Kind: "file", Subject: "base", Details: strings.Split(f.fault.Error(), "\n"),
		Message: "The two policies cannot be compared, since the one with no features is not valid in format 2."}}
}

func (f *features) edits() []Edit {
	if f.fault != nil {
		return f.uncompared()
	}
	return editsOf(f.Edits())
}

func (c *Comparison) featurePatch() *Patch {
	if c.features.fault != nil {
		return &Patch{Edits: c.features.uncompared(), c: c, mixed: func([]int) (*policy.Policy, error) { return c.old.Policy, nil }}
	}
	patch := c.features.Patch()
	return &Patch{Edits: editsOf(patch.Edits), c: c, mixed: func(chosen []int) (*policy.Policy, error) { return rebuilt(c.new.Policy, patch.Apply(chosen)) }}
}

// featureWeakenings returns all but those of the settings.
func (c *Comparison) featureWeakenings() []Edit {
	if c.features.fault != nil {
		return c.features.uncompared()
	}
	list := slices.DeleteFunc(editsOf(c.features.judged().Weakenings), func(e Edit) bool { return tableOf(e.Subject) == policy.DenialTable })
	list = slices.Concat(c.denials(), list, c.presses(), c.newFairness())
	for _, old := range c.old.Features.Machine.Promises {
		new := promiseOf(c.new.Policy, old.Key())
		if old.Table != policy.InvariantTable || new == nil {
			continue
		}
		listed := slices.IndexFunc(list, func(e Edit) bool { return e.Subject == old.Key() })
		switch e, weakened := c.shadowed(old, new); {
		case weakened && listed < 0:
			list = append(list, e)
		case weakened:
			list[listed] = e
		case !weakened && listed >= 0 && isPlain(old) && isPlain(new):
			list = slices.Delete(list, listed, listed+1)
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(list, func(e Edit) bool {
		repeated := seen[e.Subject]
		seen[e.Subject] = true
		return repeated
	})
}

func promiseOf(p *policy.Policy, key string) *lang.Promise {
	promises := p.Features.Machine.Promises
	if i := slices.IndexFunc(promises, func(p *lang.Promise) bool { return p.Key() == key }); i >= 0 {
		return promises[i]
	}
	return nil
}

func denialOf(p *policy.Policy, name string) *lang.Denial {
	denials := p.Features.Machine.Host.Denials
	if i := slices.IndexFunc(denials, func(d *lang.Denial) bool { return d.Name == name }); i >= 0 {
		return denials[i]
	}
	return nil
}

// denials returns a weakening for each that is new or gone, or that may hold at other times.
func (c *Comparison) denials() (list []Edit) {
	was, is := influence.Of(c.old.Policy), influence.Of(c.new.Policy)
	oldForm, newForm := meaning.Of(c.old.Features.Machine), meaning.Of(c.new.Features.Machine)
	for _, new := range c.new.Features.Machine.Host.Denials {
		key, old := new.Key(), denialOf(c.old.Policy, new.Name)
		differs := func(field string) bool {
			part := meaning.Part{Key: key, Field: field}
			return oldForm.Parts[part] != newForm.Parts[part]
		}
		// behind says what has changed among all that two conditions depend on.
		behind := func(old, new *lang.Expr) string {
			before, after := meaning.Roots{Reads: []*lang.Expr{old}}, meaning.Roots{Reads: []*lang.Expr{new}}
			if was.Sum(before) == is.Sum(after) {
				return ""
			}
			return changedParts(was.Of(before).Form(), is.Of(after).Form(), func(key string) bool { return oldForm.Entries[key] != newForm.Entries[key] })
		}
		owed := func(things uint32, format string, args ...any) {
			e := c.edit("invariant", key, "%s %s. While %s, the player is no longer owed:", key, fmt.Sprintf(format, args...), new.May.Written())
			e.Details = deniable(things)
			list = append(list, e)
		}
		promised := func(format string, args ...any) {
			list = append(list, c.edit("invariant", key, "%s %s, so it may promise less.", key, fmt.Sprintf(format, args...)))
		}
		switch {
		case old == nil:
			owed(new.Denies, "is a new reason to stop the player")
		case differs("may") && old.May.Written() != new.May.Written():
			owed(new.Denies, "may be wider, since it applied while %s", old.May.Written())
		case differs("may"):
			owed(new.Denies, "may be wider, since a gate or a constant in its condition means something else")
		case behind(old.May, new.May) != "":
			owed(new.Denies, "may be wider, since its condition depends on %s", behind(old.May, new.May))
		case new.Denies&^old.Denies != 0:
			owed(new.Denies&^old.Denies, "denies more")
		case differs("denies"):
			promised("denies less")
			list[len(list)-1].Details = prefixed("no longer ruled out: ", deniable(old.Denies&^new.Denies))
		case differs("must"):
			promised("has a must that means something else than %s did", old.Must.Written())
		case behind(old.Must, new.Must) != "":
			promised("has a must that depends on %s", behind(old.Must, new.Must))
		}
	}
	for _, old := range c.old.Features.Machine.Host.Denials {
		if denialOf(c.new.Policy, old.Name) == nil {
			e := c.edit("invariant", old.Key(), "%s is removed or renamed. While %s, it ruled out:", old.Key(), old.Must.Written())
			e.Details, e.At = deniable(old.Denies), &old.At
			list = append(list, e)
		}
	}
	return list
}

// changedParts names the entries in which two slices differ, to follow "depends on".
func changedParts(old, new *meaning.Form, edited func(key string) bool) string {
	const most = 4
	both := maps.Clone(old.Entries)
	maps.Copy(both, new.Entries)
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(key string) bool { return old.Entries[key] == new.Entries[key] || !edited(key) })
	switch {
	case len(keys) == 0:
		return "numbers, or an order of watch lists, that change"
	case len(keys) > most+1:
		keys = append(keys[:most], fmt.Sprint(len(keys)-most, " more"))
	}
	return english.WordSeries(keys, "and") + ", which " + english.PluralWord(len(keys), "changes", "change")
}

// deniable has a line for each thing in a [lang.Denial.Denies].
func deniable(things uint32) (lines []string) {
	for i, thing := range words.Deniable {
		if things>>i&1 != 0 {
			lines = append(lines, thing.Name+": "+thing.Meaning)
		}
	}
	return lines
}

func prefixed(prefix string, lines []string) []string {
	for i := range lines {
		lines[i] = prefix + lines[i]
	}
	return lines
}

// earlier returns the candidate's promises that the base has too, in the given tables or in all.
func (c *Comparison) earlier(tables ...string) []*lang.Promise {
	return slices.DeleteFunc(slices.Clone(c.new.Features.Machine.Promises), func(p *lang.Promise) bool {
		return promiseOf(c.old.Policy, p.Key()) == nil || tables != nil && !slices.Contains(tables, p.Table)
	})
}

// presses returns a weakening for each event of the base that may now press a key where it did not.
// A press is the one step by which the design writes ground truth: the promises take it for the
// player's wish, so it would let the game pause or restart the race with no denial.
func (c *Comparison) presses() (list []Edit) {
	was, is := influence.Of(c.old.Policy), influence.Of(c.new.Policy)
	earlier := c.old.Features.Machine.Events
	for _, event := range c.new.Features.Machine.Events {
		i, press := slices.IndexFunc(earlier, func(e *lang.Event) bool { return e.Name == event.Name }), pressOf(event)
		if i < 0 || press == nil {
			continue
		}
		// when is the sum of the handler's steps that lead to the press.
		when := func(g *influence.Graph, step *lang.Statement) meaning.Sum {
			return g.Of(meaning.Roots{Steps: []*lang.Statement{step}}).Form().Entries[event.Handler.Key]
		}
		how := "now presses " + press.Key
		if old := pressOf(earlier[i]); old != nil && when(was, old) == when(is, press) {
			continue
		} else if old != nil && old.Key == press.Key {
			how = "may press " + press.Key + " at other times"
		}
		e := c.edit("event", event.Handler.Key, "%s %s. The promises take that for the player's own key, so they owe less when %s happens.", event.Handler.Key, how, event.Name)
		e.At = new(press.Text.Span())
		list = append(list, e)
	}
	return list
}

// pressOf returns the press step that an event can reach, or nil. There is at most one.
func pressOf(e *lang.Event) (press *lang.Statement) {
	lang.InspectSteps(func(step *lang.Statement) {
		if step.Key != "" {
			press = step
		}
	}, e.Handler)
	return press
}

// newFairness returns a weakening for each new fair event or call that can affect an earlier
// leads_to. The race has one of its own, by which the guard does not wait for ever.
func (c *Comparison) newFairness() (list []Edit) {
	m := c.new.Features.Machine
	affects := cone.Of(m, cone.Roots{Steps: influence.Steps(c.new.Policy, func(op policy.Op) bool {
		changes := op.Changes()
		return changes.Has(policy.GuardAwaiting) && op != policy.MoveToLanding
	})})
	if promises := c.earlier(lang.LeadsToTable); len(promises) > 0 {
		affects = game.RaceCone(c.new.Policy).With(cone.Roots{Promises: promises})
	}
	add := func(kind string, d lang.Declaration, fair lang.Fairness) {
		if _, known := c.old.Find(d.Key()); !known && fair != "" && affects.HasHappening(d.Name) {
			list = append(list, c.edit(kind, d.Key(), "%s is new and fair, which is one more assumption under the earlier promises.", d.Key()))
		}
	}
	for _, e := range m.Events {
		add("event", e.Declaration, e.Fair)
	}
	for _, call := range m.Calls {
		add("call", call.Declaration, call.Fair)
	}
	return list
}

// Additions returns the candidate's new events, and its new state that starts at any value, as far as
// those can affect the game or a promise of the base. They are weakenings if such a promise needs
// them, which only a search can tell. unaided is the candidate without them, or nil if that is no policy.
func (c *Comparison) Additions() (_ []Edit, unaided *policy.Policy) {
	if c.features == nil || c.features.fault != nil {
		return nil, nil
	}
	roots := cone.Roots{Promises: c.earlier()}
	race, brakes := game.RaceCone(c.new.Policy).With(roots), game.BrakingCone(c.new.Policy)
	found, entries := c.features.Additions(
		func(e *lang.Event) bool { return race.HasHappening(e.Name) || brakes.HasHappening(e.Name) },
		func(v *lang.Variable) bool { return race.HasVariable(v) || brakes.HasVariable(v) })
	if found != nil {
		unaided, _ = rebuilt(c.new.Policy, entries)
	}
	return editsOf(found), unaided
}
