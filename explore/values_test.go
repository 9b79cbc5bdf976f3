package explore_test

import (
	"math"
	"slices"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// statesOf counts the states that the given edits reach from the zero state.
func statesOf[S any](t *testing.T, edits ...func(*S)) int64 {
	t.Helper()
	m := model.Machine[S]{Init: make([]S, 1)}
	for i, edit := range edits {
		m.Actions = append(m.Actions, model.Action[S]{Name: string(rune('a' + i)), Do: edit})
	}
	r := mustCheck(t, m, explore.Options{MaxStates: 100_000})
	if r.Verdict != invariants.Proved {
		t.Fatalf("got %s", asJSON(t, r))
	}
	return r.States
}

func TestStatesAreComparedByValue(t *testing.T) {
	type set = map[string]struct{}
	type node struct {
		next *node
		text string
	}
	shared := []int{1, 2}
	for name, c := range map[string]struct{ got, want int64 }{
		"no data": {statesOf(t, func(*struct{}) {}), 1},
		"floats": {statesOf(t,
			func(x *float64) { *x = math.NaN() },
			func(x *float64) { *x = math.Float64frombits(math.Float64bits(math.NaN()) ^ 6) },
			func(x *float64) { *x = math.Copysign(0, -1) }), 3},
		"negative numbers": {statesOf(t, func(x *[3]int16) { x[0], x[1], x[2] = (x[0]-1)%50, x[0], x[1] }), 52},
		"map order": {statesOf(t,
			func(s *set) { (*s)["a"] = struct{}{} }, func(s *set) { (*s)["b"] = struct{}{} },
			func(s *set) { delete(*s, "a") }, func(s *set) { *s = nil }), 4},
		"large maps": {statesOf(t,
			func(m *map[int]int) { (*m)[len(*m)%20] = 1 }, func(m *map[int]int) { delete(*m, len(*m)-1) }), 21},
		"counting in a map": {statesOf(t,
			func(m *map[string]int) { (*m)["a"]++; (*m)["a"] %= 3 }, func(m *map[string]int) { (*m)["b"]++; (*m)["b"] %= 3 },
			func(m *map[string]int) { clear(*m) }), 16},
		"capacity and nil": {statesOf(t,
			func(s *[]int) { *s = make([]int, 0, 9) }, func(s *[]int) { *s = append(make([]int, 0, 9), 1) },
			func(s *[]int) { *s = []int{1} }), 2},
		"borders between items": {statesOf(t,
			func(s *[]string) { *s = []string{"ab", ""} }, func(s *[]string) { *s = []string{"a", "b"} }), 3},
		"a slice from outside": {statesOf(t, func(s *[]int) { *s = shared }, func(s *[]int) { slices.Reverse(*s) }), 3},
		"one slice in two places": {statesOf(t,
			func(s *[2][]int) { s[0] = []int{1, 2}; s[1] = s[0] }, func(s *[2][]int) { slices.Reverse(s[0]) }), 3},
		"pointers": {statesOf(t,
			func(n *node) { n.next = &node{} }, func(n *node) { n.next = &node{next: &node{text: "x"}} }, func(n *node) { n.next = nil }), 3},
	} {
		if c.got != c.want {
			t.Errorf("%s: %d states, want %d", name, c.got, c.want)
		}
	}
	if !slices.Equal(shared, []int{1, 2}) {
		t.Errorf("the search edited a slice that is not its own: %v", shared)
	}
}

func TestEffectsMayLieAnywhere(t *testing.T) {
	type worker struct {
		Busy bool
		Said string `model:"effect"`
	}
	type crew struct {
		Workers map[string]*worker
		Log     []string `model:"effect"`
	}
	m := model.Machine[crew]{Init: []crew{{Workers: map[string]*worker{"ann": {}}}}, Actions: []model.Action[crew]{
		{Name: "log", Do: func(s *crew) { s.Log = append(s.Log, "line") }},
		{Name: "start", Do: func(s *crew) { *s.Workers["ann"] = worker{true, s.Workers["ann"].Said + "hi"} }},
	}}
	r := mustCheck(t, m, explore.Options{},
		invariants.Step("fresh", func(_ *crew, _ string, s *crew) bool { return len(s.Log)+len(s.Workers["ann"].Said)/2 == 1 }),
		invariants.Always("mute", func(s *crew) bool { return s.Workers["ann"].Said == "" }))
	wantOutcome(t, r.Properties[0], invariants.Proved)
	wantPropertyError(t, r.Properties[1], "depends on an effect", 1)
	if r.States != 2 || m.Init[0].Workers["ann"].Busy {
		t.Errorf("%d states, and the initial one is now %+v", r.States, m.Init[0].Workers["ann"])
	}
}

type tally struct {
	N    int
	Seen map[int]bool
	Next *tally
}

// tallyWith counts to 1000, and has one more action when it gets to 777.
func tallyWith(when func(*tally) bool, do func(*tally)) model.Machine[tally] {
	return model.Machine[tally]{Init: []tally{{}}, Actions: []model.Action[tally]{
		{Name: "inc", When: func(s *tally) bool { return s.N < 1000 }, Do: func(s *tally) { s.N++ }},
		{Name: "odd", When: func(s *tally) bool { return s.N == 777 && when(s) }, Do: do},
	}}
}

func TestEditThroughAMapIsAnError(t *testing.T) {
	m := tallyWith(func(s *tally) bool { s.Seen[1] = true; return false }, func(*tally) {})
	wantFailure(t, mustCheck(t, m, explore.Options{}), `When of action "odd" edited its state`, 777)
}

func TestCyclicStateIsAnErrorWithThePath(t *testing.T) {
	m := tallyWith(func(*tally) bool { return true }, func(s *tally) { s.Next = &tally{}; s.Next.Next = s.Next })
	wantFailure(t, mustCheck(t, m, explore.Options{}), "tally.Next.Next leads back", 777)
}

func TestLoopOverAMapIsNotDeterministic(t *testing.T) {
	m := tallyWith(func(*tally) bool { return false }, func(*tally) {})
	m.Init[0].Seen = map[int]bool{1: true, 2: true, 3: true, 4: true}
	m.Actions[0].Do = func(s *tally) {
		for k := range s.Seen {
			s.N += k
			break
		}
	}
	if r := checkOnce(t, m, explore.Options{}); r.Failure == nil {
		t.Errorf("got %+v, want a failure", r)
	}
}
