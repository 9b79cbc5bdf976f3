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

	// The hooks, which format 2 adds. A frame ends with those that apply, in this order.
	OnGateScored
	OnRaceFinished
	OnFrame
	eventCount

	firstHook = OnGateScored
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

	OnGateScored:   {"gate_scored", "a frame has scored a checkpoint"},
	OnRaceFinished: {"race_finished", "that checkpoint has finished the race"},
	OnFrame:        {"frame", "any frame ends, even one in which the race stands still"},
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

// place returns where the gate stands, which settles what it can read.
func (o Output) place() Scope {
	switch o {
	case CheckpointGate:
		return inCheckpoint
	case HeatWarningGate, ReadoutGate:
		return inHUD
	}
	return inGates
}
