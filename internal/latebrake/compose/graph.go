package compose

// This file labels the core's graph with what the observers take from it, and merges the states
// that none of them can tell apart.

import (
	"context"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/latebrake-tools/modelcheck/internal/bisim"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/values/memo"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/race"
)

type graph struct {
	core    *part
	workers int
	states  []race.State // in breadth-first order
	slots   []uint32     // open addressing: one more than the number of a state

	// The colours and labels of merged are those for all observers together.
	merged          bisim.Graph
	classes         bisim.Partition
	colours, labels memo.Numbers[sample]
	// timed: an observer has a leads_to, so it matters which steps are fair.
	timed []bool
}

// A sample is a state or a step that has some colour or label.
type sample struct {
	memory  packed.Memory
	effects packed.Effects
	fair    model.Fairness
}

// colour returns what the k-th observer takes from a state, and label what it takes from a step.
func (g *graph) colour(key []byte, k int, s sample) []byte {
	return appendBytes(key, g.core.Colour(s.memory, k))
}

func (g *graph) label(key []byte, k int, s sample) []byte {
	group, _ := s.fair.Group()
	if !g.timed[k] {
		group = ""
	}
	return appendBytes(appendBytes(key, g.core.Label(s.effects, k)), []byte(group))
}

func appendBytes(key, part []byte) []byte {
	return append(binary.AppendUvarint(key, uint64(len(part))), part...)
}

var errLost = errors.New("the race is not deterministic: a step leads to a state that its search did not meet")

func newGraph(ctx context.Context, core *part, states []race.State, workers int) (*graph, error) {
	g := &graph{core: core, workers: workers, states: states, slots: make([]uint32, 2<<bits.Len(uint(len(states))))}
	for _, observer := range core.Observers {
		g.timed = append(g.timed, slices.ContainsFunc(core.Properties, func(p *packed.Property) bool {
			return p.Promise.To != nil && observer.HasPromise(p.Promise) && !core.Cone.HasPromise(p.Promise)
		}))
	}
	for i := range states {
		*g.slot(&states[i]) = uint32(i + 1)
	}
	whole := bisim.Graph{Colours: make([]uint32, len(states)), Edges: make([][]bisim.Edge, len(states))}
	var lost atomic.Bool
	bisim.Each(len(states), workers, func(from, to int) {
		if !g.fill(ctx, whole, from, to) {
			lost.Store(true)
		}
	})
	if lost.Load() {
		return nil, errLost
	}
	var err error
	if g.classes, err = bisim.Classes(ctx, whole, workers); err == nil {
		g.merged = whole.Quotient(g.classes)
	}
	return g, err
}

// slot returns where the number of s is, or belongs.
func (g *graph) slot(s *race.State) *uint32 {
	for i := race.Hash(s); ; i++ {
		if slot := &g.slots[i&uint64(len(g.slots)-1)]; *slot == 0 || race.SameState(&g.states[*slot-1], s) {
			return slot
		}
	}
}

// step takes an action in the state with a number, if it is enabled. to is past all states if
// the search did not meet the result.
func (g *graph) step(from uint32, a *model.Action[race.State], scratch *race.State) (to uint32, did sample, enabled bool) {
	if *scratch = g.states[from]; !a.When(scratch) {
		return 0, sample{}, false
	}
	if a.Do(scratch); !race.SameState(scratch, &g.states[from]) {
		from = *g.slot(scratch) - 1
	}
	return from, sample{effects: scratch.Effects.Own, fair: a.Fair}, true
}

// fill gives some states their colours and edges. It reports false if a step is lost.
func (g *graph) fill(ctx context.Context, whole bisim.Graph, from, to int) bool {
	const block = 1 << 16
	actions := g.core.machine.Actions
	known := make([][]uint32, len(actions)+1) // labels by action and effects, and then colours by memory
	number := func(kind int, id uint32, s sample) uint32 {
		if int(id) < len(known[kind]) && known[kind][id] != 0 {
			return known[kind][id]
		}
		numbers, describe := &g.labels, g.label
		if kind == len(actions) {
			numbers, describe = &g.colours, g.colour
		}
		var key []byte
		for k := range g.core.Observers {
			key = describe(key, k, s)
		}
		known[kind] = append(known[kind], make([]uint32, max(0, int(id)+1-len(known[kind])))...)
		known[kind][id] = numbers.Of(key, func() sample { return s })
		return known[kind][id]
	}
	var edges []bisim.Edge
	var met bisim.EdgeSet
	scratch := new(race.State)
	for i := from; i < to && (i%1024 != 0 || ctx.Err() == nil); i++ {
		if cap(edges) < len(actions) {
			edges = make([]bisim.Edge, 0, max(block, len(actions)))
		}
		met.Clear(len(actions))
		for a := range actions {
			next, did, enabled := g.step(uint32(i), &actions[a], scratch)
			if !enabled {
				continue
			}
			if int(next) >= len(g.states) {
				return false
			}
			if e := bisim.NewEdge(number(a, uint32(did.effects), did), next); met.Add(e) {
				edges = append(edges, e)
			}
		}
		own := g.states[i].Own
		whole.Colours[i], whole.Edges[i], edges = number(len(actions), uint32(own), sample{memory: own}), edges, edges[len(edges):]
	}
	return true
}

// A view is the graph as one observer sees it.
type view struct {
	*graph
	observer int
	classes  bisim.Partition // of the merged states
	numbers  map[string]uint32
}

func (g *graph) viewOf(ctx context.Context, k int) (_ *view, err error) {
	v := &view{graph: g, observer: k, numbers: map[string]uint32{}}
	seen := bisim.Graph{}
	labels := map[uint32]uint32{}
	for s, edges := range g.merged.Edges {
		edges = slices.Clone(edges)
		for i, e := range edges {
			if _, known := labels[e.Label()]; !known {
				labels[e.Label()] = v.labelOf(*g.labels.At(e.Label()))
			}
			edges[i] = bisim.NewEdge(labels[e.Label()], e.To())
		}
		seen.Colours, seen.Edges = append(seen.Colours, v.colourOf(g.colours.At(g.merged.Colours[s]).memory)), append(seen.Edges, edges)
	}
	v.classes, err = bisim.Classes(ctx, seen, g.workers)
	return v, err
}

func (v *view) labelOf(s sample) uint32 { return v.number(v.label([]byte{0}, v.observer, s)) }

func (v *view) colourOf(m packed.Memory) uint32 {
	return v.number(v.colour([]byte{1}, v.observer, sample{memory: m}))
}

func (v *view) number(key []byte) uint32 {
	if _, known := v.numbers[string(key)]; !known {
		v.numbers[string(key)] = uint32(len(v.numbers))
	}
	return v.numbers[string(key)]
}

// classOf returns that of a state of the core, and first the first state of a class.
func (v *view) classOf(state uint32) uint32 { return v.classes.Class[v.graph.classes.Class[state]] }
func (v *view) first(class int) uint32      { return v.graph.classes.First[v.classes.First[class]] }
