// Package ruledriver describes the game's rules in policy/rules to package conform.
// Each rule has a file here with its fields, its tie to policy/rules, and the calls
// that test it.
package ruledriver

import (
	"math"
	"math/rand/v2"

	"github.com/latebrake-tools/modelcheck/internal/tools/conform"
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

// Suite returns the game's rules. Their order decides which random calls a seed gives.
func (n Numbers) Suite() conform.Suite {
	return conform.NewSuite(guardRule(), driveRule(), n.teleportRule(), n.recoveryRule(), n.heatRule(), n.reverseRule(), n.estimateRule())
}

// Short names for the words in which the rules are written.
type (
	call     = conform.Call
	field    = conform.Field
	op       = conform.Op
	sequence = conform.Sequence
	value    = conform.Value
)

var (
	aFlag, aCount, aNumber = conform.FlagKind.Field, conform.CountKind.Field, conform.NumberKind.Field
	aPair, aTriple, aName  = conform.PairKind.Field, conform.TripleKind.Field, conform.NameKind.Field

	flag, count, number = conform.Flag, conform.Count, conform.Number
	pair, triple, name  = conform.Pair, conform.Triple, conform.Name
)

// withState adds the outputs that every op of a rule has.
func withState(state []field, ops ...*op) []*op {
	for _, o := range ops {
		o.Out = append(o.Out, state...)
	}
	return ops
}

// ask returns a call that is not answered yet.
func ask(op string, in ...value) call { return call{Op: op, In: in} }

// chance is true with probability p.
func chance(r *rand.Rand, p float64) bool { return r.Float64() < p }

func between(r *rand.Rand, low, high float64) float64 { return low + float64((high-low)*r.Float64()) }

// mostly returns usual, or now and then one of the rare numbers.
func mostly(r *rand.Rand, usual float64, rare []float64) float64 {
	if chance(r, 0.03) {
		return pick(r, rare...)
	}
	return usual
}

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

// nonFinite are the numbers that every rule must refuse.
var nonFinite = []float64{math.NaN(), math.Inf(1), math.Inf(-1)}

// around returns each limit between its two neighbours among the doubles.
func around(limits ...float64) []float64 {
	var numbers []float64
	for _, x := range limits {
		numbers = append(numbers, math.Nextafter(x, math.Inf(-1)), x, math.Nextafter(x, math.Inf(1)))
	}
	return numbers
}

// flags returns the low n bits of bits, the highest first.
func flags(bits, n int) []value {
	values := make([]value, n)
	for i := range values {
		values[i] = flag(bits>>(n-1-i)&1 != 0)
	}
	return values
}
