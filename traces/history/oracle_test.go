package history_test

import (
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/latebrake-tools/modelcheck/traces/history"
)

// oracle tries every order, with no stretches and no sets of states. It returns
// the first call, in order of return, that no order gets past, or -1.
func oracle(spec history.Spec[int, op, int], calls []call) int {
	var byReturn []int
	for i, c := range calls {
		if !c.Pending {
			byReturn = append(byReturn, i)
		}
	}
	slices.SortStableFunc(byReturn, func(a, b int) int {
		return cmp.Or(cmp.Compare(calls[a].End, calls[b].End), cmp.Compare(calls[a].Start, calls[b].Start))
	})
	ready := func(i int, done []byte) bool {
		return done[i] == 0 && !slices.ContainsFunc(byReturn, func(j int) bool {
			return done[j] == 0 && (calls[j].End < calls[i].Start || j < i && calls[j].Client == calls[i].Client)
		})
	}
	seen, furthest := map[string]bool{}, 0
	var visit func(s int, done []byte)
	visit = func(s int, done []byte) {
		key := string(append(slices.Clip(done), byte(s)))
		if seen[key] || furthest == len(byReturn) {
			return
		}
		seen[key] = true
		owed := 0
		for owed < len(byReturn) && done[byReturn[owed]] == 1 {
			owed++
		}
		furthest = max(furthest, owed)
		for i, c := range calls {
			if ready(i, done) {
				done[i] = 1
				for _, next := range spec.Step(s, c) {
					visit(next, done)
				}
				done[i] = 0
			}
		}
	}
	visit(0, make([]byte, len(calls)))
	if furthest == len(byReturn) {
		return -1
	}
	return byReturn[furthest]
}

// randomHistory runs a register under up to four clients and a clock that is
// often coarse. Some clients die in a call, and some reads are wrong.
func randomHistory(random *rand.Rand, lifetime int) []call {
	type client struct {
		call    int // its open call, from 1
		applied bool
		deaths  int
	}
	var calls []call
	clients, value := make([]client, 1+random.IntN(4)), 0
	grain, length := int64(1+random.IntN(6)), int64(3+random.IntN(330))
	for tick := range length {
		who := random.IntN(len(clients))
		switch c := &clients[who]; {
		case c.call == 0:
			in := op{[]string{"write", "read", "read", "bump"}[random.IntN(4)], random.IntN(5)}
			calls = append(calls, call{Client: fmt.Sprint(who, ".", c.deaths), In: in, Start: tick / grain, Pending: true})
			c.call, c.applied = len(calls), false
		case random.IntN(lifetime) == 0:
			*c = client{deaths: c.deaths + 1}
		case !c.applied:
			calls[c.call-1].Out, c.applied = value, true
			next := register().Step(value, calls[c.call-1])
			value = next[random.IntN(len(next))]
			if random.IntN(15) == 0 {
				calls[c.call-1].Out = random.IntN(6)
			}
		default:
			calls[c.call-1].End, calls[c.call-1].Pending, c.call = tick/grain, false, 0
		}
	}
	return calls
}

func TestVerdictAndCulpritMatchTryingEveryOrder(t *testing.T) {
	verdicts := map[history.Verdict]int{}
	for seed := range uint64(500) {
		calls := randomHistory(rand.New(rand.NewPCG(seed, 0)), []int{150, 150, 30}[seed%3])
		r, want := check(t, calls...), oracle(register(), calls)
		if r.Culprit != want || (r.Verdict == history.Legal) != (want < 0) || r.Verdict == history.Undecided {
			t.Fatalf("seed %d: %v at %d (%s), want the culprit %d", seed, r.Verdict, r.Culprit, r.Reason, want)
		}
		if verdicts[r.Verdict]++; seed%10 == 0 {
			if err := r.WriteHTML(io.Discard); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
	}
	if verdicts[history.Legal] < 50 || verdicts[history.Illegal] < 50 {
		t.Errorf("the histories are too one-sided: %v", verdicts)
	}
}

// In a sum, what a pending call adds shows only at a later read, often many
// stretches on, and may have to come before a doubling in between.
func TestPendingCallsThatAreNeededMuchLaterMatchTryingEveryOrder(t *testing.T) {
	sum := history.Spec[int, op, int]{Init: []int{0}, Step: func(s int, c call) []int {
		switch {
		case c.In.kind == "add":
			return []int{(s + c.In.value) % 251}
		case c.In.kind == "double":
			return []int{2 * s % 251}
		case c.Pending || c.Out == s:
			return []int{s}
		}
		return nil
	}}
	verdicts := map[history.Verdict]int{}
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 1))
		var calls []call
		value, crashes := 0, 1+random.IntN(6)
		for i := range int64(20 + random.IntN(130)) {
			c := call{Client: fmt.Sprint(i), In: op{"add", random.IntN(251)}, Start: 2 * i, End: 2*i + int64(random.IntN(3))}
			switch n := random.IntN(40); {
			case n < 3 && crashes > 0:
				c.Pending, crashes = true, crashes-1
			case n == 3:
				c.In.kind = "double"
			case n < 7:
				c.In.kind, c.Out = "read", value+random.IntN(10)/9
			}
			if calls = append(calls, c); c.In.kind != "read" && (!c.Pending || random.IntN(3) > 0) {
				value = sum.Step(value, c)[0]
			}
		}
		r, err := history.Check(t.Context(), sum, calls, history.Options{})
		if want := oracle(sum, calls); err != nil || r.Culprit != want || (r.Verdict == history.Legal) != (want < 0) || r.Verdict == history.Undecided {
			t.Fatalf("seed %d: %+v, %v; want the culprit %d", seed, r, err, want)
		}
		verdicts[r.Verdict]++
	}
	if verdicts[history.Legal] < 25 || verdicts[history.Illegal] < 25 {
		t.Errorf("the histories are too one-sided: %v", verdicts)
	}
}
