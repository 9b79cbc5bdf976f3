package latebrake

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/machine/narrate"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// ExplainRace says what is wrong at the end of a counterexample to one of the
// [Race] properties, and points at the policy lines that decided its last step.
// It also explains a witness of the policy's own, and a run-time error in the policy.
// For any other path it returns nothing.
func ExplainRace(m *race.Model, path model.Path[race.State]) (summary string, causes []model.Note) {
	if path.Failed {
		return m.ExplainError(path)
	}
	x := lastStepOf(m, path)
	if own := x.ownProperty(path.Property); own != nil {
		return x.explainOwn(own)
	}
	if i := slices.IndexFunc(x.policy.Invariants, func(g *policy.Gate) bool { return g.Name == path.Property }); i >= 0 {
		own := x.policy.Invariants[i]
		facts := stepFacts(own.Expr.Cond)(x.before, x.after)
		return "The invariant is false, because " + own.Expr.Reason(&facts) + ".", append([]model.Note{own.Explain(&facts)}, x.handlerNotes()...)
	}
	if explain, ok := explainers[path.Property]; ok {
		summary = explain(x)
		summary = withEvidence(summary, x.evidence, m, x.before, x.after)
	}
	return summary, x.causes
}

func lastStepOf(m *race.Model, path model.Path[race.State]) *lastStep {
	last := len(path.Actions)
	x := &lastStep{model: m, policy: m.Policy(), before: &path.States[max(last-1, 0)], after: &path.States[last], passage: &race.Passage{}}
	x.e, x.run = &x.after.Effects, m.Recount(path)
	if last > 0 {
		x.passage = m.Follow(x.before, path.Actions[last-1])
	}
	return x
}

// A lastStep ends a counterexample, and gathers the policy lines that caused it.
type lastStep struct {
	model         *race.Model // nil in the braking model
	policy        *policy.Policy
	before, after *state
	e             *race.Effects
	passage       *race.Passage
	run           *narrate.Hosted // nil unless the policy has features
	causes        []model.Note
	evidence      []string // the fields whose values are the violation
}

// see adds fields to the evidence.
func (x *lastStep) see(fields ...string) { x.evidence = append(x.evidence, fields...) }

var explainers = map[string]func(*lastStep) string{
	"clock-loses-no-time":           (*lastStep).lostTime,
	"no-fee-without-teleport":       (*lastStep).unearnedFee,
	"fee-exactly-once":              (*lastStep).wrongFee,
	"no-recovery-without-authority": (*lastStep).deniedRecovery,
	"stale-callback-ignored":        (*lastStep).staleResult,
	"no-race-without-placement":     (*lastStep).forbiddenProgress,
	"authority-stays-with-pawn":     (*lastStep).forbiddenProgress,
	"frozen-while-suspended":        (*lastStep).forbiddenProgress,
	"no-race-without-driver":        (*lastStep).forbiddenProgress,
	"latch-survives-resume":         (*lastStep).liftedRejection,
	"no-checkpoint-splice":          (*lastStep).splice,
	"authority-is-granted":          (*lastStep).denial,
	"restart-starts-afresh":         (*lastStep).partialRestart,
	"engine-follows-pause":          (*lastStep).wrongPause,
	"warning-matches-denial":        (*lastStep).wrongWarning,
	"can-always-race":               (*lastStep).deadEnd,
	"restart-is-answered":           func(*lastStep) string { return "The guard waits for a placement result forever." },
}

// blameSteps adds the first step of the last event that ran and has one of ops.
func (x *lastStep) blameSteps(ops ...policy.Op) {
	for _, v := range x.passage.Steps {
		if v.Fate == game.Ran && slices.Contains(ops, v.Step.Op) {
			x.causes = append(x.causes, v.Note())
			return
		}
	}
}

// changedLatches names the policy's own latches and variables that the last step changed.
func (x *lastStep) changedLatches() (names []string) {
	for _, f := range x.model.Machine().Fields {
		_, isLatch := x.policy.Find(policy.LatchTable + "." + f.Name)
		_, isVariable := x.policy.Find(lang.StateTable + "." + f.Name)
		if (isLatch || isVariable) && !f.Get(x.before).Equal(f.Get(x.after)) {
			names = append(names, f.Name)
		}
	}
	return names
}

// blameWrites adds, for each of the named latches and variables, the last step of the last event that wrote it.
func (x *lastStep) blameWrites(names []string) {
	for _, name := range names {
		writes := regexp.MustCompile(`^((set|clear) +)?` + regexp.QuoteMeta(name) + `\b`)
		for _, v := range slices.Backward(x.passage.Steps) {
			if v.Fate == game.Ran && writes.MatchString(v.Step.Action) && v.Step.Action != name {
				x.blame(v.Note())
				break
			}
		}
	}
}

// blameGate adds what gave a gate its value: in the last frame if it was read
// there, and otherwise in s. It goes on to the steps that wrote the variables behind that.
func (x *lastStep) blameGate(gate policy.Output, s *state) {
	facts := x.factsFor(gate, s)
	x.blame(race.ExplainGate(x.policy, gate, s.Own, facts))
	if f := x.policy.Features; f != nil {
		x.blame(x.run.Behind(f.ViewOf(0, s.Own, 0, facts), f.Machine.Host.Gates[gate].Expr, s == x.before, x.isFeature)...)
	}
}

// blame adds each note whose place has none yet.
func (x *lastStep) blame(notes ...model.Note) {
	for _, note := range notes {
		if !slices.ContainsFunc(x.causes, func(known model.Note) bool { return known.Span == note.Span }) {
			x.causes = append(x.causes, note)
		}
	}
}

func (x *lastStep) factsFor(gate policy.Output, s *state) policy.Facts {
	facts := race.Reader(policy.Facts{})(s)
	for _, r := range x.passage.Gates {
		if r.Gate == gate {
			facts = r.Facts
		}
	}
	return facts
}

// blameOmission adds why the last event did not do something: the step that cut
// its handler short, or else the handler itself.
func (x *lastStep) blameOmission() { x.causes = append(x.causes, x.handlerNotes()...) }

func (x *lastStep) handlerNotes() []model.Note {
	var notes []model.Note
	for _, v := range x.passage.Steps {
		if v.Fate == game.Stopped {
			notes = append(notes, v.Note())
		}
	}
	if notes == nil && x.passage.Handler != nil {
		notes = append(notes, model.Note{Span: x.passage.Handler.At, Role: model.Ran, Text: "this handler ran in the last step"})
	}
	return notes
}

// whyDenied returns the reasons for which the player may not race in s.
func whyDenied(s *state) string {
	var reasons []string
	add := func(applies bool, format string, args ...any) {
		if applies {
			reasons = append(reasons, fmt.Sprintf(format, args...))
		}
	}
	add(!s.CircuitReady, "the circuit is not ready")
	add(s.Possessed == 0, "the player has no pawn")
	add(s.Possessed != 0 && !s.Healthy, "the car's physics is broken")
	add(s.Unplaced(), "the latest restart put no car on the grid")
	add(s.Possessed != 0 && !s.Placed() && !s.Unplaced(), "the latest restart placed another pawn than this one")
	add(s.Truth.Held && s.Truth.FocusHold, "the player has not resumed since focus was lost")
	add(s.Truth.Held && !s.Truth.FocusHold, "the player has paused")
	add(s.Truth.InMenu || s.MenuOpen, "the menu is open")
	add(s.WorldPaused && reasons == nil, "the world is paused")
	add(s.Truth.Finished, "the race is finished")
	return list(reasons)
}

func list(items []string) string {
	if n := len(items); n > 1 {
		return strings.Join(items[:n-1], ", ") + " and " + items[n-1]
	}
	return strings.Join(items, "")
}

func capital(s string) string { return strings.ToUpper(s[:1]) + s[1:] }
