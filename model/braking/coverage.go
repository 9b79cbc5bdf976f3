package braking

import (
	"sync/atomic"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
)

// Coverage says what the steps taken so far have used of the parts of the policy
// that only this model reads: car_driven and the HUD's gates. After a complete
// search, what it has not seen can never happen.
type Coverage struct {
	policy *policy.Policy
	ran    []atomic.Bool
	gates  []hudGate
}

type hudGate struct {
	*policy.Gate
	wasFalse, wasTrue *atomic.Bool
}

func newCoverage(p *policy.Policy) *Coverage {
	c := &Coverage{policy: p, ran: make([]atomic.Bool, p.StepCount)}
	for _, gate := range p.Gates {
		reads := gate.Expr.Cond.Support()
		for _, fact := range []policy.Fact{policy.HeatSampled, policy.HeatHigh, policy.EstimateLive, policy.CompactHUD, policy.HUDHasRoom} {
			if reads.Has(fact) {
				c.gates = append(c.gates, hudGate{gate, new(atomic.Bool), new(atomic.Bool)})
				break
			}
		}
	}
	return c
}

// Ran reports whether car_driven ever carried out a step.
func (c *Coverage) Ran(step *policy.Step) bool { return c.ran[step.Index].Load() }

// Constant returns the one value that a gate has had. ok is false if it has had
// both, or if it reads nothing of the brakes or the HUD.
func (c *Coverage) Constant(gate *policy.Gate) (value, ok bool) {
	for _, seen := range c.gates {
		if seen.Gate == gate {
			return seen.wasTrue.Load(), seen.wasTrue.Load() != seen.wasFalse.Load()
		}
	}
	return false, false
}

func (c *Coverage) noteGates(facts *policy.Facts) {
	for _, gate := range c.gates {
		if gate.Expr.Cond.Holds(facts) {
			gate.wasTrue.Store(true)
		} else {
			gate.wasFalse.Store(true)
		}
	}
}

// A driveWatcher follows car_driven. It notes which rules were given the frame,
// and passes each step on to next, which may be nil.
type driveWatcher struct {
	coverage       *Coverage
	next           game.Watcher
	heat, estimate bool
}

func (w *driveWatcher) Step(step *policy.Step, facts policy.Facts, fate game.Fate) {
	if ran := &w.coverage.ran[step.Index]; fate != game.Skipped && !ran.Load() {
		ran.Store(true)
	}
	if fate == game.Ran {
		w.heat = w.heat || step.Op == policy.SampleHeat
		w.estimate = w.estimate || step.Op == policy.SampleEstimate
	}
	if w.next != nil {
		w.next.Step(step, facts, fate)
	}
}

func (*driveWatcher) Gate(policy.Output, policy.Facts, bool) {}
