package bisim

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"
)

// related returns the greatest bisimulation by its definition: pairs are struck out until none is left to strike.
func related(g Graph) [][]bool {
	n := len(g.Colours)
	r := make([][]bool, n)
	for s := range r {
		for t := range n {
			r[s] = append(r[s], g.Colours[s] == g.Colours[t])
		}
	}
	unmatched := func(s, t int) bool {
		return slices.ContainsFunc(g.Edges[s], func(e Edge) bool {
			return !slices.ContainsFunc(g.Edges[t], func(f Edge) bool { return e.Label() == f.Label() && r[e.To()][f.To()] })
		})
	}
	for changed := true; changed; {
		changed = false
		for s := range n {
			for t := range n {
				if r[s][t] && (unmatched(s, t) || unmatched(t, s)) {
					r[s][t], changed = false, true
				}
			}
		}
	}
	return r
}

func TestClassesAreThoseOfTheDefinition(t *testing.T) {
	random, merged := rand.New(rand.NewPCG(1, 2)), 0
	for range 500 {
		n := 1 + random.IntN(25)
		var g Graph
		for range n {
			var edges []Edge
			for range random.IntN(3) {
				edges = append(edges, NewEdge(uint32(random.IntN(2)), uint32(random.IntN(n))))
			}
			g.Colours, g.Edges = append(g.Colours, uint32(random.IntN(5)/4)), append(g.Edges, edges)
		}
		p, err := Classes(t.Context(), g, 2)
		if err != nil {
			t.Fatal(err)
		}
		merged += n - len(p.First)
		for s, row := range related(g) {
			for other, want := range row {
				if got := p.Class[s] == p.Class[other]; got != want || int(p.First[p.Class[s]]) > s {
					t.Fatalf("states %d and %d of %x: alike is %t, want %t", s, other, g, got, want)
				}
			}
		}
	}
	if merged < 500 {
		t.Errorf("only %d states were merged", merged)
	}
}

// That is all which stands between a collision of hashes and a wrong class.
func TestAPartitionThatMergesTooMuchIsNotStable(t *testing.T) {
	a, b := NewEdge(0, 0), NewEdge(1, 0)
	for _, g := range []Graph{
		{[]uint32{0, 1}, [][]Edge{{a}, {a}}},
		{[]uint32{0, 0}, [][]Edge{{a}, {a, b}}},
		{[]uint32{0, 0}, [][]Edge{{a, b}, {a, a}}},
		{[]uint32{0, 0}, [][]Edge{{a}, {b}}},
	} {
		if g.isStable(Partition{Class: []uint32{0, 0}, First: []uint32{0}}, 1) {
			t.Errorf("%x passes as one class", g)
		}
	}
}

func TestClassesEndWithTheContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Classes(ctx, Graph{[]uint32{0}, [][]Edge{nil}}, 1); err == nil {
		t.Error("no error")
	}
}
