package environment

import (
	"sync/atomic"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
)

// Coverage records which steps of a policy have run, and which values some of its
// gates have had. It is a [game.Watcher], and is safe for concurrent use.
type Coverage struct {
	policy *policy.Policy
	ran    []atomic.Bool // by step
	gates  map[*policy.Gate]*valuesSeen
}

type valuesSeen struct{ wasFalse, wasTrue atomic.Bool }

// NewCoverage returns an empty record of p's steps, and of the gates that tracks accepts.
func NewCoverage(p *policy.Policy, tracks func(*policy.Gate) bool) *Coverage {
	c := &Coverage{policy: p, ran: make([]atomic.Bool, p.StepCount), gates: map[*policy.Gate]*valuesSeen{}}
	for _, gate := range p.Gates {
		if tracks(gate) {
			c.gates[gate] = new(valuesSeen)
		}
	}
	return c
}

// Ran reports whether a step was ever carried out.
func (c *Coverage) Ran(step *policy.Step) bool { return c.ran[step.Index].Load() }

// Seen reports which values a gate has had, and whether it is tracked at all.
func (c *Coverage) Seen(gate *policy.Gate) (wasFalse, wasTrue, tracked bool) {
	seen := c.gates[gate]
	if seen == nil {
		return false, false, false
	}
	return seen.wasFalse.Load(), seen.wasTrue.Load(), true
}

// Evaluate records the value under facts of each tracked gate but skip, which may be nil.
func (c *Coverage) Evaluate(facts *policy.Facts, skip *policy.Gate) {
	for gate, seen := range c.gates {
		if gate != skip {
			seen.add(gate.Expr.Cond.Holds(facts))
		}
	}
}

// Step records a step that was reached.
func (c *Coverage) Step(step *policy.Step, _ policy.Facts, fate game.Fate) {
	if fate != game.Skipped {
		set(&c.ran[step.Index])
	}
}

// Gate records the checkpoint gate, which must be tracked: only a frame has all its facts.
func (c *Coverage) Gate(gate policy.Output, _ policy.Facts, open bool) {
	if gate == policy.CheckpointGate {
		c.gates[c.policy.Output(gate)].add(open)
	}
}

func (s *valuesSeen) add(value bool) {
	if value {
		set(&s.wasTrue)
	} else {
		set(&s.wasFalse)
	}
}

// set reads before it writes, so that workers do not fight over the cache line.
func set(flag *atomic.Bool) {
	if !flag.Load() {
		flag.Store(true)
	}
}
