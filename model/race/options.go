package race

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/policy"
)

// An option is an argument of an action that is simply there or not.
type option uint8

const (
	late          option = 1 << iota // the result is not handled inside the call
	twice                            // it is, and a copy follows
	again                            // the delivered result stays in flight
	sameAddress                      // the new pawn takes the address of the last in its place
	broken                           // the pawn possessed has no physics
	otherRevision                    // the sampled pawn's revision differs from this one's
	more                             // in the abstraction: as many others like this pawn or result remain
)

// Each meaning is a clause that serves in a report and in an instruction.
var options = []struct {
	option
	name, meaning string
	events        []Event
}{
	{late, "late", "its result is held back", []Event{Restart, AbortedRestart, Recover}},
	{twice, "twice", "a copy of its result is held back", []Event{Restart, AbortedRestart, Recover}},
	{again, "again", "a copy stays on its way", []Event{Deliver}},
	{sameAddress, "same_address", "it takes the dead pawn's address", []Event{Spawn}},
	{broken, "broken", "its physics is broken", []Event{Possess}},
	{otherRevision, "other_revision", "its teleport revision differs from the sampled pawn's", []Event{Tick, Cross, Finish}},
	{more, "more", "there are more like it", nil},
}

func (c *choice) has(o option) bool { return c.options&o != 0 }

// modifiers returns the arguments of c after its first, but for its faults and the
// options in omit.
func (c *choice) modifiers(omit option) []policy.Term {
	var all []policy.Term
	for _, o := range options {
		if c.has(o.option &^ omit) {
			all = append(all, policy.Term{Name: o.name, Meaning: o.meaning})
		}
	}
	if c.addressOf != 0 {
		all = append(all, c.addressOf.term())
	}
	if c.time.stated {
		all = append(all, timeTerm(c.time.value))
	}
	if c.fees.stated {
		all = append(all, feesTerm(c.fees.value))
	}
	return all
}

func (h pawnRef) term() policy.Term {
	switch h {
	case ofPlaced:
		return policy.Term{Name: "placed_address", Meaning: "it takes the address of the placed pawn, which is long dead"}
	case ofHandle:
		return policy.Term{Name: "bound_address", Meaning: "it takes the address of the bound pawn, which is long dead"}
	}
	n := h - ofResult + 1
	return policy.Term{Name: fmt.Sprintf("result%d_address", n), Meaning: fmt.Sprintf("it takes the address of the long dead pawn that held-back result %d is about", n)}
}

func timeTerm(gap int8) policy.Term {
	return policy.Term{
		Name:    [...]string{"behind", "level", "ahead"}[gap-behind],
		Meaning: "its copy of the race has " + [...]string{"less driving time than", "just as much driving time as", "more driving time than"}[gap-behind] + " the live one",
	}
}

func feesTerm(gap int8) policy.Term {
	return policy.Term{Name: fmt.Sprintf("fees=%d", gap), Meaning: fmt.Sprintf("its copy's count of fees is %+d against the live race's", gap)}
}

// addDetail takes a spawn's address or a delivery's gap. It leaves c as it is if
// arg is neither, or repeats one.
func (c *choice) addDetail(arg string) {
	for h := ofPlaced; h < ofResult+policy.MaxCallbacks && c.event == Spawn; h++ {
		if h.term().Name == arg && c.addressOf == 0 {
			c.addressOf = h
		}
	}
	for gap := int8(minGap); gap <= maxFeeGap && c.event == Deliver; gap++ {
		switch {
		case feesTerm(gap).Name == arg && !c.fees.stated:
			c.fees = gapChoice{gap, true}
		case gap >= behind && gap <= ahead && timeTerm(gap).Name == arg && !c.time.stated:
			c.time = gapChoice{gap, true}
		}
	}
}
