// Package conform compares an implementation of some rules with their reference,
// the code that the proofs are about. The implementation's answers come from files
// of recorded calls, or live from a driver program.
//
// It knows no rule itself: the caller describes each as a [Rule].
package conform

import (
	"math/rand/v2"
	"slices"
)

// A Rule is a function or a small object, as calls show it.
type Rule struct {
	Name string
	// Ops begins with [New] if the rule keeps state from call to call.
	Ops   []*Op
	Exact bool // doubles must be equal, because rounding decides what the rule does next

	// Start returns a fresh instance of the reference.
	Start func() Reference
	// Boundaries returns the sequences that reach each case and each limit.
	Boundaries func() []Sequence
	// Random, which may be nil, draws one sequence.
	Random func(*rand.Rand) Sequence

	opNames []string
}

// An Op is one operation of a rule.
type Op struct {
	Name    string
	In, Out []Field

	inNames, outNames []string
}

// New is the op that starts a fresh instance of a rule that has state.
const New = "new"

// A Field is one input or output of an op.
type Field struct {
	Name string
	Kind Kind
}

// A Reference answers a call with its outputs, in the order of the op's fields.
type Reference func(op string, in []Value) []Value

// A Call is an op with its inputs and, once it is answered, its outputs.
type Call struct {
	Op      string
	In, Out []Value
	line    int // in its file, or 0
}

// A Sequence is the calls on one instance of a rule: one call for a rule
// without state, and otherwise [New] and what follows it.
type Sequence []Call

// A Suite is the rules that one run knows, in the order in which they are tested.
type Suite struct {
	Rules []*Rule
	Names []string // of the rules
}

// NewSuite returns a suite of rules, which must not change afterwards.
func NewSuite(rules ...*Rule) Suite {
	s := Suite{Rules: rules}
	for _, r := range rules {
		s.Names = append(s.Names, r.Name)
		r.opNames = nil
		for _, o := range r.Ops {
			r.opNames = append(r.opNames, o.Name)
			o.inNames, o.outNames = fieldNames(o.In), fieldNames(o.Out)
		}
	}
	return s
}

func fieldNames(fields []Field) (names []string) {
	for _, f := range fields {
		names = append(names, f.Name)
	}
	return names
}

func (r *Rule) stateful() bool { return r.Ops[0].Name == New }

// Op returns the op with a name that is known to be valid.
func (r *Rule) Op(name string) *Op { return r.Ops[slices.Index(r.opNames, name)] }
