package history

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// A state is a value of the Spec, stored once in each stretch.
type state[S any] struct {
	id    int
	value S
}

// A world is one way that things may stand.
type world[S any] struct {
	state *state[S]
	early callSet // calls that have taken effect but return in a later stretch
	spare callSet // pending calls that may yet take effect
}

// A worldSet is every world that one order of calls may have led to. Equal sets
// are the same pointer.
type worldSet[S any] struct {
	members []world[S]
	hash    uint64
}

// What the parts of a search cost, about, for the memory budget.
const (
	worldBytes = 96
	entryBytes = 96
)

// A worldBag collects worlds. It drops one that differs from another only in
// having fewer spare calls, since a spare call need never take effect.
type worldBag[S any] struct {
	all    []world[S]
	spares map[world[S]][]callSet // by the world without its spare calls
}

// add reports whether w allows something new.
func (b *worldBag[S]) add(w world[S]) bool {
	key := world[S]{state: w.state, early: w.early}
	spares := b.spares[key]
	if slices.ContainsFunc(spares, func(other callSet) bool { return other.contains(w.spare) }) {
		return false
	}
	if b.spares == nil {
		b.spares = map[world[S]][]callSet{}
	}
	b.spares[key] = append(slices.DeleteFunc(spares, w.spare.contains), w.spare)
	b.all = append(b.all, w)
	return true
}

// worlds returns the worlds that no later one replaced, in a fixed order.
func (b *worldBag[S]) worlds() []world[S] {
	kept := slices.DeleteFunc(slices.Clone(b.all), func(w world[S]) bool {
		return !slices.Contains(b.spares[world[S]{state: w.state, early: w.early}], w.spare)
	})
	slices.SortFunc(kept, func(a, b world[S]) int {
		return cmp.Or(a.state.id-b.state.id, cmp.Compare(a.early, b.early), cmp.Compare(a.spare, b.spare))
	})
	return kept
}

// A callSet is a sorted list of calls, four bytes each. Being a string, it can
// be shared and compared.
type callSet string

const callSize = 4

func (s callSet) len() int { return len(s) / callSize }

func (s callSet) at(i int) int32 {
	return int32(binary.BigEndian.Uint32([]byte(s[i*callSize : (i+1)*callSize])))
}

// split returns the calls below and above call, and whether s has it.
func (s callSet) split(call int32) (below, above callSet, found bool) {
	for i := range s.len() {
		if other := s.at(i); other == call {
			return s[:i*callSize], s[(i+1)*callSize:], true
		} else if other > call {
			return s[:i*callSize], s[i*callSize:], false
		}
	}
	return s, "", false
}

func (s callSet) with(call int32) callSet {
	below, above, _ := s.split(call)
	return below + callSet(binary.BigEndian.AppendUint32(nil, uint32(call))) + above
}

func (s callSet) without(call int32) (rest callSet, found bool) {
	below, above, found := s.split(call)
	if !found {
		return s, false
	}
	return below + above, true
}

func (s callSet) contains(subset callSet) bool {
	for i := range subset.len() {
		var found bool
		if _, s, found = s.split(subset.at(i)); !found {
			return false
		}
	}
	return true
}
