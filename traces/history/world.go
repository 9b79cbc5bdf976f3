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
	// Of the pending calls, offered are those that have started in this stretch,
	// and used those that have taken effect: spent of them in this stretch.
	offered, used callSet
	spent         int32
}

// A worldSet is every world that one order of calls may have led to. Equal sets
// are the same pointer.
type worldSet[S any] struct {
	members []world[S]
	hash    uint64
}

// What the parts of a search cost, about, for the memory budget.
const (
	worldBytes = 128
	entryBytes = 96
)

// A worldBag collects worlds. It drops one that differs from another only in
// having used more pending calls, since those need never take effect.
type worldBag[S any] struct {
	all  []world[S]
	uses map[world[S]][]callSet // by the world without the calls that it has used
}

func (w world[S]) withoutUsed() world[S] {
	return world[S]{state: w.state, early: w.early, offered: w.offered}
}

// add reports whether w allows something new.
func (b *worldBag[S]) add(w world[S]) bool {
	uses := b.uses[w.withoutUsed()]
	if slices.ContainsFunc(uses, w.used.contains) {
		return false
	}
	if b.uses == nil {
		b.uses = map[world[S]][]callSet{}
	}
	b.uses[w.withoutUsed()] = append(slices.DeleteFunc(uses, func(other callSet) bool { return other.contains(w.used) }), w.used)
	b.all = append(b.all, w)
	return true
}

// worlds returns the worlds that no later one replaced, in a fixed order.
func (b *worldBag[S]) worlds() []world[S] {
	kept := slices.DeleteFunc(slices.Clone(b.all), func(w world[S]) bool { return !slices.Contains(b.uses[w.withoutUsed()], w.used) })
	slices.SortFunc(kept, func(a, b world[S]) int {
		return cmp.Or(a.state.id-b.state.id, cmp.Compare(a.early, b.early), cmp.Compare(a.offered, b.offered), cmp.Compare(a.used, b.used))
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
