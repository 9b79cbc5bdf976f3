// Package bisim finds the states of a graph that behave alike.
//
// Two states are bisimilar if they have one colour, and each edge of either is matched by one
// of the other with the same label, to states that are bisimilar again. Whatever sees only
// colours and labels cannot tell them apart, by any run or by the choices along it.
//
// The classes are found by signature refinement (Blom and Orzan, 2003): states are split by
// their class and the set of their edges' labels and target classes, until none splits.
package bisim

import (
	"context"
	"slices"
	"sync"

	"github.com/latebrake-tools/modelcheck/internal/values/memo"
)

// An Edge has a label in its upper half, and a state's number in its lower.
type Edge uint64

// NewEdge returns the edge to a state.
func NewEdge(label, to uint32) Edge { return Edge(label)<<32 | Edge(to) }

// Label returns the edge's label.
func (e Edge) Label() uint32 { return uint32(e >> 32) }

// To returns the state to which it leads.
func (e Edge) To() uint32 { return uint32(e) }

// A Graph has a colour and some edges for each state.
type Graph struct {
	Colours []uint32
	Edges   [][]Edge
}

// A Partition numbers the classes in the order of their first states.
type Partition struct {
	Class []uint32 // of each state
	First []uint32 // state of each class
}

// Classes returns the coarsest bisimulation, or ctx's error.
func Classes(ctx context.Context, g Graph, workers int) (Partition, error) {
	signatures := make([]uint64, len(g.Colours))
	for s, colour := range g.Colours {
		signatures[s] = uint64(colour)
	}
	// Signatures are hashes, so the result is tested exactly. If two have collided, it starts anew.
	for seed := uint64(1); ; seed++ {
		p := partition(signatures)
		refined := make([]uint64, len(signatures))
		for classes := 0; classes < len(p.First); p = partition(refined) {
			classes = len(p.First)
			Each(len(refined), workers, func(from, to int) { g.sign(p.Class, seed, refined, from, to) })
			if err := ctx.Err(); err != nil {
				return Partition{}, err
			}
		}
		if g.isStable(p, workers) {
			return p, nil
		}
	}
}

// Each calls work for parts of the numbers below n, from several goroutines.
func Each(n, workers int, work func(from, to int)) {
	var wg sync.WaitGroup
	workers = min(workers, 1+n/1024)
	for w := range workers {
		wg.Go(func() { work(n*w/workers, n*(w+1)/workers) })
	}
	wg.Wait()
}

func partition(signatures []uint64) Partition {
	p, classes := Partition{Class: make([]uint32, len(signatures))}, map[uint64]uint32{}
	for s, signature := range signatures {
		class, known := classes[signature]
		if !known {
			class = uint32(len(p.First))
			classes[signature], p.First = class, append(p.First, uint32(s))
		}
		p.Class[s] = class
	}
	return p
}

// sign adds up a hash of each distinct edge, so that their order and number do not count.
func (g Graph) sign(class []uint32, seed uint64, signatures []uint64, from, to int) {
	var met EdgeSet
	for s := from; s < to; s++ {
		sum := memo.Mix(memo.Mix(seed, uint64(class[s])), seed)
		met.Clear(len(g.Edges[s]))
		for _, e := range g.Edges[s] {
			if e = NewEdge(e.Label(), class[e.To()]); met.Add(e) {
				sum += memo.Mix(memo.Mix(^seed, uint64(e)), seed)
			}
		}
		signatures[s] = sum
	}
}

// isStable reports whether each state has the colour and the edges of the first of its class.
func (g Graph) isStable(p Partition, workers int) bool {
	quotient, stable := g.Quotient(p), make([]bool, len(g.Colours))
	Each(len(stable), workers, func(from, to int) {
		var met EdgeSet
		for s := from; s < to; s++ {
			wanted, matched := quotient.Edges[p.Class[s]], 0
			met.Clear(len(g.Edges[s]) + len(wanted))
			for _, e := range g.Edges[s] {
				if met.Add(NewEdge(e.Label(), p.Class[e.To()])) {
					matched++
				}
			}
			stable[s] = g.Colours[s] == quotient.Colours[p.Class[s]] && matched == len(wanted) && !slices.ContainsFunc(wanted, met.Add)
		}
	})
	return !slices.Contains(stable, false)
}

// Quotient returns the graph that has a state for each class, with the distinct edges of its first.
func (g Graph) Quotient(p Partition) (q Graph) {
	var met EdgeSet
	for _, s := range p.First {
		var edges []Edge
		met.Clear(len(g.Edges[s]))
		for _, e := range g.Edges[s] {
			if e = NewEdge(e.Label(), p.Class[e.To()]); met.Add(e) {
				edges = append(edges, e)
			}
		}
		q.Colours, q.Edges = append(q.Colours, g.Colours[s]), append(q.Edges, edges)
	}
	return q
}

// An EdgeSet is a small set that is quick to empty.
type EdgeSet struct {
	slots []slot
	round uint64
}

type slot struct {
	edge  Edge
	round uint64
}

// Clear empties the set, and makes room for n edges. It comes before the first Add.
func (s *EdgeSet) Clear(n int) {
	for s.round++; len(s.slots) < 4*n+4; {
		s.slots = make([]slot, max(64, 2*len(s.slots)))
	}
}

// Add reports whether e is new.
func (s *EdgeSet) Add(e Edge) bool {
	for i := uint64(e) * 0x9e3779b97f4a7c15 >> 40; ; i++ {
		switch at := &s.slots[i&uint64(len(s.slots)-1)]; {
		case at.round != s.round:
			*at = slot{e, s.round}
			return true
		case at.edge == e:
			return false
		}
	}
}
