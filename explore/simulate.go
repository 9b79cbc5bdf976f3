package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/latebrake-tools/modelcheck/explore/internal/search"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// A Simulation says which random walks [Simulate] takes.
type Simulation struct {
	Walks int64 // at least 1
	// Seed picks the walks: the same seed gives the same result.
	Seed uint64
	// MaxDepth is the most steps in one walk; 0 means [DefaultWalkLength].
	MaxDepth int
	// FailFast ends the simulation with the first walk that breaks a promise.
	FailFast bool
	// Progress, if set, is called a few times a second.
	Progress func(Progress)
	// Strict is as in [Options]. Only the nearest states are looked at for it.
	Strict bool
}

// DefaultWalkLength is the most steps in a walk whose [Simulation] gives no MaxDepth.
const DefaultWalkLength = 1000

// Simulate looks for violations by random walks, for a machine too large for
// [Check]. It stores no states, and shortens what it finds, though not always to
// the shortest.
//
// It never proves. A property that no walk broke is Undecided, as AlwaysPossible
// and liveness always are; a witness that a walk reached is Tested; and the run's
// verdict is never a pass. States and Transitions count what the walks passed
// through, repeats included, and Depth is the longest walk.
//
// Before it walks, it looks for faults in the model among the few hundred
// nearest states, as Check does. Like Check, it returns soon after ctx ends, even
// if one of the machine's functions does not.
func Simulate[S any](ctx context.Context, m model.Machine[S], props []invariants.Property[S], o Simulation) (*Result, error) {
	if o.Walks < 1 || o.MaxDepth < 0 {
		return nil, errors.New("a simulation needs at least one walk, and a MaxDepth that is not negative")
	}
	m.Resolve, o.MaxDepth = nil, cmp.Or(o.MaxDepth, DefaultWalkLength)
	w := watchdog.New(ctx)
	s := &simulator[S]{
		Simulation: o, ctx: ctx, watch: w, machine: watchdog.Machine(w, m), props: watchdog.Properties(w, props),
		plain: m, started: time.Now(),
		discoveries: map[string]*discovery{}, result: Result{Assumptions: slices.Clone(m.Assumptions)},
	}
	if err := s.audit(m, props); err != nil {
		return nil, err
	}
	walks := int64(0)
	fault := w.Run(func() {
		for ; walks < o.Walks && ctx.Err() == nil && !s.failedFast() && s.discoveries[actionFault] == nil; walks++ {
			s.walk(rand.New(rand.NewPCG(o.Seed, uint64(walks))))
		}
	})
	if fault != nil {
		s.cutShort(fault)
	}
	return s.conclude(walks), nil
}

type simulator[S any] struct {
	Simulation
	ctx     context.Context
	watch   *watchdog.Watchdog
	plain   model.Machine[S]
	machine model.Machine[S] // watched, as props are
	props   []invariants.Property[S]
	at      search.Finding // the run that is being played

	discoveries       map[string]*discovery // by the property's name, or actionFault
	result            Result
	started, reported time.Time
}

// auditStates is how many states Check watches closely for a faulty model.
const auditStates = 256

// audit keeps the model errors that a search of the nearest states finds. A walk
// would not notice a When that edits its state, or a Do with two results.
func (s *simulator[S]) audit(m model.Machine[S], props []invariants.Property[S]) error {
	m.Symmetries = nil
	r, err := Check(s.ctx, m, props, Options{Workers: 1, MaxStates: auditStates, MaxDepth: s.MaxDepth})
	if err != nil {
		return err
	}
	s.result.Vacuity, s.result.Storage, s.result.Stuck = r.Vacuity, r.Storage, r.Stuck
	s.result.Assumptions = append(s.result.Assumptions, r.Storage...)
	if m.Constraint != nil {
		s.result.Assumptions = append(s.result.Assumptions, constraintAssumption("ends a walk"))
	}
	keep := func(name, reason string, t *traces.Trace) {
		run := search.Finding{Init: -1}
		if t != nil {
			run.Init, run.Actions = t.Init, t.Actions()
		}
		s.discoveries[name] = &discovery{run: run, verdict: invariants.Error, reason: reason}
	}
	if r.Failure != nil {
		keep(actionFault, r.Failure.Message, r.Failure.Trace)
	}
	for _, o := range r.Properties {
		if o.Verdict == invariants.Error {
			keep(o.Name, o.Reason, o.Trace)
		}
	}
	return nil
}

// walk takes one random walk, and keeps what it finds.
func (s *simulator[S]) walk(random *rand.Rand) {
	run := search.Finding{Init: random.IntN(len(s.machine.Init))}
	player := s.start(run.Init, s.wanted)
	seen := map[string]bool{}
	for {
		s.at = run
		s.count(len(run.Actions))
		for _, f := range player.Findings() {
			if !seen[f.Name] {
				seen[f.Name] = true
				s.keep(f.Name, discovery{run: run, verdict: f.Verdict, reason: f.Reason})
			}
		}
		s.at = run // keep plays other runs
		enabled, err := player.Enabled()
		if err == nil && (len(enabled) == 0 || len(run.Actions) == s.MaxDepth || s.ctx.Err() != nil) {
			return
		}
		var name string
		if err == nil {
			name = enabled[random.IntN(len(enabled))].Name
			err = player.Fire(name)
		}
		if errors.Is(err, traces.ErrNotEnabled) {
			err = fmt.Errorf("the model is not deterministic: %w, though it just was", err)
		}
		if err != nil {
			s.keep(actionFault, discovery{run: run, verdict: invariants.Error, reason: err.Error()})
			return
		}
		run.Actions = append(run.Actions, name)
		s.result.Transitions++
	}
}

// start returns a player that watches the properties whose names pass watched. It
// cannot fail, since audit has tried each initial state.
func (s *simulator[S]) start(init int, watched func(name string) bool) *traces.Player[S] {
	props := slices.DeleteFunc(slices.Clone(s.props), func(p invariants.Property[S]) bool { return !watched(p.Info().Name) })
	player, _ := traces.Start(s.machine, init, props...)
	return player
}

// cutShort keeps the fault that ended the walks, with the run that led to it.
func (s *simulator[S]) cutShort(fault *watchdog.Fault) {
	reason := fault.Where(watchdog.After(s.at.Actions))
	switch {
	case fault.Exited:
		s.discoveries[actionFault] = &discovery{run: s.at, verdict: invariants.Error, reason: reason}
	case fault.Function != "":
		s.result.Stuck = &Failure{Message: reason, Trace: record(s.watch, s.plain, &s.at, nil, traces.ModelError)}
	}
}

func (s *simulator[S]) count(depth int) {
	const period = 200 * time.Millisecond
	r := &s.result
	r.States, r.Depth = r.States+1, max(r.Depth, depth)
	if s.Progress == nil || r.States%64 != 0 {
		return
	}
	if now := time.Now(); now.Sub(cmp.Or(s.reported, s.started)) >= period {
		s.reported = now
		p := Progress{States: r.States, Transitions: r.Transitions, Depth: r.Depth, Elapsed: now.Sub(s.started)}
		s.watch.Call("Progress", func() { s.Progress(p) })
	}
}

func (s *simulator[S]) failedFast() bool {
	return s.FailFast && slices.ContainsFunc(s.props, func(p invariants.Property[S]) bool {
		f := s.discoveries[p.Info().Name]
		return f != nil && (f.verdict == invariants.Error || f.verdict == invariants.Violated && !p.Info().NotPromised)
	})
}

func (s *simulator[S]) conclude(walks int64) *Result {
	r := &s.result
	r.Stopped = fmt.Sprintf("only %d random walks were taken, with seed %d", walks, s.Seed)
	if walks == 1 {
		r.Stopped = fmt.Sprintf("only 1 random walk was taken, with seed %d", s.Seed)
	}
	if r.Stuck != nil {
		r.Stopped = r.Stuck.Message + "; " + r.Stopped
	} else if s.ctx.Err() != nil {
		r.Stopped = watchdog.Interruption(s.ctx) + "; " + r.Stopped
	}
	if f := s.discoveries[actionFault]; f != nil {
		r.Failure = &Failure{Message: f.reason, Trace: record(s.watch, s.plain, &f.run, nil, traces.ModelError)}
	}
	r.Properties = make([]Outcome, len(s.props))
	for i, p := range s.props {
		r.Properties[i] = s.outcome(p.Info())
	}
	r.Verdict = overallVerdict(r)
	if s.Strict {
		r.failStrictly()
	}
	return r
}

func (s *simulator[S]) outcome(info invariants.Info) Outcome {
	o, f := Outcome{Info: info}, s.discoveries[info.Name]
	switch {
	case f == nil && (info.Kind == invariants.KindAlwaysPossible || info.Kind.IsLiveness()):
		o.Reason = "random walks cannot decide a property of this kind"
	case f == nil:
		o.Reason = s.result.Stopped
	case f.verdict == invariants.Error:
		o.Verdict, o.Reason, o.Trace = f.verdict, f.reason, record(s.watch, s.plain, &f.run, &info, traces.ModelError)
	case f.verdict == invariants.Violated:
		o.Verdict, o.Trace = f.verdict, record(s.watch, s.plain, &f.run, &info, traces.Counterexample)
	default:
		o.Verdict, o.Trace = invariants.Tested, record(s.watch, s.plain, &f.run, &info, traces.Witness)
	}
	if f != nil && o.Trace == nil && o.Verdict != invariants.Error {
		o.Verdict, o.Reason = invariants.Undecided, "a function did not return "+replayOf(f.run.Actions)
	}
	return o
}
