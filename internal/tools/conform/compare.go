package conform

import (
	"fmt"
	"math"
	"slices"

	"github.com/google/go-cmp/cmp"
)

const (
	// tolerance is how far two doubles may be apart: maths libraries and fused
	// multiply-adds change last bits.
	tolerance = 1e-9
	// relativeTolerance takes over above 100,000, where last bits grow towards tolerance.
	relativeTolerance = 1e-14
)

// sameNumber reports whether two answers of this rule count as one.
func (r *rule) sameNumber(a, b float64) bool {
	if a == b || math.IsNaN(a) && math.IsNaN(b) {
		return true
	}
	return !r.exact && math.Abs(a-b) <= max(tolerance, relativeTolerance*min(math.Abs(a), math.Abs(b)))
}

// agrees is the quick test, made on every call, of whether there are no differences.
func (r *rule) agrees(want, got []value) bool {
	return slices.EqualFunc(want, got, func(a, b value) bool {
		return a.name == b.name && slices.EqualFunc(a.numbers[:], b.numbers[:], r.sameNumber)
	})
}

// differences lists the outputs of an answered call, and the elements of
// vectors, that are not what the rule wants.
func (r *rule) differences(c call, want []value) []Difference {
	fields := r.op(c.op).out
	same := cmp.Comparer(func(a, b scalar) bool { return r.agrees([]value{a.value}, []value{b.value}) })
	var reporter differenceReporter
	cmp.Equal(scalars(fields, want), scalars(fields, c.out), same, cmp.Reporter(&reporter))
	return reporter.found
}

// A scalar is one output, or one element of a vector.
type scalar struct {
	field field
	value value
}

// scalars returns a map by position, since cmp would line up the elements of a
// list by insertions and deletions.
func scalars(fields []field, values []value) map[int]scalar {
	all := map[int]scalar{}
	for i, f := range fields {
		if f.kind.size() <= 1 {
			all[len(all)] = scalar{f, values[i]}
			continue
		}
		for j, x := range values[i].numbers[:f.kind.size()] {
			all[len(all)] = scalar{field{fmt.Sprintf("%s[%d]", f.name, j), aNumber}, number(x)}
		}
	}
	return all
}

// differenceReporter collects cmp's findings as data. The text of cmp.Diff is
// unstable on purpose, and reports must repeat.
type differenceReporter struct {
	latest cmp.PathStep
	found  []Difference
}

func (d *differenceReporter) PushStep(step cmp.PathStep) { d.latest = step }
func (d *differenceReporter) PopStep()                   {}

func (d *differenceReporter) Report(result cmp.Result) {
	if result.Equal() {
		return
	}
	x, y := d.latest.Values()
	want, got := x.Interface().(scalar), y.Interface().(scalar)
	kind := want.field.kind
	d.found = append(d.found, Difference{Field: want.field.name, Want: want.value.json(kind), Got: got.value.json(kind)})
}
