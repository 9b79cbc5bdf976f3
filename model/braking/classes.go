package braking

import (
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// Heat is a class of brake heat. The promised numbers say where each begins. If they
// make fade begin before the warning, the middle class has fade and no warning, and
// the last has both.
type Heat uint8

// The classes of heat.
const (
	Cool Heat = iota
	Warning
	Fading
)

var heatNames = [...]string{"cool", "warning", "fading"}

func (h Heat) String() string { return heatNames[h] }

// Level returns the heat that stands for a class: ambient for the cool one, and
// the middle of each other.
func (h Heat) Level(promised *rules.HeatModel) float64 {
	switch h {
	case Warning:
		return max(promised.Ambient, (promised.WarnAt+promised.FadeAbove)/2)
	case Fading:
		return max(promised.Ambient, (max(promised.WarnAt, promised.FadeAbove)+1)/2)
	}
	return promised.Ambient
}

func (d Driver) heatClass(level float64, promised *rules.HeatModel) Heat {
	warns, fades := level >= promised.WarnAt, level > promised.FadeAbove
	switch {
	case level <= promised.Ambient:
	case fades && (warns || d == Rival):
		return Fading
	case fades || warns && d == Player:
		return Warning
	}
	return Cool
}

// Estimate is a class of the braking estimate. A later one claims more.
type Estimate uint8

// The classes of the estimate.
const (
	NoBaseline Estimate = iota
	Counting
	Live
)

var estimateNames = [...]string{"no-baseline", "counting", "live"}

func (e Estimate) String() string { return estimateNames[e] }

// history returns the least estimate of a class, for a car that has been losing
// speed at the given rate and was at the given speed a frame ago.
func (e Estimate) history(speed, slowing float64, promised *rules.EstimateModel) rules.BrakeEstimate {
	switch e {
	case Counting:
		return rules.BrakeEstimate{Speed: speed, HasBaseline: true}
	case Live:
		return rules.BrakeEstimate{
			Speed: speed, Smoothed: slowing, Pairs: promised.MinPairs, Confirmed: promised.MinConfirmedS,
			HasBaseline: true, Live: true,
		}
	}
	return rules.BrakeEstimate{}
}

func estimateClass(e *rules.BrakeEstimate) Estimate {
	switch {
	case e.Live:
		return Live
	case e.HasBaseline:
		return Counting
	}
	return NoBaseline
}
