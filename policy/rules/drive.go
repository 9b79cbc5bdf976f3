package rules

// Drive is what a pawn knows when it decides whether to run its motor. The
// fields are in the game's order, and a caller that forgets a permission is denied.
type Drive struct {
	HasAuthoritativeMode  bool
	CircuitReady          bool
	MenuOpen              bool
	EnginePaused          bool
	FocusSuspended        bool
	RaceFinished          bool
	RestartPlacementReady bool
}

// DriveDecision is DriveAllowed or the reason for a denial.
type DriveDecision uint8

// The drive decisions, in their order of precedence.
const (
	DriveNoAuthoritativeMode DriveDecision = iota
	DrivePlacementUnverified
	DriveCircuitNotReady
	DriveFocusSuspended
	DriveMenuOpen
	DriveEnginePaused
	DriveRaceFinished
	DriveAllowed
)

var driveNames = [...]string{
	"no-authoritative-mode", "restart-placement-unverified", "circuit-not-ready", "focus-suspended",
	"menu-open", "engine-paused", "race-finished", "allowed",
}

// String returns the decision's name in recorded calls, such as "menu-open".
func (d DriveDecision) String() string { return nameOf(driveNames[:], d) }

// Decide returns the first reason to deny the motor. Exactly one of the 128
// combinations of fields gives DriveAllowed.
func (d Drive) Decide() DriveDecision {
	switch {
	case !d.HasAuthoritativeMode:
		return DriveNoAuthoritativeMode
	case !d.RestartPlacementReady:
		return DrivePlacementUnverified
	case !d.CircuitReady:
		return DriveCircuitNotReady
	case d.FocusSuspended:
		return DriveFocusSuspended
	case d.MenuOpen:
		return DriveMenuOpen
	case d.EnginePaused:
		return DriveEnginePaused
	case d.RaceFinished:
		return DriveRaceFinished
	}
	return DriveAllowed
}
