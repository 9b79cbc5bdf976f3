package cosim

// This file repeats short cycles. To the design each round is the same, so a program that answers
// a later one differently has a counter that the design lacks.

import (
	"context"
	"hash/maphash"
	"math"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/subject/design"
)

const (
	repeats = 32
	// Cycles of up to shortCycle steps are always repeated, and longer ones while they are few.
	shortCycle, longestCycle = 2, 6
	// The budgets are in steps: for the cycles of one length and tier, and for looking for long ones.
	shortBudget, longBudget, searchBudget = 500_000, 3_000, 2_000_000
)

// A cycle is a simple one. The first short one with each order of kinds is probed: every other step is
// tried after each of its own. The rest are probed once, at the end.
type cycle struct {
	edges         []design.Edge // the last leads to where it begins
	first, probed bool
}

func (y cycle) origin() uint32 { return y.edges[len(y.edges)-1].To }

// variants returns the first cycle of one step and its kind with each other answer, since a program may count only some.
func (y cycle) variants(c *chart) (all []cycle) {
	if y.first && len(y.edges) == 1 {
		for _, e := range c.alike(y.origin(), y.edges[0]) {
			all = append(all, cycle{edges: []design.Edge{e}})
		}
	}
	return all
}

// A census is the cycles of one length that are to be repeated, out of all.
type census struct {
	length int
	chosen []cycle
	all    int
}

// cycles returns a census for each length. With every set, none of the short ones is left out.
func (c *chart) cycles(ctx context.Context, every bool) (all []census) {
	varied := make([][]design.Edge, len(c.edges))
	for state := range varied {
		varied[state] = c.varied(uint32(state))
	}
	for length := 1; length <= longestCycle; length++ {
		f := finder{chart: c, varied: varied, length: length, budget: longBudget + int(min(10*c.transitions, 10*longBudget)), work: searchBudget, seen: map[uint64]bool{}}
		if length <= shortCycle {
			f.budget, f.work = shortBudget, math.MaxInt
			if every {
				f.budget = math.MaxInt
			}
		}
		for state := 0; state < len(varied) && f.work > 0 && ctx.Err() == nil; state++ {
			f.origin, f.offer = uint32(state), c.offerOf(varied[state])
			f.extend(f.origin)
		}
		if length > shortCycle && (f.work <= 0 || f.tiers[byKinds].cost > f.budget) {
			break
		}
		all = append(all, f.census())
	}
	return all
}

var hashSeed = maphash.MakeSeed()

// offerOf stands for the set of events that some edges have.
func (c *chart) offerOf(edges []design.Edge) (offer uint64) {
	var events []uint32
	for _, e := range edges {
		if event := c.Label(e.Label).Event; !slices.Contains(events, event) {
			events, offer = append(events, event), offer+maphash.Comparable(hashSeed, event)
		}
	}
	return offer
}

// The tiers of cycles, the most telling first: the first with each order of kinds, the first with that where
// other events are on offer, and the rest.
const (
	byKinds = iota
	byOffer
	others
)

type finder struct {
	*chart
	varied       [][]design.Edge
	length       int
	budget, work int

	origin uint32
	offer  uint64
	trail  []design.Edge
	seen   map[uint64]bool
	tiers  [others + 1]struct {
		cycles []cycle
		cost   int
	}
	all int
}

// extend finds each cycle from its lowest state.
func (f *finder) extend(state uint32) {
	last := len(f.trail) == f.length-1
	for _, e := range f.varied[state] {
		switch f.work--; {
		case last && e.To == f.origin:
			f.add(append(f.trail, e))
		case last || e.To <= f.origin || int(e.To) >= len(f.varied) || f.work <= 0:
		case !slices.ContainsFunc(f.trail, func(earlier design.Edge) bool { return earlier.To == e.To }):
			f.trail = append(f.trail, e)
			f.extend(e.To)
			f.trail = f.trail[:len(f.trail)-1]
		}
	}
}

func (f *finder) add(edges []design.Edge) {
	var kinds uint64 // the same for each rotation
	for i, e := range edges {
		kinds += maphash.Comparable(hashSeed, [2]uint32{f.Label(e.Label).Kind, f.Label(edges[(i+1)%len(edges)].Label).Kind})
	}
	tier, fan := others, len(f.varied[f.origin])
	if placed := maphash.Comparable(hashSeed, [2]uint64{kinds, f.offer}); !f.seen[kinds] {
		tier, f.seen[kinds], f.seen[placed] = byKinds, true, true
	} else if !f.seen[placed] {
		tier, f.seen[placed] = byOffer, true
	}
	probed := tier == byKinds && f.length <= shortCycle
	if probed {
		fan *= repeats * len(edges)
	}
	t := &f.tiers[tier]
	f.all, t.cost = f.all+1, t.cost+repeats*len(edges)+fan
	// Past the budget, a further order of kinds is still repeated, but no longer probed.
	if t.cost <= f.budget || tier == byKinds {
		t.cycles = append(t.cycles, cycle{slices.Clone(edges), tier == byKinds, probed && t.cost <= f.budget})
	}
}

func (f *finder) census() census {
	chosen := slices.Concat(f.tiers[byKinds].cycles, f.tiers[byOffer].cycles)
	if f.tiers[others].cost <= f.budget {
		chosen = append(chosen, f.tiers[others].cycles...)
	}
	return census{f.length, chosen, f.all}
}

// repeat goes to a cycle and round it.
func (s *session) repeat(c *chart, y cycle) {
	fans := make([][]design.Edge, len(y.edges))
	at := s.play(c.paths[y.origin()].sequence())
	for n := range repeats * len(y.edges) {
		i := n % len(y.edges)
		if at = s.advance(at, step{Edge: y.edges[i]}); !y.probed && n < repeats*len(y.edges)-1 {
			continue
		}
		if fans[i] == nil {
			fans[i] = c.varied(at.state())
		}
		for _, e := range fans[i] {
			// Each round has made the oldest result one call older.
			if s.try(at, step{Edge: e}); len(at.run.Results(e)) > 1 {
				s.try(at, step{e, oldest}.within(at.run))
			}
		}
	}
	s.drop(at.id)
}

// sequence returns the way to a cycle and round it.
func (y cycle) sequence(c *chart) sequence {
	q := c.paths[y.origin()].sequence()
	for n := range repeats * len(y.edges) {
		q.steps = append(q.steps, step{Edge: y.edges[n%len(y.edges)]})
	}
	return q
}
