package race

import (
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/environment"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
)

// Alike reports whether two policies that have met the same events show the same
// to the engine and the player: whether a and b agree in all of [Behaviour].
//
// That covers all that decides what the environment can do next. It leaves out
// what a policy only believes, and the brakes, which are another model's.
func Alike(a, b *State) bool { return a.observe() == b.observe() }

// HandlesMayDiffer reports whether the policies may hold pawns with different addresses
// after the step that led to a and b, given whether they might before it.
func HandlesMayDiffer(a, b *State, before bool) bool {
	if !a.Handle.isSpare() && !b.Handle.isSpare() {
		return a.Handle.address() != b.Handle.address()
	}
	return game.HandlesMayDiffer(a.Effects.binding, b.Effects.binding, before)
}

// ByHandle returns the actions whose meaning depends on the policy's own handle, as the
// pairs that one event can be to m's policy and to the one beside it. A pair of two
// different actions can happen only while [HandlesMayDiffer].
func (m *Model) ByHandle() [][2]string {
	var pairs [][2]string
	for _, a := range m.actions {
		if a.addressOf == ofHandle {
			bound, fresh := a.name(), (&choice{event: Spawn, pawn: a.pawn}).name()
			pairs = append(pairs, [2]string{bound, bound}, [2]string{bound, fresh}, [2]string{fresh, bound})
		}
	}
	return pairs
}

type observation struct {
	feeS                            float64
	effects                         game.Effects
	fees, recoveries                int8
	clockRan, timeLost              bool
	gates                           game.Gates
	worldPaused, menuOpen, finished bool
	inFlight                        [policy.MaxCallbacks]flags
}

func (s *State) observe() observation {
	e := &s.Effects
	v := observation{
		feeS: e.FeeS, effects: e.Effects, fees: e.Fees, recoveries: e.Recoveries, clockRan: e.ClockRan, timeLost: e.TimeLost,
		gates: s.Gates, worldPaused: s.WorldPaused, menuOpen: s.MenuOpen, finished: s.Finished,
	}
	v.effects.Wiring = 0
	for i, c := range s.pending() {
		v.inFlight[i] = c.flags & (placement | recovery | awaited)
	}
	return v
}

// Behaviour returns a field for each thing that [Alike] compares.
func Behaviour() []model.Field[State] {
	var l environment.FieldList[State]
	add := func(name string, get func(v observation) model.Value) {
		l.Add(name, "", nil, func(s *State) model.Value { return get(s.observe()) })
	}
	flag := func(name string, get func(v observation) bool) {
		add(name, func(v observation) model.Value { return model.Bool(get(v)) })
	}
	flag("clock_ran", func(v observation) bool { return v.clockRan })
	flag("motor_drove", func(v observation) bool { return v.effects.MotorDrove })
	flag("rival_drove", func(v observation) bool { return v.effects.RivalDrove })
	flag("scored", func(v observation) bool { return v.effects.Scored })
	flag("sampled", func(v observation) bool { return v.effects.Sampled })
	flag("neutralised", func(v observation) bool { return v.effects.Neutralised })
	flag("teleported", func(v observation) bool { return v.effects.Teleported })
	flag("rival_moved", func(v observation) bool { return v.effects.RivalMoved })
	flag("race_reset", func(v observation) bool { return v.effects.RaceReset })
	flag("time_lost", func(v observation) bool { return v.timeLost })
	add("fee_s", func(v observation) model.Value { return model.Float(v.feeS) })
	add("fees", func(v observation) model.Value { return model.Int(int64(v.fees)) })
	add("recoveries", func(v observation) model.Value { return model.Int(int64(v.recoveries)) })
	flag("asked_pause", func(v observation) bool { return v.effects.AskedPause })
	flag("asked_unpause", func(v observation) bool { return v.effects.AskedUnpause })
	flag("call_refused", func(v observation) bool { return v.effects.Refused })
	flag("world_paused", func(v observation) bool { return v.worldPaused })
	flag("menu_open", func(v observation) bool { return v.menuOpen })
	flag("finished", func(v observation) bool { return v.finished })
	add("in_flight", func(v observation) model.Value { return model.Text(describeFlight(v.inFlight[:])) })
	for gate := range policy.CheckpointGate {
		flag(policy.GateTable+"."+gate.String(), func(v observation) bool { return v.gates.Open(gate) })
	}
	return l.All
}

func describeFlight(results []flags) string {
	names := map[flags]string{placement | awaited: "latest", placement: "stale placement", recovery | awaited: "recovery", recovery: "stale recovery"}
	var all []string
	for _, f := range results {
		if f != 0 {
			all = append(all, names[f])
		}
	}
	if all == nil {
		return "none"
	}
	return strings.Join(all, " + ")
}
