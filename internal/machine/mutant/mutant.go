// Package mutant lists the small edits of a machine's design.
package mutant

import (
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/machine/meaning"
	"github.com/latebrake-tools/modelcheck/model"
)

// A Mutant is one small edit. It may not compile.
type Mutant struct {
	// Name says which edit, in words that stay the same when other lines change.
	Name  string
	At    model.Span
	Entry lang.Entry // replaces the machine's own
	// Key and Value are the smallest part of that entry that a file can spell by itself.
	Key, Value string
}

// Of returns the mutants of a machine, in the order of its entries. They edit the handlers
// and the gates. A machine with no handler is a plain protocol, and they edit its events
// too, but for what those do to the truth.
func Of(m *lang.Machine, entries []lang.Entry) []Mutant {
	edits := map[string][]edit{}
	for _, g := range m.Gates {
		edits[lang.GateTable+"."+g.Name] = ofWhole(g.Expr)
	}
	for _, h := range m.Handlers {
		if edits[h.Key] == nil {
			edits[h.Key] = ofSteps(h)
		}
	}
	for _, e := range m.Events {
		if len(m.Handlers) > 0 {
			break
		}
		if e.When != nil {
			edits[e.Key()] = within("when", ofWhole(e.When))
		}
		edits[e.Key()] = append(edits[e.Key()], within("do", ofSteps(e.Do))...)
	}
	var all []Mutant
	for _, e := range entries {
		uses := map[string]int{}
		for _, edit := range edits[e.Key] {
			mutant, ok := edit.apply(e)
			if !ok {
				continue
			}
			if uses[mutant.Name]++; uses[mutant.Name] > 1 {
				mutant.Name += fmt.Sprintf(" (%d)", uses[mutant.Name])
			}
			all = append(all, mutant)
		}
	}
	return all
}

// Distinct is [Of] without each mutant that check refuses, or that makes the same change to its
// entry as an earlier one does.
func Distinct(m *lang.Machine, entries []lang.Entry, check func(edited lang.Entry) (*lang.Machine, error)) []Mutant {
	type change struct {
		key         string
		whole, part meaning.Sum
	}
	original, made := meaning.Of(m).Whole, map[change]bool{}
	return slices.DeleteFunc(Of(m, entries), func(edit Mutant) bool {
		checked, err := check(edit.Entry)
		if err != nil {
			return true
		}
		form := meaning.Of(checked)
		this := change{edit.Entry.Key, form.Whole, form.Parts[meaning.Part{Key: edit.Entry.Key}]}
		repeats := made[this] && form.Whole != original
		made[this] = true
		return repeats
	})
}

// An edit replaces a part of a string, or else rearranges a list.
type edit struct {
	name  string
	field string // of an event
	item  int    // the number of a step, from 1
	part  lang.Text
	with  string
	// rearrange, if set, edits a copy of the list of steps in place of that.
	rearrange func(steps []lang.Value) []lang.Value
}

func within(field string, edits []edit) []edit {
	for i := range edits {
		edits[i].field = field
	}
	return edits
}

// apply fails for a part that the entry does not spell out, such as the true of "set x".
func (e edit) apply(entry lang.Entry) (Mutant, bool) {
	key, value := entry.Key, &entry.Value
	if e.field != "" {
		value.Items = slices.Clone(value.Items)
		key, value = key+"."+e.field, &value.Items[slices.IndexFunc(value.Keys, func(k lang.Text) bool { return k.String() == e.field })]
	}
	value.Items = slices.Clone(value.Items)
	text := &value.Text
	if e.item > 0 {
		text = &value.Items[e.item-1].Text
	}
	if e.rearrange != nil {
		value.Items = e.rearrange(value.Items)
	} else if from, found := text.Offset(e.part); found {
		*text = text.Replace(from, from+e.part.Len(), tomldoc.Placed(e.with, e.part.Span()))
	} else {
		return Mutant{}, false
	}
	return Mutant{Name: key + ": " + e.name, At: e.part.Span(), Entry: entry, Key: key, Value: lang.Entry{Value: *value}.Written()}, true
}

func ofSteps(p *lang.Procedure) (all []edit) {
	isTruth := func(step *lang.Statement) bool {
		return step.Place != nil && step.Place.Root().Table == lang.TruthTable
	}
	for i := range p.Steps {
		step := &p.Steps[i]
		if isTruth(step) {
			continue
		}
		all = append(all, edit{name: "drop " + step.Text.Collapsed(), part: step.Text, rearrange: func(steps []lang.Value) []lang.Value {
			return slices.Delete(steps, i, i+1)
		}})
		if i > 0 && !isTruth(&p.Steps[i-1]) {
			all = append(all, edit{name: "swap " + p.Steps[i-1].Text.Collapsed() + " and " + step.Text.Collapsed(), part: step.Text, rearrange: func(steps []lang.Value) []lang.Value {
				steps[i-1], steps[i] = steps[i], steps[i-1]
				return steps
			}})
		}
		for _, e := range ofStep(step) {
			e.name, e.item = e.name+" in "+step.Action, i+1
			all = append(all, e)
		}
	}
	return all
}

func ofStep(step *lang.Statement) (all []edit) {
	switch {
	case step.Op == lang.Require: // to drop its condition is to drop the step
		return ofExpr(step.When, nil)
	case step.When != nil:
		all = ofWhole(step.When)
	}
	if step.IsHostStep() {
		return all
	}
	for i, arg := range step.Args {
		all = append(all, ofExpr(arg, step.Call.Args[i].Type)...)
	}
	if step.Place == nil {
		return all
	}
	if step.Op == lang.Set || step.Op == lang.Clear {
		verb, _, _ := strings.Cut(step.Action, " ")
		all = append(all, replace(step.Text.Slice(0, len(verb)), opposites[verb]))
	} else if step.Operator != "=" {
		all = append(all, changeOperator(step.Text, step.Place, step.Operator, opposites[step.Operator]))
	}
	return slices.Concat(all, ofOperands(step.Place, nil), ofExpr(step.Value, step.Place.Type))
}
