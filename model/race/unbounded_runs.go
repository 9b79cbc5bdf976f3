package race

// The abstraction has more runs than the world. So it proves that something never happens, but not
// that something can. This file has the two ways back: a real run for an abstract one, and the steps
// that are real in every world for which an abstract state stands.

import (
	"encoding/binary"
	"slices"

	"github.com/latebrake-tools/modelcheck/model"
)

// Abstract reports whether m is an abstraction: see [Options.Abstract].
func (m *Model) Abstract() bool { return m.abstract }

// AppendUntracked adds to the key of a state what a digest leaves out. It is for this module's searches.
func (m *Model) AppendUntracked(key []byte, s *State) []byte {
	if !m.abstract {
		return key
	}
	return binary.AppendUvarint(key, uint64(s.untracked))
}

// Assured returns an abstract state without the pawns and results that [Model.Certain] does not count on.
func (m *Model) Assured(s State) State {
	m.assure(&s)
	return s
}

func (m *Model) assure(s *State) {
	if s.untracked &= pendingKinds; m.anyPawns {
		s.countUnnamed(0, 1)
	}
}

// Certain returns the abstraction with only the steps that every world in a state can take, from
// some states that are [Model.Assured]. What it can reach from one, each of those worlds can.
// It is for this module's searches.
func (m *Model) Certain(from []State) model.Machine[State] {
	machine := model.Machine[State]{Name: Name, Init: from, Fields: []model.Field[State]{}}
	for i := range m.actions {
		if a := &m.actions[i]; a.kind == 0 && !a.guesses && !a.has(more) {
			made := m.modelAction(a, m.searchGuard(a))
			made.Do = func(s *State) {
				m.apply(a, s)
				m.assure(s)
			}
			machine.Actions = append(machine.Actions, made)
		}
	}
	return machine
}

// A realRun is the end of a run of the bounded model.
type realRun struct {
	State
	actions []string
}

// Concrete returns a run of the bounded model that has the events of an abstract one, and shows the same
// after each, or false if it finds none. If exactly, the last abstract state also stands for that run's in all that
// it does not show. It is for this module's searches.
func (m *Model) Concrete(init int, actions []string, exactly bool) ([]string, bool) {
	world := newModel(m.policy, m.outcomes, Options{Anonymous: m.options.Anonymous})
	s := m.initial()[init]
	runs := []realRun{{State: s}}
	for _, name := range actions {
		c := m.byName()[name]
		if s.Effects = (Effects{}); c == nil || !m.possible(c, &s) {
			return nil, false
		}
		m.apply(m.actionOf(*c), &s)
		runs = world.extend(runs, world.instances(*c), s.shown())
	}
	i := slices.IndexFunc(runs, func(r realRun) bool { return !exactly || m.standsFor(s, r.State) })
	if i < 0 {
		return nil, false
	}
	return runs[i].actions, true
}

// instances returns the choices of m, which is bounded, for which an abstract one can stand.
func (m *Model) instances(c choice) (all []choice) {
	if c.options &^= more; !c.event.changesPawns() && c.event != Deliver {
		return []choice{c}
	}
	variants := m.variants(c.event)
	if c.event == Deliver {
		variants = withOptions(deliveries(m.callbacks), again)
	}
	for _, v := range variants {
		v.Faults, v.answers, v.time, v.fees = c.Faults, c.answers, c.time, c.fees
		all = append(all, v)
	}
	return all
}

// extend returns the runs that go on by one of the choices to a state that shows what is wanted. Of
// those that differ only in which pawn is which, it keeps the first.
func (m *Model) extend(runs []realRun, choices []choice, wanted State) (longer []realRun) {
	seen := map[State]bool{}
	for _, r := range runs {
		r.Effects = Effects{}
		for _, c := range choices {
			s := r.State
			if !m.possible(&c, &s) || faultOf(func() { m.take(m.actionOf(c), &s) }) != nil || s.shown() != wanted {
				continue
			}
			key := s
			key.spareFreeAddresses()
			if key.renumberPlaces(); !seen[key] {
				seen[key], longer = true, append(longer, realRun{s, append(slices.Clip(r.actions), c.name())})
			}
		}
	}
	return longer
}

// shown returns what the game and the promises can read of s, in one form for both kinds of model.
func (s State) shown() State {
	var waiting kindSet
	for f, waits := range map[flags]bool{placement: !s.Answered(), recovery: s.RecoveryPending(), recovery | landed: s.FeeOwed()} {
		if waits {
			waiting |= kindOf(f)
		}
	}
	clear(s.inFlight[:])
	s.spareFreeAddresses()
	s.renumberPlaces()
	s.alive, s.untracked, s.Effects.Rebound = 0, waiting, false
	return s
}

// standsFor reports whether an abstract state is one of the bounded model with some things forgotten.
func (m *Model) standsFor(abstract, concrete State) bool {
	pending := concrete.pending()
	for tracked := range 1 << len(pending) {
		s := concrete
		for i := len(pending) - 1; i >= 0; i-- {
			if m.anyResults && tracked>>i&1 == 0 && !pending[i].is(placement|awaited) {
				m.untrack(&s, s.takeOutOfFlight(i))
			} else if !m.anyResults && abstract.inFlight[i].pawn == forgotten {
				s.inFlight[i].pawn = forgotten
			}
		}
		if s.spareFreeAddresses(); m.anyPawns {
			s.countUnnamed(0, crowd)
		}
		if s.renumberPlaces(); SameState(&s, &abstract) {
			return true
		}
	}
	return false
}
