package race

import (
	"math/bits"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A late recovery result carries a staged copy of the race. The model has no clock,
// so it keeps only the gap between that copy and the live race: in driving time
// (behind, level or ahead) and in the number of fees. Frames have any length, so a
// copy that was ahead may be anywhere after one. Each gap is therefore the set of
// values that it can have, and the environment picks one at delivery.

// A gapSet holds values of "the copy's minus the live race's": bit v-minGap for each v.
type gapSet uint8

const (
	minGap    = -5
	maxFeeGap = 2

	behind, level, ahead = -1, 0, 1
)

// gaps returns the set of the values from low to high.
func gaps(low, high int8) gapSet { return gapSet(1<<(high-minGap+1) - 1<<(low-minGap)) }

func (g gapSet) has(v int8) bool { return g>>(v-minGap)&1 != 0 }
func (g gapSet) low() int8       { return int8(bits.TrailingZeros8(uint8(g))) + minGap }
func (g gapSet) high() int8      { return int8(bits.Len8(uint8(g))) - 1 + minGap }

// penalised returns a gap in time once the live race has got a penalty, which is time that
// it must not lose.
func (g gapSet) penalised() gapSet {
	if g.has(ahead) {
		return gaps(behind, ahead)
	}
	return gaps(behind, behind)
}

// A gapChoice is the environment's choice of one value in a [gapSet]. The zero value
// leaves it to the model.
type gapChoice struct {
	value  int8
	stated bool
}

// from returns the value of g that is nearest to p, or else usual.
func (p gapChoice) from(g gapSet, usual int8) int8 {
	if !p.stated {
		return usual
	}
	return min(max(p.value, g.low()), g.high())
}

// chosenGaps returns the gaps of the copy in result when c delivers it. Unless c says
// otherwise, the copy is not level if it need not be, and has the fewest fees.
func (c *choice) chosenGaps(result callback) (time, fees int8) {
	if result.time == 0 {
		return 0, 0
	}
	usual := result.time.high()
	if result.time.has(behind) {
		usual = behind
	}
	return c.time.from(result.time, usual), c.fees.from(result.fees, result.fees.low())
}

// choosesUnusualGaps reports whether each gap that c states is possible, and is not the usual one.
func (c *choice) choosesUnusualGaps(result callback) bool {
	time, fees := new(choice).chosenGaps(result)
	anew := func(p gapChoice, g gapSet, usual int8) bool { return !p.stated || g.has(p.value) && p.value != usual }
	return anew(c.time, result.time, time) && anew(c.fees, result.fees, fees)
}

// feeFloor returns a gap so low that committing the copy loses a fee, however many
// the result's handler then charges. Any lower gap looks the same to every property.
func feeFloor(p *policy.Policy) int8 {
	fewest := int8(-1)
	game.EachStep(p, p.On(policy.OnRecoveryResult), func(op policy.Op) {
		if op == policy.ChargeFee || op == policy.SettleFee {
			fewest = max(fewest-1, minGap)
		}
	})
	return fewest
}

// feeCeiling returns the gap in fees that stands for any higher one. Only where a fee
// is due does it matter whether the copy brings one or several.
func (f flags) feeCeiling() int8 {
	if f&(awaited|landed) == awaited|landed {
		return maxFeeGap
	}
	return 1
}

// updateGaps records how a step has moved the live race away from the copy that c carries.
func (m *Model) updateGaps(c *callback, r *response) {
	most := c.flags.feeCeiling()
	switch early, late := c.time.low(), c.time.high(); {
	case r.effects.RaceReset: // a copy has at least its own fee
		c.time, c.fees = gaps(level, ahead), gaps(1, most)
	case r.time > 0 && late == ahead, r.time < 0 && early == behind:
		c.time = gaps(behind, ahead)
	case r.time != 0:
		c.time = gaps(-r.time, -r.time)
	}
	if r.penalised {
		c.time = c.time.penalised()
	}
	low, high := c.fees.low(), c.fees.high()
	if low > m.minFeeGap {
		low -= r.effects.Fees
	}
	if high < most {
		high -= r.effects.Fees
	}
	c.fees = gaps(min(m.feeGap(int32(low)), most), min(m.feeGap(int32(high)), most))
}

// commitCopy records that the copy in slot i has replaced the live race. If its gap in fees
// stood for several, the other copies' gaps are now unknown.
func (m *Model) commitCopy(s *State, i int, r *response, unbounded bool) {
	for other := range s.pending() {
		if c := &s.inFlight[other]; unbounded && c.fees != 0 {
			c.fees = gaps(m.minFeeGap, c.flags.feeCeiling())
		}
	}
	s.inFlight[i].time, s.inFlight[i].fees = r.sent.time, r.sent.fees
}

func (m *Model) feeGap(n int32) int8 { return int8(min(max(n, int32(m.minFeeGap)), maxFeeGap)) }
