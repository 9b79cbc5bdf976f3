package race

// This file and unbounded_results.go are the abstraction of [Options.Abstract]. docs/model.md argues
// that it has a step for each step of a world with any number of pawns and results.
//
// A living pawn is named if something in the state refers to it, or to a dead pawn with its address.
// Those have a place each, as in the bounded model. Nothing can tell the unnamed ones apart, so they
// are only counted: none, one, or a crowd of two or more. When one leaves a crowd, the environment
// chooses whether that is still a crowd, by the option more.

import (
	"math/bits"

	"github.com/latebrake-tools/modelcheck/policy"
)

const (
	// mostNamed counts the possessed pawn, the bound one, that of the latest frame, and that of the latest restart.
	mostNamed = 4
	// crowd unnamed pawns stand for that many or more.
	crowd = 2
	// mostSpares counts the bound pawn, the landed one, that of the tracked placement, and one that is guessed.
	mostSpares = 4

	// forgotten is the pawn of a placement result that could be about any.
	forgotten = nextSpare | (dead - 1)
)

const _ = uint(dead - 2 - mostNamed - crowd) // a place is left for a spawn

// hasPlace reports whether p is a living pawn, or a dead one whose address belongs to a place.
func (p Pawn) hasPlace() bool { return p != 0 && p != forgotten && !p.isSpare() }

// unnamed returns the bits of [State.alive] to which nothing refers.
func (s *State) unnamed() uint8 {
	set := s.alive
	for _, p := range s.allPawnRefs() {
		if p.hasPlace() {
			set &^= 1 << p.address()
		}
	}
	return set
}

func (s *State) inCrowd(p Pawn) bool {
	set := s.unnamed()
	return p.Living().hasPlace() && set>>p&1 != 0 && bits.OnesCount8(set) == crowd
}

// countUnnamed adds or removes unnamed pawns until there are from least to most.
func (s *State) countUnnamed(least, most int) {
	set := s.unnamed()
	for n := bits.OnesCount8(set); n < least; n++ {
		s.alive |= 1 << s.freePlace()
	}
	for bits.OnesCount8(set) > most {
		last := uint8(1) << (bits.Len8(set) - 1)
		set, s.alive = set&^last, s.alive&^last
	}
}

// spareFreeAddresses makes a spare of each address that no living pawn has, so that every named place is alive.
func (s *State) spareFreeAddresses() {
	for p := range s.pawnRefs() {
		if p.hasPlace() && !s.isAlive(p.address()) {
			s.spareAddress(p.address())
		}
	}
	s.renumberSpares()
}

// renumberPlaces numbers the places in the order of their references. Every named one must be alive.
func (s *State) renumberPlaces() {
	var to [dead]Pawn
	var last Pawn
	for _, p := range s.allPawnRefs() {
		if !p.hasPlace() {
			continue
		}
		if to[p.address()] == 0 {
			last++
			to[p.address()] = last
		}
		*p = to[p.address()] | *p&dead
	}
	s.alive = (1<<bits.OnesCount8(s.alive) - 1) << 1
}

// A cast is all that a state says of its pawns.
type cast struct {
	refs    [6]Pawn
	results [policy.MaxCallbacks]Pawn
	alive   uint8
}

func (s *State) cast() cast {
	c := cast{refs: [...]Pawn{s.Possessed, s.Handle, s.sample.pawn, s.Truth.Landed, s.Truth.Sampled, s.Truth.Followed}, alive: s.alive}
	for i := range s.inFlight {
		c.results[i] = s.inFlight[i].pawn
	}
	return c
}

// takeAbstractly is [Model.take], and then forgets what the abstraction does not keep.
func (m *Model) takeAbstractly(a *action, s *State) {
	before, bound := s.cast(), s.Handle.Living()
	m.take(a, s)
	if m.anyResults {
		m.untrackPlain(s)
	}
	if s.cast() == before {
		return
	}
	if a.event == Destroy {
		s.spareFreeAddresses()
	}
	if m.anyPawns && a.has(more) && a.kind&recovery == 0 {
		s.countUnnamed(crowd, crowd)
	} else if m.anyPawns {
		s.countUnnamed(0, crowd)
	}
	s.Effects.Rebound = s.Effects.Stale && s.Handle.Living() != bound
	s.renumberPlaces()
	if s.alive>>(m.pawns+1) != 0 {
		panic("the abstraction names more pawns than it has places for")
	}
}

// withGuesses returns c with each pawn that a forgotten one could be.
func (m *Model) withGuesses(c choice) (all []choice) {
	c.guesses = true
	add := func(p Pawn, o option) {
		guess := c
		guess.about, guess.options = p, c.options|o
		all = append(all, guess)
	}
	add(0, 0) // which stands for a dead one too, unless the policy reads addresses
	marks := []Pawn{0}
	if !m.deadVars.addresses {
		marks = append(marks, dead)
		for i := range Pawn(mostSpares) {
			add(dead+i*nextSpare, 0)
		}
	}
	for _, mark := range marks {
		for p := Pawn(1); int(p) <= m.pawns; p++ {
			if add(p|mark, 0); m.anyPawns {
				add(p|mark, more)
			}
		}
	}
	return all
}

// allowsGuess reports whether c guesses a pawn just if the result's is forgotten, and then one that s has.
func (s *State) allowsGuess(c *choice, result callback) bool {
	if !c.guesses || result.pawn != forgotten {
		return c.guesses == (result.pawn == forgotten)
	}
	place := c.about.address()
	return !c.about.hasPlace() || s.isAlive(place) && (!c.has(more) || s.inCrowd(place))
}
