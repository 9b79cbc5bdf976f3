package latebrake

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

var (
	feeOps   = []policy.Op{policy.CommitStaged, policy.SettleFee, policy.ChargeFee}
	guardOps = []policy.Op{
		policy.RequestPlacement, policy.Acknowledge, policy.AssumePlaced, policy.ResetGuard,
		policy.ForgetPawn, policy.BindMovedPawn, policy.BindPossessedPawn,
	}
)

func (x *lastStep) lostTime() string {
	x.blameSteps(policy.CommitStaged, policy.ResetRace)
	if x.e.RaceReset {
		x.see("race_reset")
		return "The clock was reset, and the player had not restarted."
	}
	if x.policy.Features != nil && slices.ContainsFunc(x.policy.Handlers, addsPenalty) {
		x.blameSteps(policy.AddPenalty)
		return "The race was replaced by a copy staged earlier, so the time driven and any penalty given since then are gone."
	}
	return "The race was replaced by a copy staged earlier, so the time driven since then is gone."
}

func addsPenalty(h *policy.Handler) bool {
	return slices.ContainsFunc(h.Steps, func(step policy.Step) bool { return step.Op == policy.AddPenalty })
}

func (x *lastStep) unearnedFee() string {
	x.blameSteps(feeOps...)
	x.see("fee_charged", "car_landed")
	if x.e.CarMoved {
		return "The player was charged for a recovery, and the car moved but did not land."
	}
	return "The player was charged for a recovery, and the car did not land."
}

func (x *lastStep) wrongFee() string {
	if finishesUnpaid(x.before, x.e) {
		x.blameGate(policy.CheckpointGate, x.before)
		x.see("recovery_pending")
		return "The race finished while a landed recovery waited for its result, so its fee can no longer be charged."
	}
	x.blameSteps(feeOps...)
	charge := fmt.Sprintf("the audit changed by %v s and the recovery count by %d", x.e.FeeS, x.e.Recoveries)
	switch {
	case !x.e.FeeDue:
		return "No fee was due in this step, yet " + charge + "."
	case x.e.Charged():
		return fmt.Sprintf("The car landed and owed one %v s fee, but %s.", x.policy.Promises.FeeS, charge)
	}
	x.blameOmission()
	x.see("fee_charged")
	return "The car landed, and the recovery cost nothing."
}

func (x *lastStep) deniedRecovery() string {
	x.blameSteps(policy.MoveToLanding)
	x.see("teleported")
	switch {
	case !x.before.MayRace():
		return "RECOVER reached the engine, although " + whyDenied(x.before) + "."
	case x.before.RecoveryPending():
		return "RECOVER reached the engine, although an earlier recovery still waits for its result."
	}
	return "RECOVER reached the engine, although its fee could not be charged."
}

// movedGuard reports whether the last step changed the guard, or which living pawn is bound.
func (x *lastStep) movedGuard() bool {
	return x.before.Guard != x.after.Guard || x.before.Handle.Living() != x.after.Handle.Living()
}

// movedGates says what the last step did to those of the gates that it changed: "opened the clock and motor gates".
func (x *lastStep) movedGates(among game.Gates) string {
	var clauses []string
	for _, verb := range []string{"opened", "shut"} {
		var names []string
		for gate := range policy.CheckpointGate {
			if open := x.after.Gates.Open(gate); among.Open(gate) && open != x.before.Gates.Open(gate) && open == (verb == "opened") {
				names = append(names, gate.String())
			}
		}
		if names != nil {
			clauses = append(clauses, fmt.Sprintf("%s the %s %s", verb, list(names), english.PluralWord(len(names), "gate", "")))
		}
	}
	return strings.Join(clauses, " and ")
}

// ownWords reads "the policy's own latch pause".
func (x *lastStep) ownWords(names []string) string {
	noun := "latch"
	for _, name := range names {
		if _, isLatch := x.policy.Find(policy.LatchTable + "." + name); !isLatch {
			noun = "variable"
		}
	}
	return "the policy's own " + english.PluralWord(len(names), noun, "") + " " + list(names)
}

func (x *lastStep) staleResult() string {
	if latches := x.changedLatches(); !x.movedGuard() && latches != nil {
		x.blameWrites(latches)
		return fmt.Sprintf("A result that nothing was waiting for changed %s, and %s.", x.ownWords(latches), x.movedGates(^game.Gates(0)))
	} else if !x.movedGuard() {
		x.blameSteps(policy.PauseWorld, policy.UnpauseWorld, policy.OpenMenu, policy.CloseMenu, policy.ResetRace, policy.CommitStaged)
		if x.causes == nil {
			x.blameOmission()
		}
		return "A result that nothing was waiting for " + x.movedGates(^game.Gates(0)) + "."
	}
	x.blameSteps(guardOps...)
	if x.before.Guard != x.after.Guard && !x.before.Answered() {
		return "The result of an earlier restart answered a newer one, whose own result is still on its way."
	}
	return "A result that nothing was waiting for changed who may race."
}

func (x *lastStep) forbiddenProgress() string {
	var did []string
	for _, progress := range []struct {
		made  bool
		gate  policy.Output
		words string
	}{
		{x.e.ClockRan, policy.ClockGate, "the clock ran"},
		{x.e.Scored, policy.CheckpointGate, "a checkpoint scored"},
		{x.e.MotorDrove, policy.MotorGate, "the motor drove"},
		{x.e.RivalDrove, policy.RivalGate, "the rival drove"},
	} {
		if !progress.made {
			continue
		}
		did = append(did, progress.words)
		if x.causes == nil && x.e.Event.IsFrame() {
			x.blameGate(progress.gate, x.before)
		}
	}
	switch {
	case did == nil && x.e.RivalMoved:
		x.see("rival_moved")
		did = append(did, "the rival was moved")
	case did == nil:
		x.see("neutralised")
		did = append(did, "the car kept its motion")
	}
	if x.causes == nil {
		x.blameOmission()
	}
	return capital(list(did)) + ", although " + whyDenied(x.before) + "."
}

func (x *lastStep) liftedRejection() string {
	if x.e.Progress() {
		return x.forbiddenProgress()
	}
	if x.movedGuard() {
		x.blameSteps(guardOps...)
	}
	for gate := range policy.SampleGate {
		if !x.after.Gates.Open(gate) || x.before.Gates.Open(gate) {
			continue
		}
		x.see(gate.String())
		if x.causes == nil {
			x.blameGate(gate, x.after)
		}
	}
	if !x.movedGuard() {
		x.blameWrites(x.changedLatches())
	}
	return "The last restart was rejected, and the game lets the race go on without a new one."
}

func (x *lastStep) splice() string {
	x.blameGate(policy.CheckpointGate, x.before)
	return "The checkpoint joined two positions that the car did not drive between, and scored."
}

func (x *lastStep) denial() string {
	s := x.before
	switch {
	case x.e.Event == race.Recover && recoveryDenied(x.policy, s, x.e):
		x.blameOmission()
		x.see("teleported")
		return "The player must be able to race, yet RECOVER did not move the car."
	case recoveryDenied(x.policy, s, x.e):
		x.blameOmission()
		x.see("rival_moved")
		return "The race is running, yet the rival was not recovered."
	case x.e.Event == race.Restart && x.after.MenuOpen:
		x.blameOmission()
		x.see("menu_open")
		return "The restart left the menu open."
	case x.e.Event == race.Restart:
		s = x.after
	}
	for gate := range policy.SampleGate {
		if (owedGates(x.policy, s) &^ s.Gates).Open(gate) {
			x.blameGate(gate, s)
			return fmt.Sprintf("The player must be able to race, yet the %s gate is shut.", gate)
		}
	}
	switch {
	case x.e.Neutralised:
		x.blameSteps(policy.Neutralise)
		return "The player must be able to race, yet the car was stopped."
	case !x.e.ClockRan:
		x.blameOmission()
		x.see("clock_ran")
		return "The player must be able to race, yet the clock did not run."
	case !s.Gates.Open(policy.SampleGate):
		x.blameGate(policy.SampleGate, s)
	default:
		x.blameGate(policy.CheckpointGate, s)
	}
	x.see("scored")
	return "The car crossed the checkpoint without an interruption, and did not score."
}

func (x *lastStep) partialRestart() string {
	if x.e.Event == race.AbortedRestart {
		return x.unsavedRestart()
	}
	x.blameOmission()
	switch {
	case !x.e.RaceReset:
		x.see("race_reset")
		return "The restart did not reset the race."
	case !x.e.RivalMoved:
		x.see("rival_moved")
		return "The restart did not send the rival to the grid."
	}
	x.see("teleported")
	return "The restart did not send the player's car to the grid."
}

// unsavedRestart explains a restart that did something although the career save failed.
func (x *lastStep) unsavedRestart() string {
	acted := slices.IndexFunc(x.passage.Steps, func(v race.Visit) bool { return v.Fate == game.Ran && v.Step.Op > policy.Clear })
	if latches := x.changedLatches(); acted < 0 && latches != nil {
		x.blameWrites(latches)
		return "The career save failed, and the restart changed " + x.ownWords(latches) + " all the same."
	}
	if acted >= 0 && slices.ContainsFunc(x.passage.Steps, func(v race.Visit) bool { return v.Fate == game.Stopped }) {
		x.blame(x.passage.Steps[acted].Note()) // it comes before the step that should have prevented it
	}
	x.blameOmission()
	return "The career save failed, and the restart went ahead in whole or in part."
}

func (x *lastStep) wrongPause() string {
	x.blameSteps(policy.PauseWorld, policy.UnpauseWorld)
	if x.causes == nil {
		x.blameOmission()
	}
	if x.e.Refused {
		x.see("asked_pause", "asked_unpause")
		return "The game asked the engine to pause or unpause, in a step that gave no reason to."
	}
	x.see("world_paused")
	if x.after.WorldPaused {
		return "The world is paused, and after this step it should be running."
	}
	return "The world is running, and after this step it should be paused."
}

func (x *lastStep) wrongWarning() string {
	x.passage = &race.Passage{} // the warning is judged after the step
	x.blameGate(policy.WarningGate, x.after)
	x.see(policy.WarningGate.String())
	switch {
	case x.after.Gates.Open(policy.WarningGate):
		return "The restart warning shows, although the car is placed."
	case x.after.Placed():
		return "No restart warning shows, although the restart has not been answered."
	}
	return "No restart warning shows, although the possessed pawn is not placed."
}

func (x *lastStep) deadEnd() string {
	const lead = "From here no order of events lets the player race again. At the end, "
	var shut []string
	for gate := range policy.SampleGate {
		if (racingGates &^ x.after.Gates).Open(gate) {
			shut = append(shut, gate.String())
		}
	}
	if shut == nil {
		return lead + whyDenied(x.after) + "."
	}
	return lead + "the " + list(shut) + " " + english.PluralWord(len(shut), "gate is", "gates are") + " shut."
}
