package compose

// This file turns the trace of a part into one of the whole race.

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/lang/cone"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/traces"
)

// A run is a trace as the actions of one cone. They are the whole race's too, in which the
// calls outside the cone get their usual answers.
type run struct {
	cone         *cone.Cone // nil if it is the whole
	prefix, loop []string
	// unreal: the trace is an abstraction's, and no such run was found.
	unreal bool
}

type lifter func(*traces.Trace) run

func split(t *traces.Trace) (prefix, loop []string) {
	if t.Loop == nil {
		return t.Actions(), nil
	}
	return t.Actions()[:*t.Loop], t.Actions()[*t.Loop:]
}

// exactly lifts the traces of a part's own race.
func exactly(p *part) lifter {
	return func(t *traces.Trace) run {
		prefix, loop := split(t)
		return p.named(t, prefix, loop)
	}
}

// named returns the run for the actions of p's machine that stand for a trace.
func (p *part) named(t *traces.Trace, prefix, loop []string) (r run) {
	if p.Guest != nil {
		r.cone = p.Cone
	}
	if !p.model.Abstract() {
		r.prefix, r.loop = p.model.Named(t.Init, prefix, loop)
		return r
	}
	// No replay can show that a goal is out of reach, so the abstract state that shows it must stand for the real one.
	exactly := t.Property != nil && t.Property.Kind == invariants.KindAlwaysPossible
	actions, found := p.model.Concrete(t.Init, slices.Concat(prefix, loop), exactly)
	if r.unreal = !found; found {
		r.prefix, r.loop = actions[:len(prefix)], actions[len(prefix):]
	}
	return r
}

// lift follows a trace of the product through the core's states. A loop among classes may
// need several laps to become one among states.
func (q *product) lift(t *traces.Trace) run {
	prefix, loop := split(t)
	state, actions := q.start(t.Init), []string(nil)
	follow := func(slots []string) {
		for _, name := range slots {
			slot, _ := strconv.Atoi(name) // as machine has named it
			var action string
			action, state = q.match(state, q.moves[slot][q.classOf(state)])
			actions = append(actions, action)
		}
	}
	follow(prefix)
	for began := map[uint32]int{}; ; follow(loop) {
		if n, again := began[state]; again {
			return q.part.named(t, actions[:n], actions[n:])
		}
		began[state] = len(actions)
	}
}

// match returns the plainest action that makes a move from a state of its class, and where that leads.
func (q *product) match(state uint32, m move) (action string, to uint32) {
	c := q.columns[m.column]
	for a := 0; a < len(q.variants) && c.private == 0; a++ {
		to, did, enabled := q.step(state, &q.core.machine.Actions[a], new(race.State))
		i := slices.IndexFunc(q.variants[a], func(v variant) bool { return v.answers == c.answers })
		if enabled && i >= 0 && q.labelOf(did) == c.label && q.classOf(to) == m.to {
			return q.part.machine.Actions[q.variants[a][i].action].Name, to
		}
	}
	return q.part.machine.Actions[c.action].Name, state
}

// retell gives an outcome the trace of the whole race. If that does not show the same, as when
// a run-time error outside the cone comes first, the whole race is searched instead.
func (c *check) retell(o *explore.Outcome, p property, lift lifter) error {
	switch {
	case o.Trace == nil:
		return nil
	case o.Verdict == invariants.Error && c.isAbstract():
		if f := c.confirmError(&explore.Failure{Trace: o.Trace}, &p, lift); f != nil {
			o.Reason, o.Trace = f.Message, f.Trace
		} else {
			c.result.Stopped, *o = unconfirmedError(o.Reason), explore.Outcome{Info: o.Info}
		}
		return nil
	case o.Verdict == invariants.Error:
		o.Trace = c.recordError(o.Trace, &o.Info, lift)
		return nil
	}
	steps := len(o.Trace.Steps)
	if o.Trace = c.play(o.Trace.Init, lift(o.Trace), p); o.Trace != nil {
		return nil
	}
	if c.policy.Assume.Unbounded() { // the whole has a bound, so its search would prove nothing
		c.doubt(o, steps)
		return nil
	}
	r, err := explore.Check(c.ctx, c.Whole, []property{p}, c.Options)
	if err == nil {
		*o, c.result.Failure = r.Properties[0], cmp.Or(c.result.Failure, r.Failure)
		c.result.Stopped = cmp.Or(c.result.Stopped, r.Stopped)
	}
	return err
}

func (c *check) recordError(t *traces.Trace, info *invariants.Info, lift lifter) *traces.Trace {
	if t != nil {
		t, _ = traces.Record(c.Whole, t.Init, lift(t).prefix, info, traces.ModelError) // an earlier error cuts it short
	}
	return t
}

// follow returns a player of the whole race at the end of r's prefix, or nil if that is no real run.
func (c *check) follow(init int, r run, props ...property) *traces.Player[race.State] {
	player, err := traces.Start(c.Whole, init, props...)
	if err != nil || r.unreal || slices.ContainsFunc(r.prefix, func(action string) bool { return player.Fire(action) != nil }) {
		return nil
	}
	return player
}

// play returns nil unless the run settles p in the whole race.
func (c *check) play(init int, r run, p property) *traces.Trace {
	player := c.follow(init, r, p)
	if player == nil {
		return nil
	}
	switch info, found := p.Info(), player.Findings(); {
	case info.Kind == invariants.KindLeadsTo:
		return c.closeLoop(player, r, p)
	case info.Kind != invariants.KindAlwaysPossible && (len(found) == 0 || found[0].Verdict == invariants.Error):
		return nil
	case info.Kind.IsWitness():
		return player.Trace(&info, traces.Witness)
	default:
		return player.Trace(&info, traces.Counterexample)
	}
}

// maxLaps is how often a loop is repeated for the variables outside its cone to come round too.
const maxLaps = 1000

// closeLoop repeats the loop until the whole state has come back. To be fair to the events outside
// the cone, it takes them wherever it can, which changes nothing inside.
func (c *check) closeLoop(player *traces.Player[race.State], r run, p property) *traces.Trace {
	beFair := func() {
		taken := map[string]bool{}
		for _, a := range c.Whole.Actions {
			if group, fair := a.Fair.Group(); fair && !taken[group] && r.cone != nil && !r.cone.HasHappening(a.Event.Name) {
				taken[group] = player.Fire(a.Name) == nil
			}
		}
	}
	began := map[race.State]int{}
	for range maxLaps {
		s := player.State()
		s.Effects = race.Effects{}
		if n, again := began[s]; again {
			t, _ := player.Lasso(p, n)
			return t
		}
		began[s] = player.Len()
		beFair()
		for _, action := range r.loop {
			if player.Fire(action) != nil {
				return nil
			}
			beFair()
		}
	}
	return nil
}
