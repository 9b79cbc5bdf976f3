package product

// This file takes one move on both sides, and says how they differ.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/machine/meaning"
	"github.com/latebrake-tools/modelcheck/model"
)

// A mismatch is how the two sides differ at a move.
type mismatch struct {
	summary string
	action  *packed.Action // that the candidate takes, if any
}

func series(words []string) string { return english.WordSeries(words, "and") }

func sentence(when string, clauses []string) string {
	return fmt.Sprintf("%s, with the change, %s.", when, strings.Join(clauses, "; "))
}

const (
	lastStep = "At the last step"
	nextStep = "From here"
)

// take makes a move that is enabled on a side. If the two differ, s stays as it is.
func (p *product) take(m *move, s *state) *mismatch {
	actions := m.actions
	for side := range actions {
		if m.enabled(s, side) {
			continue
		}
		// The nearest action shows whether the move is impossible, or leads to other calls.
		var sameCall bool
		if actions[side], sameCall = m.nearest(s, side); actions[side] != nil && !sameCall {
			break
		} else if side == base {
			name := actions[candidate].Name
			if _, err := actions[candidate].Apply(s.Sides[candidate]); err != nil {
				return &mismatch{summary: sentence(nextStep, []string{name + " is a run-time error"})}
			}
			return &mismatch{sentence(lastStep, []string{name + " is possible, which it was not"}), actions[candidate]}
		}
		return &mismatch{summary: sentence(nextStep, []string{actions[base].Name + " is no longer possible"})}
	}

	var after [2]packed.State
	var faults [2]error
	for side, a := range actions {
		after[side], faults[side] = a.Apply(s.Sides[side])
	}
	switch {
	case faults[base] != nil && faults[candidate] != nil:
		return nil // neither goes on
	case faults[candidate] != nil:
		return &mismatch{summary: sentence(nextStep, []string{actions[candidate].Name + " is a run-time error"})}
	case faults[base] != nil:
		return &mismatch{sentence(lastStep, []string{"there is no longer a run-time error"}), actions[candidate]}
	}
	var logs [2]log
	for side, a := range actions {
		logs[side] = p.logOf(side, m.triggers[side], a, s.Sides[side])
	}
	clauses := p.differences(s.Sides, after)
	if !slices.EqualFunc(logs[base].requests, logs[candidate].requests, sameRequest) {
		clauses = slices.Insert(clauses, 0, fmt.Sprintf("it calls %s instead of %s", logs[candidate], logs[base]))
	}
	if clauses != nil {
		return &mismatch{sentence(lastStep, clauses), actions[candidate]}
	}
	s.Sides, s.Pending = p.stored(after), p.results.after(s.Pending, m.delivers, logs)
	return nil
}

// nearest returns the enabled action of one side that shares the most answers with the
// other side's, or nil. sameCall is whether they then part at the answer to one call.
func (m *move) nearest(s *state, side int) (nearest *packed.Action, sameCall bool) {
	if m.triggers[side] == nil {
		return nil, false
	}
	other, most := m.actions[1-side], -1
	wanted := answers(other)
	for _, a := range m.triggers[side].actions {
		n, own := 0, answers(a)
		for n < min(len(own), len(wanted)) && own[n] == wanted[n] {
			n++
		}
		if n > most && a.Enabled(s.Sides[side]) {
			nearest, most = a, n
			sameCall = n < min(len(own), len(wanted)) && a.Answers[n].Call.Name == other.Answers[n].Call.Name
		}
	}
	return nearest, sameCall
}

func sameRequest(a, b request) bool {
	return a.Call.Name == b.Call.Name && slices.EqualFunc(a.args, b.args, model.Value.Equal)
}

// String lists the calls.
func (l log) String() string {
	var calls []string
	for _, r := range l.requests {
		e := model.Event{Name: r.Call.Name}
		for _, arg := range r.args {
			e.Args = append(e.Args, model.Positional("", arg))
		}
		calls = append(calls, e.String())
	}
	return cmp.Or(strings.Join(calls, " then "), "nothing")
}

// outputs are what is compared after each step: whatever is an output of either side.
type outputs struct {
	variables [][2]*lang.Variable
	// own has the variables that only one side has, and that its design writes.
	own   [2][]*lang.Variable
	gates [][2]*packed.Query
}

// sharedVariables pairs those of one name.
func (p *product) sharedVariables() (pairs [][2]*lang.Variable) {
	old := map[string]*lang.Variable{}
	for _, v := range p.programs[base].Machine.Variables {
		old[v.Name] = v
	}
	for _, v := range p.programs[candidate].Machine.Variables {
		if old[v.Name] != nil {
			pairs = append(pairs, [2]*lang.Variable{old[v.Name], v})
		}
	}
	return pairs
}

func (p *product) findOutputs() error {
	shown, shared := map[string]bool{}, map[string]bool{}
	for _, pair := range p.sharedVariables() {
		shared[pair[base].Name] = true
	}
	for side, program := range p.programs {
		variables, gates := meaning.Outputs(program.Machine)
		for _, v := range variables {
			if shown[v.Name] = true; !shared[v.Name] && v.ByDesign != nil {
				p.outputs.own[side] = append(p.outputs.own[side], v)
			}
		}
		for _, g := range gates {
			shown[g.Name] = true
		}
	}
	p.outputs.variables = slices.DeleteFunc(p.sharedVariables(), func(pair [2]*lang.Variable) bool { return !shown[pair[base].Name] })
	for _, g := range p.programs[candidate].Machine.Gates {
		if !shown[g.Name] || !slices.ContainsFunc(p.programs[base].Machine.Gates, func(old *lang.Gate) bool { return old.Name == g.Name }) {
			continue
		}
		var pair [2]*packed.Query
		for side, program := range p.programs {
			var err error
			if pair[side], err = program.Query(g.Name); err != nil {
				return fmt.Errorf("gate %s: %w", g.Name, err)
			}
		}
		p.outputs.gates = append(p.outputs.gates, pair)
	}
	return nil
}

// differences has a clause for each output that differs after a step.
func (p *product) differences(before, after [2]packed.State) (clauses []string) {
	compare := func(name string, was, is model.Value) {
		if !was.Equal(is) && !Canonical(was).Equal(Canonical(is)) {
			clauses = append(clauses, fmt.Sprintf("%s is %v instead of %v", name, is, was))
		}
	}
	for _, v := range p.outputs.variables {
		compare(v[base].Name, p.programs[base].Value(v[base], after[base]), p.programs[candidate].Value(v[candidate], after[candidate]))
	}
	for _, g := range p.outputs.gates {
		var values [2]model.Value
		for side, query := range g {
			var err error
			if values[side], err = query.Eval(before[side], after[side]); err != nil {
				values[side] = model.Text("a run-time error")
			}
		}
		compare(g[base].Expr.Name, values[base], values[candidate])
	}
	for side, program := range p.programs {
		for _, v := range p.outputs.own[side] {
			if Changed(program, v, before[side], after[side]) {
				form := [2]string{"there is no %s, which would have become %v", "the new %s becomes %v"}[side]
				clauses = append(clauses, fmt.Sprintf(form, v.Name, program.Value(v, after[side])))
			}
		}
	}
	return clauses
}

// Changed reports whether a step gave a variable another value, or set an effect.
func Changed(p *packed.Program, v *lang.Variable, before, after packed.State) bool {
	if v.Table == lang.EffectTable {
		before = p.Initial()[0] // where each effect has its start
	}
	return !p.Value(v, before).Equal(p.Value(v, after))
}

// Canonical sorts the keys of an array, which follow the order of an enumeration.
func Canonical(v model.Value) model.Value {
	order := make([]int, len(v.Items))
	for i := range order {
		order[i] = i
	}
	if v.Kind == model.RecordValue {
		slices.SortFunc(order, func(i, j int) int { return strings.Compare(v.Keys[i].Text, v.Keys[j].Text) })
	}
	sorted := v
	sorted.Keys, sorted.Items = nil, nil
	for _, i := range order {
		if sorted.Items = append(sorted.Items, Canonical(v.Items[i])); v.Keys != nil {
			sorted.Keys = append(sorted.Keys, v.Keys[i])
		}
	}
	return sorted
}
