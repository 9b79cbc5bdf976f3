package history_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/latebrake-tools/modelcheck/traces/history"
)

// op is a call on a register: a write, a read, or a bump by one or two.
type op struct {
	kind  string
	value int
}

type call = history.Call[op, int]

func register() history.Spec[int, op, int] {
	return history.Spec[int, op, int]{Init: []int{0}, Step: func(s int, c call) []int {
		switch {
		case c.In.kind == "write":
			return []int{c.In.value}
		case c.In.kind == "bump":
			return []int{(s + 1) % 5, (s + 2) % 5}
		case c.Pending || c.Out == s:
			return []int{s}
		}
		return nil
	}}
}

func write(client string, value int, start, end int64) call {
	return call{Client: client, In: op{"write", value}, Start: start, End: end}
}

func read(client string, value int, start, end int64) call {
	return call{Client: client, In: op{kind: "read"}, Out: value, Start: start, End: end}
}

func pending(c call) call {
	c.Pending = true
	return c
}

func check(t testing.TB, calls ...call) *history.Result[int] {
	t.Helper()
	r, err := history.Check(t.Context(), register(), calls, history.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// chain returns a legal history in which each call overlaps the next, so that
// there is no moment at which nothing is open.
func chain(n int) []call {
	random := rand.New(rand.NewPCG(1, 2))
	calls, value := make([]call, n), 0
	for i := range calls {
		client, start := fmt.Sprint("t", i%3), int64(10*i)
		if calls[i] = read(client, value, start, start+15); random.IntN(2) == 0 {
			value = random.IntN(100)
			calls[i] = write(client, value, start, start+15)
		}
		calls[i].Line = i + 1
	}
	return calls
}

// crowd returns n writes of different values that all overlap, then a read.
func crowd(n, seen int) []call {
	var calls []call
	for i := range n {
		calls = append(calls, write(fmt.Sprint("w", i), i+1, int64(i), 1000+int64(i)))
	}
	return append(calls, read("r", seen, 5000, 5001))
}

func BenchmarkLittleOverlap(b *testing.B) {
	for _, n := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			calls := chain(n)
			for b.Loop() {
				if r := check(b, calls...); r.Verdict != history.Legal {
					b.Fatal(r.Reason)
				}
			}
		})
	}
}
