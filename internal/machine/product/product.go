// Package product runs two machines side by side, and finds the shortest run on which they
// behave differently or proves that there is none.
//
// The world makes the same move in both: an event or a late result, with the same answers
// to the calls that follow. The two agree while the same moves are possible, the same calls
// are made with the same arguments, and their [meaning.Outputs] are equal. Their designs
// may keep any memory they like, and take new tags at different times.
package product

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/machine/meaning"
	"github.com/latebrake-tools/modelcheck/invariants"
)

// The two sides.
const (
	base = iota
	candidate
)

// A state is one of the product.
type state struct {
	Sides   [2]packed.State // with no effects
	Pending resultSet
}

// A move is one thing that the world can do, as the action that it is on each side.
type move struct {
	actions  [2]*packed.Action // nil where there is none
	triggers [2]*trigger       // likewise
	delivers *result           // nil for an event
}

// A trigger is a [packed.Trigger] with its actions.
type trigger struct {
	*packed.Trigger
	actions []*packed.Action
	// tags is whether it may reach a new_tag.
	tags bool
}

type product struct {
	programs [2]*packed.Program
	outputs  outputs
	results  results
	moves    []move
}

// A Difference is a run of the candidate at whose end the base does otherwise.
type Difference struct {
	Init    int // the index of its initial state
	Actions []string
	Summary string
}

// Compare returns the search of the product and, if its verdict is violated, the difference.
func Compare(ctx context.Context, old, new *packed.Program, o explore.Options) (*explore.Result, *Difference, error) {
	p := &product{programs: [2]*packed.Program{old, new}}
	if err := p.findOutputs(); err != nil {
		return nil, nil, err
	}
	starts, indexes, found := p.starts()
	if found != nil {
		return &explore.Result{Verdict: invariants.Violated}, found, nil
	}
	p.findMoves()
	o.FailFast, o.Strict = true, false
	r, err := searches[max(old.Words(), new.Words())](ctx, p, starts, o)
	switch {
	case err != nil:
		return nil, nil, err
	case r.Failure != nil:
		return nil, nil, errors.New(r.Failure.Message)
	case r.Verdict == invariants.Error:
		return nil, nil, errors.New(r.Properties[0].Reason)
	case r.Verdict != invariants.Violated:
		return r, nil, nil
	}
	run := r.Properties[0].Trace
	found, s := &Difference{Init: indexes[run.Init]}, starts[run.Init]
	for _, name := range run.Actions() {
		i, _ := strconv.Atoi(name) // it was made from one
		if d := p.take(&p.moves[i], &s); d == nil {
			found.Actions = append(found.Actions, p.moves[i].actions[candidate].Name)
		} else if found.Summary = d.summary; d.action != nil {
			found.Actions = append(found.Actions, d.action.Name)
		}
	}
	return r, found, nil
}

// starts pairs the initial states that agree in each variable that both machines start
// at any value. It returns the index of each pair's candidate too.
func (p *product) starts() (starts []state, indexes []int, _ *Difference) {
	free := slices.DeleteFunc(p.sharedVariables(), func(v [2]*lang.Variable) bool {
		return !meaning.StartsAnywhere(v[base].Start) || !meaning.StartsAnywhere(v[candidate].Start)
	})
	var keys [2][]string
	firsts := [2]map[string]int{{}, {}}
	for side, program := range p.programs {
		for i, s := range program.Initial() {
			var values []string
			for _, v := range free {
				values = append(values, fmt.Sprintf("%s = %v", v[side].Name, Canonical(program.Value(v[side], s))))
			}
			key := series(values)
			if _, known := firsts[side][key]; !known {
				firsts[side][key] = i
			}
			keys[side] = append(keys[side], key)
		}
	}
	// To behave alike is transitive, so one partner for each state is enough.
	paired := map[[2]int]bool{}
	for _, side := range []int{candidate, base} {
		for i, key := range keys[side] {
			partner, found := firsts[1-side][key]
			var pair [2]int
			pair[side], pair[1-side] = i, partner
			if !found {
				can := [2]string{"can no longer", "can also"}[side]
				return nil, nil, &Difference{Init: pair[candidate], Summary: fmt.Sprintf("With the change, a run %s start with %s.", can, key)}
			} else if paired[pair] {
				continue
			}
			full := [2]packed.State{p.programs[base].Initial()[pair[base]], p.programs[candidate].Initial()[pair[candidate]]}
			if clauses := p.differences(full, full); clauses != nil {
				return nil, nil, &Difference{Init: pair[candidate], Summary: sentence("From the start", clauses)}
			}
			paired[pair], starts, indexes = true, append(starts, state{Sides: p.stored(full)}), append(indexes, pair[candidate])
		}
	}
	return starts, indexes, nil
}

func (p *product) stored(full [2]packed.State) [2]packed.State {
	return [2]packed.State{p.programs[base].Stored(full[base]), p.programs[candidate].Stored(full[candidate])}
}

// findMoves lists the moves that either side has.
func (p *product) findMoves() {
	var byLabel [2]map[string]*trigger
	var inOrder []*trigger
	for _, side := range []int{candidate, base} {
		byLabel[side] = map[string]*trigger{}
		for i, a := range p.programs[side].Actions {
			if i == 0 || inOrder[len(inOrder)-1].Trigger != a.Trigger {
				t := &trigger{Trigger: a.Trigger, tags: mayTag(a.Trigger, p.programs[side].Machine)}
				byLabel[side][t.Label.String()], inOrder = t, append(inOrder, t)
			}
			last := inOrder[len(inOrder)-1]
			last.actions = append(last.actions, a)
		}
	}
	seen := map[string]bool{}
	for _, t := range inOrder {
		label := t.Label.String()
		if t.Event == nil {
			label = resultLabel(t.Call.Name, t.Args, t.Outcome).String()
		}
		switch {
		case seen[label]:
		case t.Event != nil:
			p.addMoves([2]*trigger{byLabel[base][label], byLabel[candidate][label]}, nil)
		default:
			p.addDeliveries(t, byLabel)
		}
		seen[label] = true
	}
}

// addMoves adds one for each list of answers that either trigger has.
func (p *product) addMoves(triggers [2]*trigger, delivers *result) {
	byAnswers := map[string]int{}
	for _, side := range []int{candidate, base} {
		if triggers[side] == nil {
			continue
		}
		for _, a := range triggers[side].actions {
			key := fmt.Sprint(answers(a))
			if _, known := byAnswers[key]; !known {
				byAnswers[key], p.moves = len(p.moves), append(p.moves, move{triggers: triggers, delivers: delivers})
			}
			p.moves[byAnswers[key]].actions[side] = a
		}
	}
}

// answers returns those of an action as its name has them: "place=landed,late".
func answers(a *packed.Action) (all []string) {
	for _, answer := range a.Answers {
		text := answer.Call.Name + "=" + answer.Outcome
		if answer.Late {
			text += ",late"
		}
		all = append(all, text)
	}
	return all
}

func (m *move) enabled(s *state, side int) bool {
	return m.actions[side] != nil && (m.delivers == nil || s.Pending.has(*m.delivers)) && m.actions[side].Enabled(s.Sides[side])
}
