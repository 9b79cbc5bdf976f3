package exploretest

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/latebrake-tools/modelcheck/internal/shorten"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/text"
)

// An Implementation ties real code of type I to a machine with states S. V is
// what the two are compared by. New, Do, Observe and Expect are required.
type Implementation[S, I, V any] struct {
	// New returns a fresh implementation in the initial state given.
	New func(init S) I
	// Do performs the named action. An error or a panic fails the test.
	Do func(impl I, action string) error
	// Observe returns what impl shows, and Expect what it should show in s.
	// s still has the last step's effects, so results of calls can be compared.
	Observe func(impl I) V
	Expect  func(s *S) V
	// Close, if set, is called when a run is over.
	Close func(impl I)

	// Compare replaces the options for go-cmp. By default unexported fields
	// count, nil equals empty, and NaN equals itself.
	Compare []gocmp.Option
	// MaxTour is the most transitions that are toured; 0 means [DefaultMaxTour].
	MaxTour int
	// RunLength is the most steps in a random run; 0 means [DefaultRunLength].
	RunLength int
}

// The defaults of an [Implementation].
const (
	DefaultMaxTour   = 20_000
	DefaultRunLength = 200
)

// Coverage says how much [Conform] tested.
type Coverage struct {
	// Toured is set if every transition of the machine was taken.
	Toured      bool
	Runs, Steps int
}

// Conform tests that impl behaves as m does, comparing them at the start of each
// run and after each step. A small machine gets a tour of every transition; a
// larger one gets random runs from rapid, whose -rapid.checks and -rapid.seed
// flags apply. A run ends, and passes, where no action is enabled.
//
// A difference ends the test with a shortened trace and go-cmp's diff. A pass is
// no proof: impl may hold state that m does not know of.
func Conform[S, I, V any](t testing.TB, m model.Machine[S], impl Implementation[S, I, V]) Coverage {
	t.Helper()
	if impl.New == nil || impl.Do == nil || impl.Observe == nil || impl.Expect == nil {
		t.Fatal("an Implementation needs New, Do, Observe and Expect")
	}
	if impl.Compare == nil {
		impl.Compare = []gocmp.Option{gocmp.Exporter(func(reflect.Type) bool { return true }), cmpopts.EquateEmpty(), cmpopts.EquateNaNs()}
	}
	m.Symmetries, m.Resolve = nil, nil
	c := &conformer[S, I, V]{Implementation: impl, machine: m}
	var found *mismatch
	if g := graphOf(t, m, cmp.Or(impl.MaxTour, DefaultMaxTour)); g != nil {
		found, c.Toured = c.tour(g), true
	} else {
		found = c.wander(t)
	}
	if found != nil {
		t.Fatal(c.explain(t, found))
	}
	how := "random runs"
	if c.Toured {
		how = "runs that take every transition"
	}
	t.Logf("the implementation agrees with the machine in %d %s (%d steps)", c.Runs, how, c.Steps)
	return c.Coverage
}

type conformer[S, I, V any] struct {
	Implementation[S, I, V]
	Coverage
	machine model.Machine[S]
}

// A mismatch is a run at whose end the implementation and the machine differ.
type mismatch struct {
	init    int
	steps   []string
	message string
	repeat  string // how to get the same random runs again
}

// run drives a fresh implementation with the actions that next returns, until
// that is "". It passes over an action that is not enabled.
func (c *conformer[S, I, V]) run(init int, next func(p *traces.Player[S]) string) *mismatch {
	found := &mismatch{init: init}
	p, err := traces.Start(c.machine, init)
	if err != nil {
		found.message = err.Error()
		return found
	}
	var impl I
	if found.message = attempt("New", func() error { impl = c.New(p.State()); return nil }); found.message != "" {
		return found
	}
	if c.Close != nil {
		defer c.Close(impl)
	}
	c.Runs++
	for found.message = c.compare(p, impl); found.message == ""; {
		action := next(p)
		if action == "" {
			return nil
		}
		if err := p.Fire(action); errors.Is(err, traces.ErrNotEnabled) {
			continue
		} else if err != nil {
			found.message = "the machine failed: " + err.Error()
			break
		}
		c.Steps, found.steps = c.Steps+1, append(found.steps, action)
		if found.message = attempt("Do", func() error { return c.Do(impl, action) }); found.message == "" {
			found.message = c.compare(p, impl)
		}
	}
	return found
}

// play is run for a list of steps.
func (c *conformer[S, I, V]) play(init int, steps []string) *mismatch {
	return c.run(init, func(*traces.Player[S]) (action string) {
		if len(steps) > 0 {
			action, steps = steps[0], steps[1:]
		}
		return action
	})
}

// compare returns how impl differs from the player's state, or "".
func (c *conformer[S, I, V]) compare(p *traces.Player[S], impl I) string {
	var diff string
	if fault := attempt("Observe, Expect or the comparison", func() error {
		diff = gocmp.Diff(c.Expect(new(p.State())), c.Observe(impl), c.Compare...)
		return nil
	}); diff == "" {
		return fault
	}
	return "the implementation differs (-machine +implementation):\n" + diff
}

// attempt describes the error or the panic of call, if any.
func attempt(what string, call func() error) (fault string) {
	defer func() {
		if cause := recover(); cause != nil {
			fault = fmt.Sprintf("%s panicked: %v", what, cause)
		}
	}()
	if err := call(); err != nil {
		return fmt.Sprintf("%s failed: %v", what, err)
	}
	return ""
}

// explain shortens found, and says if it does not happen a second time.
func (c *conformer[S, I, V]) explain(t testing.TB, found *mismatch) string {
	ctx, cancel := beforeDeadline(t)
	defer cancel()
	repeat, again := found.repeat, false
	try := func(steps []string) ([]string, bool) {
		shorter := c.play(found.init, steps)
		if shorter == nil {
			return nil, false
		}
		found, again = shorter, true
		return found.steps, true
	}
	if steps, fails := try(found.steps); fails {
		shorten.Run(ctx, steps, try)
	}
	report := "\n"
	if trace, _ := traces.Record(c.machine, found.init, found.steps, nil, traces.Run); trace != nil {
		report += text.String(trace) + "\n"
	}
	report += "At the end of this run " + found.message
	if !again {
		report += "\nThe same run passed when it was repeated, so the implementation is not deterministic, or New does not make it fresh."
	}
	return report + repeat
}
