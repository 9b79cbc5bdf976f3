// Package history decides whether a log of overlapping calls is linearizable:
// whether each call can be given one instant between its start and its end so
// that, in that order, the calls are a run of a specification.
//
// Collect calls from a Go program with a [Recorder], or from a log with [Pair].
// Make a [Spec] from a machine with [FromMachine], or write one. Then [Check].
//
// The search is porcupine's. It runs on a few dozen calls at a time and carries
// every possible state from one segment to the next, so a history with little
// overlap takes time in proportion to its length. Many calls that all overlap
// can take exponential time; that ends as [Undecided], never as a pass.
package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/each/instance"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/internal/values/deep"
	"github.com/latebrake-tools/modelcheck/model"
)

// A Call is one operation, with its input I and its observed output O.
type Call[I, O any] struct {
	// Client is the thread or process that called; it may be empty.
	Client string
	In     I
	Out    O
	// Start and End are read from one clock, in any unit. Calls of different
	// clients that share a timestamp count as overlapping, so a coarse clock can
	// hide a fault but never invents one. One client's calls keep their order.
	Start, End int64
	// Pending marks a call that never returned. It may take effect at any time
	// after Start, or never, and the Spec is asked about it only if the history is
	// not legal without. Its Out and End mean nothing.
	Pending bool
	Line    int // where a log has it; 0 if there is no log
}

// A Spec says which sequences of calls are legal. S is a state as in package
// model. The functions get private copies with the effects cleared, run on one
// goroutine at a time, and must give the same answer for the same input.
type Spec[S, I, O any] struct {
	Init []S
	// Step returns every state that call can lead to from s, and none if call is
	// impossible there. For a Pending call it must allow every output.
	Step func(s S, call Call[I, O]) []S
	// Internal, if set, returns the states that s can become with no call.
	Internal func(s S) []S

	// Partition, if set, gives each call a key, for calls that cannot affect those with another, as on
	// the keys of a store. Each key's calls are then checked by themselves, from Init, so S need
	// hold only one key's state. Each key may then have another of Init, and Internal steps of its own.
	// That is far faster where calls of many keys overlap.
	Partition func(call Call[I, O]) string

	// DescribeCall and DescribeState, if set, give plain text for messages and
	// the timeline.
	DescribeCall  func(call Call[I, O]) string
	DescribeState func(s S) string
}

// Options limit a check; its context limits the time. Zero values are good defaults.
type Options struct {
	// MaxMemory bounds, in bytes and by estimate, what the search holds beside
	// the calls themselves; 0 means [DefaultMaxMemory].
	MaxMemory int64
}

// DefaultMaxMemory is the budget of a check whose [Options] give none.
const DefaultMaxMemory = 512 << 20

// A Verdict is what a check found out. The zero value is not a pass.
type Verdict uint8

// The verdicts.
const (
	Undecided Verdict = iota // time or memory ran out
	Legal                    // some order of the calls is a run of the Spec
	Illegal                  // no order is
	Error                    // the Spec panicked, ended its goroutine or made a cyclic state
)

// String returns the verdict's name in lower case.
func (v Verdict) String() string {
	return [...]string{"undecided", "legal", "illegal", "error"}[min(v, Error)]
}

// A Result is the outcome of [Check].
type Result[S any] struct {
	Verdict Verdict
	// Reason says in a line why the verdict is not Legal.
	Reason string
	// Culprit is an index into the calls, or -1. If Illegal, it is the first
	// call, in order of return, that no order of the calls explains. If
	// Undecided, it is how far the search came; if Error, the call that failed.
	Culprit int
	// Before holds up to [MaxBefore] of the states in which an illegal call was
	// tried, for saying what was expected instead.
	Before []S

	// Headline, if the caller sets it, stands for the verdict on the timeline.
	Headline string

	timeline func() (*Timeline, error)
}

// MaxBefore is the most states that [Result.Before] holds.
const MaxBefore = 64

// An InputError is a fault in the calls or events themselves.
type InputError struct {
	Line    int // 0 if the call has none
	Message string
}

// Error returns the message, after the line if there is one.
func (e *InputError) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Message)
}

// Check decides whether calls, given in any order, are legal under spec. Of one
// client's calls with the same Start, the one given first came first.
//
// It returns soon after ctx ends, even if a function of the Spec does not. The
// Reason then names that function, its call and the calls before.
//
// The error is for what cannot be checked: an incomplete spec, an unsupported
// state, or an [InputError] such as an empty history.
func Check[S, I, O any](ctx context.Context, spec Spec[S, I, O], calls []Call[I, O], o Options) (*Result[S], error) {
	typ, err := deep.For[S]()
	if err != nil {
		return nil, err
	}
	if len(spec.Init) == 0 || spec.Step == nil {
		return nil, errors.New("a Spec needs an initial state and a Step")
	}
	if len(calls) == 0 {
		return nil, &InputError{Message: "the history has no calls, so it shows nothing"}
	}
	for i, call := range calls {
		if !call.Pending && call.End < call.Start {
			return nil, &InputError{call.Line, fmt.Sprintf("call %d returns at %d, before it starts at %d", i+1, call.End, call.Start)}
		}
	}
	if o.MaxMemory <= 0 {
		o.MaxMemory = DefaultMaxMemory
	}
	c := &checker[S, I, O]{Spec: spec, typ: typ, calls: calls, maxMemory: o.MaxMemory, watchdog: watchdog.New(ctx)}
	if spec.Partition != nil {
		return c.checkByKey(ctx), nil
	}
	return c.run(ctx), nil
}

// FromMachine returns the Spec in which each call is one enabled action of m.
// explains says whether a step accounts for call; after has the step's effects,
// which is where a machine puts what a call returns. For a Pending call it must
// ignore the output.
//
// The actions named in internal belong to no call and may happen at any time,
// as a timeout does. One that [model.Each] made is named there without an argument, and to explains with one.
func FromMachine[S, I, O any](m model.Machine[S], explains func(call Call[I, O], action string, after *S) bool, internal ...string) (Spec[S, I, O], error) {
	typ, err := deep.For[S]()
	if err = cmp.Or(err, instance.Validate(m.Actions)); err != nil {
		return Spec[S, I, O]{}, err
	}
	var names []string
	var called, hidden []model.Action[S]
	for _, a := range m.Actions {
		names = append(names, a.Name)
		if slices.Contains(internal, a.Name) {
			hidden = append(hidden, a)
		} else {
			called = append(called, a)
		}
	}
	for _, name := range internal {
		if !slices.Contains(names, name) {
			return Spec[S, I, O]{}, fmt.Errorf("the machine has no action %q; %s", name, suggest.Hint(name, names))
		}
	}
	successors := func(s S, actions []model.Action[S], call *Call[I, O]) (next []S) {
		before, _ := typ.Copy(&s) // Check has copied s, so it has no cycle
		for i := range actions {
			for _, a := range instance.Enabled(&actions[i], &before) {
				after, _ := typ.Copy(&s)
				a.Do(&after)
				if call == nil || explains(*call, a.Name, &after) {
					next = append(next, after)
				}
			}
		}
		return next
	}
	spec := Spec[S, I, O]{Init: m.Init, Step: func(s S, call Call[I, O]) []S { return successors(s, called, &call) }}
	if len(hidden) > 0 {
		spec.Internal = func(s S) []S { return successors(s, hidden, nil) }
	}
	return spec, nil
}
