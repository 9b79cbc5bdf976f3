package traces

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/model"
)

// maxLaps is how often a saved loop is repeated in the hope that it closes. On
// a changed machine the first laps may set fields that the later ones keep.
const maxLaps = 64

// judgeLasso decides whether the saved steps, with their loop repeated forever,
// are still a fair run that breaks a LeadsTo property.
func (r *replay[S]) judgeLasso() error {
	loop, closed, err := r.closeLoop()
	if err != nil {
		return err
	}
	if !closed {
		loop = r.Len() // the run may still break it by standing still
	}
	waits, err := r.waitsForever(loop)
	if err != nil {
		return err
	}
	starved, unfair, err := r.starvedGroup(loop)
	switch {
	case err != nil:
		return err
	case waits && !unfair:
		r.loop = &loop
		r.conclude(Reproduced, "the run can still go on forever without the outcome")
	case !closed && r.blocked == nil:
		r.conclude(NeedsSearch, "the loop no longer returns to an earlier state; only a search can tell whether another does")
	case !waits:
		r.gone("the run no longer waits forever")
	default:
		r.gone(fmt.Sprintf("the run cannot go on forever, because that is unfair to %q", starved))
	}
	return nil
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

// waitsForever reports whether p holds somewhere with q never true after it,
// when the steps after the first loop ones repeat.
func (r *replay[S]) waitsForever(loop int) (bool, error) {
	p, _, q := r.target.Funcs()
	waits := false
	for n := range r.Len() + 1 {
		asked, err := r.ask(r.target.Info(), p, n)
		if err != nil {
			return false, err
		}
		answered, err := r.ask(r.target.Info(), q, n)
		if err != nil || answered && n >= loop {
			return false, err
		}
		waits = (waits || asked) && !answered
	}
	return waits, nil
}

// starvedGroup returns a group whose fairness forbids repeating the steps after
// the first loop ones.
func (p *Player[S]) starvedGroup(loop int) (group string, found bool, err error) {
	enabledIn, taken := map[model.Fairness]int{}, map[model.Fairness]bool{}
	for n := loop; n <= p.Len(); n++ {
		moves, err := p.moves(n)
		if err != nil {
			return "", false, err
		}
		here := map[model.Fairness]bool{}
		for _, move := range moves {
			here[move.fair] = true
			// As in TLA+, a step takes every action that could have made it.
			if n < p.Len() {
				same, _ := p.typ.Equal(&move.to, p.stored(n+1))
				taken[move.fair] = taken[move.fair] || same
			}
		}
		for fair := range here {
			enabledIn[fair]++
		}
	}
	for _, a := range p.machine.Actions {
		name, fair := a.Fair.Group()
		owed := enabledIn[a.Fair] == p.Len()-loop+1 || a.Fair.IsStrong() && enabledIn[a.Fair] > 0
		if fair && owed && !taken[a.Fair] {
			return name, true, nil
		}
	}
	return "", false, nil
}

// A move is a step that changes the state.
type move[S any] struct {
	fair model.Fairness
	to   S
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
			moves = append(moves, move[S]{a.Fair, next})
		}
	}
	return moves, nil
}
