// Package conform compares an implementation of the game's rules with
// policy/rules, the code that the proofs are about. The implementation's answers
// come from files of recorded calls, or live from a driver program.
//
// Each rule has one file here, rule_NAME.go, with its fields, its tie to
// policy/rules, and the calls that test it.
package conform

import (
	"math/rand/v2"
	"slices"

	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// Numbers are a policy's numbers, which the rules run with.
type Numbers struct {
	Verifier rules.Verifier
	Fee      float64
	Heat     rules.HeatModel
	Speed    rules.SpeedLimits
	Estimate rules.EstimateModel
}

// A rule is one of the game's rules, as calls show it.
type rule struct {
	name  string
	ops   []*op
	exact bool // doubles must be equal, because rounding decides what the rule does next

	// start returns an instance of the rule in policy/rules.
	start func(n Numbers) reference
	// boundaries returns the sequences that reach each case and each limit.
	boundaries func(n Numbers) []sequence
	// random draws one sequence.
	random func(n Numbers, d dice) sequence
}

// An op is one operation of a rule.
type op struct {
	name    string
	in, out []field
}

// mostFields is the most inputs, or outputs, that an op has.
const mostFields = 9

// A field is one input or output of an op.
type field struct {
	name string
	kind kind
}

// A reference answers a call with its outputs, in the order of the op's fields.
type reference func(op string, in []value) []value

// A call is an op with its inputs and, once it is answered, its outputs.
type call struct {
	op      string
	in, out []value
	line    int // in its file, or 0
}

// A sequence is the calls on one instance of a rule: one call for a rule
// without state, and otherwise opNew and what follows it.
type sequence []call

// opNew starts a fresh instance of a rule that has state.
const opNew = "new"

var allRules = []*rule{&guardRule, &driveRule, &teleportRule, &recoveryRule, &heatRule, &reverseRule, &estimateRule}

// RuleNames lists the rules in the order in which they are tested.
func RuleNames() []string { return namesOf(allRules, func(r *rule) string { return r.name }) }

func (r *rule) stateful() bool { return r.ops[0].name == opNew }

// op returns the op with a name that is known to be valid.
func (r *rule) op(name string) *op {
	return r.ops[slices.IndexFunc(r.ops, func(o *op) bool { return o.name == name })]
}

// withState adds the outputs that every op of a rule has.
func withState(state []field, ops ...*op) []*op {
	for _, o := range ops {
		o.out = append(o.out, state...)
	}
	return ops
}

func namesOf[T any](items []T, name func(T) string) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return names
}

// ask returns a call that is not answered yet.
func ask(op string, in ...value) call { return call{op: op, in: in} }

// dice draws the inputs of random calls.
type dice struct{ *rand.Rand }

// chance is true with probability p.
func (d dice) chance(p float64) bool { return d.Float64() < p }

func (d dice) between(low, high float64) float64 { return low + float64((high-low)*d.Float64()) }

// mostly returns usual, or now and then one of the rare numbers.
func (d dice) mostly(usual float64, rare []float64) float64 {
	if d.chance(0.03) {
		return pick(d, rare...)
	}
	return usual
}

func pick[T any](d dice, items ...T) T { return items[d.IntN(len(items))] }
