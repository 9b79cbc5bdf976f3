package policy

import (
	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
)

// A Fact is something that an expression can read by name.
type Fact = bdd.Var

// Facts holds the value of every [Fact].
type Facts = bdd.Vars

// MaxLatches is the most latches that a policy can have.
const MaxLatches = 16

// The facts. [Vocabulary] gives their names and meanings.
const (
	GuardInitial Fact = iota
	GuardAwaiting
	GuardRejected
	GuardVerified
	HasPawn
	SameAddress
	SamePawn
	ChassisReady
	CircuitReady
	WorldPaused
	MenuOpen
	Finished
	// FirstLatch is the first of a policy's latches, in the order of their names.
	FirstLatch
)

// The facts that only some handlers and gates can read. A new fact that the game can read
// goes at the end of this list, whatever its kind: the numbers above are released.
const (
	CareerSaved Fact = FirstLatch + MaxLatches + iota
	CurrentAttempt
	Verified
	SampleSamePawn
	SampleSameRevision
	SampleSameEpoch
	HeatSampled
	HeatHigh
	EstimateLive
	CompactHUD
	HUDHasRoom
	endOfGameFacts
)

// The facts that the game reads fit in 64 bits, or this does not compile.
const _ = Restarted - endOfGameFacts

// Ground truth and effects, which only invariants can read.
const (
	Restarted Fact = 64 + iota
	Placed
	Answered
	Held
	InMenu
	Focused
	RaceOver
	RecoveryPending
	Interrupted
	MayRace
	MustRace

	RestartPressed
	RecoverPressed
	Ticked
	ClockRan
	MotorDrove
	RivalDrove
	Scored
	Neutralised
	Teleported
	CarMoved
	CarLanded
	FeeCharged
	TimeLost
	RaceReset
	RivalMoved
	AskedPause
	AskedUnpause
)

// FactKind says who can know a fact.
type FactKind string

// The kinds of fact.
const (
	Observed FactKind = "fact"   // the game can read it at any time
	Local    FactKind = "local"  // the game can read it in some handlers or gates
	Truth    FactKind = "truth"  // only the environment knows it
	Effect   FactKind = "effect" // what the latest step did
)

// FactInfo describes a [Fact].
type FactInfo struct {
	Fact    Fact
	Name    string
	Kind    FactKind
	Meaning string
	// Trigger marks an [Effect] that says only which event the step was. Any other is
	// the game's doing.
	Trigger bool
	scope   Scope
}

func observed(f Fact, name, meaning string) FactInfo {
	return FactInfo{f, name, Observed, meaning, false, anywhere}
}

func local(f Fact, name string, scope Scope, meaning string) FactInfo {
	return FactInfo{f, name, Local, meaning, false, scope}
}

func truth(f Fact, name, meaning string) FactInfo {
	return FactInfo{f, name, Truth, meaning, false, lang.Invariants}
}

func effect(f Fact, name, meaning string) FactInfo {
	return FactInfo{f, name, Effect, meaning, false, lang.Invariants}
}

func trigger(f Fact, name, meaning string) FactInfo {
	return FactInfo{f, name, Effect, meaning, true, lang.Invariants}
}

// facts declares every fact. Package game gives the value of those that the game can
// read, and the race model that of the others.
var facts = []FactInfo{
	observed(GuardInitial, "guard_initial", "no restart has been requested yet"),
	observed(GuardAwaiting, "guard_awaiting", "the guard waits for a placement result"),
	observed(GuardRejected, "guard_rejected", "the guard took a failed placement result"),
	observed(GuardVerified, "guard_verified", "the guard took a verified placement result"),
	observed(HasPawn, "has_pawn", "the player possesses a pawn"),
	observed(SameAddress, "same_address", "the possessed pawn has the address of the bound one, alive or not"),
	observed(SamePawn, "same_pawn", "the weak handle is alive and names the possessed pawn"),
	observed(ChassisReady, "chassis_ready", "the player possesses a pawn with healthy physics"),
	observed(CircuitReady, "circuit_ready", "the track passed its audit at start-up"),
	observed(WorldPaused, "world_paused", "the engine has paused the world"),
	observed(MenuOpen, "menu_open", "the game has its menu open"),
	observed(Finished, "finished", "race progress says that the last lap is done"),

	local(CareerSaved, "career_saved", in(OnRestart), "the career save before this restart succeeded, or none was due"),
	local(CurrentAttempt, "current_attempt", in(OnPlacementResult, OnRecoveryResult), "the result carries the latest attempt's tag"),
	local(Verified, "verified", in(OnPlacementResult, OnRecoveryResult), "the verifier accepted the teleport that the result reports"),
	local(SampleSamePawn, "sample_same_pawn", inCheckpoint, "the checkpoint's last sample is of the possessed pawn"),
	local(SampleSameRevision, "sample_same_revision", inCheckpoint, "that sample has the possessed pawn's teleport revision"),
	local(SampleSameEpoch, "sample_same_epoch", inCheckpoint, "that sample has the current session epoch"),
	local(HeatSampled, "heat_sampled", inHUD, "the player's latest frame was valid for heat, and nothing has suspended it since"),
	local(HeatHigh, "heat_high", inHUD, "the player's brake heat is at least heat.warn_at"),
	local(EstimateLive, "estimate_live", inHUD, "the player's braking estimate has enough pairs over enough time"),
	local(CompactHUD, "compact_hud", inHUD, "the HUD has the compact touch layout"),
	local(HUDHasRoom, "hud_has_room", inHUD, "at least heat.warning_rows rows of text fit"),

	truth(Restarted, "restarted", "a restart has happened"),
	truth(Placed, "placed", "no restart yet, or the latest one truly landed the pawn possessed now"),
	truth(Answered, "answered", "the latest restart's result has been delivered, or there was none"),
	truth(Held, "held", "the player paused or lost focus, and has not resumed"),
	truth(InMenu, "in_menu", "the player opened the menu and has not left it"),
	truth(Focused, "focused", "the game's window has focus"),
	truth(RaceOver, "race_over", "the finish line has scored since the latest restart"),
	truth(RecoveryPending, "recovery_pending", "a recovery waits for its result"),
	truth(Interrupted, "interrupted", "the car was not driven without a break since the checkpoint's last sample"),
	truth(MayRace, "may_race", "progress is allowed: placed, ready, healthy and not suspended"),
	truth(MustRace, "must_race", "progress is owed: may race, answered, and no hold left over"),

	trigger(RestartPressed, "restart_pressed", "the step was a restart request"),
	trigger(RecoverPressed, "recover_pressed", "the step was a RECOVER press"),
	trigger(Ticked, "ticked", "the step was a frame"),
	effect(ClockRan, "clock_ran", "driving time went up"),
	effect(MotorDrove, "motor_drove", "the player's motor applied force"),
	effect(RivalDrove, "rival_drove", "the rival drove"),
	effect(Scored, "scored", "a checkpoint scored"),
	effect(Neutralised, "neutralised", "the car's inputs and motion were zeroed"),
	effect(Teleported, "teleported", "the engine was asked to move the player's car"),
	effect(CarMoved, "car_moved", "a teleport truly moved the player's car"),
	effect(CarLanded, "car_landed", "a teleport truly landed it, within every promised tolerance"),
	effect(FeeCharged, "fee_charged", "the recovery fee, count or audit changed, other than by a reset"),
	effect(TimeLost, "time_lost", "the race was reset or driving time went down, other than by a restart"),
	effect(RaceReset, "race_reset", "the clock, laps, fees and count were reset"),
	effect(RivalMoved, "rival_moved", "the engine was asked to move the rival"),
	effect(AskedPause, "asked_pause", "the engine was asked to pause"),
	effect(AskedUnpause, "asked_unpause", "the engine was asked to unpause"),
}

// Possible returns the condition that every real combination of facts meets:
// the guard is in one state, and only a pawn that exists can be healthy or bound.
func Possible() Cond {
	oneState := bdd.Table(
		[]Cond{bdd.Is(GuardInitial), bdd.Is(GuardAwaiting), bdd.Is(GuardRejected), bdd.Is(GuardVerified)},
		func(states []bool) bool {
			n := 0
			for _, on := range states {
				if on {
					n++
				}
			}
			return n == 1
		})
	implies := func(a, b Fact) Cond { return bdd.Is(a).Not().Or(bdd.Is(b)) }
	return oneState.And(implies(SamePawn, SameAddress)).And(implies(SameAddress, HasPawn)).And(implies(ChassisReady, HasPawn))
}

// Restriction says where a [Local] fact can be read, as words to follow its
// meaning. It is empty for the other kinds.
func (f FactInfo) Restriction() string {
	if f.Kind != Local {
		return ""
	}
	return " (only in " + describe(f.scope) + ")"
}
