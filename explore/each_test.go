package explore_test

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/explore/exploretest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/export"
	"github.com/latebrake-tools/modelcheck/traces/history"
)

type (
	job struct {
		Name string
		Size int
	}
	desk struct {
		Open model.Set[job]
		Done model.Queue[string]
		Load int
	}
)

func office() model.Machine[desk] {
	return model.Machine[desk]{Init: []desk{{Open: model.SetOf(job{"a b", 1}, job{"ab", 1}, job{"c", 5})}}, Actions: []model.Action[desk]{
		model.Each("finish", func(s *desk) iter.Seq[job] { return s.Open.All() }, func(s *desk, j job) {
			s.Open.Remove(j)
			s.Done.Push(j.Name)
			s.Load += j.Size
		}),
	}}
}

var smallFirst = invariants.StepWith("small-first", func(before *desk, action string, j job, _ *desk) bool {
	return action == "finish" && (j.Size == 1 || before.Load == 0)
})

func TestAStepOfEachIsNamedSavedAndReplayed(t *testing.T) {
	r := mustCheck(t, office(), explore.Options{}, smallFirst,
		invariants.SometimesStepWith("large", func(_ *desk, _ string, j job, _ *desk) bool { return j.Size == 5 }))
	wantOutcome(t, r.Properties[0], invariants.Violated, `finish({Name: "a b", Size: 1})`, "finish({Name: c, Size: 5})")
	wantOutcome(t, r.Properties[1], invariants.Proved, "finish({Name: c, Size: 5})")
	var itf bytes.Buffer
	file, err := r.Properties[0].Trace.Encode()
	if err != nil {
		t.Fatal(err)
	}
	saved, err := traces.Load("t.json", file)
	if err != nil {
		t.Fatal(err)
	}
	if again, err := traces.Replay(saved, office(), []invariants.Property[desk]{smallFirst}); err != nil || again.Status != traces.Reproduced || again.Difference != nil {
		t.Errorf("replay: %+v, %v", again, err)
	}
	if err := export.ITF(&itf, saved); err != nil || !strings.Contains(itf.String(), `"Open":{"#set":[{"Name":"ab"`) || !strings.Contains(itf.String(), "Set({Name: Str, Size: Int})") {
		t.Errorf("ITF: %s, %v", &itf, err)
	}
	walked, err := explore.Simulate(t.Context(), office(), []invariants.Property[desk]{smallFirst}, explore.Simulation{Walks: 20})
	if err != nil || walked.Verdict != invariants.Violated || len(walked.Properties[0].Trace.Steps) != 2 {
		t.Errorf("simulation: %+v, %v", walked, err)
	}
}

func TestAScenarioNamesAnArgumentWithAnySpaces(t *testing.T) {
	for text, want := range map[string]string{
		"finish( {Name:\"a b\",Size:1} )\nexpect Done[0] == \"a b\" && action == \"finish\" && len(Open) == 2": "",
		"finish({Name: ab, Size: 1}) # first\nexpect all(Open, .Name != \"ab\")":                               "",
		"finish({Name: d, Size: 1})": `these can: finish({Name: "a b", Size: 1}), finish({Name: ab`,
		"expect disabled finish":     `finish({Name: "a b", Size: 1}) can happen`,
		"finish({Name:c,Size:5})\nfinish({Name:ab,Size:1})\nfinish({Name:\"a b\",Size:1})\nexpect disabled finish": "",
		"finish": "cannot happen without arguments",
	} {
		wantScenario(t, office(), text, want)
	}
}

func TestRealCodeAndHistoriesGetTheArgument(t *testing.T) {
	coverage := exploretest.Conform(t, office(), exploretest.Implementation[desk, *int, int]{
		New: func(desk) *int { return new(0) },
		DoStep: func(load *int, step model.Action[desk]) error {
			j, _ := model.Arg[job](step)
			*load += j.Size
			return nil
		},
		Observe: func(load *int) int { return *load }, Expect: func(s *desk) int { return s.Load },
	})
	if !coverage.Toured || coverage.Steps < 15 {
		t.Errorf("got %+v", coverage)
	}
	spec, err := history.FromMachine(office(), func(call history.Call[string, int], _ string, after *desk) bool { return call.Out == after.Load })
	if err != nil {
		t.Fatal(err)
	}
	for second, want := range map[int]history.Verdict{6: history.Legal, 10: history.Illegal} {
		r, err := history.Check(t.Context(), spec, []history.Call[string, int]{{Out: 5, Start: 1, End: 2}, {Out: second, Start: 3, End: 4}}, history.Options{})
		if err != nil || r.Verdict != want {
			t.Errorf("5 and %d: %+v, %v", second, r, err)
		}
	}
}

func TestASequenceMayReuseItsSliceOrRangeOverAMap(t *testing.T) {
	type shelf struct {
		Stock map[string]int
		Taken []int
	}
	m := model.Machine[shelf]{Init: []shelf{{Stock: map[string]int{"a": 1, "b": 2, "c": 3}}}, Actions: []model.Action[shelf]{
		model.Each("drop", func(s *shelf) iter.Seq[string] { return maps.Keys(s.Stock) }, func(s *shelf, key string) { delete(s.Stock, key) }),
		model.Each("take", func(*shelf) iter.Seq[[]int] {
			return func(yield func([]int) bool) {
				for buffer := []int{0}; buffer[0] < 3 && yield(buffer); buffer[0]++ {
				}
			}
		}, func(s *shelf, taken []int) { s.Taken = taken }),
	}}
	r := mustCheck(t, m, explore.Options{}, invariants.StepWith("own-copy", func(_ *shelf, _ string, taken []int, after *shelf) bool { return after.Taken[0] == taken[0] }))
	if r.Verdict != invariants.Proved || r.States != 8*4 {
		t.Errorf("got %+v", r)
	}
}

type masked int

func (masked) String() string { return "same" }

func offering[A any](from int, args ...A) model.Action[int] {
	return model.Each("pick", func(x *int) iter.Seq[A] {
		if *x != from {
			return nil
		}
		return slices.Values(args)
	}, func(*int, A) {})
}

func TestFaultsInArgumentsAreErrorsWithThePath(t *testing.T) {
	calls := 0
	for message, a := range map[string]model.Action[int]{
		"could not tell apart, both as pick(same)": offering(2, masked(1), masked(2)),
		"an argument with a pointer in it":         offering[any](2, new(1)),
		"edited its argument":                      model.Each("pick", func(x *int) iter.Seq[[]int] { return slices.Values([][]int{{0}}) }, func(x *int, arg []int) { arg[0] = *x / 2 }),
		"which a state cannot hold":                offering[any](2, func() {}),
		`args of action "pick" panicked: no`: model.Each("pick", func(x *int) iter.Seq[int] {
			if *x == 2 {
				panic("no")
			}
			return nil
		}, func(*int, int) {}),
		`args of action "pick" edited its state`: model.Each("pick", func(x *int) iter.Seq[int] { *x += *x / 2; return nil }, func(*int, int) {}),
		`args of action "pick" is not deterministic`: model.Each("pick", func(x *int) iter.Seq[int] {
			calls++
			return slices.Values([]int{*x / 2 * calls})
		}, func(*int, int) {}),
	} {
		m := countTo(5)
		m.Actions = append(m.Actions, a)
		wantFailure(t, checkOnce(t, m, explore.Options{Workers: 1}), message, 2)
	}
}

func TestAFaultInArgumentsIsFoundBeyondTheAuditedStates(t *testing.T) {
	m := latticeOf(30)
	m.Actions = append(m.Actions, model.Each("pick", func(s *lattice) iter.Seq[int] { return slices.Values([]int{0, 1}) }, func(s *lattice, i int) {
		if *s == deepInside && i == 1 {
			panic("no")
		}
	}))
	wantFailure(t, mustCheck(t, m, explore.Options{}), `Do of action "pick" panicked: no`, 45)
}

func TestArgumentsThatNeverComeAreNamedAtTheTimeout(t *testing.T) {
	release := make(chan bool)
	defer close(release)
	m := countTo(5)
	m.Actions = append(m.Actions, model.Each("pick", func(x *int) iter.Seq[int] {
		if *x == 2 {
			<-release
		}
		return nil
	}, func(*int, int) {}))
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if r, err := explore.Check(ctx, m, nil, explore.Options{}); err != nil || r.Stuck == nil || !strings.Contains(r.Stuck.Message, `args of action "pick"`) {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestAMachineThatMisusesEachDoesNotStart(t *testing.T) {
	with := func(a model.Action[int], edit func(*model.Action[int])) model.Action[int] { edit(&a); return a }
	inc := countTo(1).Actions[0]
	for message, actions := range map[string][]model.Action[int]{
		"an argument with a pointer":      {offering(0, new(1))},
		"its Do must stay nil":            {with(offering(0, 1), func(a *model.Action[int]) { a.Do = inc.Do })},
		"was given a nil function":        {model.Each[int, int]("pick", nil, nil)},
		`named like the steps of "pick"`:  {offering(0, 1), with(inc, func(a *model.Action[int]) { a.Name = "pick(1)" })},
		"fair per argument, but has none": {with(inc, func(a *model.Action[int]) { a.Fair = model.Weak("g").PerArgument() })},
		"both per argument and as a whole": {
			with(offering(0, 1), func(a *model.Action[int]) { a.Fair = model.Weak("g").PerArgument() }),
			with(inc, func(a *model.Action[int]) { a.Fair = model.Weak("g") }),
		},
		"arguments of both int and int8": {
			with(offering(0, 1), func(a *model.Action[int]) { a.Fair = model.Weak("g").PerArgument() }),
			with(offering(0, int8(1)), func(a *model.Action[int]) { a.Name, a.Fair = "other", model.Weak("g").PerArgument() }),
		},
		"no action with exactly that type": {offering(0, int8(1))},
	} {
		typed := invariants.StepWith("typed", func(*int, string, int, *int) bool { return true })
		if _, err := explore.Check(t.Context(), model.Machine[int]{Init: []int{0}, Actions: actions}, []invariants.Property[int]{typed}, explore.Options{}); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
}

func TestWhatAnInterfaceCannotHoldIsAnErrorWithThePath(t *testing.T) {
	type box struct {
		N    int
		Held any
	}
	for message, held := range map[string]func() any{
		"box.Held holds a func()":  func() any { return func() {} },
		"box.Held[0] leads back":   func() any { loop := []any{nil}; loop[0] = loop; return loop },
		"has a key with a pointer": func() any { return map[any]bool{new(1): true} },
	} {
		m := model.Machine[box]{Init: []box{{}}, Actions: []model.Action[box]{{Name: "next", Do: func(s *box) {
			if s.N++; s.N == 400 {
				s.Held = held()
			}
		}}}}
		wantFailure(t, checkOnce(t, m, explore.Options{}), message, 399)
	}
}

var errFull = fmt.Errorf("full")

func TestAnAddressInAnInterfaceIsAStorageAssumption(t *testing.T) {
	type call struct{ Err error }
	m := model.Machine[call]{Init: []call{{}}, Actions: []model.Action[call]{{Name: "fail", Do: func(s *call) { s.Err = errFull }}}}
	r := mustCheck(t, m, explore.Options{}, invariants.Always("never-full", func(s *call) bool { return s.Err != errFull }))
	if len(r.Storage) != 1 || !strings.Contains(r.Storage[0].Meaning, "Err refers to memory outside the state") {
		t.Errorf("got %+v", r.Storage)
	}
}

func TestElementsCountTowardTheLimitAndAreFreed(t *testing.T) {
	inUse := func() uint64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	type page struct {
		N    int
		Text [128]int64
	}
	m := model.Machine[model.Set[page]]{Init: []model.Set[page]{model.SetOf(page{})}, Actions: []model.Action[model.Set[page]]{
		{Name: "turn", Do: func(s *model.Set[page]) { s.Rename(func(p page) page { p.N++; return p }) }},
	}}
	before := inUse()
	if r := checkOnce(t, m, explore.Options{MaxMemory: 16 << 20}); !strings.Contains(r.Stopped, "memory") || r.States > 16<<10 {
		t.Errorf("stopped by %q after %d states", r.Stopped, r.States)
	}
	for i := 0; inUse() > before+1<<20; i++ { // the table is swept in the background
		if time.Sleep(10 * time.Millisecond); i == 1000 {
			t.Fatalf("%d bytes are still in use", inUse()-before)
		}
	}
	runtime.KeepAlive(m)
}

func TestAnArgumentArrivesAsNilOrEmptyAsItWasOffered(t *testing.T) {
	type parts struct {
		Empty []byte
		None  map[int]bool
	}
	m := model.Machine[int]{Init: []int{0}, Actions: []model.Action[int]{offering(0, parts{Empty: []byte{}})}}
	r := mustCheck(t, m, explore.Options{}, invariants.StepWith("as-offered", func(_ *int, _ string, p parts, _ *int) bool { return p.Empty != nil && p.None == nil }))
	wantOutcome(t, r.Properties[0], invariants.Proved)
}

type (
	ballot struct{ voters model.Set[int] }
	quoted ballot
	digest string
	peers  struct{ model.Set[string] }
)

func (b ballot) String() string { return fmt.Sprint(struct{ voters model.Set[int] }(b)) }
func (q quoted) String() string { return fmt.Sprintf("%#v", ballot(q)) }
func (d digest) String() string { return string(d) }

func TestANameHasNoAddressAndIsValidText(t *testing.T) {
	var bag model.Bag[int]
	bag.Add(1)
	bag.Add(1)
	for want, a := range map[string]model.Action[int]{
		"pick({voters: {1}})": offering(0, ballot{model.SetOf(1)}), `pick("\xff")`: offering(0, digest("\xff")),
		"pick({voters: {2}})": offering(0, quoted{model.SetOf(2)}),
		"pick({ann})":         offering(0, peers{model.SetOf("ann")}), "pick({1, 1})": offering(0, bag),
	} {
		if _, err := traces.Record(model.Machine[int]{Init: []int{0}, Actions: []model.Action[int]{a}}, 0, []string{want}, nil, traces.Run); err != nil {
			t.Error(err)
		}
	}
}
