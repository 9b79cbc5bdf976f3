package latebrake

// This file explains the promises and denials of a policy with features.

import (
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/machine/narrate"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// deniable lists the gates that decide what a denial can withhold, in the order of [lang.Denial.Denies].
var deniable = []policy.Output{policy.ClockGate, policy.RecoverGate, policy.MotorGate, policy.RivalGate, policy.CheckpointGate}

// frameEffects gives the gate that decides each effect of a frame.
var frameEffects = map[policy.Fact]policy.Output{
	policy.ClockRan: policy.ClockGate, policy.MotorDrove: policy.MotorGate, policy.RivalDrove: policy.RivalGate, policy.Scored: policy.CheckpointGate,
}

// ownProperty returns nil unless the policy has features, and a promise or a denial of that name.
func (x *lastStep) ownProperty(name string) *packed.Property {
	if f := x.policy.Features; f != nil {
		if i := slices.IndexFunc(f.Properties, func(p *packed.Property) bool { return p.Name == name }); i >= 0 {
			return f.Properties[i]
		}
	}
	return nil
}

func (x *lastStep) explainOwn(p *packed.Property) (summary string, causes []model.Note) {
	for _, d := range x.policy.Features.Machine.Host.Denials {
		if d.Promise == p.Promise {
			return x.ignoredDenial(d), x.causes
		}
	}
	summary, causes = x.run.Verdict(p)
	if p.Kind != invariants.KindStep {
		return summary, causes
	}
	for _, v := range x.run.Grounds(p) {
		if v.Fact == nil || !x.e.Event.IsFrame() {
			continue
		}
		if gate, decides := frameEffects[v.Fact.Var]; decides {
			x.blameGate(gate, x.before)
		}
	}
	x.blame(causes...)
	return summary, x.causes
}

// isFeature reports whether a variable is neither a fact nor one of the game's own latches.
func (x *lastStep) isFeature(v *lang.Variable) bool {
	_, isLatch := x.policy.Find(policy.LatchTable + "." + v.Name)
	return v.Fact == nil && !isLatch
}

// viewOf returns s as the policy's own expressions read it.
func (x *lastStep) viewOf(s *state) packed.View {
	return x.policy.Features.ViewOf(0, s.Own, 0, race.Reader(bdd.Vars{0, ^uint64(0)})(s))
}

func (x *lastStep) ignoredDenial(d *lang.Denial) string {
	e := x.e
	var did []string
	for _, deed := range []struct {
		gate  policy.Output
		done  bool
		words string
		by    []policy.Op // if no frame did it
	}{
		{policy.ClockGate, e.ClockRan, "the clock ran", []policy.Op{policy.CommitStaged}},
		{policy.CheckpointGate, e.Scored, "a checkpoint scored", nil},
		{policy.MotorGate, e.MotorDrove, "the motor drove", nil},
		{policy.RivalGate, e.RivalDrove, "the rival drove", nil},
		{policy.RivalGate, e.RivalMoved && e.Event != race.Restart && e.Event != race.AbortedRestart, "the rival was moved", []policy.Op{policy.MoveRival}},
		{policy.RecoverGate, e.Teleported && e.Event == race.Recover, "RECOVER reached the engine", []policy.Op{policy.MoveToLanding}},
	} {
		if !deed.done || d.Denies>>slices.Index(deniable, deed.gate)&1 == 0 {
			continue
		}
		if did = append(did, deed.words); x.causes != nil {
			continue
		}
		if e.Event.IsFrame() || x.before.Gates.Open(deed.gate) {
			x.blameGate(deed.gate, x.before)
		} else {
			x.blameSteps(deed.by...)
		}
	}
	before, reason := x.viewOf(x.before), d.Must.Written()
	x.blame(narrate.Because(before, d.Must, d.Name+" applies"))
	if values := narrate.Values(before, d.Must); d.Must.Kind != lang.FactExpr && values != "" {
		reason += " (" + values + ")"
	}
	return fmt.Sprintf("%s, although %s denies that while %s.", capital(list(did)), d.Name, reason)
}
