package history

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// A state is a value of the Spec, stored once in each segment.
type state[S any] struct {
	id    int
	value S
}

// A config is a configuration of the search: a state of the Spec, and which of the
// calls that are still open have taken effect in it.
type config[S any] struct {
	state *state[S]
	early callSet // calls that have taken effect but return in a later segment
	// Of the pending calls, invoked are those that have started in this segment,
	// and used those that have taken effect: spent of them in this segment.
	invoked, used callSet
	spent         int32
}

// A configSet is every configuration that one order of calls may have led to. Equal sets
// are the same pointer.
type configSet[S any] struct {
	members []config[S]
	hash    uint64
}

// What the parts of a search cost, about, for the memory budget.
const (
	configBytes = 128
	entryBytes  = 96
)

// An antichain collects the minimal configurations. It drops one that differs from
// another only in having used more pending calls, since those need never take effect.
type antichain[S any] struct {
	all  []config[S]
	uses map[config[S]][]callSet // by the configuration without the calls that it has used
}

func (cfg config[S]) withoutUsed() config[S] {
	return config[S]{state: cfg.state, early: cfg.early, invoked: cfg.invoked}
}

// add reports whether cfg allows something new.
func (b *antichain[S]) add(cfg config[S]) bool {
	uses := b.uses[cfg.withoutUsed()]
	if slices.ContainsFunc(uses, cfg.used.contains) {
		return false
	}
	if b.uses == nil {
		b.uses = map[config[S]][]callSet{}
	}
	b.uses[cfg.withoutUsed()] = append(slices.DeleteFunc(uses, func(other callSet) bool { return other.contains(cfg.used) }), cfg.used)
	b.all = append(b.all, cfg)
	return true
}

// configs returns the configurations that no later one replaced, in a fixed order.
func (b *antichain[S]) configs() []config[S] {
	kept := slices.DeleteFunc(slices.Clone(b.all), func(cfg config[S]) bool { return !slices.Contains(b.uses[cfg.withoutUsed()], cfg.used) })
	slices.SortFunc(kept, func(a, b config[S]) int {
		return cmp.Or(a.state.id-b.state.id, cmp.Compare(a.early, b.early), cmp.Compare(a.invoked, b.invoked), cmp.Compare(a.used, b.used))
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
		_, above, found := s.split(subset.at(i))
		if !found {
			return false
		}
		s = above
	}
	return true
}
