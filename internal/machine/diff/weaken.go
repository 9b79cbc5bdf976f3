package diff

// The spec is weakened wherever its meaning changes, unless the change only adds.
//
//   - A new promise asks for more.
//   - New truth and new effects change no other variable, and enable no event. So the
//     spec is compared with the steps that write them left out.
//   - A new event only adds runs, which cannot help an invariant or a leads_to unless the
//     event is fair. It can help the other promises, and only a search can tell: see
//     [Comparison.Additions].
//
// What a policy's denials withhold, and what its fair events can affect, is for its host to judge.

import (
	"fmt"
	"maps"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/machine/meaning"
	"github.com/latebrake-tools/modelcheck/report"
)

// A Verdict is what a change does to the spec.
type Verdict struct {
	// Weakenings has a finding for each key in which the candidate may ask for less.
	Weakenings []report.Finding
	// Base is [Comparison.Base] with those of the candidate's constants and types that are
	// weakenings, or nil if there are none. One that only the design reads is a change of
	// the design, and stays as it was.
	Base []lang.Entry
}

// Judge finds the weakenings. One that is due to a constant or a type alone is listed
// under that key, and not under each entry that reads it.
func (c *Comparison) Judge() Verdict {
	resized, valid := c.old.with(lang.Merge(c.old.Entries, slices.DeleteFunc(slices.Clone(c.new.Entries), func(e lang.Entry) bool {
		return tableOf(e.Key) != lang.ConstantTable && tableOf(e.Key) != lang.TypeTable
	})))
	if !valid {
		resized = c.old
	}
	var list []report.Finding
	for _, f := range c.weakenings(c.old, resized) {
		causes := c.changedSizes(resized, f.Subject)
		if causes == nil {
			causes = []report.Finding{f}
		}
		list = append(list, causes...)
	}
	edits := c.cut(true).Edits
	for _, f := range c.weakenings(resized, c.new) {
		read := c.new.mentioned([]string{f.Subject}, readBySpec)
		for _, e := range edits {
			if read[e.Subject] && (e.Subject == f.Subject || e.Kind == "gate" || !valid) && c.old.byKey[f.Subject] != nil {
				f.Details = append(f.Details, e.Message)
			}
		}
		list = append(list, f)
	}
	for _, w := range c.new.Machine.Waivers {
		if _, mutant := w.Split(); c.old.byKey[w.Key] == nil {
			list = append(list, c.finding(w.Key, "A new waiver excuses the mutant %q.", mutant))
		}
	}
	seen := map[string]bool{}
	list = slices.DeleteFunc(list, func(f report.Finding) bool {
		repeated := seen[f.Subject]
		seen[f.Subject] = true
		return repeated
	})
	listed := slices.DeleteFunc(slices.Clone(resized.Entries), func(e lang.Entry) bool {
		return tableOf(e.Key) != lang.ConstantTable && tableOf(e.Key) != lang.TypeTable || !seen[e.Key] && c.old.byKey[e.Key] != nil
	})
	if !slices.ContainsFunc(listed, func(e lang.Entry) bool { return seen[e.Key] }) {
		return Verdict{Weakenings: list}
	}
	return Verdict{list, lang.Merge(c.old.Entries, listed)}
}

// changedSizes returns a weakening for each edited constant and type that an entry reads.
func (c *Comparison) changedSizes(resized side, key string) (list []report.Finding) {
	for _, read := range slices.Sorted(maps.Keys(resized.mentioned([]string{key}, readBySpec))) {
		old, new, part := c.old.byKey[read], resized.byKey[read], meaning.Part{Key: read}
		if old != nil && old.Written() != new.Written() && c.old.form.Parts[part] != resized.form.Parts[part] {
			list = append(list, c.finding(read, "%s goes from %s to %s, and the spec reads it, in %s.", read, old.Written(), new.Written(), key))
		}
	}
	return list
}

// weakenings compares two specs.
func (c *Comparison) weakenings(old, new side) []report.Finding {
	ghosts := map[string]bool{}
	for _, v := range onlyIn(new.Machine, old.Machine) {
		ghosts[v.Name] = v.Table != lang.StateTable
	}
	was := meaning.Options{Without: map[string]bool{}}.Of(old.Machine)
	is := meaning.Options{Without: ghosts}.Of(new.Machine)

	list := c.variableWeakenings(old, new)
	add := func(key, message string) { list = append(list, c.finding(key, "%s %s.", key, message)) }
	for _, key := range differing(was, is) {
		table := tableOf(key)
		_, isWorld := kinds[table]
		switch {
		case table == lang.HandlerTable, table == lang.GateTable, slices.Contains(variableTables, table):
		case table == lang.ExcusedTable:
			if e := new.byKey[key]; e != nil {
				_, property := e.Split()
				add(key, fmt.Sprintf("is new, so %s can fail and the check still pass: %s", property, e.Written()))
			}
		case new.byKey[key] == nil && isWorld:
			add(key, "is removed, so the proof is about another world")
		case new.byKey[key] == nil:
			add(key, "is removed or renamed, so it is no longer promised")
		case old.byKey[key] != nil && isWorld:
			add(key, "changes in meaning, so the proof is about another world")
		case old.byKey[key] != nil:
			add(key, "changes in meaning, so it may promise less")
		case table == lang.WatchTable:
			add(key, "is new, and writes more than new truth")
		case table == lang.CallTable && !(is.DoesNothing(key, "do") && is.DoesNothing(key, "delivered")):
			add(key, "is new, and writes more than new truth")
		case new.Machine.Host == nil && isFair(new, key) && (has(old, lang.LeadsToTable) || table == lang.CallTable && has(old, lang.NoDeadlockTable)):
			add(key, "is new and fair, which is one more assumption under the earlier promises")
		}
	}
	if was.Watch != is.Watch && new.Machine == c.new.Machine {
		for _, moved := range c.movedWatches() {
			add(moved, "runs at another place among the watch lists")
		}
	}
	return list
}

func isFair(s side, key string) bool {
	_, stated := s.byKey[key].Value.Get("fair")
	return stated
}

// has reports whether a file has a promise in a table.
func has(s side, table string) bool {
	return slices.ContainsFunc(s.Machine.Promises, func(p *lang.Promise) bool { return p.Table == table })
}

// variableWeakenings leaves to the design only its own memory, with one start.
func (c *Comparison) variableWeakenings(old, new side) (list []report.Finding) {
	ofSpec, now := meaning.SpecVariables(old.Machine), variablesByName(new.Machine)
	for _, was := range old.Machine.Variables {
		key, is, message := was.Key(), now[was.Name], ""
		differs := func(field string) bool {
			part := meaning.Part{Key: key, Field: field}
			return old.form.Parts[part] != new.form.Parts[part]
		}
		switch {
		case is != nil && was.Table == lang.StateTable && was.ByDesign != nil && is.BySpec != nil:
			message = "was the design's to write, and the world now writes it"
		case is != nil && meaning.StartsAnywhere(is.Start) && !meaning.StartsAnywhere(was.Start):
			message = "now starts at any value, so the proof covers other runs"
		case !ofSpec[was] && !meaning.StartsAnywhere(was.Start):
			continue
		case is == nil:
			message = "is removed, so the proof is about another world"
		case is.Table != was.Table:
			message = "moves to [" + is.Table + "], which changes who can read and write it"
		case was.ByDesign == nil && is.ByDesign != nil:
			message = "was out of the design's reach, and the design now writes it"
		case differs("type"):
			message = "has the type " + is.Type.String() + " in place of " + was.Type.String() + ", and the spec depends on it"
		case differs("start"):
			message = "starts otherwise, so the proof covers other runs"
		default:
			continue
		}
		list = append(list, c.finding(key, "%s %s.", key, message))
	}
	return list
}

// Additions returns those of the candidate's new events, and of its new state that starts at any
// value, that matter. It also returns the candidate's entries with those silenced.
func (c *Comparison) Additions(eventMatters func(*lang.Event) bool, startMatters func(*lang.Variable) bool) (list []report.Finding, unaided []lang.Entry) {
	var silenced []lang.Entry
	for _, e := range c.new.Machine.Events {
		if c.old.byKey[e.Key()] != nil || !eventMatters(e) {
			continue
		}
		list = append(list, c.finding(e.Key(), "%s is new, and an earlier promise may hold only because it can happen.", e.Key()))
		entry := *c.new.byKey[e.Key()]
		entry.Value.Keys = append([]lang.Text{tomldoc.Placed("when", e.At)}, entry.Value.Keys...) // the first of a name counts
		entry.Value.Items = append([]lang.Value{{Kind: tomldoc.Bool, At: e.At}}, entry.Value.Items...)
		silenced = append(silenced, entry)
	}
	for _, v := range c.newChoices() {
		if !startMatters(v) {
			continue
		}
		list = append(list, c.finding(v.Key(), "%s is new and starts at any value, and an earlier promise may hold only because of that.", v.Key()))
		entry := *c.new.byKey[v.Key()]
		entry.Value, _ = entry.Value.Get("type") // so it starts as its type does
		silenced = append(silenced, entry)
	}
	return list, lang.Merge(c.new.Entries, silenced)
}

// newChoices returns the state that only the candidate has, and that adds initial states
// which are no mere renamings of each other.
func (c *Comparison) newChoices() []*lang.Variable {
	return slices.DeleteFunc(onlyIn(c.new.Machine, c.old.Machine), func(v *lang.Variable) bool {
		alone := v.Type.Kind == lang.Interchangeable && !slices.ContainsFunc(c.new.Machine.Variables, func(other *lang.Variable) bool {
			return other != v && meaning.StartsAnywhere(other.Start) && involves(other.Type, v.Type)
		})
		return v.Table != lang.StateTable || !meaning.StartsAnywhere(v.Start) || alone
	})
}

func involves(t, part *lang.Type) bool {
	return t != nil && (t == part || involves(t.Index, part) || involves(t.Elem, part))
}

// Overridden returns a weakening for each constant to which an override has given another value.
// A proof for another number is not one for the file's own, larger or not.
func Overridden(written, set File) (list []report.Finding) {
	for i, k := range written.Machine.Constants {
		was, _ := lang.Find(written.Entries, k.Key())
		is, _ := lang.Find(set.Entries, k.Key())
		if value := set.Machine.Constants[i].Value; value != k.Value && was.Written() != is.Written() {
			list = append(list, report.Finding{
				Kind: "number", Subject: k.Key(), At: &k.At,
				Message: fmt.Sprintf("The constant %s is set to %d, but the file has %d.", k.Name, value, k.Value),
			})
		}
	}
	return list
}
