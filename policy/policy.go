// Package policy reads and compiles policy files.
//
// A policy is a small program in TOML: numbers, latches, gates (boolean
// expressions over facts and other gates) and handlers (ordered steps from a
// fixed vocabulary). [Load] reads a file and all that it extends into a
// [Document], and compiles that into a [Policy]. Every part keeps its line and
// column, and every error prints as file:line:column: cause.
package policy

import (
	"github.com/latebrake-tools/modelcheck/internal/lang/logic"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// Format is the newest version of the policy language, which a file may state
// as format = 1.
const Format = 1

// A Cond is a compiled condition over [Facts].
type Cond = logic.Cond

// A Policy is a compiled [Document]. It is never changed, and is safe to share.
type Policy struct {
	Document

	Assume   Assumptions
	Promises Promises

	Latches    []string // sorted; latch i is the fact FirstLatch+i
	Gates      []*Gate  // in the order of the file, as are the rest
	Handlers   []*Handler
	Invariants []*Gate
	Waivers    []Waiver
	// StepCount is the number of steps in all handlers.
	StepCount int

	verifier rules.Verifier
	fee      float64
	braking  Braking
	outputs  [outputCount]*Gate
	events   [eventCount]*Handler
}

// A Gate is a named expression.
type Gate struct {
	Name string
	At   model.Span // of the name
	Expr *Expr
	// Read is whether the game, a handler or an invariant depends on the gate.
	Read bool
}

// A Handler is a named list of steps.
type Handler struct {
	Name  string
	At    model.Span // of the name
	Steps []Step
}

// A Step is one line of a [Handler].
type Step struct {
	Op Op
	// When is the step's condition, or the expression of a [Require]; nil for none.
	When   *Expr
	Latch  Fact     // of [Set] and [Clear]
	Target *Handler // of [Run] and [SwitchTo]
	Text   Text
	// Action is Text without the condition: "clear focus".
	Action string
	Index  int // among all the steps of the policy
}

// A Waiver excuses one surviving mutant.
type Waiver struct {
	Mutant, Reason string
	At             model.Span
}

// Verifier returns the teleport verifier with the policy's limits and checks.
func (p *Policy) Verifier() rules.Verifier { return p.verifier }

// Fee returns the cost of a recovery, in seconds.
func (p *Policy) Fee() float64 { return p.fee }

// Output returns a gate that the game reads.
func (p *Policy) Output(o Output) *Gate { return p.outputs[o] }

// On returns the handler of an event.
func (p *Policy) On(e Event) *Handler { return p.events[e] }

// FactName returns the name of a fact or of one of p's latches.
func (p *Policy) FactName(f Fact) string {
	if f >= logic.Twin {
		return "before(" + p.FactName(f-logic.Twin) + ")"
	}
	if i := int(f) - int(FirstLatch); i >= 0 && i < len(p.Latches) {
		return p.Latches[i]
	}
	for _, info := range facts {
		if info.Fact == f {
			return info.Name
		}
	}
	return ""
}

// Reaches reports whether h, or a handler that it runs, has a step with one of ops.
func (h *Handler) Reaches(ops ...Op) bool {
	for _, step := range h.Steps {
		for _, op := range ops {
			if step.Op == op {
				return true
			}
		}
		if step.Target != nil && step.Target.Reaches(ops...) {
			return true
		}
	}
	return false
}

// Is returns the condition that a fact is true.
func Is(f Fact) Cond { return logic.Is(f) }
