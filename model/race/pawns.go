package race

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A Pawn names a car by its place: 1 is A, 2 is B. The zero Pawn is none.
//
// What names a dead pawn equals no living one, and keeps its address. That is the
// address of its place until a pawn with another address spawns there. It is then a
// spare address, which any later pawn can take.
type Pawn uint8

const (
	// dead marks a pawn that was destroyed. With no place, it is the first spare address.
	dead Pawn = 8
	// nextSpare leads from one spare address to another.
	nextSpare Pawn = 16
)

const _ = uint(dead - 1 - policy.MaxPawns) // a place fits below dead, and so has a bit in State.alive

func (p Pawn) address() Pawn { return p &^ dead }

func (p Pawn) isSpare() bool { return p%nextSpare == dead }

// Living returns p, or none if it was destroyed.
func (p Pawn) Living() Pawn {
	if p&dead != 0 {
		return 0
	}
	return p
}

func (p Pawn) String() string {
	switch {
	case p == 0:
		return "none"
	case p.isSpare():
		return "destroyed"
	case p&dead != 0:
		return "destroyed " + p.address().String()
	}
	return string(rune('A' + p - 1))
}

func (p Pawn) concrete() game.Pawn { return game.Pawn{ID: uint32(p), Address: uint32(p.address())} }

func (s *State) isAlive(p Pawn) bool { return s.alive>>p&1 != 0 }

// A pawnRef is a part of a state that can name a dead pawn. The zero value is none.
type pawnRef uint8

const (
	ofPlaced pawnRef = iota + 1
	ofHandle
	ofResult // the first in flight, and the next references are the next results
)

func (s *State) pawnAt(h pawnRef) *Pawn {
	switch h {
	case ofPlaced:
		return &s.Truth.Landed
	case ofHandle:
		return &s.Handle
	}
	return &s.inFlight[h-ofResult].pawn
}

func (s *State) pawnRefs() iter.Seq[*Pawn] {
	return func(yield func(*Pawn) bool) {
		for h := ofPlaced; h < ofResult+pawnRef(len(s.pending())); h++ {
			if !yield(s.pawnAt(h)) {
				return
			}
		}
	}
}

// hasSpareAddress reports whether h has a spare address. The handle's counts only if nothing else
// has it, so that the choice leaves the environment's own references alone.
func (s *State) hasSpareAddress(h pawnRef) bool {
	address := *s.pawnAt(h)
	if h != ofHandle || !address.isSpare() {
		return address.isSpare()
	}
	return address != s.Truth.Landed && !slices.ContainsFunc(s.pending(), func(c callback) bool { return c.pawn == address })
}

func (s *State) changePawns(c *choice) {
	switch p := c.pawn; c.event {
	case Spawn:
		s.spawn(c)
	case Possess:
		s.Possessed, s.Healthy = p, !c.has(broken)
	case Unpossess:
		s.Possessed, s.Healthy = 0, false
	case Destroy:
		s.destroy(p)
	}
}

func (s *State) spawn(c *choice) {
	place := cmp.Or(c.pawn, s.freePlace())
	s.alive |= 1 << place
	if c.has(sameAddress) {
		return
	}
	s.spareAddress(place)
	if c.addressOf != 0 {
		s.rename(*s.pawnAt(c.addressOf), place|dead)
	}
}

func (s *State) freePlace() Pawn { return Pawn(bits.TrailingZeros8(^(s.alive | 1))) }

// spareAddress takes the address of a place's dead pawns away from that place.
func (s *State) spareAddress(place Pawn) {
	unused := dead
	for p := range s.pawnRefs() {
		if p.isSpare() {
			unused = max(unused, *p+nextSpare)
		}
	}
	s.rename(place|dead, unused)
}

func (s *State) destroy(p Pawn) {
	s.alive &^= 1 << p
	s.rename(p, p|dead)
	if s.sample.pawn == p { // a sample's pawn is never compared by address
		s.sample = sample{pawn: dead, oldEpoch: s.sample.oldEpoch}
	}
	if s.Possessed == p {
		s.Possessed, s.Healthy = 0, false
	}
	if s.Truth.Sampled == p {
		s.Truth.Sampled, s.Truth.UnheardPause = 0, false
	}
	if s.Truth.Followed == p {
		s.Truth.Followed = 0
	}
}

func (s *State) rename(from, to Pawn) {
	for p := range s.pawnRefs() {
		if *p == from {
			*p = to
		}
	}
}

// renumberSpares numbers the spare addresses in the order of their references, since
// only their equality matters.
func (s *State) renumberSpares() {
	seen := make([]Pawn, 0, int(ofResult)+len(s.inFlight))
	for p := range s.pawnRefs() {
		if !p.isSpare() {
			continue
		}
		if !slices.Contains(seen, *p) {
			seen = append(seen, *p)
		}
		*p = dead + Pawn(slices.Index(seen, *p))*nextSpare
	}
}
