package race

// In the abstraction, the result of the latest restart and that of the latest recovery are tracked:
// they are kept in full, as in the bounded model. Of the others it keeps which kinds are in flight,
// and forgets how many, their pawns and their staged copies. A delivery may use up the last of a
// kind or not, and may bring any pawn and any copy.
//
// Under a bound on results, all keep their slots, and only the pawns of the older ones are forgotten.

import (
	"iter"
	"math/bits"
)

const trackedResults = 2

// A kindSet has a bit for each kind of result, which is its flags but for hasRoom.
type kindSet uint64

const allKinds = ^kindSet(0)

func kindOf(f flags) kindSet { return 1 << (f &^ hasRoom >> 1) }

func (set kindSet) all() iter.Seq[flags] {
	return func(yield func(flags) bool) {
		for rest := set; rest != 0; rest &= rest - 1 {
			f := flags(bits.TrailingZeros64(uint64(rest))) << 1
			if f&recovery == 0 {
				f |= placement
			}
			if !yield(f) {
				return
			}
		}
	}
}

func kindsWith(f flags) (set kindSet) {
	for kind := range allKinds.all() {
		if kind&f == f {
			set |= kindOf(kind)
		}
	}
	return set
}

var pendingKinds, owingKinds = kindsWith(recovery | awaited), kindsWith(recovery | awaited | landed)

// anyOfKind returns the result that stands for all of a kind.
func (m *Model) anyOfKind(f flags) callback {
	c := callback{flags: f}
	if c.is(placement) {
		c.pawn = forgotten
	}
	if c.is(staged) {
		c.time, c.fees = gaps(behind, ahead), gaps(m.minFeeGap, f.feeCeiling())
	}
	m.deadVars.clearResult(&c)
	return c
}

// resultOf returns the result that c delivers, which is zero if there is none.
func (m *Model) resultOf(c *choice, s *State) callback {
	if c.kind != 0 && (s.untracked|m.ignored)&kindOf(c.kind) != 0 {
		return m.anyOfKind(c.kind)
	}
	if i := c.slot(s); i >= 0 {
		return s.inFlight[i]
	}
	return callback{}
}

// untrack keeps only the kind of a result in flight.
func (m *Model) untrack(s *State, c callback) {
	m.deadVars.clearResult(&c)
	if s.untracked |= kindOf(c.flags) &^ m.ignored; s.untracked&^m.kinds != 0 {
		panic("the abstraction has a result in flight that no action delivers")
	}
}

// track gives the untracked result that c delivers a slot for this step, and returns its index.
func (m *Model) track(c *choice, s *State) int {
	if !c.has(more) || c.kind&awaited == 0 { // for the rest, that more remain is the same as again
		s.untracked &^= kindOf(c.kind)
	}
	i := len(s.pending())
	s.inFlight[i] = m.anyOfKind(c.kind)
	return i
}

// clearUntracked clears a flag in the untracked results that have one of those in among.
func (m *Model) clearUntracked(s *State, among, flag flags) {
	old := s.untracked
	s.untracked = 0
	for kind := range old.all() {
		if kind&among != 0 {
			kind &^= flag
		}
		m.untrack(s, callback{flags: kind})
	}
}

// untrackPlain untracks each result of which its kind says everything.
func (m *Model) untrackPlain(s *State) {
	for i := len(s.pending()) - 1; i >= 0; i-- {
		if c := s.inFlight[i]; !c.is(awaited) && c == m.anyOfKind(c.flags) {
			m.untrack(s, s.takeOutOfFlight(i))
		}
	}
}

// outdateResults records that a restart has begun, so that no placement in flight is the latest.
func (m *Model) outdateResults(s *State) {
	m.clearUntracked(s, awaited, awaited)
	for i := len(s.pending()) - 1; i >= 0; i-- {
		if m.anyResults && s.inFlight[i].is(placement) {
			m.untrack(s, s.takeOutOfFlight(i))
		} else if s.inFlight[i].pawn != 0 {
			s.inFlight[i].pawn = forgotten
		}
	}
}

// sendAbstractly puts a result in flight. That of an aborted restart is not the latest restart's.
func (m *Model) sendAbstractly(s *State, c callback, aborted bool) {
	switch older := s.find(c.flags & (placement | recovery)); {
	case m.anyResults && aborted:
		m.untrack(s, c)
		return
	case m.anyResults && older >= 0:
		m.untrack(s, s.takeOutOfFlight(older))
	case aborted && c.pawn != 0:
		c.pawn = forgotten
	}
	s.putInFlight(c)
}

// abstractDeliveries returns the variants of [Deliver], given the plain ones for the slots.
func (m *Model) abstractDeliveries(slots []choice) []choice {
	all := m.withGaps(slots)
	for _, c := range slots {
		if !m.anyResults && c.stale != 0 && m.policy.Assume.LatePlacement && !m.deadVars.placement.payload {
			all = append(all, m.withGuesses(c)...)
		}
	}
	for kind := range m.kinds.all() {
		c, result := choice{event: Deliver, kind: kind}, m.anyOfKind(kind)
		variants := []choice{c}
		if result.pawn == forgotten {
			variants = m.withGuesses(c)
		} else if result.is(recovery) && result.time != 0 {
			variants = m.withGaps(variants)
		}
		if result.is(awaited) {
			variants = withOptions(variants, more)
		}
		all = append(all, variants...)
	}
	return withOptions(all, again)
}

// untrackedKinds returns those that [State.untracked] can have.
func (m *Model) untrackedKinds() (set kindSet) {
	for kind := range allKinds.all() {
		isLate := m.policy.Assume.LateRecovery
		if kind&placement != 0 {
			isLate = m.policy.Assume.LatePlacement && kind&(awaited|landed) == 0
		}
		if m.anyResults && isLate {
			set |= kindOf(m.anyOfKind(kind).flags)
		}
	}
	return set
}

// ignoredKinds returns those whose delivery is a step in which nothing happens. To keep one in the set
// would double the states, and only a feature could ask whether such a result is there to come.
func (m *Model) ignoredKinds() (set kindSet) {
	for kind, unread := range map[flags]deadResultVars{placement: m.deadVars.placement, recovery: m.deadVars.recovery} {
		if m.features == nil && (unread.old || unread.failure) {
			set |= kindOf(kind)
		}
	}
	return set
}
