package race

// A stateTable numbers states from 0.
type stateTable struct {
	pages   [][]State // so that a state never moves
	slots   []uint64  // open addressing, at most half full: the top of a hash, and one more than a number
	n       uint32
	touched uint8 // keeps the reads of prefetch from being compiled away
}

const pageStates = 1 << 12

func (t *stateTable) at(number uint32) *State { return &t.pages[number/pageStates][number%pageStates] }

// prefetch reads what looking the states up will, in loops whose cache misses overlap.
func (t *stateTable) prefetch(all []successor) {
	mask := uint64(len(t.slots) - 1)
	for i := range all {
		t.touched += uint8(t.slots[all[i].hash>>32&mask])
	}
	for i := range all {
		if slot := t.slots[all[i].hash>>32&mask]; slot != 0 {
			t.touched += t.at(uint32(slot) - 1).alive
		}
	}
}

func (t *stateTable) number(s *State, hash uint64) uint32 {
	if 2*int(t.n) >= len(t.slots) {
		t.grow()
	}
	top := hash >> 32
	for i := top; ; i++ {
		slot := &t.slots[i&uint64(len(t.slots)-1)]
		if *slot>>32 == top && *slot != 0 && SameState(t.at(uint32(*slot)-1), s) {
			return uint32(*slot) - 1
		} else if *slot != 0 {
			continue
		}
		if t.n%pageStates == 0 {
			t.pages = append(t.pages, make([]State, pageStates))
		}
		*t.at(t.n) = *s
		t.n++
		*slot = top<<32 | uint64(t.n)
		return t.n - 1
	}
}

func (t *stateTable) grow() {
	old := t.slots
	t.slots = make([]uint64, max(1024, 2*len(old)))
	for _, slot := range old {
		i := slot >> 32
		for slot != 0 && t.slots[i&uint64(len(t.slots)-1)] != 0 {
			i++
		}
		t.slots[i&uint64(len(t.slots)-1)] |= slot
	}
}
