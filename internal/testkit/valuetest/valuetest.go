// Package valuetest makes random states for the tests of code that copies and
// compares them, and says by way of go-cmp which are equal.
package valuetest

import (
	"math"
	"math/rand/v2"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// A State has every kind of part that a state may have.
type State struct {
	on     bool // padding follows
	level  float64
	names  [2]string
	counts []uint16
	byName map[string][]item
	next   *State
	said   []string `model:"effect"`
}

type item struct {
	n    int8
	sent bool `model:"effect"`
}

// New returns the state that a seed stands for, with or without its effects. Most
// parts are zero, so states often differ in one part only. random picks among what
// must make no difference: nil or empty, capacity, and the bits of a NaN.
func New(seed uint64, effects bool, random *rand.Rand) *State {
	content := rand.New(rand.NewPCG(seed, 0))
	draw := func(n int) int { return content.IntN(n) * (content.IntN(3) / 2) }
	s := &State{on: draw(2) == 1, level: []float64{0, math.Copysign(0, -1), math.Float64frombits(0x7ff8<<48 | random.Uint64N(4))}[draw(3)]}
	s.names = [][2]string{{}, {"a", ""}, {"", "a"}}[draw(3)]
	if random.IntN(2) == 0 {
		s.counts, s.byName = make([]uint16, 0, random.IntN(4)), map[string][]item{}
	}
	for range draw(3) {
		s.counts = append(s.counts, uint16(draw(2)<<8))
	}
	for _, key := range []string{"", "a", "b"}[:draw(4)] {
		if s.byName == nil {
			s.byName = map[string][]item{}
		}
		s.byName[key] = []item{{int8(draw(2)), draw(2) == 1 && effects}}
	}
	if draw(2) == 1 && effects {
		s.said = []string{"hello"}
	}
	if draw(2) == 1 {
		s.next = New(content.Uint64(), effects, random)
	}
	return s
}

// Equal reports whether a and b are the same by value, effects included.
func Equal(a, b *State) bool {
	sameFloat := func(x, y float64) bool {
		return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
	}
	return cmp.Equal(a, b, cmp.AllowUnexported(State{}, item{}), cmpopts.EquateEmpty(), cmp.Comparer(sameFloat))
}

// Normal reports whether no map of s is nil, and no slice is empty or has spare capacity.
func (s *State) Normal() bool {
	return s == nil || s.byName != nil && cap(s.counts) == len(s.counts) && (s.counts == nil) == (len(s.counts) == 0) && s.next.Normal()
}

// Overwrite edits all the memory that s refers to, so that it shows in whatever shares any.
func (s *State) Overwrite() {
	for ; s != nil; s = s.next {
		s.on = !s.on
		for i := range s.counts {
			s.counts[i]++
		}
		for key, items := range s.byName {
			items[0].n++
			delete(s.byName, key)
		}
		clear(s.said)
	}
}

// Cyclic returns a state that contains itself, by way of next.next.
func Cyclic() *State {
	s := &State{next: &State{}}
	s.next.next = s.next
	return s
}
