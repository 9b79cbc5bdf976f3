package policy

import (
	"fmt"
	"strings"
)

// An Op is what a [Step] does.
type Op uint8

// The operations. [Vocabulary] gives their names and meanings.
const (
	Require Op = iota // these five are the language's own
	Run
	SwitchTo
	Set
	Clear

	RequestPlacement
	Acknowledge
	AssumePlaced
	ResetGuard
	ForgetPawn
	BindMovedPawn
	BindPossessedPawn
	MoveToGrid
	ResetRace

	StageFee
	CommitStaged
	SettleFee
	ChargeFee
	NewRecoveryTag
	MoveToLanding
	MoveRival

	NewEpoch
	NewRevision
	ForgetSample
	PauseWorld
	UnpauseWorld
	OpenMenu
	CloseMenu
	Neutralise

	SuspendHeat
	ResetHeat
	ClearEstimate
	SuspendRivalHeat
	ResetRivalHeat

	SampleHeat
	SampleEstimate
	CapSpeed
	LimitReverse

	// Format 2 adds these.
	AddPenalty
	Press
	opCount
)

type opInfo struct {
	Term    // the name has what follows it: "set LATCH"
	scope   Scope
	changes Facts
	canFail bool
	result  *Event
}

// step describes a step that changes no fact, cannot fail and has no result.
func step(name string, scope Scope, meaning string) opInfo {
	return opInfo{Term: Term{name, meaning}, scope: scope}
}

func (op opInfo) changing(facts ...Fact) opInfo {
	for _, f := range facts {
		op.changes.Add(f, true)
	}
	return op
}

func (op opInfo) refusable() opInfo {
	op.canFail = true
	return op
}

// reportedBy gives the step a result. Its handler may run at once, and change anything.
func (op opInfo) reportedBy(result Event) opInfo {
	op.result, op.changes = &result, Facts{^uint64(0), ^uint64(0)}
	return op
}

var guardFacts = []Fact{GuardInitial, GuardAwaiting, GuardRejected, GuardVerified}

// ops declares every step. Package game carries them out, and tests that each changes no
// more than it says here.
var ops = [opCount]opInfo{
	Require:  step("require EXPR", anywhere, "end this handler unless the expression holds"),
	Run:      step("run HANDLER", anywhere, "run another handler, then go on"),
	SwitchTo: step("switch_to HANDLER", anywhere, "run another handler in place of the rest of this one"),
	Set:      step("set LATCH", inGameMode, "make a latch true"),
	Clear:    step("clear LATCH", inGameMode, "make a latch false"),

	RequestPlacement:  step("request_placement", inGameMode, "make the guard wait for a result, and start a new attempt tag").changing(append(guardFacts, CurrentAttempt)...),
	Acknowledge:       step("acknowledge", in(OnPlacementResult), "give the guard the result: verified or rejected, if it is waiting").changing(guardFacts...),
	AssumePlaced:      step("assume_placed", inGameMode, "tell a waiting guard that the car is placed, whatever happened").changing(guardFacts...),
	ResetGuard:        step("reset_guard", inGameMode, "put the guard back to initial-spawn").changing(guardFacts...),
	ForgetPawn:        step("forget_pawn", inGameMode, "drop the weak handle").changing(SameAddress, SamePawn),
	BindMovedPawn:     step("bind_moved_pawn", in(OnPlacementResult), "point the weak handle at the pawn that the result is about").changing(SameAddress, SamePawn),
	BindPossessedPawn: step("bind_possessed_pawn", inGameMode, "point the weak handle at the pawn possessed now").changing(SameAddress, SamePawn),
	MoveToGrid:        step("move_to_grid", in(OnRestart), "teleport the car to the grid and verify it; the result goes to placement_result").reportedBy(OnPlacementResult),
	ResetRace:         step("reset_race", inGameMode, "reset the clock, laps, fees and recovery count").changing(Finished),

	StageFee:       step("stage_fee", in(OnRecover, OnRecoveryResult), "charge the fee to a copy of the race; end this handler if it is refused").refusable(),
	CommitStaged:   step("commit_staged", in(OnRecover, OnRecoveryResult), "replace the race with the staged copy, if there is one").changing(Finished),
	SettleFee:      step("settle_fee", in(OnRecover, OnRecoveryResult), "charge the live race the fee that was staged, if one was; rounding cannot refuse it"),
	ChargeFee:      step("charge_fee", inGameMode, "charge the fee to the live race; end this handler if it is refused").refusable(),
	NewRecoveryTag: step("new_recovery_tag", inGameMode, "start a new recovery tag: earlier recovery results are no longer current").changing(CurrentAttempt),
	MoveToLanding:  step("move_to_landing", in(OnRecover), "teleport the car to its landing and verify it; the result goes to recovery_result").reportedBy(OnRecoveryResult),
	MoveRival:      step("move_rival", inGameMode, "teleport the rival, ignoring the outcome"),

	NewEpoch:     step("new_epoch", inGameMode, "advance the session epoch"),
	NewRevision:  step("new_revision", inGameMode, "advance the possessed pawn's teleport revision"),
	ForgetSample: step("forget_sample", inGameMode, "make the checkpoint forget its last sample"),
	PauseWorld:   step("pause_world", inGameMode, "ask the engine to pause, unless it has; it may refuse").changing(WorldPaused),
	UnpauseWorld: step("unpause_world", inGameMode, "ask the engine to unpause, if it is paused; it may refuse").changing(WorldPaused),
	OpenMenu:     step("open_menu", inGameMode, "show the menu").changing(MenuOpen),
	CloseMenu:    step("close_menu", inGameMode, "hide the menu").changing(MenuOpen),
	Neutralise:   step("neutralise", inGameMode, "zero the possessed car's inputs and motion"),

	SuspendHeat:      step("suspend_heat", inGameMode, "stop sampling the player's brake heat until the next valid frame; the heat is kept"),
	ResetHeat:        step("reset_heat", inGameMode, "suspend the possessed car's brake heat and put it back to heat.ambient"),
	ClearEstimate:    step("clear_estimate", inGameMode, "forget the player's braking estimate and its baseline"),
	SuspendRivalHeat: step("suspend_rival_heat", inGameMode, "suspend_heat, for the rival"),
	ResetRivalHeat:   step("reset_rival_heat", inGameMode, "reset_heat, for the rival"),

	SampleHeat:     step("sample_heat", in(OnCarDriven), "heat and cool the car's service brake by this frame; an invalid frame suspends it"),
	SampleEstimate: step("sample_estimate", in(OnCarDriven), "give the car's braking estimate this frame; an implausible one clears it"),
	CapSpeed:       step("cap_speed", in(OnCarDriven), "apply the overall speed cap, times upgrades; bad input neutralises the car"),
	LimitReverse:   step("limit_reverse", in(OnCarDriven), "cap the velocity against the car's heading; bad input neutralises the car"),

	AddPenalty: step("add_penalty", inGameMode, "add a time penalty, which is no recovery fee, to the live clock; end this handler if it is refused").refusable(),
	Press:      step("press KEY", inOwnEvent, "do all that the player's key does: restart, recover or pause_key"),
}

func (o Op) String() string {
	name, _, _ := strings.Cut(ops[o].Name, " ")
	return name
}

// Changes returns the facts that the step can change for the steps after it, apart
// from the latch of a [Set] or a [Clear].
func (o Op) Changes() Facts { return ops[o].changes }

// CanFail reports whether the game can refuse the step, which ends its handler.
func (o Op) CanFail() bool { return ops[o].canFail }

// Result returns the event that reports the outcome of a move.
func (o Op) Result() (result Event, ok bool) {
	if o >= opCount || ops[o].result == nil {
		return 0, false
	}
	return *ops[o].result, true
}

// MaxPauseCalls is the most pause_world and unpause_world steps that one event can go
// through. The engine's answer to each is a choice that the search must try both ways.
const MaxPauseCalls = 8

// forbid is the game's [lang.Vocabulary.Forbid].
func forbid(event, step int, earlier []int) string {
	e, op := Event(event), Op(step)
	_, moves := op.Result()
	switch {
	case e == OnCarDriven && ops[op].scope == inGameMode:
		return fmt.Sprintf("%s has no meaning in the %s event, which runs for each car and can change only that car: use it in another handler", op, e)
	case op == Press && earlier[op] > 0:
		return "this event has a second press: a step presses one key once, so join the conditions with ||, or make it two events"
	case moves && earlier[op] > 0 && ops[op].scope&in(e) != 0:
		return fmt.Sprintf("the %s event has a second %s: an event moves the car once, so join the conditions with ||", e, op)
	case (op == PauseWorld || op == UnpauseWorld) && earlier[PauseWorld]+earlier[UnpauseWorld] == MaxPauseCalls:
		return fmt.Sprintf("one event can have up to %d pause_world and unpause_world steps: remove some", MaxPauseCalls)
	}
	return ""
}
