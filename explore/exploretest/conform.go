package exploretest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/internal/minimize"
	"github.com/latebrake-tools/modelcheck/internal/values/collection"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/text"
)

// An Implementation ties real code of type I to a machine with states S. V is
// what the two are compared by. New, Observe, Expect, and either Do or DoStep are required.
type Implementation[S, I, V any] struct {
	// New returns a fresh implementation in the initial state given.
	New func(init S) I
	// Do performs the named action. An error or a panic fails the test.
	Do func(impl I, action string) error
	// DoStep is Do that is given the action itself, from which [model.Arg] gets a typed argument.
	DoStep func(impl I, step model.Action[S]) error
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
//
// A function that calls t.Fatal, or is still running shortly before go test's
// -timeout, fails the test with the steps so far. To that end each run has a
// goroutine of its own.
func Conform[S, I, V any](t testing.TB, m model.Machine[S], impl Implementation[S, I, V]) Coverage {
	t.Helper()
	if impl.New == nil || (impl.Do == nil) == (impl.DoStep == nil) || impl.Observe == nil || impl.Expect == nil {
		t.Fatal("an Implementation needs New, Do, Observe and Expect; DoStep may stand in place of Do")
	}
	if impl.Compare == nil {
		impl.Compare = []gocmp.Option{gocmp.Exporter(func(reflect.Type) bool { return true }), cmpopts.EquateEmpty(), cmpopts.EquateNaNs(), byElement}
	}
	m.Symmetries, m.Resolve = nil, nil
	ctx, cancel := beforeDeadline(t)
	defer cancel()
	w := watchdog.New(ctx)
	c := &conformer[S, I, V]{Implementation: impl, ctx: ctx, watch: w, machine: watchdog.Machine(w, m)}
	var found *mismatch
	if g := graphOf(ctx, t, m, cmp.Or(impl.MaxTour, DefaultMaxTour)); g != nil {
		found, c.Toured = c.tour(g), true
	} else {
		found = c.randomRuns(t)
	}
	propagateSkip(t)
	if found != nil {
		t.Fatal(c.explain(found))
	}
	how := "random runs"
	if c.Toured {
		how = "runs that take every transition"
	}
	if m.Constraint != nil {
		how += " inside its Constraint"
	}
	t.Logf("the implementation agrees with the machine in %d %s (%d steps)", c.Runs, how, c.Steps)
	return c.Coverage
}

// byElement makes a diff show the elements of a Set, Bag, Queue or Map, and not their addresses.
var byElement = gocmp.FilterPath(func(path gocmp.Path) bool {
	_, isList := collection.TypeOf(path.Last().Type())
	return isList
}, gocmp.Transformer("elements", func(list any) (elements []any) {
	v := reflect.ValueOf(list)
	t, _ := collection.TypeOf(v.Type())
	for _, e := range collection.Elements(v.String()) {
		elements = append(elements, t.Value(e).Interface())
	}
	return elements
}))

type conformer[S, I, V any] struct {
	Implementation[S, I, V]
	Coverage
	ctx     context.Context
	watch   *watchdog.Watchdog
	machine model.Machine[S] // watched
}

// A mismatch is a run at whose end the implementation and the machine differ.
type mismatch struct {
	init    int
	steps   []string
	message string
	repeat  string // how to get the same random runs again
	// final: a function was stuck or ended its goroutine, or time ran out, so no
	// more runs may be tried.
	final bool
}

// run drives a fresh implementation with the actions that next returns, until
// that is "". It passes over an action that is not enabled.
func (c *conformer[S, I, V]) run(init int, next func(p *traces.Player[S]) string) *mismatch {
	found := &mismatch{init: init}
	var closeImpl func()
	var fault *watchdog.Fault
	defer func() { // the run may have ended in Goexit, or in one of rapid's panics
		if closeImpl != nil && (fault == nil || fault.Exited) {
			c.watch.Run(closeImpl)
		}
	}()
	fault = c.watch.Run(func() {
		found.message = c.drive(found, next, &closeImpl)
		if closeImpl != nil {
			closeImpl()
		}
	})
	if fault == nil && found.message == "" {
		return nil
	}
	if fault != nil && found.message == "" {
		place := watchdog.After(found.steps)
		if last := len(found.steps) - 1; fault.Function == ofImplementation+"Do" { // it is still in its last step
			place = fmt.Sprintf("on the action %s %s", found.steps[last], watchdog.After(found.steps[:last]))
		}
		found.message = fault.Where(place)
	}
	found.final = found.final || fault != nil
	return found
}

const ofImplementation = "the implementation's "

// drive keeps the steps of a run in found, and returns what went wrong, if anything.
// *closeImpl is set for as long as there is an implementation to close.
func (c *conformer[S, I, V]) drive(found *mismatch, next func(p *traces.Player[S]) string, closeImpl *func()) (message string) {
	p, err := traces.Start(c.machine, found.init)
	if err != nil {
		return err.Error()
	}
	var impl I
	first := p.State()
	message = c.attempt("New", func() error { impl = c.New(first); return nil })
	if message != "" {
		return message
	}
	if c.Close != nil {
		*closeImpl = func() {
			*closeImpl = nil
			c.watch.Call(ofImplementation+"Close", func() { c.Close(impl) })
		}
	}
	c.Runs++
	for message = c.compare(p, impl); message == ""; {
		action := next(p)
		if action == "" {
			return ""
		}
		if c.ctx.Err() != nil {
			found.final = true
			return fmt.Sprintf("the test's time ran out, after %d runs and %d steps in all", c.Runs, c.Steps)
		}
		if err := p.Fire(action); errors.Is(err, traces.ErrNotEnabled) {
			continue
		} else if err != nil {
			return "the machine failed: " + err.Error()
		}
		c.Steps, found.steps = c.Steps+1, append(found.steps, action)
		message = c.attempt("Do", func() error {
			if c.DoStep != nil {
				return c.DoStep(impl, p.Steps()[p.Len()-1])
			}
			return c.Do(impl, action)
		})
		if message == "" {
			message = c.compare(p, impl)
		}
	}
	return message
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
	fault := c.attempt("Observe, Expect or the comparison", func() error {
		diff = gocmp.Diff(c.Expect(new(p.State())), c.Observe(impl), c.Compare...)
		return nil
	})
	if diff == "" {
		return fault
	}
	return "the implementation differs (-machine +implementation):\n" + diff
}

// attempt describes the error or the panic of call, if any.
func (c *conformer[S, I, V]) attempt(what string, call func() error) (fault string) {
	defer func() {
		if cause := recover(); cause != nil {
			fault = fmt.Sprintf("%s panicked: %v", what, cause)
		}
	}()
	defer c.watch.Leave(c.watch.Enter(ofImplementation + what))
	if err := call(); err != nil {
		return fmt.Sprintf("%s failed: %v", what, err)
	}
	return ""
}

// explain shortens found, and says if it does not happen a second time.
func (c *conformer[S, I, V]) explain(found *mismatch) string {
	ctx, stop := context.WithCancel(c.ctx)
	defer stop()
	repeat, again := found.repeat, found.final
	try := func(steps []string) ([]string, bool) {
		shorter := c.play(found.init, steps)
		if shorter == nil {
			return nil, false
		}
		again = true
		if shorter.final {
			stop()
			return nil, false
		}
		found = shorter
		return found.steps, true
	}
	if !found.final {
		steps, fails := try(found.steps)
		if fails {
			minimize.Run(ctx, steps, try)
		}
	}
	report := "\n"
	c.watch.Run(func() { // with no trace if the machine is what is stuck
		if trace, _ := traces.Record(c.machine, found.init, found.steps, nil, traces.Run); trace != nil {
			report += text.String(trace) + "\n"
		}
	})
	report += "At the end of this run " + found.message
	if !again {
		report += "\nThe same run passed when it was repeated, so the implementation is not deterministic, or New does not make it fresh."
	}
	return report + repeat
}
