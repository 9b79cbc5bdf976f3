package race

// This file puts a policy's own events, calls and run-time errors into words.

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/machine/narrate"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
)

var keyNames = map[Event]string{
	Restart: "RESTART", AbortedRestart: "RESTART, but the career save fails", Recover: "RECOVER", PauseKey: "the pause key",
}

// Recount replays a path for the narrator of the policy's own variables. It returns nil unless
// the policy has features, and is for this module's explanations.
func (m *Model) Recount(p model.Path[State]) *narrate.Hosted {
	run, _ := m.recount(p)
	return run
}

func (m *Model) recount(p model.Path[State]) (run *narrate.Hosted, accounts []narrate.Account) {
	if m.features == nil {
		return nil, nil
	}
	read := Reader(bdd.Vars{0, ^uint64(0)})
	run = narrate.NewHosted(m.features.Program, func(n int) packed.View {
		before, after := &p.States[max(n-1, 0)], &p.States[n]
		return m.features.ViewOf(before.Own, after.Own, after.Effects.Own, read(after).WithBefore(read(before)))
	})
	for i, name := range p.Actions {
		c, _ := m.choiceNamed(name) // the machine has just run it
		accounts = append(accounts, run.Add(c.own, func(visit func(packed.Visit)) { m.watch(p.States[i], c, nil, visit) }))
	}
	return run, accounts
}

// Circumstances returns clauses on the calls and the penalties of a policy with features, and
// those of them that a tester has to bring about.
func (p *Passage) Circumstances() (happened, forced []string) {
	for _, made := range p.calls {
		happened = append(happened, made.String())
		force := made.Label.String() + " ends in " + made.Outcome // even the first, which may be the rare one
		if made.Late {
			force += " with its result held back"
		}
		forced = append(forced, force)
	}
	for _, v := range p.Steps {
		switch {
		case v.Step.Op != policy.AddPenalty, v.Fate == game.Skipped:
		case v.Fate == game.Ran:
			happened = append(happened, "a penalty goes on the clock")
		case v.unavoidable:
			happened = append(happened, "a penalty is refused, since the race is finished")
		default:
			happened, forced = append(happened, "a penalty is refused"), append(forced, "the penalty is refused")
		}
	}
	return happened, forced
}

// ExplainError points at the run-time error of the policy's in which a path ends, if it has one.
func (m *Model) ExplainError(p model.Path[State]) (summary string, causes []model.Note) {
	run := m.Recount(p)
	if run == nil {
		return "", nil
	}
	if i := slices.IndexFunc(m.features.Properties, func(own *packed.Property) bool { return own.Name == p.FailedProperty }); i >= 0 {
		return "", run.FaultyPromise(m.features.Properties[i])
	}
	s := p.States[len(p.Actions)]
	for i := range m.actions {
		c := &m.actions[i].choice
		take := func(visit func(packed.Visit)) *packed.Fault {
			return narrate.FaultOf(func() {
				if m.possible(c, &s) {
					m.watch(s, c, nil, visit)
				}
			})
		}
		if fault := take(nil); fault != nil {
			return run.FaultyStep(c.name(), c.own, fault, func(visit func(packed.Visit)) { take(visit) })
		}
	}
	return "", nil
}
