package rules

import "math"

// HeatModel holds the numbers of brake heat. Heat runs from Ambient to 1.
type HeatModel struct {
	Ambient       float64 // the heat of cold brakes
	WarnAt        float64 // the HUD warns from this heat on
	FadeAbove     float64 // braking weakens above this heat
	MinMultiplier float64 // what is left of the service brake at heat 1

	MaxFrameS   float64 // a longer frame is invalid
	MaxSpeedCMS float64 // a faster reading is invalid

	HeatAboveCMS float64 // braking heats only above this speed
	FullSpeedCMS float64 // heating and airflow grow with speed up to this one
	Gain         float64 // heat per second of braking at full speed
	Cooling      float64 // share of the heat above ambient that is lost per second at rest
	Airflow      float64 // further share lost per second at full speed

	// Resistances, as the share of the forward speed that is lost per second.
	ServiceRate, HandbrakeRate, CoastRate float64

	WarningRows int // the HUD needs this many text rows to warn
}

// GameHeat returns the game's own numbers.
func GameHeat() HeatModel {
	return HeatModel{
		Ambient: 0.20, WarnAt: 0.60, FadeAbove: 0.62, MinMultiplier: 0.74,
		MaxFrameS: 0.10, MaxSpeedCMS: 10000,
		HeatAboveCMS: 400, FullSpeedCMS: 5000, Gain: 0.115, Cooling: 0.04, Airflow: 0.04,
		ServiceRate: 7, HandbrakeRate: 4.2, CoastRate: 0.55,
		WarningRows: 28,
	}
}

// HeatFrame is one frame's reading. It has no handbrake, which never heats.
type HeatFrame struct {
	DT             float64
	ForwardSpeed   float64 // negative in reverse
	ServiceBrake   bool
	DrivingAllowed bool
}

// BrakeHeat is the state of one car's service brake.
type BrakeHeat struct {
	Heat  float64
	Valid bool // the latest frame was valid, and nothing has suspended sampling since
}

// NewBrakeHeat returns cold brakes that have seen no frame.
func NewBrakeHeat(m HeatModel) BrakeHeat { return BrakeHeat{Heat: m.Ambient} }

// Suspend stops sampling. It keeps the heat, which does not cool meanwhile.
func (b *BrakeHeat) Suspend() { b.Valid = false }

// Reset makes the brakes cold, as a restart does.
func (b *BrakeHeat) Reset(m HeatModel) { *b = NewBrakeHeat(m) }

// Observe heats and cools the brakes by one frame and reports whether the frame
// was valid. An invalid frame suspends, and leaves the heat as it was.
func (b *BrakeHeat) Observe(m HeatModel, f HeatFrame) bool {
	speed := math.Abs(f.ForwardSpeed)
	b.Valid = f.DrivingAllowed && f.DT > 0 && within(f.DT, m.MaxFrameS) && within(speed, m.MaxSpeedCMS)
	if !b.Valid {
		return false
	}
	pace := 1.0
	if speed < m.FullSpeedCMS {
		pace = speed / m.FullSpeedCMS
	}
	gain := 0.0
	if f.ServiceBrake && speed > m.HeatAboveCMS {
		gain = float64(m.Gain * pace)
	}
	loss := float64((m.Cooling + float64(m.Airflow*pace)) * (b.Heat - m.Ambient))
	b.Heat = min(max(b.Heat+float64(f.DT*(gain-loss)), m.Ambient), 1)
	return true
}

// Multiplier returns what is left of the service brake: 1 while sampling is
// suspended and up to FadeAbove, then falling evenly to MinMultiplier.
func (b BrakeHeat) Multiplier(m HeatModel) float64 {
	if !b.Valid || !(b.Heat > m.FadeAbove) {
		return 1
	}
	fade := min((b.Heat-m.FadeAbove)/(1-m.FadeAbove), 1)
	// The bound keeps rounding from taking full fade a last bit below the minimum.
	return max(1-float64((1-m.MinMultiplier)*fade), min(m.MinMultiplier, 1))
}

// Faded reports whether heat weakens the service brake now.
func (b BrakeHeat) Faded(m HeatModel) bool { return b.Multiplier(m) < 1 }

// Resistance returns the share of the forward speed that is lost per second.
// Heat weakens only the service brake, so with both brakes held the handbrake's
// rate is a floor.
func (b BrakeHeat) Resistance(m HeatModel, serviceBrake, handbrake bool) float64 {
	service := m.ServiceRate * b.Multiplier(m)
	switch {
	case serviceBrake && handbrake:
		return max(service, m.HandbrakeRate)
	case serviceBrake:
		return service
	case handbrake:
		return m.HandbrakeRate
	}
	return m.CoastRate
}

// HUD is the layout and the preferences of the player's display.
type HUD struct {
	Compact bool // the touch layout, which has no room for advisories
	Rows    int  // text rows that fit
	MPH     bool // imperial units
}

// Warns reports whether the HUD shows the heat warning.
func (b BrakeHeat) Warns(m HeatModel, h HUD) bool {
	return b.Valid && b.Heat >= m.WarnAt && !h.Compact && h.Rows >= m.WarningRows
}
