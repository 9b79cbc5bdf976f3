package rules

import "math"

// GameFee is the game's own price of a recovery, in seconds.
const GameFee = 5.0

// Readiness is what the recovery transaction asks of its caller.
type Readiness struct {
	CircuitReady bool
	Inactive     bool // paused, in the menu or latched
	DriverReady  bool
}

// Recover is the whole recovery transaction. It stages the fee, calls teleport
// once, and commits the staged copy only if teleport verified the move. If the
// game is not ready or the fee is refused, it never calls teleport.
//
// The commit replaces all of r, so whatever teleport changes in r is lost.
func (r *Race) Recover(fee float64, ready Readiness, teleport func() bool) bool {
	if !ready.DriverReady || !ready.CircuitReady || ready.Inactive {
		return false
	}
	staged, ok := r.Stage(fee)
	if !ok || !teleport() {
		return false
	}
	*r = staged
	return true
}

// Stage returns a copy of r with the fee charged, or r itself and false where
// Charge refuses.
func (r Race) Stage(fee float64) (Race, bool) {
	ok := r.Charge(fee)
	return r, ok
}

// Charge adds one recovery and its fee, or changes nothing and returns false.
//
// It refuses a finished race, a fee that is not finite and positive, a full or
// negative counter, an overflow, and a sum that rounds to less than the fee.
// The last happens on ordinary clocks: 3.2 + 5 - 3.2 is below 5 in doubles.
// The audit records what the clock really gained, which can exceed the fee.
func (r *Race) Charge(fee float64) bool {
	elapsed := r.Elapsed + fee
	return r.book(fee, elapsed, r.PenaltyTotal+(elapsed-r.Elapsed))
}

// Settle charges a fee that was accepted earlier, on a clock that has moved
// since. The car has already landed, so a refusal would make the recovery free:
// where only rounding stops Charge, Settle rounds up instead. It gives the same
// result as Charge whenever Charge succeeds, and refuses for every other reason.
func (r *Race) Settle(fee float64) bool {
	charged := r.Charge(fee)
	if charged {
		return true
	}
	elapsed := addRoundingUp(r.Elapsed, fee)
	total := addRoundingUp(r.PenaltyTotal, elapsed-r.Elapsed)
	return r.book(fee, elapsed, min(total, elapsed))
}

// book moves the clock and the audit to the given values, if they pay the whole fee.
func (r *Race) book(fee, elapsed, total float64) bool {
	charged := elapsed - r.Elapsed
	open := r.Running && fee > 0
	counts := r.Recoveries >= 0 && r.Recoveries < math.MaxInt32 && r.PenaltyCount < math.MaxInt32
	fits := fee <= math.MaxFloat64-r.Elapsed && finite(elapsed) &&
		charged <= math.MaxFloat64-r.PenaltyTotal && finite(total)
	paid := charged >= fee && total-r.PenaltyTotal >= charged && total <= elapsed
	if !(open && counts && fits && paid) {
		return false
	}
	r.Elapsed, r.PenaltyTotal = elapsed, total
	r.PenaltyCount++
	r.Recoveries++
	return true
}

// addRoundingUp returns a sum from which taking base leaves at least amount.
func addRoundingUp(base, amount float64) float64 {
	sum := base + amount
	if sum-base < amount {
		return math.Nextafter(sum, math.Inf(1))
	}
	return sum
}
