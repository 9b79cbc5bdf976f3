package race

import (
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// The groups in which traces show fields.
const (
	believes = "the game believes"
	isTrue   = "what is true"
	decides  = "the game decides"
	effects  = "effects"
)

// ofEngine lists the facts that the game reads from the engine, and so are true.
var ofEngine = []policy.Fact{policy.HasPawn, policy.ChassisReady, policy.CircuitReady, policy.WorldPaused}

// quiet lists the facts that a trace's words or its other fields already tell.
var quiet = []policy.Fact{
	policy.GuardInitial, policy.GuardAwaiting, policy.GuardRejected, policy.GuardVerified, policy.HasPawn,
	policy.SameAddress, policy.SamePawn, policy.Restarted, policy.Answered, policy.InMenu, policy.Focused, policy.RaceOver,
	policy.RecoveryPending, policy.Interrupted, policy.MayRace, policy.MustRace, policy.RestartPressed,
	policy.RecoverPressed, policy.Ticked, policy.Teleported, policy.CarMoved, policy.CarLanded, policy.RaceReset,
	policy.RivalMoved, policy.AskedPause, policy.AskedUnpause,
}

// fields returns every fact, latch and gate that has a value in a state, under
// its name in the policy language, and a few summaries. None shows what the model
// forgets, so a query over them has an exact answer, but for the size of fee_s after
// a late copy is committed.
func (m *Model) fields() []model.Field[State] {
	all := m.summaries()
	flag := func(info model.FieldInfo, c policy.Cond) {
		read := Reader(c.Support())
		all = append(all, model.Field[State]{FieldInfo: info, Get: func(s *State) model.Value {
			facts := read(s)
			return model.Bool(c.Holds(&facts))
		}})
	}
	for i, name := range m.policy.Latches {
		flag(model.FieldInfo{Name: name, Meaning: "a latch of the policy", Group: believes}, policy.Is(policy.FirstLatch+policy.Fact(i)))
	}
	words := policy.Vocabulary()
	for _, f := range words.Facts {
		info := model.FieldInfo{Name: f.Name, Meaning: f.Meaning, Group: isTrue, Quiet: slices.Contains(quiet, f.Fact)}
		switch {
		case f.Kind == policy.Local, f.Fact == policy.SameAddress && m.unread.addresses:
			continue
		case f.Kind == policy.Effect:
			info.Group, info.Effect = effects, true
		case f.Kind == policy.Observed && !slices.Contains(ofEngine, f.Fact):
			info.Group = believes
		}
		flag(info, policy.Is(f.Fact))
	}
	for _, gate := range m.policy.Gates {
		info := model.FieldInfo{Name: gate.Name, Meaning: gate.Expr.String(), Group: decides}
		info.Quiet = gate != m.policy.Output(policy.WarningGate)
		if gate.Expr.OfState() {
			flag(info, gate.Expr.Cond)
		}
	}
	groups := []string{believes, isTrue, decides, effects}
	slices.SortStableFunc(all, func(a, b model.Field[State]) int {
		return slices.Index(groups, a.Group) - slices.Index(groups, b.Group)
	})
	return all
}

func (m *Model) summaries() []model.Field[State] {
	text := func(info model.FieldInfo, get func(*State) string) model.Field[State] {
		return model.Field[State]{FieldInfo: info, Get: func(s *State) model.Value { return model.Text(get(s)) }}
	}
	var guards []string
	for _, g := range []rules.Guard{rules.InitialSpawn, rules.AwaitingPlacement, rules.RejectedPlacement, rules.VerifiedPlacement} {
		guards = append(guards, g.String())
	}
	living, named := []string{Pawn(0).String()}, []string{dead.String()}
	for p := Pawn(1); int(p) <= m.policy.Assume.Pawns; p++ {
		living, named = append(living, p.String()), append(named, (p|dead).String())
	}
	named = slices.Concat(living, named)
	return []model.Field[State]{
		text(model.FieldInfo{Name: "guard", Meaning: "the restart guard's state", Group: believes, Choices: guards},
			func(s *State) string { return s.Guard.String() }),
		text(model.FieldInfo{Name: "handle", Meaning: "the living pawn that the weak handle names", Group: believes, Choices: living},
			func(s *State) string { return s.Handle.Living().String() }),
		text(model.FieldInfo{Name: "checkpoint_sample", Meaning: "the checkpoint's last sample, if it could still score", Group: believes},
			func(s *State) string { return s.sample.String() }),
		text(model.FieldInfo{Name: "possessed", Meaning: "the pawn that the player possesses", Group: isTrue, Choices: living},
			func(s *State) string { return s.Possessed.String() }),
		text(model.FieldInfo{Name: "landed_pawn", Meaning: "the pawn that the latest restart truly put on the grid", Group: isTrue, Quiet: true, Choices: named},
			func(s *State) string {
				if !s.Truth.Restarted {
					return Pawn(0).String()
				}
				return s.Truth.Landed.String()
			}),
		text(model.FieldInfo{Name: "pawns", Meaning: "the pawns that are alive", Group: isTrue, Quiet: true}, (*State).livingPawns),
		{
			FieldInfo: model.FieldInfo{Name: "address_reused", Meaning: "the possessed pawn has the address of the placed one, which is dead", Group: isTrue},
			Get:       func(s *State) model.Value { return model.Bool(s.AddressReused()) },
		},
		{
			FieldInfo: model.FieldInfo{Name: "in_flight", Meaning: "how many results are on their way", Group: isTrue},
			Get:       func(s *State) model.Value { return model.Int(int64(len(s.pending()))) },
		},
		{
			FieldInfo: model.FieldInfo{Name: "fee_s", Meaning: "the seconds that the step added to the penalty audit", Group: effects, Effect: true},
			Get:       func(s *State) model.Value { return model.Float(s.Effects.FeeS) },
		},
	}
}

func (s *State) livingPawns() string {
	var names []string
	for p := Pawn(1); p <= policy.MaxPawns; p++ {
		if s.isAlive(p) {
			names = append(names, p.String())
		}
	}
	if names == nil {
		return Pawn(0).String()
	}
	return strings.Join(names, " ")
}

func (s sample) String() string {
	text := s.pawn.String()
	if s.oldRevision {
		text += ", old revision"
	}
	if s.oldEpoch {
		text += ", old epoch"
	}
	return text
}
