package exploretest_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/explore/exploretest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true"), flag.Set("rapid.shrinktime", "200ms")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// A spy is a test whose failure is looked at instead of reported.
type spy struct {
	testing.TB
	failure, log string
	deadline     time.Time
}

func (s *spy) Fatal(args ...any)                 { s.failure = fmt.Sprint(args...); runtime.Goexit() }
func (s *spy) Fatalf(format string, args ...any) { s.Fatal(fmt.Sprintf(format, args...)) }
func (s *spy) Log(args ...any)                   { s.log += fmt.Sprint(args...) }
func (s *spy) Deadline() (time.Time, bool)       { return s.deadline, !s.deadline.IsZero() }

// failsWith runs test and checks that it fails with all of the phrases.
func failsWith(t *testing.T, test func(t *spy), phrases ...string) string {
	t.Helper()
	s, done := &spy{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		test(s)
	}()
	<-done
	for _, phrase := range phrases {
		if !strings.Contains(s.failure, phrase) {
			t.Errorf("the failure lacks %q:\n%s", phrase, s.failure)
		}
	}
	return s.failure
}

type gauge struct {
	level int
	full  bool `model:"effect"`
}

// gaugeMachine counts between 0 and top.
func gaugeMachine(top int) model.Machine[gauge] {
	return model.Machine[gauge]{Name: "gauge", Init: []gauge{{}}, Actions: []model.Action[gauge]{
		{Name: "idle", Do: func(*gauge) {}},
		{Name: "down", When: func(s *gauge) bool { return s.level > 0 }, Do: func(s *gauge) { s.level-- }},
		{Name: "up", Do: func(s *gauge) { s.level, s.full = min(top, s.level+1), s.level == top }},
	}}
}

func below(limit int) invariants.Property[gauge] {
	return invariants.Always("low", func(s *gauge) bool { return s.level < limit })
}

func TestCheck(t *testing.T) {
	if r := exploretest.Check(t, gaugeMachine(3), below(4)); r.States != 4 {
		t.Errorf("%d states", r.States)
	}
	failsWith(t, func(t *spy) { exploretest.Check(t, gaugeMachine(3), below(2)) }, "low", "violated", "2. up", "level")
	failsWith(t, func(t *spy) { exploretest.CheckWith(t, explore.Options{MaxStates: 2}, gaugeMachine(3), below(4)) }, "undecided")
	failsWith(t, func(t *spy) { exploretest.Check(t, gaugeMachine(3)) }, "no properties")
	failsWith(t, func(t *spy) { exploretest.Check(t, model.Machine[gauge]{}, below(1)) }, "no initial state")
	failsWith(t, func(t *spy) {
		t.deadline = time.Now().Add(50 * time.Millisecond)
		exploretest.Check(t, gaugeMachine(1<<30), below(1<<30+1))
	}, "time limit reached")
}

func TestViolates(t *testing.T) {
	if trace := exploretest.Violates(t, gaugeMachine(1<<30), below(2)); len(trace.Steps) != 2 {
		t.Errorf("the trace is %v", trace.Actions())
	}
	failsWith(t, func(t *spy) { exploretest.Violates(t, gaugeMachine(3), below(4)) }, `"low" should be violated`, "proved")
}

// meter implements the gauge, with bug called after each action.
func meter(top int, bug func(real *gauge, action string) error) exploretest.Implementation[gauge, *gauge, gauge] {
	return exploretest.Implementation[gauge, *gauge, gauge]{
		New: func(init gauge) *gauge { return &init },
		Do: func(real *gauge, action string) error {
			if real.full = action == "up" && real.level == top; !real.full {
				real.level += map[string]int{"up": 1, "down": -1}[action]
			}
			return bug(real, action)
		},
		Observe: func(real *gauge) gauge { return *real },
		Expect:  func(s *gauge) gauge { return *s },
	}
}

func TestATourTakesEveryTransitionAndClosesEveryRun(t *testing.T) {
	m := gaugeMachine(30)
	m.Init = append(m.Init, gauge{level: 7})
	taken, closed := map[string]bool{}, 0
	impl := meter(30, func(real *gauge, action string) error { taken[fmt.Sprint(*real, action)] = true; return nil })
	impl.Close = func(*gauge) { closed++ }
	if covered := exploretest.Conform(t, m, impl); !covered.Toured || len(taken) != 3*31-1 || closed != covered.Runs {
		t.Errorf("%+v, %d transitions, %d closed", covered, len(taken), closed)
	}
}

func TestATourTakesTheStepsOutOfAConstraintAndNoFurther(t *testing.T) {
	m, highest := gaugeMachine(30), 0
	m.Constraint = func(s *gauge) bool { return s.level < 3 }
	impl := meter(30, func(real *gauge, _ string) error { highest = max(highest, real.level); return nil })
	if covered := exploretest.Conform(t, m, impl); !covered.Toured || highest != 3 {
		t.Errorf("%+v, up to %d", covered, highest)
	}
}

func TestADifferenceIsShortenedAndShown(t *testing.T) {
	skips := func(real *gauge, action string) error {
		if action == "down" && real.level == 3 {
			real.level = 2
		}
		return nil
	}
	for top, repeat := range map[int]string{9: "", 1 << 30: "-rapid.seed="} {
		failure := failsWith(t, func(t *spy) { exploretest.Conform(t, gaugeMachine(top), meter(top, skips)) },
			"4. up", "5. down", "-machine +implementation", "level: 3", "level: 2", repeat)
		if strings.Contains(failure, "6. ") {
			t.Errorf("the run is too long:\n%s", failure)
		}
	}
}

func TestErrorsPanicsAndFlakesAreReported(t *testing.T) {
	calls := 0
	for want, bug := range map[string]func(*gauge, string) error{
		"Do failed: broken":   func(*gauge, string) error { return errors.New("broken") },
		"Do panicked: broken": func(*gauge, string) error { panic("broken") },
		"not deterministic": func(real *gauge, _ string) error {
			if calls++; calls == 3 {
				real.level = 99
			}
			return nil
		},
	} {
		failsWith(t, func(t *spy) { exploretest.Conform(t, gaugeMachine(3), meter(3, bug)) }, want)
	}
	failsWith(t, func(t *spy) { exploretest.Conform(t, gaugeMachine(3), exploretest.Implementation[gauge, int, int]{}) }, "needs New")
}

func TestAMachineThatFinishesPasses(t *testing.T) {
	// The second initial state doubles the transitions, which puts them over MaxTour.
	m := model.Machine[int]{Init: []int{1, 2}, Actions: []model.Action[int]{
		{Name: "Close", When: func(s *int) bool { return *s != 0 }, Do: func(s *int) { *s = 0 }},
	}}
	for maxTour, toured := range map[int]bool{0: true, 1: false} {
		covered := exploretest.Conform(t, m, exploretest.Implementation[int, *int, int]{
			New:     func(init int) *int { return &init },
			Do:      func(real *int, _ string) error { *real = 0; return nil },
			Observe: func(real *int) int { return *real },
			Expect:  func(s *int) int { return *s },
			MaxTour: maxTour,
		})
		if covered.Toured != toured || covered.Runs == 0 || covered.Steps != covered.Runs {
			t.Errorf("MaxTour %d: %+v", maxTour, covered)
		}
	}
}

func TestEmptyProofsAndStorageAreLoggedAndFailUnderStrict(t *testing.T) {
	m := model.Machine[[]int]{Init: [][]int{{1}}, Actions: []model.Action[[]int]{{Name: "drain", Do: func(s *[]int) { *s = []int{} }}}}
	never := func(s *[]int) bool { return len(*s) > 1 }
	for phrase, prop := range map[string]invariants.Property[[]int]{
		"no reachable state": invariants.LeadsTo("empty", never, never),
		`"drain"`:            invariants.Always("nil", func(s *[]int) bool { return len(*s) > 0 || *s == nil }),
	} {
		lenient := &spy{TB: t}
		exploretest.Check(lenient, m, prop)
		if !strings.Contains(strings.Join(strings.Fields(lenient.log), " "), phrase) {
			t.Errorf("the log lacks %q:%s", phrase, lenient.log)
		}
		failsWith(t, func(t *spy) { exploretest.CheckWith(t, explore.Options{Strict: true}, m, prop) }, "violated")
	}
}

func TestAnImplementationThatDoesNotReturnIsReportedWithTheSteps(t *testing.T) {
	for _, top := range []int{3, 1 << 30} { // a tour, and random runs
		closed := 0
		conform := func(t *spy, trap func()) {
			impl := meter(top, func(real *gauge, _ string) error {
				if real.level == 2 {
					trap()
				}
				return nil
			})
			impl.MaxTour, impl.Close = 50, func(real *gauge) { closed += real.level / 2 }
			exploretest.Conform(t, gaugeMachine(top), impl)
		}
		failsWith(t, func(t *spy) { conform(t, runtime.Goexit) }, "Do ended its goroutine on the action up after", "level")
		failsWith(t, func(s *spy) {
			s.deadline = time.Now().Add(time.Second)
			conform(s, func() { <-t.Context().Done() })
		}, "time limit reached while the implementation's Do was stuck on the action up after", "level")
		if closed != 1 {
			t.Errorf("%d were closed, want the one that exited and not the stuck one", closed)
		}
	}
}

func TestEveryRunIsClosedWhileRandomRunsAreShrunk(t *testing.T) {
	open := 0
	impl := meter(1<<30, func(real *gauge, _ string) error { real.level %= 5; return nil })
	impl.New = func(init gauge) *gauge { open++; return &init }
	impl.MaxTour, impl.Close = 50, func(*gauge) { open-- }
	failsWith(t, func(t *spy) { exploretest.Conform(t, gaugeMachine(1<<30), impl) }, "5. up")
	if open != 0 {
		t.Errorf("%d implementations were left open", open)
	}
}

func TestRandomRunsFavourNoAction(t *testing.T) {
	const actions = 30
	m, drawn := model.Machine[int]{Init: []int{0}}, map[string]int{}
	for i := range actions {
		m.Actions = append(m.Actions, model.Action[int]{Name: fmt.Sprint("a", i), Do: func(x *int) { *x++ }})
	}
	coverage := exploretest.Conform(t, m, exploretest.Implementation[int, int, bool]{
		New:     func(int) int { return 0 },
		Do:      func(_ int, action string) error { drawn[action]++; return nil },
		Observe: func(int) bool { return true }, Expect: func(*int) bool { return true }, MaxTour: 1,
	})
	for _, a := range m.Actions {
		if even := coverage.Steps / actions; even < 100 || drawn[a.Name] < even/2 || drawn[a.Name] > even*3/2 {
			t.Errorf("%s was drawn %d times in %d steps", a.Name, drawn[a.Name], coverage.Steps)
		}
	}
}
