package braking

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/environment"
	"github.com/latebrake-tools/modelcheck/policy"
)

// Retraces reports whether b, in the place of a, would take just the same steps from each state that a can
// reach. b then has the very same states and steps: it behaves alike, and gets the same verdicts. That takes far
// less than a search, since only the events whose handlers differ are tried. It is false where it cannot tell, as
// when reachable, which lists all those states, returns nil.
func Retraces(a, b *policy.Policy, reachable func() []State) bool {
	if !sameButHandlers(a, b) {
		return false
	}
	states := reachable()
	if states == nil {
		return false
	}
	own, other := New(a, Options{Beside: b}), New(b, Options{Beside: a})
	drivesAlike := sameSteps(a, b, a.On(policy.OnCarDriven), b.On(policy.OnCarDriven))
	for _, c := range own.listed().all {
		isFrame, on := c.event == Frame || c.event == Drive, c.handler()
		handlesAlike := on == environment.NoHandler || sameSteps(a, b, a.On(on), b.On(on))
		if handlesAlike && (drivesAlike || !isFrame) {
			continue
		}
		tried := own.searchGuard(c)
		for i := range states {
			s := &states[i]
			if drives := isFrame && s.drives(c.driver()); drives && drivesAlike || !drives && handlesAlike || !tried(s) {
				continue
			}
			was, is := *s, *s
			own.apply(c, &was, nil)
			other.apply(c, &is, nil)
			if HandlesMayDiffer(&was, &is, false) {
				return false
			}
			is.Effects.binding = was.Effects.binding
			if is != was {
				return false
			}
		}
	}
	return true
}

// sameButHandlers reports whether a and b agree in all else that this model reads.
func sameButHandlers(a, b *policy.Policy) bool {
	if a.Features != nil || b.Features != nil {
		return false
	}
	for gate := range policy.Vocabulary().Outputs {
		if !a.Output(policy.Output(gate)).Expr.Cond.Equal(b.Output(policy.Output(gate)).Expr.Cond) {
			return false
		}
	}
	return a.Assume == b.Assume && a.Promises == b.Promises && slices.Equal(a.Latches, b.Latches) &&
		*a.Braking() == *b.Braking() && a.Fee() == b.Fee() && ignoresPhysics(a) == ignoresPhysics(b)
}

// sameSteps reports whether x of a and y of b have the same steps, as have the handlers that those start.
func sameSteps(a, b *policy.Policy, x, y *policy.Handler) bool {
	return slices.EqualFunc(x.Steps, y.Steps, func(s, t policy.Step) bool {
		result, moves := s.Op.Result()
		return environment.SameStep(s, t) && (s.Target == nil || sameSteps(a, b, s.Target, t.Target)) && (!moves || sameSteps(a, b, a.On(result), b.On(result)))
	})
}
