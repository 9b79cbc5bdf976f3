package traces

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/each/instance"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// maxLaps is how often a saved loop is repeated in the hope that it closes. On
// a changed machine the first laps may set fields that the later ones keep.
const maxLaps = 64

// judgeLasso decides whether the saved steps, with their loop repeated forever,
// are still a fair run that breaks a liveness property.
func (r *replay[S]) judgeLasso() error {
	loop, closed, err := r.closeLoop()
	if err != nil {
		return err
	}
	if !closed {
		loop = r.Len() // the run may still break it by standing still
	}
	r.lasso, err = r.Lasso(*r.target, loop)
	why, refuted := errors.AsType[notALasso](err)
	switch {
	case err == nil:
		r.conclude(Reproduced, "the run can still go on forever without the outcome")
	case !refuted:
		return err
	case !closed && r.blocked == nil:
		r.conclude(NeedsSearch, "the loop no longer returns to an earlier state; only a search can tell whether another does")
	default:
		r.gone(string(why))
	}
	return nil
}

// notALasso says why a run does not break a liveness property.
type notALasso string

func (why notALasso) Error() string { return string(why) }

// Lasso returns the run so far as a counterexample to the liveness property prop,
// in which the steps after the first loop ones repeat forever. It is an error if
// they do not return to where they began, are unfair, or do not break prop.
func (p *Player[S]) Lasso(prop invariants.Property[S], loop int) (*Trace, error) {
	info := prop.Info()
	if !info.Kind.IsLiveness() || loop < 0 || loop > p.Len() {
		return nil, fmt.Errorf("a lasso needs a liveness property and a loop from 0 to %d", p.Len())
	}
	if same, _ := p.typ.Equal(p.stored(loop), p.stored(p.Len())); !same {
		return nil, notALasso("the loop does not return to where it began")
	}
	since, waits, err := p.waitsForever(prop, loop)
	if err != nil {
		return nil, err
	}
	if !waits {
		return nil, notALasso("the run no longer waits forever")
	}
	untaken, err := p.untakenActions(loop)
	if err != nil {
		return nil, err
	}
	for _, n := range untaken {
		if group, fair := n.fair.Group(); fair && (n.throughout || n.fair.IsStrong()) {
			return nil, notALasso(fmt.Sprintf("the run cannot go on forever, because that is unfair to %q", group))
		}
	}
	t := p.Trace(&info, Counterexample)
	t.Loop, t.Summary = &loop, cmp.Or(t.Summary, lassoSummary(info.Kind, since, untaken))
	return t, nil
}

// lassoSummary says when the wait begins, and which fairness would forbid the loop.
func lassoSummary(kind invariants.Kind, since int, untaken []untakenAction) string {
	when := "in the initial state"
	if since > 0 {
		when = fmt.Sprintf("at step %d", since)
	}
	summary := "The wait begins " + when + " and never ends."
	if kind == invariants.KindEventuallyAlways {
		summary = "The condition is false " + when + ", to which the run keeps coming back."
	}
	var unfair, weak []string
	for _, n := range untaken {
		if _, fair := n.fair.Group(); fair {
			weak = append(weak, n.action)
		} else {
			unfair = append(unfair, n.action)
		}
	}
	if weak != nil {
		summary += " Enabled only now and then, so not forced by weak fairness: " + firstFew(weak) + "."
	}
	if unfair != nil {
		summary += " Enabled, but with no fairness to force it: " + firstFew(unfair) + "."
	}
	return summary
}

// closeLoop repeats the saved loop until a lap ends where one began, and
// returns the number of steps before that one.
func (r *replay[S]) closeLoop() (loop int, closed bool, err error) {
	if r.saved.Loop == nil {
		return 0, false, nil
	}
	cycle := r.saved.Steps[*r.saved.Loop:]
	starts := []int{*r.saved.Loop}
	for r.blocked == nil && len(starts) <= maxLaps {
		for _, start := range starts {
			if same, _ := r.typ.Equal(r.stored(start), r.stored(r.Len())); same {
				return start, true, nil
			}
		}
		starts = append(starts, r.Len())
		if err := r.follow(cycle); err != nil {
			return 0, false, err
		}
	}
	return 0, false, nil
}

// waitsForever reports whether the run breaks prop when the steps after the first loop ones repeat.
// since is the number of steps before the wait begins, or for EventuallyAlways before it is false in the loop.
func (p *Player[S]) waitsForever(prop invariants.Property[S], loop int) (since int, waits bool, err error) {
	premise, _, goal := prop.Funcs()
	kind := prop.Info().Kind
	if kind != invariants.KindLeadsTo {
		premise, goal = func(*S) bool { return true }, premise
	}
	for n := loop; n <= p.Len() && kind == invariants.KindEventuallyAlways; n++ {
		if holds, err := p.evaluate(prop.Info(), goal, n); err != nil || !holds {
			return n, err == nil, err
		}
	}
	for n := 0; n <= p.Len() && kind != invariants.KindEventuallyAlways; n++ {
		asked, err := p.evaluate(prop.Info(), premise, n)
		if err != nil {
			return 0, false, err
		}
		answered, err := p.evaluate(prop.Info(), goal, n)
		if err != nil || answered && (n >= loop || kind == invariants.KindEventually) {
			return 0, false, err
		}
		if !waits {
			since = n
		}
		waits = (waits || asked) && !answered
	}
	return since, waits, nil
}

// An untakenAction is an action that a loop enables, though it never takes its group.
type untakenAction struct {
	action     string
	fair       model.Fairness
	throughout bool // the group is enabled in every state of the loop
}

// untakenActions returns the actions that are never taken when the steps after the first loop ones
// repeat. An action with no fairness is a group by itself.
func (p *Player[S]) untakenActions(loop int) ([]untakenAction, error) {
	type group struct {
		fair   instance.Group
		action string
	}
	groupOf := func(a model.Action[S]) group {
		if fair, grouped := instance.GroupOf(&a); grouped {
			return group{fair: fair}
		}
		return group{action: a.Name}
	}
	enabledIn, taken, seen := map[group]int{}, map[group]bool{}, map[string]bool{}
	var possible []model.Action[S]
	for n := loop; n <= p.Len(); n++ {
		moves, err := p.moves(n)
		if err != nil {
			return nil, err
		}
		here := map[group]bool{}
		for _, move := range moves {
			g := groupOf(move.Action)
			if here[g] = true; !seen[move.Name] {
				seen[move.Name], possible = true, append(possible, move.Action)
			}
			// As in TLA+, a step takes every action that could have made it.
			if n < p.Len() {
				same, _ := p.typ.Equal(&move.to, p.stored(n+1))
				taken[g] = taken[g] || same
			}
		}
		for g := range here {
			enabledIn[g]++
		}
	}
	var untaken []untakenAction
	slices.SortStableFunc(possible, func(a, b model.Action[S]) int {
		return p.byName[p.families.Bare(a.Name)] - p.byName[p.families.Bare(b.Name)]
	})
	for _, a := range possible {
		if g := groupOf(a); !taken[g] {
			untaken = append(untaken, untakenAction{a.Name, a.Fair, enabledIn[g] == p.Len()-loop+1})
		}
	}
	return untaken, nil
}

// A move is a step that changes the state.
type move[S any] struct {
	model.Action[S]
	to S
}

// moves returns the moves from the state after n steps.
func (p *Player[S]) moves(n int) ([]move[S], error) {
	enabled, err := p.enabledAt(n)
	if err != nil {
		return nil, err
	}
	var moves []move[S]
	for _, a := range enabled {
		next, err := p.successor(a, n)
		if err != nil {
			return nil, err
		}
		p.typ.ClearEffects(&next)
		if same, _ := p.typ.Equal(&next, p.stored(n)); !same {
			moves = append(moves, move[S]{a, next})
		}
	}
	return moves, nil
}
