package race

// Nothing tells the pawns' places apart: no policy can name one, and the promises only compare
// them. So with [Options.Anonymous], each change of the pawns ends by sorting the places, and
// states that differ only in those count as one.
//
// Only those events sort, since a promise may compare a pawn before another step with one after it.

import (
	"cmp"
	"slices"

	"github.com/latebrake-tools/modelcheck/policy"
)

// A renaming gives the new place of each pawn.
type renaming [policy.MaxPawns + 1]Pawn

func (s *State) allPawnRefs() (refs [6 + policy.MaxCallbacks]*Pawn) {
	copy(refs[:], []*Pawn{&s.Possessed, &s.Handle, &s.sample.pawn, &s.Truth.Landed, &s.Truth.Sampled, &s.Truth.Followed})
	for i := range s.inFlight {
		refs[6+i] = &s.inFlight[i].pawn
	}
	return refs
}

// sortPlaces orders the first n places by what names them.
func (s *State) sortPlaces(n int) (to renaming) {
	var ranks [len(to)]uint32
	refs := s.allPawnRefs()
	for i, p := range refs {
		if !p.isSpare() {
			ranks[p.address()] |= 2 << (len(refs) - i)
		}
	}
	var order renaming
	for p := Pawn(1); int(p) <= n; p++ {
		order[p], ranks[p] = p, ranks[p]|uint32(s.alive>>p&1)
	}
	slices.SortStableFunc(order[1:n+1], func(a, b Pawn) int { return cmp.Compare(ranks[b], ranks[a]) })
	alive := s.alive
	s.alive = 0
	for place, p := range order[:n+1] {
		to[p], s.alive = Pawn(place), s.alive|alive>>p&1<<place
	}
	for _, p := range refs {
		if !p.isSpare() {
			*p = to[p.address()] | *p&dead
		}
	}
	return to
}

func (e Event) changesPawns() bool { return e >= Spawn && e <= Destroy }

// Named turns a run of an anonymous model, from the initial state with an index, into one in which
// each pawn keeps its place. The loop, which may be empty, is repeated until the places come round.
func (m *Model) Named(init int, prefix, loop []string) (namedPrefix, namedLoop []string) {
	if !m.options.Anonymous {
		return prefix, loop
	}
	var real renaming // the place that each of the model's stands for
	for p := range real {
		real[p] = Pawn(p)
	}
	s, named := m.initial()[init], []string(nil)
	follow := func(actions []string) {
		for _, name := range actions {
			c, _ := m.choiceNamed(name) // the machine has just run it
			told, old := *c, real
			told.pawn, s.Effects = real[c.pawn], Effects{}
			named = append(named, told.name())
			if m.take(m.actionOf(*c), &s); c.event.changesPawns() {
				to := s.sortPlaces(m.pawns)
				for p := 1; p <= m.pawns; p++ {
					real[to[p]] = old[p]
				}
			}
		}
	}
	follow(prefix)
	began, first := len(named), real
	for follow(loop); real != first; {
		follow(loop)
	}
	return named[:began], named[began:]
}
