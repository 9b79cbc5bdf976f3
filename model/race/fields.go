package race

import (
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/environment"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// The groups of fields that only this model has.
const (
	believes = "the game believes"
	decides  = "the game decides"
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
	l := m.summaries()
	condition := func(name, meaning string, c policy.Cond) {
		read := Reader(c.Support())
		l.Bool(name, meaning, func(s *State) bool { return c.Holds(new(read(s))) })
	}
	l.Group, l.Quiet = believes, false
	for i, name := range m.policy.Latches {
		condition(name, "a latch of the policy", policy.Is(policy.FirstLatch+policy.Fact(i)))
	}
	for _, f := range policy.Vocabulary().Facts {
		l.Group, l.Quiet = environment.TruthGroup, slices.Contains(quiet, f.Fact)
		switch {
		case f.Kind == policy.Local, f.Fact == policy.SameAddress && m.deadVars.addresses:
			continue
		case f.Kind == policy.Effect:
			l.Group = environment.EffectsGroup
		case f.Kind == policy.Observed && !slices.Contains(ofEngine, f.Fact):
			l.Group = believes
		}
		condition(f.Name, f.Meaning, policy.Is(f.Fact))
	}
	for _, gate := range m.policy.Gates {
		l.Group, l.Quiet = decides, gate != m.policy.Output(policy.WarningGate)
		if gate.Expr.OfState() {
			condition(gate.Name, gate.Expr.String(), gate.Expr.Cond)
		}
	}
	if m.features != nil {
		m.addOwnFields(l)
	}
	if m.abstract {
		l.All = slices.DeleteFunc(l.All, func(f model.Field[State]) bool { return slices.Contains(BoundFields(), f.Name) })
	}
	return l.Sorted(believes, environment.TruthGroup, decides, environment.EffectsGroup)
}

// BoundFields names the fields that tell which pawn is which or count results, and so need a bound.
// It is for this module's searches.
func BoundFields() []string {
	return []string{"handle", "checkpoint_sample", "possessed", "landed_pawn", "pawns", "in_flight"}
}

func (m *Model) summaries() *environment.FieldList[State] {
	living, destroyed := []string{Pawn(0).String()}, []string{dead.String()}
	for p := Pawn(1); int(p) <= m.pawns; p++ {
		living, destroyed = append(living, p.String()), append(destroyed, (p|dead).String())
	}
	guards := []string{rules.InitialSpawn.String(), rules.AwaitingPlacement.String(), rules.RejectedPlacement.String(), rules.VerifiedPlacement.String()}
	l := &environment.FieldList[State]{Group: believes}
	l.Text("guard", "the restart guard's state", guards, func(s *State) string { return s.Guard.String() })
	l.Text("handle", "the living pawn that the weak handle names", living, func(s *State) string { return s.Handle.Living().String() })
	l.Text("checkpoint_sample", "the checkpoint's last sample, if it could still score", nil, func(s *State) string { return s.sample.String() })

	l.Group = environment.TruthGroup
	l.Text("possessed", "the pawn that the player possesses", living, func(s *State) string { return s.Possessed.String() })
	l.Quiet = true
	l.Text("landed_pawn", "the pawn that the latest restart truly put on the grid", slices.Concat(living, destroyed), func(s *State) string {
		if !s.Truth.Restarted {
			return Pawn(0).String()
		}
		return s.Truth.Landed.String()
	})
	l.Text("pawns", "the pawns that are alive", nil, (*State).livingPawns)
	l.Quiet = false
	l.Bool("address_reused", "the possessed pawn has the address of the placed one, which is dead", (*State).AddressReused)
	l.Add("in_flight", "how many results are on their way", nil, func(s *State) model.Value { return model.Int(int64(len(s.pending()))) })

	l.Group = environment.EffectsGroup
	l.Add("fee_s", "the seconds that the step added to the penalty audit", nil, func(s *State) model.Value { return model.Float(s.Effects.FeeS) })
	return l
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
