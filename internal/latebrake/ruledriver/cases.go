package ruledriver

import (
	"math"
	"math/rand/v2"
)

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
func around(limits ...float64) (numbers []float64) {
	for _, x := range limits {
		numbers = append(numbers, math.Nextafter(x, math.Inf(-1)), x, math.Nextafter(x, math.Inf(1)))
	}
	return numbers
}

// flags returns the low n bits of bits, the highest first.
func flags(bits, n int) []value {
	values := make([]value, n)
	for i := range values {
		values[i] = bits>>(n-1-i)&1 != 0
	}
	return values
}
