package cosim

import (
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/subject/design"
)

// walkLengths are taken in turn.
var walkLengths = [...]int{20, 50, 100, 400}

// usualWalk returns how many steps the walks of a chart take in all.
func (c *chart) usualWalk() int64 { return min(max(5*c.transitions, 5_000), 500_000) }

// walks yields random sequences with that many steps in all, or fewer if the graph ends. Each walk leaves out
// some of the events (swarm testing), so that the others come often enough to build something up.
func (c *chart) walks(seed uint64, steps int64) iter.Seq[sequence] {
	return func(yield func(sequence) bool) {
		random := rand.New(rand.NewPCG(seed, 0))
		starts := c.Outline().Starts
		for n := 0; steps > 0 && c.transitions > 0; n++ {
			q, shunned := sequence{start: random.IntN(len(starts))}, random.Uint64()
			if n%3 == 1 {
				shunned &= random.Uint64()
			} else if n%3 == 2 {
				shunned |= random.Uint64()
			}
			for state := starts[q.start].To; len(c.at(state)) > 0 && int64(len(q.steps)) < min(steps, int64(walkLengths[n%len(walkLengths)])); {
				e := c.pick(random, c.at(state), shunned)
				q.steps, state = append(q.steps, step{e, [...]int32{0, 0, oldest, random.Int32N(1 << 16)}[random.IntN(4)]}), e.To
			}
			if steps -= max(1, int64(len(q.steps))); !yield(q) {
				return
			}
		}
	}
}

// pick chooses an event, and then half the time its plainest edge, since most others are faults.
func (c *chart) pick(random *rand.Rand, edges []design.Edge, shunned uint64) design.Edge {
	events := make([]uint32, 0, 64)
	for _, e := range edges {
		if event := c.Label(e.Label).Event; shunned>>(event%64)&1 == 0 && !slices.Contains(events, event) {
			events = append(events, event)
		}
	}
	if len(events) == 0 {
		return edges[random.IntN(len(edges))]
	}
	event, plainest, met := events[random.IntN(len(events))], random.IntN(2) == 0, 0
	var chosen design.Edge
	for _, e := range edges {
		if c.Label(e.Label).Event != event {
			continue
		}
		if met++; met == 1 || !plainest && random.IntN(met) == 0 {
			chosen = e
		}
	}
	return chosen
}
