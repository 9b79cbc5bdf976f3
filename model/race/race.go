// Package race is the game's world as a machine: every event and engine fault
// that can reach the restart guard and the recovery transaction, with a policy's
// handlers answering them, and a record of what truly happened.
//
// The state space closes with no bound on time. The pawns alive and the results in
// flight are bounded by the policy's assumptions. Where those say "any", the machine
// has the bound of [Options.Bound], or is the abstraction of [Options.Abstract].
//
// A step is one choice of the environment's (event.go, choices.go). The environment
// acts, the policy's handler runs on a concrete game (abstraction.go), and the
// environment records what truly came of it (apply.go). Four reductions keep the
// search small, and [Options.Unreduced] turns them off, so that tests can show that
// they change no verdict:
//
//   - one teleport outcome stands for all that the verifier treats alike (outcome.go);
//   - a choice is not tried where an earlier one does the same (enabled.go);
//   - variables that the policy never reads again are cleared (deadvars.go);
//   - the game's response to a choice is worked out once, and cached (cache.go).
package race

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/latebrake-tools/modelcheck/internal/imposed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/environment"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/values/memo"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

const (
	// Name is the machine's name.
	Name = "race"
	// Version changes whenever the same policy would give other states or verdicts.
	Version = 2
)

// A Model is the world running one policy.
type Model struct {
	policy *policy.Policy
	// policies lists the policies whose needs the choices must meet: that one, and
	// any beside it.
	policies []*policy.Policy
	features *features // nil if the policy has none
	options  Options
	// pawns and callbacks count the places and the slots that a state may use.
	pawns, callbacks int
	// abstract: see [Options.Abstract]. The other two say which of its bounds are gone.
	abstract, anyPawns, anyResults bool
	// kinds are those that an untracked result can have. The ignored ones count as always in flight.
	kinds, ignored kindSet

	outcomes []outcome
	searched []*outcome                // one of each class
	actions  []action                  // the machine's actions
	byName   func() map[string]*choice // of actions
	race     rules.Race                // the representative on which each step runs
	// minFeeGap is the lowest gap in fees that a staged copy keeps.
	minFeeGap int8
	deadVars  deadVars
	coverage  Coverage
	gates     game.ViewCache[game.Gates]
	responses responseCache
	// logs numbers the calls of each step, if a policy with features runs beside another. The two share it.
	logs   *memo.Numbers[string]
	design *standIn // nil unless the model is that of one
}

// Options adjust a [Model]. None changes a verdict of a policy that has numbers for its bounds.
type Options struct {
	// Beside is a policy with the same assumptions and promises that will run in
	// lockstep with this one: see [Model.Beside]. The machine then leaves out a
	// choice only if it is of no use to either.
	Beside *policy.Policy
	// Unreduced tries every teleport outcome and every choice that is possible,
	// and forgets nothing. It is much slower, and shows that the reductions are exact.
	Unreduced bool
	// EveryAction tries as much as Unreduced, but still forgets what no field shows.
	// It is for a question that reads the names of actions.
	EveryAction bool
	// Anonymous keeps only what the promises can tell: not which pawn is which, and for a policy
	// with features, not whether the window has focus unless that asks. [Model.Named] makes its runs real.
	Anonymous bool
	// Bound is the number that takes the place of "any", and prints as the assumption. By
	// default it is the largest, which suits a run but not a search, or beside another policy [SearchBound].
	Bound int
	// Abstract keeps "any". The machine then has a run for each of the world's with no bound,
	// and some that this lacks: see [Model.Concrete] and [Model.Certain]. It does not go with Beside.
	Abstract bool
}

// SearchBound is the [Options.Bound] of a search that needs to tell every pawn and result apart.
const SearchBound = 2

// New returns the world for a policy.
func New(p *policy.Policy, o Options) *Model {
	m := newModel(p, outcomes(p), o)
	for _, c := range m.choices() {
		m.addAction(c)
	}
	return m
}

// addAction adds c to the model's own choices.
func (m *Model) addAction(c choice) {
	m.actions = append(m.actions, action{choice: c, index: len(m.actions), column: m.responses.newColumn(c.event), watcher: m.coverage.record})
}

// actionOf returns c, ready to be made.
func (m *Model) actionOf(c choice) *action {
	if i := slices.IndexFunc(m.actions, func(a action) bool { return a.choice == c }); i >= 0 {
		return &m.actions[i]
	}
	return &action{choice: c, index: -1, watcher: m.coverage.record}
}

func newModel(p *policy.Policy, all []outcome, o Options) *Model {
	m := &Model{
		policy: p, policies: []*policy.Policy{p}, features: newFeatures(p, o), options: o, outcomes: withVerdicts(all, p),
		race: representativeRace(p.Fee()), minFeeGap: feeFloor(p), coverage: newCoverage(p),
	}
	m.setBounds()
	m.byName = sync.OnceValue(func() map[string]*choice {
		byName := map[string]*choice{}
		for i := range m.actions {
			byName[m.actions[i].name()] = &m.actions[i].choice
		}
		return byName
	})
	var others [][]outcome
	if o.Beside != nil {
		m.policies, others = append(m.policies, o.Beside), append(others, withVerdicts(all, o.Beside))
		if p.Features != nil {
			m.logs = new(memo.Numbers[string])
		}
		m.minFeeGap = min(m.minFeeGap, feeFloor(o.Beside))
	}
	if o.Unreduced || o.EveryAction {
		for i := range m.outcomes {
			m.searched = append(m.searched, &m.outcomes[i])
		}
	} else {
		m.searched = representatives(m.outcomes, others...)
	}
	if !o.Unreduced {
		m.deadVars = findDeadVars(p)
	}
	m.kinds, m.ignored = m.untrackedKinds(), m.ignoredKinds()
	if o.Beside != nil && !(m.deadVars.addresses && findDeadVars(o.Beside).addresses) {
		m.deadVars.keepAddresses()
	}
	return m
}

func (m *Model) setBounds() {
	assume, o := m.policy.Assume, &m.options
	if o.Beside != nil {
		o.Bound = cmp.Or(o.Bound, SearchBound)
	}
	if o.Abstract {
		m.abstract, m.anyPawns, m.anyResults = assume.Unbounded(), assume.Pawns == policy.Any, assume.Callbacks == policy.Any
	}
	m.pawns, m.callbacks = assume.Pawns, assume.Callbacks
	if m.pawns == policy.Any {
		m.pawns = min(cmp.Or(o.Bound, policy.MaxPawns), policy.MaxPawns)
	}
	if m.callbacks == policy.Any {
		m.callbacks = min(cmp.Or(o.Bound, policy.MaxCallbacks), policy.MaxCallbacks)
	}
	if m.anyPawns {
		m.pawns = mostNamed + crowd
	}
	if m.anyResults {
		m.callbacks = trackedResults
	}
}

// Beside returns the world of [Options.Beside], whose machine resolves each
// action of m's to the same choice, but for one with an event or an answer that its policy lacks.
func (m *Model) Beside() *Model {
	other := newModel(m.options.Beside, m.outcomes, Options{Unreduced: m.options.Unreduced, Bound: m.options.Bound})
	other.minFeeGap, other.logs = m.minFeeGap, m.logs
	if m.features != nil && other.features != nil {
		other.features.forgetsFocus = m.features.forgetsFocus
	}
	if !m.deadVars.addresses {
		other.deadVars.keepAddresses()
	}
	parser := sync.OnceValue(func() *Model { return newModel(other.policy, m.outcomes, Options{}) })
	for _, a := range m.actions {
		if a.own != nil || a.answers != nil { // those belong to one policy
			c, has := parser().choiceNamed(a.name())
			if !has {
				continue
			}
			a.choice = *c
		}
		if a.outcome != nil {
			a.outcome = other.outcomeNamed(a.outcome.name) // with the other policy's verdicts
		}
		other.addAction(a.choice)
	}
	return other
}

// Policy returns the policy that m runs.
func (m *Model) Policy() *policy.Policy { return m.policy }

// Coverage returns the record of what m's machines have used of the policy.
func (m *Model) Coverage() *Coverage { return &m.coverage }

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
			c, ok := m.choiceNamed(name)
			if !ok {
				return model.Action[State]{}, false
			}
			return m.modelAction(m.actionOf(*c), func(s *State) bool { return m.possible(c, s) }), true
		},
	}
	if m.abstract {
		machine.Narrate = nil
	}
	machine.Init = m.initial()
	for i := range m.actions {
		a := &m.actions[i]
		machine.Actions = append(machine.Actions, m.modelAction(a, m.searchGuard(a)))
	}
	return machine
}

func (m *Model) initial() []State {
	var all []State
	for _, ready := range []bool{true, false} {
		const first Pawn = 1
		s := State{
			gameState: gameState{CircuitReady: ready, Possessed: first, Healthy: true, Guard: rules.InitialSpawn},
			Focused:   true, alive: 1 << first, Truth: Truth{Landed: first},
		}
		if m.features == nil {
			s.Gates = m.gatesIn(&s.gameState)
			all = append(all, s)
			continue
		}
		for _, own := range m.features.Initial() { // each cone has them all, so that an index means the same in each
			all = append(all, m.With(s, m.features.Within(own)))
		}
	}
	return all
}

func (m *Model) modelAction(a *action, when func(*State) bool) model.Action[State] {
	event := a.modelEvent()
	made := model.Action[State]{
		Name:        event.String(),
		Event:       event,
		Actor:       kinds[a.event].actor,
		Description: a.describe(),
		When:        when,
		Do:          func(s *State) { m.apply(a, s) },
	}
	if a.result == placement {
		made.Fair = model.Weak("the latest restart's result is delivered")
	}
	if t := a.own; t != nil {
		made.Actor, made.Fair = environment.ActorOf(t), t.Fairness()
	}
	return made
}

func (m *Model) assumptions() []model.Assumption {
	var all []model.Assumption
	for _, s := range policy.Vocabulary().Settings {
		switch table, name := (policy.Entry{Key: s.Key}).Split(); {
		case table == policy.AssumeTable:
			a := model.Assumption{Name: name, Value: s.Value(m.policy), Meaning: s.Meaning}
			if s.OrAny && s.Number(m.policy) == policy.Any && !m.abstract {
				a.Value = fmt.Sprint(map[string]int{"pawns": m.pawns, "callbacks": m.callbacks}[name])
				a.Meaning += `; the policy says "any", ` + imposed.Ending
			}
			all = append(all, a)
		case table == policy.PromiseTable && !s.IsBraking() && s.Number(m.policy) != *s.Default:
			all = append(all, model.Assumption{Name: s.Key, Value: s.Value(m.policy), Meaning: s.Meaning + ", as the policy overrides it"})
		}
	}
	all = append(all, game.Assumptions(m.policy)...)
	rival := model.Assumption{Name: "rival", Value: "always lands", Meaning: "its move cannot fail here, and the real game does not check it"}
	if m.features != nil && m.features.Machine.Calls != nil {
		rival.Value, rival.Meaning = "is only asked to move", "move_rival has no outcome; only the policy's own calls can fail"
	}
	all = append(all, rival)
	if game.CommitsLate(m.policy) {
		all = append(all, model.Assumption{Name: "late_copy", Value: fmt.Sprintf("%d to +1 fees", m.minFeeGap),
			Meaning: "a staged copy that is further from the live race counts as that far, or as +2 while its fee is due"})
	}
	return all
}
