// Package race is the game's world as a machine: every event and engine fault
// that can reach the restart guard and the recovery transaction, with a policy's
// handlers answering them, and a record of what truly happened.
//
// The state space closes with no bound on time. Only the pawns alive and the
// results in flight are bounded, by the policy's assumptions.
package race

import (
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

const (
	// Name is the machine's name.
	Name = "race"
	// Version changes whenever the same policy would give other states or verdicts.
	Version = 1
)

// A Model is the world running one policy.
type Model struct {
	policy *policy.Policy
	// served lists the policies whose needs the choices must meet: that one, and
	// any beside it.
	served   []*policy.Policy
	options  Options
	outcomes []outcome
	searched []*outcome // one of each class
	races    races
	unread   unread
	gates    *gateCache
}

// Options adjust a [Model]. None changes a verdict.
type Options struct {
	// Beside is a policy with the same assumptions and promises that will run in
	// lockstep with this one: see [Model.Beside]. The machine then leaves out a
	// choice only if it is of no use to either.
	Beside *policy.Policy
	// Unreduced tries every teleport outcome and every choice that is possible,
	// and forgets nothing. It is much slower, and shows that the reductions are exact.
	Unreduced bool
}

// New returns the world for a policy.
func New(p *policy.Policy, o Options) *Model { return newModel(p, outcomes(p), o) }

func newModel(p *policy.Policy, all []outcome, o Options) *Model {
	m := &Model{
		policy: p, served: []*policy.Policy{p}, options: o, outcomes: judged(all, p),
		races: standIns(p.Fee()), gates: &gateCache{coverage: newCoverage(p)},
	}
	var others [][]outcome
	if o.Beside != nil {
		m.served, others = append(m.served, o.Beside), append(others, judged(all, o.Beside))
	}
	if o.Unreduced {
		for i := range m.outcomes {
			m.searched = append(m.searched, &m.outcomes[i])
		}
		return m
	}
	m.searched, m.unread = representatives(m.outcomes, others...), findUnread(p)
	return m
}

// Beside returns the world of [Options.Beside], whose machine resolves each
// action of m's to the same choice.
func (m *Model) Beside() *Model {
	return newModel(m.options.Beside, m.outcomes, Options{Unreduced: m.options.Unreduced})
}

// Policy returns the policy that m runs.
func (m *Model) Policy() *policy.Policy { return m.policy }

// Coverage returns the record of what m's machines have used of the policy.
func (m *Model) Coverage() *Coverage { return m.gates.coverage }

// Machine returns the world as a machine. It starts with a healthy pawn A
// possessed: first on a ready circuit, then on one that failed its audit.
//
// Its Resolve takes any well-formed action name, with any teleport outcome, and
// enables it wherever the environment could do it. So a run under one policy can
// be repeated under another.
func (m *Model) Machine() model.Machine[State] {
	machine := model.Machine[State]{
		Name:        Name,
		Assumptions: m.assumptions(),
		Fields:      m.fields(),
		Narrate:     m.narrate,
		Resolve: func(name string) (model.Action[State], bool) {
			c, ok := m.parse(name)
			if !ok {
				return model.Action[State]{}, false
			}
			return m.action(c, func(s *State) bool { return m.possible(c, s) }), true
		},
	}
	for _, ready := range []bool{true, false} {
		const first Pawn = 1
		s := State{
			CircuitReady: ready, Focused: true, Possessed: first, Healthy: true, alive: 1 << first,
			Guard: rules.InitialSpawn, Truth: Truth{Landed: first},
		}
		s.Gates = m.gates.decide(s.view())
		machine.Init = append(machine.Init, s)
	}
	for _, c := range m.choices() {
		machine.Actions = append(machine.Actions, m.action(&c, m.worthTrying(&c)))
	}
	return machine
}

func (m *Model) action(c *choice, when func(*State) bool) model.Action[State] {
	coverage := m.Coverage()
	a := model.Action[State]{
		Name:        c.name(),
		Actor:       kinds[c.event].actor,
		Description: c.describe(),
		When:        when,
		Do:          func(s *State) { m.apply(c, s, coverage.watcher()) },
	}
	if c.result == placement {
		a.Fair = model.Weak("the latest restart's result is delivered")
	}
	return a
}

func (m *Model) assumptions() []model.Assumption {
	var all []model.Assumption
	for _, s := range policy.Vocabulary().Settings {
		switch table, name := (policy.Entry{Key: s.Key}).Split(); {
		case table == "assume":
			all = append(all, model.Assumption{Name: name, Value: s.Value(m.policy), Meaning: s.Meaning})
		case table == "promises" && !s.IsBraking() && s.Number(m.policy) != *s.Default:
			all = append(all, model.Assumption{Name: s.Key, Value: s.Value(m.policy), Meaning: s.Meaning + ", as the policy overrides it"})
		}
	}
	return all
}
