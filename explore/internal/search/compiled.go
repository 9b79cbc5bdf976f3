package search

import (
	"math/bits"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
	"github.com/latebrake-tools/modelcheck/internal/bitwise"
)

// A compiledRun is one worker's scratch space for expanding chunks by the tables (tables.go).
// It makes a chunk's successors in their final order, so they need no sorting.
type compiledRun[S any] struct {
	masks   []uint64 // for each group, the cases that hold in each state
	ran     []bool   // by case: its Do has been called
	next    []raw.Cell[S]
	from    []uint32
	actions []uint32
}

// usesTables reports whether c can be expanded that way. A property about steps must see each of them.
func (x *expander[S]) usesTables() bool {
	return x.tables != nil && !slices.ContainsFunc(x.stepProps, func(p int) bool { return x.openStates[p] > 0 })
}

// expandCompiled is the part of [expander.expandBatched] that calls the model.
func (x *expander[S]) expandCompiled(c *chunk) {
	x.decideGuards(c)
	x.testStates(c)
	if !c.noSteps {
		x.role, x.index = inDo, 0 // an audit finds out which, if one fails
		x.takeCompiledSteps(c)
	}
}

// decideGuards counts c's transitions. Of its states, it lists in c.enabled only that they enable something.
func (x *expander[S]) decideGuards(c *chunk) {
	t, r, states, words := x.tables, &x.compiled, x.codec.Words(x.states), len(x.codec.Care())
	r.masks, c.fired = raw.Sized(r.masks, len(t.groups)*c.n), zeroed(c.fired, len(t.groups))
	x.role, c.transitions, c.ends, c.enabled = inWhen, 0, c.ends[:0], c.enabled[:0]
	for g := range t.groups {
		masks, unsure := r.masks[g*c.n:][:c.n], t.groups[g].unsure
		t.groups[g].decide(masks, states, words)
		for i := 0; i < len(masks) && unsure != 0; i++ {
			for open := masks[i] & unsure; open != 0; open &= open - 1 {
				k := bits.TrailingZeros64(open)
				when := x.machine.Actions[t.cases[64*g+k].action].When
				masks[i] &^= uint64(bit(!when(&x.states[i].State))) << k
			}
		}
		count, fired := 0, uint64(0)
		for _, mask := range masks {
			count, fired = count+bits.OnesCount64(mask), fired|mask
		}
		c.transitions, c.fired[g] = c.transitions+count, fired
	}
	for i := 0; i < len(r.masks) && x.watchesDeadlock; i++ {
		if r.masks[i] != 0 {
			c.enabled = append(c.enabled, uint32(i%c.n))
		}
	}
}

// takeCompiledSteps makes c's batch of the steps that are not pruned, and change their state.
func (x *expander[S]) takeCompiledSteps(c *chunk) {
	t, r, care := x.tables, &x.compiled, x.codec.Care()
	groups, words := len(t.groups), len(care)
	r.next, r.ran = raw.Sized(r.next, max(64, blockBytes/(8*words))+len(x.machine.Actions)), raw.Sized(r.ran, len(t.cases))
	r.from, r.actions = raw.Sized(r.from, c.transitions+1), raw.Sized(r.actions, c.transitions+1)
	states, next := x.codec.Words(x.states), x.codec.Words(r.next)
	packed, n := 0, 0 // successors that have left r.next, and that are in it
	for i := 0; i < c.n && c.err == nil; i++ {
		pruned := t.pruned[len(t.pruned)-groups:]
		if t.prunes {
			pruned = t.pruned[int(c.via[i])*groups:]
		}
		for g := range groups {
			for open := r.masks[g*c.n+i] &^ pruned[g]; open != 0; open &= open - 1 {
				k := 64*g + bits.TrailingZeros64(open)
				step, differ := &t.cases[k], uint64(0)
				r.next[n] = x.states[i]
				if step.onlySets && r.ran[k] {
					first := &next[n*words+int(step.words[0])]
					was := *first
					*first = was&step.keep[0] | step.bits[0]
					differ = *first ^ was
					second := &next[n*words+int(step.words[1])]
					was = *second
					*second = was&step.keep[1] | step.bits[1]
					differ |= *second ^ was
				} else {
					x.machine.Actions[step.action].Do(&r.next[n].State)
					r.ran[k] = true
					for w, counts := range care {
						differ |= (next[n*words+w] ^ states[i*words+w]) & counts
					}
				}
				r.from[packed+n], r.actions[packed+n] = uint32(c.first+i), step.action
				n += int((differ | -differ) >> 63)
			}
		}
		if n+len(x.machine.Actions) >= len(r.next) || i == c.n-1 {
			x.role = inSearch
			c.err = x.packer.Append(next, n)
			x.role, packed, n = inDo, packed+n, 0
		}
	}
	if x.role = inSearch; c.err == nil {
		x.packer.InOrder(&c.batch, r.from[:packed], r.actions[:packed])
		if c.lookUpEarly {
			x.store.Find(&c.batch)
		}
	}
}

func (s *Search[S]) prunes() bool { return s.tables != nil && s.tables.prunes }

// noteFiredCases enters in the commit log the actions that fired by way of the tables.
func (s *Search[S]) noteFiredCases() {
	for g, fired := range s.log.firedCases {
		for ; fired != 0; fired &= fired - 1 {
			s.log.firings[s.tables.cases[64*g+bits.TrailingZeros64(fired)].action].count++
		}
	}
}

// A memo is the values, of the bits that a state property reads, which have been seen not to settle it.
type memo struct {
	words [2]int
	masks [2]uint64
	slots [][2]uint64 // direct-mapped
}

const (
	memoBits = 10
	// memoFrom is the number of states from which a memo is worth its making, and mostMemos how many one worker has.
	memoFrom  = 16
	mostMemos = 64
)

// newMemo returns nil if the bits lie in more than two words, or leave no value for an empty slot.
func newMemo(reads bitwise.Bits) *memo {
	m, used := new(memo), 0
	for w, mask := range reads {
		if mask != 0 && used == len(m.words) {
			return nil
		} else if mask != 0 {
			m.words[used], m.masks[used], used = w, mask, used+1
		}
	}
	if m.masks[0]&m.masks[1] == ^uint64(0) {
		return nil
	}
	m.slots = slices.Repeat([][2]uint64{{^m.masks[0], ^m.masks[1]}}, 1<<memoBits)
	return m
}

// findNewState is [expander.findState] that calls test only for bits which m has not seen.
//
//go:noinline
func (x *expander[S]) findNewState(states []raw.Cell[S], m *memo, test func(*S) bool, want bool) bool {
	images, words, slots := x.codec.Words(states), len(x.codec.Care()), (*[1 << memoBits][2]uint64)(m.slots)
	for i := range states {
		first, second := images[i*words+m.words[0]]&m.masks[0], images[i*words+m.words[1]]&m.masks[1]
		slot := &slots[(first*0x9e3779b97f4a7c15+second*0xd6e8feb86659fd93)>>(64-memoBits)]
		if (slot[0]^first)|(slot[1]^second) == 0 {
			continue
		}
		if x.on = i; test(&states[i].State) == want {
			return true
		}
		slot[0], slot[1] = first, second
	}
	return false
}
