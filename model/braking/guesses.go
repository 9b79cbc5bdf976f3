package braking

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A guess is something that a policy reads of the race, and that this model does not keep: a
// fact, after the step or before it, or else whether the step is some event of the race.
type guess struct {
	name string // as an argument of an action
	fact policy.Fact
	did  string
	at   model.Span
}

// maxGuesses bounds those, since each doubles the actions.
const maxGuesses = 8

// guessed lists the ground truth and the effects that the model cannot work out.
var guessed = []policy.Fact{
	policy.Restarted, policy.Placed, policy.Answered, policy.Held, policy.Focused, policy.RaceOver, policy.RecoveryPending, policy.Interrupted,
	policy.MayRace, policy.MustRace, policy.CarMoved, policy.CarLanded, policy.FeeCharged, policy.TimeLost,
}

func guessesOf(f *policy.Features) (all []guess) {
	type reading struct {
		*lang.Gate
		before bool
	}
	seen := map[reading]bool{}
	var find func(e *lang.Expr, before bool)
	find = func(e *lang.Expr, before bool) {
		g := guess{at: e.Text.Span()}
		switch isCall := e.Kind == lang.CallExpr; {
		case e.Variable != nil && e.Variable.Fact != nil && slices.Contains(guessed, e.Variable.Fact.Var):
			if g.name, g.fact = e.Name, e.Variable.Fact.Var; before {
				g.name, g.fact = "was_"+g.name, g.fact+bdd.Before
			}
		case isCall && e.Name == "did" && slices.Contains(f.Machine.Host.Happenings, e.Args[0].Name):
			g.name, g.did = "did_"+e.Args[0].Name, e.Args[0].Name
		case e.Gate != nil && !seen[reading{e.Gate, before}]:
			seen[reading{e.Gate, before}] = true
			find(e.Gate.Expr, before)
		default:
			for _, arg := range e.Args {
				find(arg, before || isCall && e.Name == "before")
			}
		}
		if g.name != "" && !slices.ContainsFunc(all, func(other guess) bool { return other.name == g.name }) {
			all = append(all, g)
		}
	}
	for _, list := range f.Machine.SpecProcedures() {
		for i := range list.Steps {
			for _, e := range list.Steps[i].Operands() {
				if f.Cone.HasStep(&list.Steps[i]) {
					find(e, !slices.Contains(f.Machine.Watches, list)) // the world reads the truth before the step
				}
			}
		}
	}
	return all
}

// TooLarge returns an error if the policy is past a limit of this model, whose search would never end.
func TooLarge(p *policy.Policy) error {
	_, f := restricted(p)
	if f == nil || len(f.guesses) <= maxGuesses {
		return nil
	}
	return tomldoc.ErrorAt(f.guesses[maxGuesses].at,
		"the game's inputs can depend on up to %d facts of ground truth, and this is one more; let an event set the input, or read fewer", maxGuesses)
}

// TooManyGuesses reports whether m, with the policy beside it, is past that limit.
func (m *Model) TooManyGuesses() bool {
	return m.features != nil && len(m.features.guesses) > maxGuesses
}
