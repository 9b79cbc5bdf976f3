package policy

// An Event is something that the game hands to the policy's handler of the same name.
type Event uint8

// The events. [Vocabulary] gives their names and meanings.
const (
	OnRestart Event = iota
	OnPlacementResult
	OnRecover
	OnRecoveryResult
	OnPauseKey
	OnMenuOpened
	OnMenuClosed
	OnFocusLost
	OnFocusGained
	OnPawnChanged
	OnDriveDenied
	OnRivalStuck
	// OnCarDriven changes only the car, so the race does not depend on it.
	OnCarDriven
	eventCount
)

// A Term is a name in the vocabulary, with a line of meaning.
type Term struct{ Name, Meaning string }

var events = [eventCount]Term{
	OnRestart:         {"restart", "the player asks for a restart"},
	OnPlacementResult: {"placement_result", "the result of move_to_grid arrives"},
	OnRecover:         {"recover", "the player presses RECOVER"},
	OnRecoveryResult:  {"recovery_result", "the result of move_to_landing arrives"},
	OnPauseKey:        {"pause_key", "the player presses the pause key, a toggle"},
	OnMenuOpened:      {"menu_opened", "the player opens the menu"},
	OnMenuClosed:      {"menu_closed", "the player closes the menu"},
	OnFocusLost:       {"focus_lost", "the window loses focus"},
	OnFocusGained:     {"focus_gained", "the window regains focus"},
	OnPawnChanged:     {"pawn_changed", "the player possesses another pawn, or none"},
	OnDriveDenied:     {"drive_denied", "a frame finds the motor gate shut for the possessed pawn"},
	OnRivalStuck:      {"rival_stuck", "the rival asks to be recovered"},
	OnCarDriven:       {"car_driven", "a frame drives a car, the player's or the rival's"},
}

func (e Event) String() string { return events[e].Name }

// An Output is a gate that the game reads.
type Output uint8

// The gates that the game reads.
const (
	ClockGate Output = iota
	RecoverGate
	MotorGate
	RivalGate
	SampleGate
	WarningGate
	// The gates from CheckpointGate on depend on more than the game's state: on the
	// crossing, or on the player's brakes and the HUD's layout.
	CheckpointGate
	HeatWarningGate
	ReadoutGate
	outputCount
)

var outputs = [outputCount]Term{
	ClockGate:       {"clock", "a frame advances the race clock"},
	RecoverGate:     {"recover", "RECOVER is on offer"},
	MotorGate:       {"motor", "a frame drives the player's car"},
	RivalGate:       {"rival", "a frame drives the rival"},
	SampleGate:      {"sample", "a frame leaves the checkpoint a position sample; otherwise it forgets its last"},
	WarningGate:     {"restart_warning", "the HUD shows the restart warning"},
	CheckpointGate:  {"checkpoint", "a crossing since the last sample scores"},
	HeatWarningGate: {"heat_warning", "the HUD shows the brake heat warning"},
	ReadoutGate:     {"estimate_readout", "the HUD shows the braking distance"},
}

func (o Output) String() string { return outputs[o].Name }

// An Op is what a [Step] does.
type Op uint8

// The operations. [Vocabulary] gives their names and meanings.
const (
	Require Op = iota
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
	opCount
)

type opInfo struct {
	name     string
	argument string // what follows the name, if anything
	scope    Scope
	meaning  string
}

var ops = [opCount]opInfo{
	Require:  {"require", "EXPR", anywhere, "end this handler unless the expression holds"},
	Run:      {"run", "HANDLER", anywhere, "run another handler, then go on"},
	SwitchTo: {"switch_to", "HANDLER", anywhere, "run another handler in place of the rest of this one"},
	Set:      {"set", "LATCH", inGameMode, "make a latch true"},
	Clear:    {"clear", "LATCH", inGameMode, "make a latch false"},

	RequestPlacement:  {"request_placement", "", inGameMode, "make the guard wait for a result, and start a new attempt tag"},
	Acknowledge:       {"acknowledge", "", in(OnPlacementResult), "give the guard the result: verified or rejected, if it is waiting"},
	AssumePlaced:      {"assume_placed", "", inGameMode, "tell a waiting guard that the car is placed, whatever happened"},
	ResetGuard:        {"reset_guard", "", inGameMode, "put the guard back to initial-spawn"},
	ForgetPawn:        {"forget_pawn", "", inGameMode, "drop the weak handle"},
	BindMovedPawn:     {"bind_moved_pawn", "", in(OnPlacementResult), "point the weak handle at the pawn that the result is about"},
	BindPossessedPawn: {"bind_possessed_pawn", "", inGameMode, "point the weak handle at the pawn possessed now"},
	MoveToGrid:        {"move_to_grid", "", in(OnRestart), "teleport the car to the grid and verify it; the result goes to placement_result"},
	ResetRace:         {"reset_race", "", inGameMode, "reset the clock, laps, fees and recovery count"},

	StageFee:       {"stage_fee", "", in(OnRecover, OnRecoveryResult), "charge the fee to a copy of the race; end this handler if it is refused"},
	CommitStaged:   {"commit_staged", "", in(OnRecover, OnRecoveryResult), "replace the race with the staged copy, if there is one"},
	SettleFee:      {"settle_fee", "", in(OnRecover, OnRecoveryResult), "charge the live race the fee that was staged, if one was; rounding cannot refuse it"},
	ChargeFee:      {"charge_fee", "", inGameMode, "charge the fee to the live race; end this handler if it is refused"},
	NewRecoveryTag: {"new_recovery_tag", "", inGameMode, "start a new recovery tag: earlier recovery results are no longer current"},
	MoveToLanding:  {"move_to_landing", "", in(OnRecover), "teleport the car to its landing and verify it; the result goes to recovery_result"},
	MoveRival:      {"move_rival", "", inGameMode, "teleport the rival, ignoring the outcome"},

	NewEpoch:     {"new_epoch", "", inGameMode, "advance the session epoch"},
	NewRevision:  {"new_revision", "", inGameMode, "advance the possessed pawn's teleport revision"},
	ForgetSample: {"forget_sample", "", inGameMode, "make the checkpoint forget its last sample"},
	PauseWorld:   {"pause_world", "", inGameMode, "ask the engine to pause, unless it has; it may refuse"},
	UnpauseWorld: {"unpause_world", "", inGameMode, "ask the engine to unpause, if it is paused; it may refuse"},
	OpenMenu:     {"open_menu", "", inGameMode, "show the menu"},
	CloseMenu:    {"close_menu", "", inGameMode, "hide the menu"},
	Neutralise:   {"neutralise", "", inGameMode, "zero the possessed car's inputs and motion"},

	SuspendHeat:      {"suspend_heat", "", inGameMode, "stop sampling the player's brake heat until the next valid frame; the heat is kept"},
	ResetHeat:        {"reset_heat", "", inGameMode, "suspend the possessed car's brake heat and put it back to heat.ambient"},
	ClearEstimate:    {"clear_estimate", "", inGameMode, "forget the player's braking estimate and its baseline"},
	SuspendRivalHeat: {"suspend_rival_heat", "", inGameMode, "suspend_heat, for the rival"},
	ResetRivalHeat:   {"reset_rival_heat", "", inGameMode, "reset_heat, for the rival"},

	SampleHeat:     {"sample_heat", "", in(OnCarDriven), "heat and cool the car's service brake by this frame; an invalid frame suspends it"},
	SampleEstimate: {"sample_estimate", "", in(OnCarDriven), "give the car's braking estimate this frame; an implausible one clears it"},
	CapSpeed:       {"cap_speed", "", in(OnCarDriven), "apply the overall speed cap, times upgrades; bad input neutralises the car"},
	LimitReverse:   {"limit_reverse", "", in(OnCarDriven), "cap the velocity against the car's heading; bad input neutralises the car"},
}

func (o Op) String() string { return ops[o].name }
