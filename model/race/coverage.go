package race

import (
	"github.com/latebrake-tools/modelcheck/internal/latebrake/environment"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
)

// Coverage says which parts of the policy the steps taken so far have used.
// After a complete search, what it has not seen can never happen.
type Coverage struct{ record *environment.Coverage }

func newCoverage(p *policy.Policy) Coverage {
	tracks := func(gate *policy.Gate) bool { return gate.Expr.OfView() || gate == p.Output(policy.CheckpointGate) }
	return Coverage{environment.NewCoverage(p, tracks)}
}

// Ran reports whether a step was ever carried out.
func (c *Coverage) Ran(step *policy.Step) bool { return c.record.Ran(step) }

// Constant returns the one value that a gate has had. ok is false if it has had
// both, or if it reads more than the game's own view and is not the checkpoint gate.
func (c *Coverage) Constant(gate *policy.Gate) (value, ok bool) {
	wasFalse, wasTrue, tracked := c.record.Seen(gate)
	return wasTrue, tracked && !(wasFalse && wasTrue)
}

// gatesIn returns the gates' values in s. The game has few distinct views, so the
// values are cached, and the coverage is told of each view once.
func (m *Model) gatesIn(s *gameState) game.Gates {
	view := s.view()
	if m.features != nil {
		return game.DecideWith(m.policy, view, s.Own)
	}
	return m.gates.Get(view, 0, func() game.Gates {
		m.coverage.record.Evaluate(new(view.Facts()), m.policy.Output(policy.CheckpointGate))
		return game.Decide(m.policy, view)
	})
}
