package rules

// Guard decides whether the car may race after a restart. A game starts at
// InitialSpawn, and nothing leads back there. The zero value is a rejection.
type Guard uint8

// The states of a Guard.
const (
	RejectedPlacement Guard = iota // the latest restart did not place the car
	InitialSpawn                   // there has been no restart
	AwaitingPlacement              // a restart has asked for a move and has no answer yet
	VerifiedPlacement              // the latest restart placed the car
)

var guardNames = [...]string{"rejected-placement", "initial-spawn", "awaiting-placement", "verified-placement"}

// String returns the state's name in recorded calls, such as "initial-spawn".
func (g Guard) String() string { return nameOf(guardNames[:], g) }

// Request begins a restart, which ends any earlier authorization.
func (g *Guard) Request() { *g = AwaitingPlacement }

// Result answers the pending request and reports whether it is now verified.
// With no request pending it changes nothing and returns false.
func (g *Guard) Result(verified bool) bool {
	if *g != AwaitingPlacement {
		return false
	}
	*g = RejectedPlacement
	if verified {
		*g = VerifiedPlacement
	}
	return verified
}

// CanRace reports whether the possessed pawn may race: any pawn before the
// first restart, and after it only the pawn whose placement was verified.
func (g Guard) CanRace(samePawn bool) bool {
	return g == InitialSpawn || g == VerifiedPlacement && samePawn
}
