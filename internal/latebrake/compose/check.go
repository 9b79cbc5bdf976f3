package compose

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/lang/cone"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/limits/memlimit"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/internal/subject/naive"
	"github.com/latebrake-tools/modelcheck/internal/values/deep"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/invariants/latebrake"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

type property = invariants.Property[race.State]

// A Job says what [Plan.Check] does.
type Job struct {
	// Whole is the race of the whole policy, on which traces are played, and Properties are some of its.
	Whole      model.Machine[race.State]
	Properties []property
	// Only leaves out each observer that none of those needs.
	Only    bool
	Options explore.Options
	// Naively searches the core and each product by the naive search.
	Naively bool
	// Visit, if set, is given a key for each state of each part. Keys are the same in every run.
	Visit func(key []byte)
}

// A check is one job under way.
type check struct {
	Job
	ctx    context.Context
	policy *policy.Policy
	result *explore.Result
	guests []*packed.Guest
	// bound, if not 0, takes the place of "any".
	bound int
	// unconfirmed has the length of each property's abstract trace that no real run has yet matched.
	unconfirmed map[string]int
	ended       time.Time // when ctx was first seen to have ended
}

// A part is the race of one cone.
type part struct {
	policy        *policy.Policy
	*packed.Guest // nil if the plan is undivided
	model         *race.Model
	machine       model.Machine[race.State]
}

func asPart(m *race.Model) *part {
	machine := m.Machine()
	machine.Narrate = nil
	return &part{policy: m.Policy(), model: m, machine: machine}
}

func (c *check) partOf(kept *cone.Cone, observers ...*cone.Cone) (*part, error) {
	p, err := game.Restricted(c.policy, kept, observers...)
	if err != nil {
		return nil, err
	}
	made := asPart(race.New(p, race.Options{Anonymous: true, Abstract: c.bound == 0, Bound: c.bound}))
	made.Guest, c.guests = p.Features.Guest, append(c.guests, p.Features.Guest)
	return made, nil
}

// Check is [explore.Check] in parts. The counts of the result are those of all parts together.
func (p *Plan) Check(ctx context.Context, job Job) (*explore.Result, error) {
	if p.policy.Assume.Unbounded() {
		return p.checkUnbounded(ctx, job)
	}
	c, err := p.check(ctx, job, 0)
	if err != nil {
		return nil, err
	}
	return c.result, nil
}

func (p *Plan) check(ctx context.Context, job Job, bound int) (*check, error) {
	c := &check{Job: job, ctx: ctx, policy: p.policy, result: &explore.Result{}, bound: bound, unconfirmed: map[string]int{}}
	if !p.policy.Assume.Unbounded() { // or the whole has a bound that the parts lack
		c.result.Assumptions = slices.Clone(job.Whole.Assumptions)
	}
	for _, wanted := range job.Properties {
		c.result.Properties = append(c.result.Properties, explore.Outcome{Info: wanted.Info()})
	}
	observers := slices.DeleteFunc(slices.Clone(p.observers), func(observer *cone.Cone) bool {
		return job.Only && !slices.ContainsFunc(p.policy.Features.Properties, func(own *packed.Property) bool {
			return observer.HasPromise(own.Promise) && !p.core.HasPromise(own.Promise) && c.indexOf(own.Name) >= 0
		})
	})
	core, err := c.coreOf(p, observers)
	if err != nil {
		return nil, err
	}
	g, err := c.searchCore(core, len(observers) > 0)
	for k := 0; k < len(observers) && err == nil && c.goesOn(); k++ {
		var observer *part
		if observer, err = c.partOf(observers[k]); err == nil {
			err = c.searchObserver(g, k, core, observer)
		}
	}
	if err != nil {
		return nil, err
	}
	c.conclude(len(observers))
	if c.result.Complete && len(observers) == len(p.observers) && bound == 0 {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.searched, p.model = c.guests, core.model
	}
	return c, nil
}

func (c *check) coreOf(p *Plan, observers []*cone.Cone) (*part, error) {
	switch {
	case p.undivided == nil:
		return c.partOf(p.core, observers...)
	case c.bound == 0:
		return p.undivided, nil
	}
	// With features, an anonymous model may forget the focus, which these properties can read.
	m := race.New(p.policy, race.Options{Anonymous: p.policy.Features == nil, Bound: c.bound})
	return asPart(m), nil
}

func (c *check) indexOf(name string) int {
	return slices.IndexFunc(c.Properties, func(p property) bool { return p.Info().Name == name })
}

// wanted returns those of a part's properties that the job has.
func wanted[S any](c *check, all []invariants.Property[S]) []invariants.Property[S] {
	var some []invariants.Property[S]
	for _, p := range all {
		if i := c.indexOf(p.Info().Name); i >= 0 && c.Properties[i].Info().NotPromised {
			some = append(some, p.NotPromised())
		} else if i >= 0 {
			some = append(some, p)
		}
	}
	return some
}

// goesOn reports whether a further part is worth searching.
func (c *check) goesOn() bool {
	if c.Options.FailFast && slices.ContainsFunc(c.result.Properties, func(o explore.Outcome) bool {
		return o.Verdict == invariants.Error || o.Verdict == invariants.Violated && !o.NotPromised
	}) {
		c.result.Stopped = cmp.Or(c.result.Stopped, "stopped at the first violation")
		return false
	}
	return c.result.Failure == nil
}

func search[S any](c *check, m model.Machine[S], props []invariants.Property[S], visit func(*S)) (*explore.Result, error) {
	o := c.Options
	if o.Strict = false; o.Progress != nil {
		o.Progress = func(now explore.Progress) {
			now.States, now.Transitions = now.States+c.result.States, now.Transitions+c.result.Transitions
			c.Options.Progress(now)
		}
	}
	if c.Naively {
		return naive.Visit(c.ctx, m, props, o, visit)
	}
	return explore.Visit(c.ctx, m, props, o, visit)
}

// searchCore also returns the core's graph, if that is needed and the search was complete.
func (c *check) searchCore(core *part, wantsGraph bool) (*graph, error) {
	typ, err := deep.For[race.State]()
	if err != nil {
		return nil, err
	}
	var states []race.State
	var visit func(*race.State)
	if wantsGraph || c.Visit != nil {
		visit = func(s *race.State) {
			if wantsGraph {
				states = append(states, *s)
			}
			if c.Visit != nil {
				key, _ := typ.AppendLasting([]byte{0}, s)
				if key = core.model.AppendUntracked(key, s); core.Guest != nil {
					key = core.Words(s.Own).Append(key)
				}
				c.Visit(key)
			}
		}
	}
	props := c.Properties
	if core.Guest != nil {
		props = wanted(c, latebrake.Race(core.policy))
	}
	r, err := c.searchRace(core, props, visit)
	if err != nil {
		return nil, err
	}
	if err := c.take(r, exactly(core)); err != nil || !wantsGraph || !r.Complete || !c.goesOn() {
		return nil, err
	}
	ctx := c.ctx
	if c.Options.MaxMemory > 0 {
		var limit *memlimit.Limit
		ctx, limit = memlimit.Start(ctx, c.Options.MaxMemory, func() int64 { return 0 })
		defer limit.Release()
	}
	g, err := newGraph(ctx, core, states, cmp.Or(c.Options.Workers, runtime.GOMAXPROCS(0)))
	if ctx.Err() != nil {
		c.result.Stopped = watchdog.Interruption(ctx)
		return nil, nil
	}
	return g, err
}

// searchObserver decides the properties of the k-th. With no graph it searches that cone as it
// is, and so still finds what lies within the limits.
func (c *check) searchObserver(g *graph, k int, core, observer *part) error {
	isOwn := func(p *packed.Property) bool { return !core.Cone.HasPromise(p.Promise) }
	own := wanted(c, packed.BindGuest(observer.Guest, isOwn, race.Own))
	// The graph does not say which steps of an abstraction are certain.
	if g != nil && !(observer.model.Abstract() && slices.ContainsFunc(own, isPossibility)) {
		q, err := newProduct(c.ctx, g, k, observer)
		if c.ctx.Err() != nil {
			c.result.Stopped = cmp.Or(c.result.Stopped, watchdog.Interruption(c.ctx))
			return nil
		}
		var visit func(*productState)
		if c.Visit != nil {
			visit = func(s *productState) { c.Visit(q.appendKey(binary.AppendUvarint(nil, uint64(k+1)), s)) }
		}
		var r *explore.Result
		if err == nil {
			r, err = search(c, q.machine(), wanted(c, packed.BindGuest(observer.Guest, isOwn, q.own)), visit)
		}
		if err != nil {
			return err
		}
		// An error is told in the words of the real race, so that is searched for it.
		if r.Verdict != invariants.Error {
			return c.take(r, q.lift)
		}
	}
	r, err := c.searchRace(observer, own, nil)
	if err != nil {
		return err
	}
	return c.take(r, exactly(observer))
}

// take adds the result of one part, whose traces lift turns into runs of the race.
func (c *check) take(r *explore.Result, lift lifter) error {
	all := c.result
	all.States, all.Transitions, all.Depth = all.States+r.States, all.Transitions+r.Transitions, max(all.Depth, r.Depth)
	all.Stopped, all.Stuck, all.Storage = cmp.Or(all.Stopped, r.Stopped), cmp.Or(all.Stuck, r.Stuck), append(all.Storage, r.Storage...)
	if all.Spread == nil {
		all.Spread = r.Spread
	}
	for _, a := range r.Assumptions {
		c.assume(a)
	}
	for _, empty := range r.Vacuity {
		if empty.Property != "" || !slices.ContainsFunc(c.Properties, func(p property) bool { return !p.Info().NotPromised }) && all.Vacuity == nil {
			all.Vacuity = append(all.Vacuity, empty)
		}
	}
	if r.Failure != nil && c.isAbstract() {
		if all.Failure = c.confirmError(r.Failure, nil, lift); all.Failure == nil {
			all.Stopped = unconfirmedError(r.Failure.Message)
		}
	} else if r.Failure != nil {
		all.Failure = &explore.Failure{Message: r.Failure.Message, Trace: c.recordError(r.Failure.Trace, nil, lift)}
	}
	for _, o := range r.Properties {
		i := c.indexOf(o.Name)
		o.Info = c.Properties[i].Info()
		if r.Failure != nil && all.Failure == nil && o.Trace == nil {
			o = explore.Outcome{Info: o.Info}
		}
		if o.Trace != nil && c.isOverdue() {
			o = explore.Outcome{Info: o.Info, Reason: watchdog.Interruption(c.ctx)}
			all.Stopped = cmp.Or(all.Stopped, o.Reason)
		}
		if err := c.retell(&o, c.Properties[i], lift); err != nil {
			return err
		}
		all.Properties[i] = o
	}
	return nil
}

// isOverdue reports whether the context has ended, and traces have been retold since for as long as a report can wait.
func (c *check) isOverdue() bool {
	const grace = 500 * time.Millisecond
	if c.ctx.Err() != nil && c.ended.IsZero() {
		c.ended = time.Now()
	}
	return !c.ended.IsZero() && time.Since(c.ended) > grace
}

// assume adds an assumption. Each part lists its own fair groups, under the same names.
func (c *check) assume(a model.Assumption) {
	all := c.result.Assumptions
	i := slices.IndexFunc(all, func(other model.Assumption) bool { return other.Name == a.Name })
	if i < 0 {
		c.result.Assumptions = append(all, a)
		return
	}
	for group := range strings.SplitSeq(a.Value, ", ") {
		if !slices.Contains(strings.Split(all[i].Value, ", "), group) {
			all[i].Value += ", " + group
		}
	}
}

func (c *check) conclude(observers int) {
	r := c.result
	if observers > 0 {
		r.Assumptions = append(r.Assumptions, model.Assumption{Name: "parts", Value: fmt.Sprint(1 + observers),
			Meaning: "variables that cannot affect the game or each other are searched apart, and the counts are sums"})
	}
	sumUp(r)
}

// sumUp gives r the verdict that follows from its parts.
func sumUp(r *explore.Result) {
	r.Complete, r.Verdict = r.Stopped == "", invariants.Proved
	for i := range r.Properties {
		o := &r.Properties[i]
		if o.Verdict == invariants.Undecided {
			o.Reason = cmp.Or(o.Reason, r.Stopped)
		}
		if !o.NotPromised || o.Verdict == invariants.Error {
			r.Verdict = r.Verdict.And(o.Verdict)
		}
	}
	if r.Failure != nil {
		r.Verdict = invariants.Error
	} else if !r.Complete {
		r.Verdict = r.Verdict.And(invariants.Undecided)
	}
}
