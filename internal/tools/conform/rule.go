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

// A Rule is a function or a small object, as calls show it. Its fields are tied to
// the variables of one instance of the reference, so it follows one sequence at a time.
type Rule struct {
	Name string
	// Ops begins with [New] if the rule keeps state from call to call.
	Ops   []Op
	State []Field // the outputs that every op has after its own
	Exact bool    // doubles must be equal, because rounding decides what the rule does next

	// Boundaries returns the sequences that reach each case and each limit.
	Boundaries func() []Sequence
	// Random, which may be nil, draws one sequence.
	Random func(*rand.Rand) Sequence
	// Moves has a call for each way that an op of a rule with state can go. Short cycles
	// of them are repeated after each of Starts, which lead to states of different kinds.
	Moves  []Call
	Starts []Sequence

	opNames []string
}

// An Op is one operation of a rule.
type Op struct {
	Name    string
	In, Out []Field
	Do      func() // runs the reference once the inputs are set
}

// New is the op that starts a fresh instance of a rule that has state.
const New = "new"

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

// NewSuite returns a suite of rules, which it takes over.
func NewSuite(rules ...*Rule) Suite {
	s := Suite{Rules: rules}
	for _, r := range rules {
		s.Names = append(s.Names, r.Name)
		for i, op := range r.Ops {
			r.opNames = append(r.opNames, op.Name)
			r.Ops[i].Out = slices.Concat(op.Out, r.State)
		}
	}
	return s
}

// Op returns the op with a name that is known to be valid.
func (r *Rule) Op(name string) *Op { return &r.Ops[slices.Index(r.opNames, name)] }

func (r *Rule) stateful() bool { return r.Ops[0].Name == New }

// Answer makes a call on the reference, and returns its outputs.
func (r *Rule) Answer(c Call) []Value {
	op := r.Op(c.Op)
	for i, f := range op.In {
		f.set(c.In[i])
	}
	op.Do()
	out := make([]Value, len(op.Out))
	for i, f := range op.Out {
		out[i] = f.get()
	}
	return out
}
