// Package packed compiles a checked machine into functions on states of a few words.
//
// Layout. Each scalar of each variable is a cell: a few bits of one word. The results
// that a late call has pending are hidden arrays of bits. layout.go places them all.
//
// Lowering. Each event is compiled once for each combination of its arguments, with
// quantifiers and loops unrolled and gates and handlers inlined. Most indexes are then
// constant, so most comparisons are a mask and a compare, and most assignments a mask
// and an or. Neighbours on one word merge. An expression becomes a tree of nodes
// (node.go, lower_expr.go), and a list of steps a graph of ops with no cycle (op.go,
// lower_step.go).
//
// Calls. An action must have one result, so there is one for each script: the answers
// that the calls on some path through the graph get. It is enabled where running the
// graph uses up just that script (script.go).
//
// Running. shape.go wraps the graphs as a [model.Machine] on a fixed array of words. A
// step allocates nothing, and the commonest graphs need no interpreter.
package packed

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/model"
)

// The limits on a machine. Those on its state are in [shapes].
const (
	MaxActions = 50_000
	// MaxGuestActions is lower, since the host multiplies them by its own choices.
	MaxGuestActions = 1000
	MaxInitial      = 100_000
	// MaxOperations counts them with quantifiers, loops, gates and handlers expanded.
	MaxOperations = 1_000_000
)

// A State is the words that are stored, and then those of one step's effects.
type State []uint64

// A Program is a compiled machine. It is safe for concurrent use.
type Program struct {
	Machine    *lang.Machine
	Triggers   []*Trigger
	Actions    []*Action
	Properties []*Property

	*layout
	initial    []State
	symmetries []renaming
	canonizer  *canonizer
	marks      []*mark
}

// A refusal ends the compilation of a machine that is past a limit.
type refusal struct{ error }

func refuse(at model.Span, format string, args ...any) {
	panic(refusal{tomldoc.ErrorAt(at, format, args...)})
}

// refused is deferred, and turns a [refusal] into an error.
func refused(err *error) {
	switch cause := recover().(type) {
	case nil:
	case refusal:
		*err = cause.error
	default:
		panic(cause)
	}
}

// Compile returns an error for a machine that is past a limit, or has a faulty start.
func Compile(m *lang.Machine) (_ *Program, err error) {
	defer refused(&err)
	p := &Program{Machine: m, layout: layOut(m)}
	l := p.lowerer()
	p.initial = l.initialStates()
	p.Actions = l.actions()
	for _, gate := range m.Gates { // traces and tools read even those that no step does
		l.at = gate.At
		l.expr(&lang.Expr{Kind: lang.GateExpr, Gate: gate}, env{})
	}
	p.Properties = l.properties(p.Actions, p.initial)
	p.symmetries, p.canonizer, p.marks = p.renamings(), p.newCanonizer(), l.marks
	return p, nil
}

// Initial returns the initial states, which must not be edited.
func (p *Program) Initial() []State { return p.initial }

// Stored returns the part of s that is not an effect.
func (p *Program) Stored(s State) State { return s[:p.shape.stored] }

// A Fault is a run-time error of a machine, such as a value out of its range.
type Fault struct {
	At      model.Span
	Message string
}

func (f *Fault) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", f.At.File, f.At.Line, f.At.Column, f.Message)
}

// Expected marks a Fault as no bug in Go code: see package panics.
func (f *Fault) Expected() {}

// A site is a place at which a value can be wrong.
type site struct {
	text lang.Text
	// describe gives the cause and the fix, for the value that was found.
	describe func(value int64) string
}

func (s *site) fault(value int64) *Fault { return &Fault{s.text.Span(), s.describe(value)} }
