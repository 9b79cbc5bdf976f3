package model_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

func TestAnUnsignedNumberStaysANumber(t *testing.T) {
	for n, want := range map[uint64]string{
		math.MaxInt64: "9223372036854775807", math.MaxInt64 + 1: "9223372036854775808", math.MaxUint64: "18446744073709551615",
	} {
		trace, err := traces.Record(model.Machine[uint64]{Init: []uint64{n}}, 0, nil, nil, traces.Run)
		if err != nil {
			t.Fatal(err)
		}
		v := trace.Start[0].Value
		data, err := json.Marshal(v)
		if err != nil || string(data) != want || v.String() != want {
			t.Errorf("%d is written as %s and shown as %s, %v", n, data, v, err)
		}
		var read model.Value
		if err := json.Unmarshal(data, &read); err != nil || !read.Equal(model.Uint(n)) || read.Equal(model.Uint(n-1)) || read.IsZero() {
			t.Errorf("%s is read as %#v, %v", data, read, err)
		}
	}
}
