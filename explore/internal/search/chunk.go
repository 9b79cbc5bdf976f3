package search

import (
	"slices"
	"time"

	"github.com/latebrake-tools/modelcheck/explore/internal/store"
)

// noAction is the action of an event that is about a state, not a step.
const noAction = -1

// An event is a state or a step that settles a property or shows a fault.
type event struct {
	state  int
	depth  int
	action int
	fault  string
	// inStep marks a fault that only taking a step from the state can show.
	inStep bool
}

// length returns the number of steps in the event's trace.
func (e *event) length() int {
	if e.action == noAction {
		return e.depth
	}
	return e.depth + 1
}

// A chunk is a run of states of one level, and what expanding them gave.
type chunk struct {
	first, end int
	depth      int
	leaves     bool // look at the states, but take no step from them
	crowded    bool // so many workers are busy that committing could hold them up

	expanded    bool
	ended, took time.Duration

	// n counts the states that were expanded: all, or those before a failure.
	n           int
	transitions int
	enabled     []uint32 // as in an expander
	ends        []int
	events      []*event    // for each property, the first
	marks       [][2][]bool // for each property that needs the graph, its tests on each state
	failure     *event
	err         error

	// The transitions less self-loops, ordered by state and then by action.
	batch store.Batch
}

func (c *chunk) reset(props int) {
	c.n, c.transitions, c.failure, c.err = c.end-c.first, 0, nil, nil
	c.events, c.ends = zeroed(c.events, props), c.ends[:0]
	c.marks = sized(c.marks, props)
}

// at returns an event for the i-th state of c.
func (c *chunk) at(i, action int, fault string) *event {
	return &event{state: c.first + i, depth: c.depth, action: action, fault: fault}
}

// fail cuts c short at its i-th state.
func (c *chunk) fail(i int, fault string, inStep bool) {
	c.n, c.failure = i, c.at(i, noAction, fault)
	c.failure.inStep = inStep
	for p, e := range c.events {
		if e != nil && e.state > c.failure.state {
			c.events[p] = nil
		}
	}
}

// sized returns a slice of length n, of any content, that reuses buf if it can.
func sized[T any](buf []T, n int) []T {
	if n <= cap(buf) {
		return buf[:n]
	}
	return slices.Grow(buf[:0], n)[:n]
}

func zeroed[T any](buf []T, n int) []T {
	buf = sized(buf, n)
	clear(buf)
	return buf
}
