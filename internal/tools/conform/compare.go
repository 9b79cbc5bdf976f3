package conform

import (
	"fmt"
	"math"
	"slices"
)

const (
	// tolerance is how far two doubles may be apart: maths libraries and fused
	// multiply-adds change last bits.
	tolerance = 1e-9
	// relativeTolerance takes over above 100,000, where last bits grow towards tolerance.
	relativeTolerance = 1e-14
)

// sameNumber reports whether two answers of this rule count as one.
func (r *Rule) sameNumber(a, b float64) bool {
	if a == b || math.IsNaN(a) && math.IsNaN(b) {
		return true
	}
	return !r.Exact && math.Abs(a-b) <= max(tolerance, relativeTolerance*min(math.Abs(a), math.Abs(b)))
}

func (r *Rule) sameValue(a, b Value) bool {
	return a.Name == b.Name && slices.EqualFunc(a.Numbers[:], b.Numbers[:], r.sameNumber)
}

// agrees is the quick test, made on every call, of whether there are no differences.
func (r *Rule) agrees(want, got []Value) bool { return slices.EqualFunc(want, got, r.sameValue) }

// differences lists the outputs of an answered call, and the elements of
// vectors, that are not what the rule wants.
func (r *Rule) differences(c Call, want []Value) (found []Difference) {
	compare := func(name string, k Kind, want, got Value) {
		if !r.sameValue(want, got) {
			found = append(found, Difference{Field: name, Want: want.json(k), Got: got.json(k)})
		}
	}
	for i, f := range r.Op(c.Op).Out {
		if f.Kind.Size() <= 1 {
			compare(f.Name, f.Kind, want[i], c.Out[i])
			continue
		}
		for j := range f.Kind.Size() {
			compare(fmt.Sprintf("%s[%d]", f.Name, j), NumberKind, Number(want[i].Numbers[j]), Number(c.Out[i].Numbers[j]))
		}
	}
	return found
}
