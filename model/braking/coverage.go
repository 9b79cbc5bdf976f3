package braking

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/environment"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
)

// Coverage says what the steps taken so far have used of the parts of the policy
// that only this model reads: car_driven and the HUD's gates. After a complete
// search, what it has not seen can never happen.
type Coverage struct{ record *environment.Coverage }

func newCoverage(p *policy.Policy) Coverage {
	return Coverage{environment.NewCoverage(p, func(gate *policy.Gate) bool {
		reads := gate.Expr.Cond.Support()
		return slices.ContainsFunc([]policy.Fact{policy.HeatSampled, policy.HeatHigh, policy.EstimateLive, policy.CompactHUD, policy.HUDHasRoom}, reads.Has)
	})}
}

// Ran reports whether car_driven ever carried out a step.
func (c *Coverage) Ran(step *policy.Step) bool { return c.record.Ran(step) }

// Constant returns the one value that a gate has had. ok is false if it has had
// both, or if it reads nothing of the brakes or the HUD.
func (c *Coverage) Constant(gate *policy.Gate) (value, ok bool) {
	wasFalse, wasTrue, _ := c.record.Seen(gate)
	return wasTrue, wasTrue != wasFalse
}

// A driveWatcher follows car_driven. It notes which rules were given the frame,
// and passes each step on to next, which may be nil.
type driveWatcher struct {
	coverage       *environment.Coverage
	next           game.Watcher
	heat, estimate bool
	steps          []policy.Op // that it carries out, if the policy has features
}

func (w *driveWatcher) Step(step *policy.Step, facts policy.Facts, fate game.Fate) {
	w.coverage.Step(step, facts, fate)
	if fate == game.Ran {
		w.heat = w.heat || step.Op == policy.SampleHeat
		w.estimate = w.estimate || step.Op == policy.SampleEstimate
	}
	if w.next != nil {
		w.next.Step(step, facts, fate)
	}
}

func (*driveWatcher) Gate(policy.Output, policy.Facts, bool) {}
