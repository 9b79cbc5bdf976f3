package traces

import (
	"math"
	"testing"

	"github.com/latebrake-tools/modelcheck/model"
)

func TestADifferenceNamesTheElementAndIgnoresSpelling(t *testing.T) {
	holding := func(v model.Value) *Trace {
		return &Trace{Fields: []model.FieldInfo{{Name: "x"}}, Start: []Binding{{"x", v}}}
	}
	long := make([]model.Value, 500)
	for _, c := range []struct {
		saved, now model.Value
		want       string
	}{
		{model.List(long...), model.List(append(long, model.Int(7))...), "x[500] is now 7 (was absent)"},
		{model.Text("18446744073709551615"), model.Uint(math.MaxUint64), ""},
		{model.Text("18446744073709551614"), model.Uint(math.MaxUint64), `x is now 18446744073709551615 (was "18446744073709551614")`},
	} {
		got := ""
		if d := firstDifference(holding(c.saved), holding(c.now)); d != nil {
			got = d.Message
		}
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
