package race

import (
	"sync/atomic"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
)

// Coverage says which parts of the policy the steps taken so far have used.
// After a complete search, what it has not seen can never happen.
type Coverage struct {
	policy *policy.Policy
	steps  []atomic.Bool
	values map[*policy.Gate]*[2]atomic.Bool // false seen, true seen
}

func newCoverage(p *policy.Policy) *Coverage {
	c := &Coverage{policy: p, steps: make([]atomic.Bool, p.StepCount), values: map[*policy.Gate]*[2]atomic.Bool{}}
	for _, gate := range p.Gates {
		if gate.Expr.OfView() || gate == p.Output(policy.CheckpointGate) {
			c.values[gate] = new([2]atomic.Bool)
		}
	}
	return c
}

// Ran reports whether a step was ever carried out.
func (c *Coverage) Ran(step *policy.Step) bool { return c.steps[step.Index].Load() }

// Constant returns the one value that a gate has had. ok is false if it has had
// both, or if it reads more than the game's own view and is not the checkpoint gate.
func (c *Coverage) Constant(gate *policy.Gate) (value, ok bool) {
	seen := c.values[gate]
	if seen == nil {
		return false, false
	}
	return seen[1].Load(), !seen[0].Load() || !seen[1].Load()
}

func (c *Coverage) flag(gate *policy.Gate, value bool) *atomic.Bool {
	if value {
		return &c.values[gate][1]
	}
	return &c.values[gate][0]
}

// raise sets a flag. It reads first, so that workers do not fight over the cache line.
func raise(flag *atomic.Bool) {
	if !flag.Load() {
		flag.Store(true)
	}
}

type coverageWatcher Coverage

func (c *coverageWatcher) Step(step *policy.Step, _ policy.Facts, fate game.Fate) {
	if fate != game.Skipped {
		raise(&c.steps[step.Index])
	}
}

func (c *coverageWatcher) Gate(gate policy.Output, _ policy.Facts, open bool) {
	if gate == policy.CheckpointGate {
		raise((*Coverage)(c).flag(c.policy.Output(gate), open))
	}
}

// A gateCache remembers the gates' values for the views that the game has had.
// There are few of those, and each is a chance to note the value of every gate.
type gateCache struct {
	coverage *Coverage
	gates    game.ViewCache[game.Gates]
}

func (c *gateCache) decide(view game.View) game.Gates {
	return c.gates.Get(view, 0, func() game.Gates {
		p, facts := c.coverage.policy, view.Facts()
		for gate := range c.coverage.values {
			if gate != p.Output(policy.CheckpointGate) {
				raise(c.coverage.flag(gate, gate.Expr.Cond.Holds(&facts)))
			}
		}
		return game.Decide(p, view)
	})
}
