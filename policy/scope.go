package policy

import (
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

// A Scope is a set of places in a policy.
type Scope = lang.Scope

// The places that are not events. Each [Event] is a place too, with the bit of its number.
const (
	inOwnEvent Scope = 1 << (iota + eventCount)
	_                // the result of a policy's own call
	inGates          // the gates that the game reads, other than those below
	inCheckpoint
	inHUD // the heat_warning and estimate_readout gates

	anywhere = lang.Anywhere
	// inGameMode leaves out car_driven, whose steps can change only the car.
	inGameMode = anywhere &^ (1 << OnCarDriven)
)

// Every place has a bit of its own, or this does not compile.
const _ = lang.Invariants - inHUD - 1

func in(events ...Event) (s Scope) {
	for _, e := range events {
		s |= 1 << e
	}
	return s
}

// describe names the places of a scope, for a message.
func describe(s Scope) string {
	var names []string
	for e := range eventCount {
		if s&in(e) != 0 {
			names = append(names, e.String())
		}
	}
	if s&inOwnEvent != 0 {
		names = append(names, "the handler of an event of your own")
	}
	if s&inCheckpoint != 0 {
		names = append(names, "the checkpoint gate")
	}
	if s&inHUD != 0 {
		names = append(names, "the heat_warning and estimate_readout gates")
	}
	if s&lang.Invariants != 0 {
		names = append(names, "[invariants], since the game itself cannot see it")
	}
	return strings.Join(names, " and ")
}
