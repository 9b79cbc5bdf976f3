package traces

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/answers"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// Status is the answer of a [Replay]. The zero value claims nothing.
type Status uint8

// The answers of a [Replay].
const (
	// NeedsSearch: one run cannot tell, as for most AlwaysPossible properties.
	NeedsSearch Status = iota
	// Reproduced: the property is still broken, the witness still reached, or
	// the plain run still the same.
	Reproduced
	// Gone: these events no longer show it. Other events still may.
	Gone
	// Failed: the model panicked, or ended its goroutine.
	Failed
	// Interrupted: the context of [ReplayContext] ended first.
	Interrupted
)

// String returns the status in lower-case words.
func (s Status) String() string {
	return [...]string{"needs a search", "reproduced", "gone", "failed", "interrupted"}[min(s, Interrupted)]
}

// Replayed is what [Replay] found.
type Replayed struct {
	Status Status
	Reason string // why, as a clause that stands alone
	// Difference is where the run first leaves the saved one; nil if nowhere.
	Difference *Difference
	// Trace is the new run, with no Origin. It ends where the property breaks.
	Trace *Trace
	// Others are the other properties that the run breaks or fails in.
	Others []Finding
	// Outside says that the run left the machine's Constraint, so no search can decide it either.
	Outside bool
}

// Replay fires t's actions on m, which may have changed since t was recorded,
// and tells whether t's property, found in props by name, still breaks. It does
// no search. The error is for a machine that cannot start, or that has lost the
// property of a counterexample.
func Replay[S any](t *Trace, m model.Machine[S], props []invariants.Property[S]) (*Replayed, error) {
	return ReplayContext(context.Background(), t, m, props)
}

// ReplayContext is [Replay] that returns soon after ctx ends, even if one of the
// machine's functions does not. The Reason then names it, and the steps before.
func ReplayContext[S any](ctx context.Context, t *Trace, m model.Machine[S], props []invariants.Property[S]) (*Replayed, error) {
	w := watchdog.New(ctx)
	m, props = watchdog.Machine(w, m), watchdog.Properties(w, props)
	r := &replay[S]{saved: t}
	var err error
	fault := w.Run(func() { err = r.play(m, props) })
	switch {
	case err != nil:
		return nil, err
	case fault != nil:
		return r.cutShort(w, fault), nil
	}
	return &r.Replayed, nil
}

// cutShort returns the result of a replay that w gave up on.
func (r *replay[S]) cutShort(w *watchdog.Watchdog, fault *watchdog.Fault) *Replayed {
	result, purpose := &Replayed{Status: Interrupted, Others: r.Others}, Run
	if fault.Exited {
		result.Status, purpose = Failed, ModelError
	}
	result.Trace = &Trace{Format: Format, Model: r.saved.Model, Purpose: purpose, Fields: []model.FieldInfo{}, Start: []Binding{}, Steps: []Step{}}
	if r.Player != nil {
		for _, a := range r.fired {
			result.Trace.Steps = append(result.Trace.Steps, Step{Action: a.Name})
		}
		w.Run(func() { result.Trace = r.Player.Trace(nil, purpose) }) // or else the bare steps must do
	}
	result.Reason = fault.Where(watchdog.After(result.Trace.Actions()))
	return result
}

// play calls a counterexample gone only if it is so from every start that it may have had.
func (r *replay[S]) play(m model.Machine[S], props []invariants.Property[S]) error {
	var first *replay[S]
	for init := range startsLike(r.saved, m) {
		*r = replay[S]{saved: r.saved}
		if err := r.playFrom(init, m, props); err != nil || r.Status != Gone || r.saved.Purpose != Counterexample {
			return err
		}
		first = cmp.Or(first, new(*r))
	}
	*r = *first
	return nil
}

func (r *replay[S]) playFrom(init int, m model.Machine[S], props []invariants.Property[S]) (err error) {
	t := r.saved
	r.Player, err = Start(m, init, props...)
	if err != nil {
		return err
	}
	if t.Property != nil && (t.Purpose == Counterexample || t.Purpose == Witness) {
		i := slices.IndexFunc(props, func(p invariants.Property[S]) bool { return p.Info().Name == t.Property.Name })
		if i >= 0 {
			r.target = &props[i]
		} else if t.Purpose == Counterexample {
			return fmt.Errorf("the machine has no property %q, so nothing can say whether it still breaks", t.Property.Name)
		}
	}
	if err := r.run(); err != nil {
		r.conclude(Failed, "%v", err)
	}
	r.Replayed.Trace = r.record()
	return nil
}

// startsLike yields the initial states that look like t's first, or all if none does, since
// a change to the machine may have moved or altered it. The one at t's own index leads.
func startsLike[S any](t *Trace, m model.Machine[S]) iter.Seq[int] {
	own := t.Init
	if own >= len(m.Init) {
		own = 0
	}
	all := []int{own}
	for init := range m.Init {
		if init != own {
			all = append(all, init)
		}
	}
	alike := func(init int) bool {
		p, err := Start(m, init)
		return err == nil && firstDifference(t, p.plainTrace()) == nil
	}
	return func(yield func(int) bool) {
		none := len(all) == 1 || !slices.ContainsFunc(all, alike)
		for _, init := range all {
			if (none || alike(init)) && !yield(init) {
				return
			}
		}
	}
}

type replay[S any] struct {
	*Player[S]
	Replayed
	saved   *Trace
	target  *invariants.Property[S] // nil if there is only a run to compare
	settled int                     // one more than the step that first settled target
	blocked *Difference             // the step that could not be taken
	lasso   *Trace                  // the run, if it still breaks a LeadsTo
}

func (r *replay[S]) conclude(status Status, format string, args ...any) {
	r.Status, r.Reason = status, fmt.Sprintf(format, args...)
}

// run sets all of the result but its Trace. An error is a fault in the model.
func (r *replay[S]) run() error {
	err := r.watch()
	if err == nil {
		err = r.follow(r.saved.Steps)
	}
	r.Difference = cmp.Or(firstDifference(r.saved, r.plainTrace()), r.blocked)
	switch {
	case r.settled > 0:
		r.judgeSettled()
	case err != nil:
		return err
	case r.isCut():
		r.Outside = true
		r.conclude(NeedsSearch, "the run leaves the machine's Constraint at step %d, and is not followed from there", r.Len())
	case (r.saved.Purpose == Counterexample || r.saved.Purpose == ModelError) && r.isRenamed():
		r.conclude(NeedsSearch, "the event of step %d now has other calls, outcomes or arguments", r.blocked.Step)
	case r.saved.Purpose == ModelError:
		return r.judgeError()
	case r.target == nil && r.Difference == nil:
		r.conclude(Reproduced, "the run is the same")
	case r.target == nil:
		r.conclude(Gone, "the run is no longer the same")
	case r.target.Info().Kind == invariants.KindAlwaysPossible:
		return r.judgeDeadEnd()
	case r.target.Info().Kind.IsLiveness():
		return r.judgeLasso()
	case r.target.Info().Kind.IsWitness():
		r.gone("it is no longer reached")
	default:
		r.gone("it now holds all along the run")
	}
	return nil
}

// isCut reports whether the run has left the Constraint, and what would come next matters.
func (r *replay[S]) isCut() bool {
	endless := r.target != nil && (r.target.Info().Kind.IsLiveness() || r.target.Info().Kind == invariants.KindAlwaysPossible)
	inside, err := r.isInside(r.Len())
	return !inside && err == nil && (r.blocked != nil || endless || r.saved.Purpose == ModelError || r.target != nil && r.target.Info().Kind == invariants.KindNoDeadlock)
}

// isRenamed reports whether the step that could not be taken is an event that can still happen: with other
// answers to its calls, or, if the machine has no such action at all, with other arguments.
func (r *replay[S]) isRenamed() bool {
	if r.blocked == nil {
		return false
	}
	saved, unknown := answers.Parse(r.blocked.Action), r.blocked.Message == ErrUnknownAction.Error()
	enabled, _ := r.Enabled() // a fault here is not on the saved run
	return slices.ContainsFunc(enabled, func(a model.Action[S]) bool {
		now, ok := answers.Of(&a)
		return ok && (saved.SameEvent(now) || unknown && saved.Event == now.Event)
	})
}

// follow fires steps until one is not possible.
func (r *replay[S]) follow(steps []Step) error {
	for _, step := range steps {
		err := r.Fire(step.Action)
		for _, obstacle := range []error{ErrUnknownAction, ErrNotEnabled} {
			if errors.Is(err, obstacle) {
				r.blocked = &Difference{Step: r.Len() + 1, Action: step.Action, Message: obstacle.Error()}
				return nil
			}
		}
		if err != nil {
			return fmt.Errorf("step %d: %w", r.Len()+1, err)
		}
		if err := r.watch(); err != nil {
			return err
		}
	}
	return nil
}

// watch notes what the last step settles.
func (r *replay[S]) watch() error {
	for _, f := range r.Findings() {
		isTarget := r.target != nil && f.Name == r.target.Info().Name
		switch {
		case f.Verdict == invariants.Error && (isTarget || r.saved.Purpose == ModelError):
			return errors.New(f.Reason)
		case isTarget && r.settled == 0:
			r.settled = r.Len() + 1
		case !isTarget && f.Verdict != invariants.Proved && !slices.ContainsFunc(r.Others, func(o Finding) bool { return o.Name == f.Name }):
			r.Others = append(r.Others, f)
		}
	}
	return nil
}

func (r *replay[S]) judgeSettled() {
	for r.Len() >= r.settled {
		r.Undo()
	}
	what, where := "broken", fmt.Sprintf("at step %d", r.Len())
	if r.target.Info().Kind.IsWitness() {
		what = "reached"
	}
	if r.Len() == 0 {
		where = "in the initial state"
	}
	r.conclude(Reproduced, "it is still %s %s", what, where)
}

// gone concludes Gone, for the reason given unless a step was impossible.
func (r *replay[S]) gone(reason string) {
	if r.blocked != nil {
		reason = fmt.Sprintf("step %d can no longer happen", r.blocked.Step)
	}
	r.conclude(Gone, "%s", reason)
}

// judgeError tries every step from the state in which the model had failed.
func (r *replay[S]) judgeError() error {
	if r.blocked != nil {
		r.gone("")
		return nil
	}
	enabled, err := r.Enabled()
	if err != nil {
		return err
	}
	others := r.Others
	for _, a := range enabled {
		if err := r.follow([]Step{{Action: a.Name}}); err != nil {
			return err
		}
		if r.Len() > len(r.saved.Steps) {
			r.Undo()
		}
	}
	r.Others = others
	r.conclude(NeedsSearch, "nothing panics on this path or one step beyond; only a search can see the other kinds of model error")
	return nil
}

// judgeDeadEnd decides an AlwaysPossible property where one state is enough.
func (r *replay[S]) judgeDeadEnd() error {
	goal, _, _ := r.target.Funcs()
	reached, err := r.evaluate(r.target.Info(), goal, r.Len())
	if err != nil {
		return err
	}
	moves, err := r.moves(r.Len())
	switch {
	case err != nil:
		return err
	case reached:
		r.gone("the goal now holds at the end of the run")
	case len(moves) == 0:
		r.conclude(Reproduced, "the run ends short of the goal, in a state that nothing can change")
	case r.blocked != nil:
		r.gone("")
	default:
		r.conclude(NeedsSearch, "the events still run and end short of the goal; only a search can tell whether it can be reached from there")
	}
	return nil
}

func (r *replay[S]) record() *Trace {
	switch {
	case r.lasso != nil:
		return r.lasso
	case r.Status == Failed:
		return r.Player.Trace(nil, ModelError)
	case r.Status != Reproduced || r.target == nil:
		return r.Player.Trace(nil, Run)
	}
	if info := r.target.Info(); info.Kind.IsWitness() {
		return r.Player.Trace(&info, Witness)
	}
	return r.Player.Counterexample(*r.target)
}
