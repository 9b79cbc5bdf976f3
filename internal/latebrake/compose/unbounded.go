package compose

// This file checks a policy that has no bound on pawns or results. Its parts are abstractions, which
// have every real run and some more. So these verdicts of a search stand as they are:
//
//   - an invariant or a liveness property is proved;
//   - a witness is out of reach.
//
// A trace counts only once a real run with its events has settled the property too (lift.go). Failing
// that, a bounded race is searched for another. AlwaysPossible is proved only by the steps that are
// certain. All else is undecided.

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/imposed"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/traces"
)

const (
	// confirmingBound is that of the search for a real trace, where the abstract one has none.
	confirmingBound = 3
	// confirmingStates limits each part of that search.
	confirmingStates = 1_000_000

	advice = `give pawns and callbacks a number in place of "any" to decide it`
)

func (c *check) isAbstract() bool { return c.policy.Assume.Unbounded() && c.bound == 0 }

func isPossibility(p property) bool { return p.Info().Kind == invariants.KindAlwaysPossible }

func (p *Plan) checkUnbounded(ctx context.Context, job Job) (*explore.Result, error) {
	c, err := p.check(ctx, job, 0)
	for more := true; err == nil && more; {
		more, err = c.confirmTraces(p)
	}
	if err != nil {
		return nil, err
	}
	r := c.result
	for name := range c.unconfirmed {
		if ctx.Err() != nil { // a real run may well exist
			r.Properties[c.indexOf(name)].Reason = watchdog.Interruption(ctx)
		}
	}
	if sumUp(r); job.Options.FailFast && ctx.Err() == nil && r.Verdict == invariants.Undecided && len(c.unconfirmed) > 0 && len(job.Properties) > 1 {
		job.Options.FailFast = false // it may have stopped at a violation that is none
		return p.checkUnbounded(ctx, job)
	}
	for _, o := range r.Properties {
		// A search that counts as complete, with no trace, would say that there is none.
		if o.Verdict == invariants.Undecided && !o.NotPromised && r.Stopped == "" {
			r.Stopped = o.Reason
		}
	}
	sumUp(r)
	return r, nil
}

// doubt leaves an outcome undecided, whose trace of so many steps may not be real.
func (c *check) doubt(o *explore.Outcome, steps int) {
	what := "a counterexample"
	if o.Kind.IsWitness() {
		what = "a way to it"
	}
	c.unconfirmed[o.Name] = steps
	*o = explore.Outcome{Info: o.Info, Reason: "the abstraction has " + what + ", but no real run was found to match; " + advice}
}

func unconfirmedError(message string) string {
	return "the abstraction meets an error that no real run was found to meet (" + message + "); " + advice
}

// confirmError returns the error of the whole race, or of a property of it, that lies at the end of a real run for
// an abstract error's trace. It is nil if there is none.
func (c *check) confirmError(abstract *explore.Failure, in *property, lift lifter) *explore.Failure {
	if abstract.Trace == nil {
		return abstract
	}
	stem := traces.Trace{Init: abstract.Trace.Init, Steps: abstract.Trace.Steps[:max(0, len(abstract.Trace.Steps)-1)]} // the last step may be the one that fails
	r := lift(&stem)
	player := c.follow(stem.Init, r)
	if player == nil {
		return nil
	}
	rest, props, info := c.Whole, []property(nil), (*invariants.Info)(nil)
	rest.Init, rest.Narrate = []race.State{player.State()}, nil
	if rest.Init[0].Effects = (race.Effects{}); in != nil {
		props, info = []property{*in}, new(in.Info())
	}
	found, err := explore.Check(c.ctx, rest, props, explore.Options{MaxDepth: 1, Workers: 1})
	if err != nil {
		return nil
	}
	f := found.Failure
	if in != nil && found.Properties[0].Verdict == invariants.Error {
		f = &explore.Failure{Message: found.Properties[0].Reason, Trace: found.Properties[0].Trace}
	}
	if f != nil && f.Trace != nil {
		f.Trace, _ = traces.Record(c.Whole, stem.Init, append(r.prefix, f.Trace.Actions()...), info, traces.ModelError)
	}
	return f
}

// confirmTraces takes what a bounded race shows of the unconfirmed properties. Its runs are real, but a
// goal that is out of its reach need not be out of the world's. It stops at the first violations, and reports
// whether to go on.
func (c *check) confirmTraces(p *Plan) (more bool, err error) {
	props := slices.DeleteFunc(slices.Clone(c.Properties), func(p property) bool {
		_, unconfirmed := c.unconfirmed[p.Info().Name]
		return !unconfirmed || isPossibility(p)
	})
	if len(props) == 0 {
		return false, nil
	}
	job := Job{Whole: c.Whole, Properties: props, Only: true, Options: c.Options, Naively: c.Naively}
	job.Options.MaxStates, job.Options.Progress = min(cmp.Or(job.Options.MaxStates, confirmingStates), confirmingStates), nil
	job.Options.FailFast = true
	bounded, err := p.check(c.ctx, job, confirmingBound)
	if err != nil {
		return false, err
	}
	c.result.Failure = cmp.Or(c.result.Failure, bounded.result.Failure)
	for _, o := range bounded.result.Properties {
		if o.Trace == nil {
			continue
		}
		c.result.Properties[c.indexOf(o.Name)] = o
		if len(o.Trace.Steps) > c.unconfirmed[o.Name] {
			c.assume(model.Assumption{Name: imposed.Shortest, Value: o.Name,
				Meaning: fmt.Sprintf("its trace is the shortest with up to %d pawns and results; more might allow a shorter one", confirmingBound)})
		}
		delete(c.unconfirmed, o.Name)
		more = !bounded.result.Complete
	}
	return more, nil
}

// searchRace is [search] for a part's own machine.
func (c *check) searchRace(p *part, props []property, visit func(*race.State)) (*explore.Result, error) {
	if !p.model.Abstract() || !slices.ContainsFunc(props, isPossibility) {
		return search(c, p.machine, props, visit)
	}
	var assured []race.State
	seen := map[race.State]bool{}
	r, err := search(c, p.machine, props, func(s *race.State) {
		if visit != nil {
			visit(s)
		}
		if least := p.model.Assured(*s); !seen[least] {
			seen[least], assured = true, append(assured, least)
		}
	})
	if err != nil {
		return nil, err
	}
	var likely []property
	for i, o := range r.Properties {
		if isPossibility(props[i]) && o.Verdict == invariants.Proved {
			likely = append(likely, props[i])
		}
	}
	if likely == nil {
		return r, nil
	}
	certain := &explore.Result{Stopped: r.Stopped}
	if r.Complete { // or some states were not visited
		if certain, err = search(c, p.model.Certain(assured), likely, nil); err != nil {
			return nil, err
		}
	}
	for _, each := range likely {
		isIt := func(o explore.Outcome) bool { return o.Name == each.Info().Name }
		if i := slices.IndexFunc(certain.Properties, isIt); i < 0 || certain.Properties[i].Verdict != invariants.Proved {
			o := &r.Properties[slices.IndexFunc(r.Properties, isIt)]
			o.Verdict = invariants.Undecided
			o.Reason = cmp.Or(certain.Stopped, "the way to its goal may need an old result or a pawn that the abstraction cannot count on; "+advice)
		}
	}
	return r, nil
}
