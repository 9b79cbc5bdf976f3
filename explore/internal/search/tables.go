package search

import (
	"math/bits"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/bitwise"
	"github.com/latebrake-tools/modelcheck/internal/hidden"
	"github.com/latebrake-tools/modelcheck/model"
)

// A machine that was compiled from a file describes its functions (package bitwise), and so most
// need not be called (compiled.go).
//
// Guards. Each case of each guard has a bit, in the order of the actions. For each byte of the state that
// a case tests, a table gives the cases that each value of that byte allows. The and of a few
// entries then decides 64 guards.
//
// Move pruning. Let s have been first reached from p by action a, and let an earlier action b commute with
// a. If s enables b then so does p, and b(p) is either p itself or was stored before s. So it is expanded before s, and a(b(p)),
// which is b(s), is stored by then. That step from s is counted, but not taken. States,
// their numbers and their parents are what they would have been. A search that needs every edge prunes nothing.

const (
	// mostTables keeps them in the second-level cache.
	mostTables = 256
	// mostPairs bounds the work, in words, of finding which actions commute.
	mostPairs = 1 << 22
)

type tables struct {
	groups []caseGroup
	cases  []guardCase
	// pruned has, for each action and then for an initial state, a mask for each group.
	pruned []uint64
	prunes bool
}

// A caseGroup is 64 cases.
type caseGroup struct {
	all, unsure uint64
	bytes       []byteTable
	matches     []caseMatch
}

type caseMatch struct {
	bitwise.Match
	bit uint64
}

type byteTable struct {
	word, shift int
	allows      *[256]uint64
}

type guardCase struct {
	action uint32
	// onlySets: the step does no more than this to two different words, or to one.
	onlySets   bool
	words      [2]uint32
	keep, bits [2]uint64
}

// newTables returns nil unless each of m's actions is described, and the tables are small.
func newTables[S any](m *model.Machine[S], words int, prune bool) *tables {
	known := hidden.In(m)
	if known == nil || len(m.Actions) == 0 {
		return nil
	}
	t, actions := new(tables), make([]*bitwise.Action, len(m.Actions))
	for a, action := range m.Actions {
		if actions[a] = known.Actions[[2]bitwise.Func{bitwise.FuncOf[S](action.When), bitwise.FuncOf[S](action.Do)}]; actions[a] == nil {
			return nil
		}
	}
	size := 0
	for a, action := range actions {
		for _, c := range action.Cases {
			if size += t.add(c, stepOf(a, action)); size > mostTables {
				return nil
			}
		}
	}
	t.pruned = make([]uint64, (len(actions)+1)*len(t.groups))
	for a := 0; prune && len(t.cases)*len(actions)*words <= mostPairs && a < len(actions); a++ {
		for i := 0; i < len(t.cases) && int(t.cases[i].action) < a; i++ {
			if actions[a].Commutes(actions[t.cases[i].action]) {
				t.pruned[a*len(t.groups)+i/64] |= 1 << (i % 64)
				t.prunes = true
			}
		}
	}
	return t
}

func stepOf(a int, action *bitwise.Action) guardCase {
	c := guardCase{action: uint32(a), onlySets: action.OnlySets, keep: [2]uint64{^uint64(0), ^uint64(0)}}
	used := 0
	for _, set := range action.Sets {
		i := slices.Index(c.words[:used], uint32(set.Word))
		if i < 0 && used == len(c.words) {
			return guardCase{action: c.action}
		} else if i < 0 {
			i, used = used, used+1
		}
		c.words[i], c.keep[i], c.bits[i] = uint32(set.Word), c.keep[i]&^set.Mask, c.bits[i]&^set.Mask|set.Bits
	}
	return c
}

// add gives a case the next bit, and returns how many new tables that took.
func (t *tables) add(c bitwise.Case, step guardCase) (added int) {
	if len(t.cases)%64 == 0 {
		t.groups = append(t.groups, caseGroup{})
	}
	g, mine := &t.groups[len(t.groups)-1], uint64(1)<<(len(t.cases)%64)
	t.cases, g.all = append(t.cases, step), g.all|mine
	if !c.Sure {
		g.unsure |= mine
	}
	for _, m := range c.Same {
		g.matches = append(g.matches, caseMatch{m, mine})
	}
	demand := func(p bitwise.Pattern, matches bool) {
		for rest := p.Mask; rest != 0; rest &^= 0xff << (bits.TrailingZeros64(rest) &^ 7) {
			shift := bits.TrailingZeros64(rest) &^ 7
			i := slices.IndexFunc(g.bytes, func(b byteTable) bool { return b.word == p.Word && b.shift == shift })
			if i < 0 {
				i, added = len(g.bytes), added+1
				g.bytes = append(g.bytes, byteTable{p.Word, shift, (*[256]uint64)(slices.Repeat([]uint64{^uint64(0)}, 256))})
			}
			for value := range g.bytes[i].allows {
				if (byte(value)&byte(p.Mask>>shift) == byte(p.Bits>>shift)) != matches {
					g.bytes[i].allows[value] &^= mine
				}
			}
		}
	}
	for _, p := range c.Is {
		demand(p, true)
	}
	for _, p := range c.IsNot {
		demand(p, false)
	}
	return added
}

// decide sets each of masks to the cases of g that hold in one of the states, which have so many words.
func (g *caseGroup) decide(masks, states []uint64, words int) {
	for i := range masks {
		masks[i] = g.all
	}
	rest := g.bytes
	for ; len(rest) >= 3; rest = rest[3:] {
		narrowByThree(masks, states, words, (*[3]byteTable)(rest))
	}
	for _, b := range rest {
		for i, at := 0, b.word; i < len(masks); i, at = i+1, at+words {
			masks[i] &= b.allows[byte(states[at]>>(b.shift&63))]
		}
	}
	for _, m := range g.matches {
		for i, at := 0, 0; i < len(masks); i, at = i+1, at+words {
			differ := (states[at+m.Word] ^ bits.RotateLeft64(states[at+m.From], m.Turn)) & m.Mask
			masks[i] &^= m.bit & uint64(int64(differ|-differ)>>63)
		}
	}
}

//go:noinline
func narrowByThree(masks, states []uint64, words int, b *[3]byteTable) {
	for i := range masks {
		s := states[i*words:]
		masks[i] &= b[0].allows[byte(s[b[0].word]>>(b[0].shift&63))] & b[1].allows[byte(s[b[1].word]>>(b[1].shift&63))] &
			b[2].allows[byte(s[b[2].word]>>(b[2].shift&63))]
	}
}
