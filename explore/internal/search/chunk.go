package search

import (
	"time"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
	"github.com/latebrake-tools/modelcheck/explore/internal/store"
)

// noAction is no index into the machine's actions, and noName the action of a discovery that is about a state.
const (
	noAction = -1
	noName   = ""
)

// A discovery is a state or a step that settles a property or shows a fault.
type discovery struct {
	state  int
	depth  int
	action string
	fault  string
	// inStep marks a fault that only taking a step from the state can show.
	inStep bool
}

// length returns the number of steps in the discovery's trace.
func (e *discovery) length() int {
	if e.action == noName {
		return e.depth
	}
	return e.depth + 1
}

// A chunk is a run of states of one level, and what expanding them gave.
type chunk struct {
	first, end  int
	depth       int
	via         []uint16 // if moves are pruned, the action that first led to each state
	noSteps     bool     // look at the states, but take no step from them
	lookUpEarly bool     // so many workers are busy that committing could hold them up

	expanded    bool
	ended, took time.Duration

	// n counts the states that were expanded: all, or those before a failure.
	n           int
	transitions int
	enabled     []uint32     // for one action after another, the states that enable it, once for each argument
	ends        []int        // for each action, the end of its part of enabled
	discoveries []*discovery // for each property, the first
	marks       [][2][]bool  // for each property that needs the graph, its tests on each state
	outside     []bool       // for each state, if the machine has a Constraint
	fired       []uint64     // for each group of the tables, the cases that hold in any state
	failure     *discovery
	err         error

	// The transitions less self-loops, ordered by state and then by action.
	batch store.Batch
}

func (c *chunk) reset(props int) {
	c.n, c.transitions, c.failure, c.err = c.end-c.first, 0, nil, nil
	c.discoveries, c.ends = zeroed(c.discoveries, props), c.ends[:0]
	c.marks, c.fired = raw.Sized(c.marks, props), c.fired[:0]
}

// at returns a discovery for the i-th state of c.
func (c *chunk) at(i int, action, fault string) *discovery {
	return &discovery{state: c.first + i, depth: c.depth, action: action, fault: fault}
}

// fail cuts c short at its i-th state.
func (c *chunk) fail(i int, fault string, inStep bool) {
	c.n, c.failure = i, c.at(i, noName, fault)
	c.failure.inStep = inStep
	for p, e := range c.discoveries {
		if e != nil && e.state > c.failure.state {
			c.discoveries[p] = nil
		}
	}
}

// deadEnds returns the states of c that enable no action, and are not outside the Constraint.
func (c *chunk) deadEnds() (states []uint32) {
	var live [maxChunk]bool
	for _, i := range c.enabled {
		live[i] = true
	}
	for i, isLive := range live[:c.n] {
		if !isLive && (i >= len(c.outside) || !c.outside[i]) {
			states = append(states, uint32(i))
		}
	}
	return states
}

func zeroed[T any](buf []T, n int) []T {
	buf = raw.Sized(buf, n)
	clear(buf)
	return buf
}
