package compose_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/compose"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/source"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/invariants/latebrake"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/traces"
)

// A comparison holds each search in parts against one plain search of the whole product.
type comparison struct {
	ctx        context.Context
	policy     *policy.Policy
	machine    model.Machine[race.State]
	properties []invariants.Property[race.State]
	want       *explore.Result
	most       int64
	// What that search ran and met.
	ran, fired, met []bool
	// seen counts what the comparisons had to compare.
	seen map[string]int
}

var oneWorker = explore.Options{Workers: 1}

// newComparison returns nil if the whole has more than so many states.
func newComparison(ctx context.Context, p *policy.Policy, most int64, seen map[string]int) (c *comparison, err error) {
	c = &comparison{ctx: ctx, policy: p, machine: race.New(p, race.Options{}).Machine(), properties: latebrake.Race(p), most: most, seen: seen}
	c.machine.Narrate = nil
	c.want, err = explore.Check(ctx, c.machine, c.properties, explore.Options{Workers: 1, MaxStates: most})
	if err != nil || !c.want.Complete && c.want.Failure == nil {
		return nil, err
	}
	c.ran, c.fired = p.Features.Coverage()
	c.met = premisesMet(p)
	return c, nil
}

func premisesMet(p *policy.Policy) (met []bool) {
	for _, property := range p.Features.Properties {
		for _, premise := range property.Premises {
			met = append(met, premise.Met())
		}
	}
	return met
}

// fresh returns the policy with no record of what a search ran or met.
func (c *comparison) fresh() *policy.Policy {
	p, err := policy.Compile(c.policy.Document)
	if err != nil {
		panic(err)
	}
	return p
}

func (c *comparison) subject() *subject.Subject { return source.Policy{Policy: c.policy}.Bare() }

// watched returns m with an action that never happens, but notices a search. A check in parts
// searches the whole where a trace does not replay, which would hide that fault.
func watched(m model.Machine[race.State], searched *bool) model.Machine[race.State] {
	m.Narrate, m.Actions = nil, append(slices.Clip(m.Actions), model.Action[race.State]{Name: "never", Do: func(*race.State) {}, When: func(*race.State) bool {
		*searched = *searched || bytes.Contains(debug.Stack(), []byte("explore/internal/search"))
		return false
	}})
	return m
}

// check compares the verdicts, the traces, the coverage and the premises.
func (c *comparison) check() error {
	p := c.fresh()
	searched := false
	plan, whole := compose.New(p), watched(race.New(p, race.Options{}).Machine(), &searched)
	// An error ends the search of the whole early, but not that of a part which lacks it.
	got, err := plan.Check(c.ctx, compose.Job{Whole: whole, Properties: latebrake.Race(p), Options: explore.Options{Workers: 1, MaxStates: 2 * c.most}})
	if err != nil {
		return err
	}
	if searched && c.want.Verdict != invariants.Error {
		return errors.New("a trace of a part does not replay, so the whole was searched")
	}
	if i := slices.IndexFunc(got.Assumptions, func(a model.Assumption) bool { return a.Name == "parts" }); i >= 0 {
		c.seen["split"]++
		c.seen["split in "+got.Assumptions[i].Value]++
	}
	if err := c.agrees(got); err != nil || c.want.Failure != nil {
		return err
	}
	for _, own := range p.Features.Properties {
		c.seen[fmt.Sprint(own.Kind, " ", c.wanted(own.Name).Verdict)]++
	}
	ran, fired, complete := plan.Coverage()
	switch met := premisesMet(p); {
	case !complete || !slices.Equal(ran, c.ran) || !slices.Equal(fired, c.fired):
		return fmt.Errorf("the coverage differs: steps %v and events %v", differences(ran, c.ran), differences(fired, c.fired))
	case !slices.Equal(met, c.met):
		return fmt.Errorf("the premises differ: %v", differences(met, c.met))
	case len(got.Vacuity) != len(c.want.Vacuity):
		return fmt.Errorf("the empty proofs are %v, and in the whole %v", got.Vacuity, c.want.Vacuity)
	}
	if slices.Contains(ran, false) && slices.Contains(c.met, false) {
		c.seen["with steps that never run and premises never met"]++
	}
	return nil
}

func differences(got, want []bool) (all []string) {
	for i := range got {
		if got[i] != want[i] {
			all = append(all, fmt.Sprint(i, " is ", got[i]))
		}
	}
	return all
}

func (c *comparison) wanted(name string) explore.Outcome {
	return c.want.Properties[slices.IndexFunc(c.want.Properties, func(o explore.Outcome) bool { return o.Name == name })]
}

// agrees compares the result of another search for every property.
func (c *comparison) agrees(got *explore.Result) error {
	if got.Verdict != c.want.Verdict || (got.Failure == nil) != (c.want.Failure == nil) {
		return fmt.Errorf("the run is %v (%+v), and the whole %v (%+v)", got.Verdict, messageOf(got.Failure), c.want.Verdict, messageOf(c.want.Failure))
	}
	if got.Failure != nil {
		c.seen["run-time error"]++
		// Of several errors, it may be another that is met first.
		place := func(f *explore.Failure) string { return strings.Fields(f.Message)[0] }
		if a, b := length(got.Failure.Trace), length(c.want.Failure.Trace); a < b || a > b && place(got.Failure) == place(c.want.Failure) {
			return fmt.Errorf("an error takes %d steps (%s), and in the whole %d (%s)", a, got.Failure.Message, b, c.want.Failure.Message)
		}
		return c.replays(got.Failure.Trace, traces.Failed)
	}
	for _, o := range got.Properties {
		if err := c.agreesOn(o); err != nil {
			return err
		}
	}
	return nil
}

func messageOf(f *explore.Failure) string {
	if f == nil {
		return "no failure"
	}
	return f.Message
}

func length(t *traces.Trace) int {
	if t == nil {
		return -1
	}
	return len(t.Steps)
}

func (c *comparison) agreesOn(got explore.Outcome) error {
	switch want := c.wanted(got.Name); {
	case got.Verdict != want.Verdict || got.Info != want.Info:
		return fmt.Errorf("%s is %v (%s), and in the whole %v (%s)", got.Name, got.Verdict, got.Reason, want.Verdict, want.Reason)
	case length(got.Trace) != length(want.Trace) && (got.Kind != invariants.KindLeadsTo || got.Trace == nil): // a lasso need not be the shortest
		return fmt.Errorf("%s takes %d steps, and in the whole %d", got.Name, length(got.Trace), length(want.Trace))
	case got.Trace == nil:
		return nil
	case got.Verdict == invariants.Error:
		return c.replays(got.Trace, traces.Failed)
	case got.Kind == invariants.KindAlwaysPossible:
		return c.endsDead(got)
	}
	return c.replays(got.Trace, traces.Reproduced)
}

func (c *comparison) replays(t *traces.Trace, want traces.Status) error {
	r, err := traces.Replay(t, c.machine, c.properties)
	if err == nil && r.Status != want {
		err = fmt.Errorf("the replay of %v is %v: %s", t.Actions(), r.Status, r.Reason)
	}
	return err
}

// endsDead searches on from the end of a counterexample to an always_possible.
func (c *comparison) endsDead(o explore.Outcome) error {
	player, err := traces.Start(c.machine, o.Trace.Init)
	for _, action := range o.Trace.Actions() {
		if err == nil {
			err = player.Fire(action)
		}
	}
	if err != nil {
		return err
	}
	from, end := c.machine, player.State()
	end.Effects = race.Effects{}
	from.Init = []race.State{end}
	goal, _, _ := c.properties[slices.IndexFunc(c.properties, func(p invariants.Property[race.State]) bool { return p.Info().Name == o.Name })].Funcs()
	r, err := explore.Check(c.ctx, from, []invariants.Property[race.State]{invariants.Sometimes("goal", goal)}, explore.Options{Workers: 1, MaxStates: 300})
	if err == nil && r.Properties[0].Verdict == invariants.Proved {
		err = fmt.Errorf("%s is still possible after %v", o.Name, o.Trace.Actions())
	}
	return err
}

// checkOne asks for one of the policy's promises, as --property does.
func (c *comparison) checkOne(i int) error {
	own := c.policy.Features.Properties
	r, err := c.subject().Check(c.ctx, subject.Plan{Models: []string{race.Name}, Properties: []string{own[i%len(own)].Name}, Options: oneWorker})
	if err != nil {
		return err
	}
	return c.agreesOn(r.Properties[0].Outcome)
}

// find looks for one of the policy's witnesses: as it is written, which is searched in parts, and
// beside a field that the language lacks, which is searched in one cone.
func (c *comparison) find(i int) error {
	witnesses := slices.DeleteFunc(slices.Clone(c.policy.Features.Machine.Promises), func(p *lang.Promise) bool { return p.Table != lang.WitnessTable })
	witness := witnesses[i%len(witnesses)]
	want := c.wanted(witness.Name)
	for way, expression := range map[string]string{"in parts": witness.Holds.Written(), "in a cone": "in_flight >= 0 && " + witness.Holds.Written()} {
		found, err := c.subject().Find(c.ctx, race.Name, expression, oneWorker)
		switch {
		case way == "in a cone" && (err != nil || witness.Holds.OnStep() && length(want.Trace) == 0): // fields have a smaller language
			continue
		case err != nil:
			return err
		case length(found.Trace) != length(want.Trace) || found.Trace == nil && !found.Model.Complete:
			return fmt.Errorf("find %q takes %d steps, and the whole %d", expression, length(found.Trace), length(want.Trace))
		}
		c.seen[fmt.Sprint("find ", way, " ", found.Trace != nil)]++
	}
	return nil
}

// count takes the census in each way that a proof record is made or verified.
func (c *comparison) count() error {
	var first *subject.Census
	for _, o := range []explore.Options{oneWorker, {Workers: 2}, {}} {
		m := source.Policy{Policy: c.fresh()}.Bare().Models[0]
		take := m.Census
		if o.Workers == 0 {
			take = m.Recount
		}
		census, err := take(c.ctx, o)
		if err != nil {
			return err
		}
		if first == nil {
			first = census
		}
		if !census.Complete || census.Digest != first.Digest || census.States != first.States || census.Transitions != first.Transitions {
			return fmt.Errorf("the census with %d workers has %d states and %d transitions, %.8s; the first has %d and %d, %.8s",
				o.Workers, census.States, census.Transitions, census.Digest, first.States, first.Transitions, first.Digest)
		}
		for _, got := range census.Properties {
			if want := c.wanted(got.Name); got.Verdict != want.Verdict {
				return fmt.Errorf("the naive search finds %s %v, and the whole %v", got.Name, got.Verdict, want.Verdict)
			}
		}
	}
	c.seen["census"]++
	return nil
}

// unreduced searches the whole again, with none of the race's own reductions.
func (c *comparison) unreduced() error {
	m := race.New(c.policy, race.Options{Unreduced: true}).Machine()
	m.Narrate = nil
	got, err := explore.Check(c.ctx, m, c.properties, explore.Options{Workers: 1, MaxStates: c.most / 5})
	if err != nil || !got.Complete && got.Failure == nil {
		return err
	}
	c.seen["unreduced"]++
	for _, o := range got.Properties {
		want := c.wanted(o.Name)
		if o.Verdict != want.Verdict || o.Kind != invariants.KindLeadsTo && length(o.Trace) != length(want.Trace) {
			return fmt.Errorf("unreduced, %s is %v in %d steps, and else %v in %d", o.Name, o.Verdict, length(o.Trace), want.Verdict, length(want.Trace))
		}
	}
	return nil
}
