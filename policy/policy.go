// Package policy reads and compiles policy files.
//
// A policy is a small program in TOML: numbers, latches, gates (boolean
// expressions over facts and other gates) and handlers (ordered steps from a
// fixed vocabulary). [Load] reads a file and all that it extends into a
// [Document], and compiles that into a [Policy]. Every part keeps its line and
// column, and every error prints as file:line:column: cause.
package policy

import (
	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// The versions of the policy language.
const (
	// Format is that of a file which states none.
	Format = 1
	// NewestFormat lets a policy declare features of its own.
	NewestFormat = lang.MachineFormat
)

// A Cond is a compiled condition over [Facts].
type Cond = bdd.Cond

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

	// Features is nil unless the policy uses something that format 1 lacks, other than the
	// word inherited. If so, it says what the policy does. Latches and Invariants are then
	// empty, and the gates and handlers are an outline, which allows all that it does and more.
	Features *Features

	verifier rules.Verifier
	fee      float64
	braking  Braking
	outputs  []*Gate    // by Output
	events   []*Handler // by Event
}

type (
	// A Gate is a named expression: its Name, the position At which that stands, its Expr,
	// and whether the game, a handler or an invariant has Read it.
	Gate = lang.Gate
	// An Expr is a compiled expression. Kind, Name, Args, Gate and Text give the shape that
	// it was written in, and Cond its meaning, with every gate and function worked out.
	Expr = lang.Expr
	// ExprKind is the form of an [Expr].
	ExprKind = lang.ExprKind
	// A Handler is a list of Steps, with its Name and the position At which that stands.
	Handler = lang.Handler[Op]
	// A Step is one line of a [Handler]: its Op, the condition When it runs (nil for none),
	// and its Latch or its Target handler. Action is its Text without the condition, and
	// Index its place among all the steps of the policy.
	Step = lang.Step[Op]
)

// The forms of an [Expr].
const (
	ConstExpr   = lang.ConstExpr
	FactExpr    = lang.FactExpr // a fact or a latch
	GateExpr    = lang.GateExpr
	CallExpr    = lang.CallExpr
	NotExpr     = lang.NotExpr
	EqualExpr   = lang.EqualExpr
	UnequalExpr = lang.UnequalExpr
	AndExpr     = lang.AndExpr
	OrExpr      = lang.OrExpr
	ChoiceExpr  = lang.ChoiceExpr // a ? b : c
)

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

// On returns the handler of an event. That of a hook which p lacks has no steps.
func (p *Policy) On(e Event) *Handler {
	if int(e) >= len(p.events) {
		return new(Handler)
	}
	return p.events[e]
}

// FactName returns the name of a fact or of one of p's latches.
func (p *Policy) FactName(f Fact) string {
	if f >= bdd.Before {
		return "before(" + p.FactName(f-bdd.Before) + ")"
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

// Is returns the condition that a fact is true.
func Is(f Fact) Cond { return bdd.Is(f) }
