package policy

import (
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// Braking holds the numbers of brake heat, the speed caps and the braking estimate.
type Braking struct {
	Heat     rules.HeatModel
	Speed    rules.SpeedLimits
	Estimate rules.EstimateModel
}

// Braking returns the numbers that the policy gives the game's braking rules.
func (p *Policy) Braking() *Braking { return &p.braking }

// Heat returns the policy's numbers for brake heat.
func (p *Policy) Heat() rules.HeatModel { return p.braking.Heat }

// SpeedLimits returns the policy's speed caps.
func (p *Policy) SpeedLimits() rules.SpeedLimits { return p.braking.Speed }

// Estimate returns the policy's numbers for the braking estimate.
func (p *Policy) Estimate() rules.EstimateModel { return p.braking.Estimate }

// A brakingNumber is one field of [Braking], which makes two settings: the policy's
// own, such as heat.ambient, and the promised one, promises.heat_ambient.
type brakingNumber struct{ own, promised Setting }

// braking describes such a field. The promise's default is the game's own number.
func braking[T float64 | int | int32](key string, least, most float64, field func(*Braking) *T, meaning string) brakingNumber {
	n := brakingNumber{
		number(key, least, most, func(p *Policy) *T { return field(&p.braking) }, meaning),
		number("promises."+strings.Replace(key, ".", "_", 1), least, most, func(p *Policy) *T { return field(&p.Promises.Braking) }, "what "+key+" must be"),
	}
	n.promised.Default = new(float64(*field(&Braking{rules.GameHeat(), rules.GameSpeedLimits(), rules.GameEstimate()})))
	return n
}

const (
	maxSpeed   = 1e6  // cm/s, and as many cm/s² or m
	maxSeconds = 60   // of a frame, or of the time that a rule looks back
	maxRate    = 1000 // per second
	maxCount   = 1000
)

var brakingNumbers = []brakingNumber{
	braking("heat.ambient", 0, 1, func(b *Braking) *float64 { return &b.Heat.Ambient }, "the heat of cold brakes, where 1 is the most"),
	braking("heat.warn_at", 0, 1, func(b *Braking) *float64 { return &b.Heat.WarnAt }, "the heat from which heat_high is true"),
	braking("heat.fade_above", 0, 1, func(b *Braking) *float64 { return &b.Heat.FadeAbove }, "the heat above which the service brake weakens"),
	braking("heat.min_multiplier", 0, 1, func(b *Braking) *float64 { return &b.Heat.MinMultiplier }, "what is left of the service brake at heat 1"),
	braking("heat.max_frame_s", 0, maxSeconds, func(b *Braking) *float64 { return &b.Heat.MaxFrameS }, "the longest frame that is valid for heat"),
	braking("heat.max_speed_cm_s", 0, maxSpeed, func(b *Braking) *float64 { return &b.Heat.MaxSpeedCMS }, "the highest speed, either way, that is valid for heat"),
	braking("heat.heats_above_cm_s", 0, maxSpeed, func(b *Braking) *float64 { return &b.Heat.HeatAboveCMS }, "the speed above which braking heats"),
	braking("heat.full_speed_cm_s", 0, maxSpeed, func(b *Braking) *float64 { return &b.Heat.FullSpeedCMS }, "the speed up to which heating and airflow grow"),
	braking("heat.gain", 0, maxRate, func(b *Braking) *float64 { return &b.Heat.Gain }, "heat gained per second of braking at full speed"),
	braking("heat.cooling", 0, maxRate, func(b *Braking) *float64 { return &b.Heat.Cooling }, "the share of heat above ambient lost per second at rest"),
	braking("heat.airflow", 0, maxRate, func(b *Braking) *float64 { return &b.Heat.Airflow }, "the further share lost per second at full speed"),
	braking("heat.service_rate", 0, maxRate, func(b *Braking) *float64 { return &b.Heat.ServiceRate }, "the unfaded service brake's resistance, per second"),
	braking("heat.handbrake_rate", 0, maxRate, func(b *Braking) *float64 { return &b.Heat.HandbrakeRate }, "the handbrake's resistance, a floor when both are held"),
	braking("heat.coast_rate", 0, maxRate, func(b *Braking) *float64 { return &b.Heat.CoastRate }, "the resistance with neither brake held"),
	braking("heat.warning_rows", 0, maxCount, func(b *Braking) *int { return &b.Heat.WarningRows }, "the text rows from which hud_has_room is true"),

	braking("speed.arcade_forward_cm_s", 0, maxSpeed, func(b *Braking) *float64 { return &b.Speed.ArcadeForwardCMS }, "the overall cap in arcade handling, before upgrades"),
	braking("speed.simulation_forward_cm_s", 0, maxSpeed, func(b *Braking) *float64 { return &b.Speed.SimulationForwardCMS }, "the overall cap in simulation handling, before upgrades"),
	braking("speed.arcade_reverse_cm_s", 0, maxSpeed, func(b *Braking) *float64 { return &b.Speed.ArcadeReverseCMS }, "the cap on backward speed in arcade handling"),
	braking("speed.simulation_reverse_cm_s", 0, maxSpeed, func(b *Braking) *float64 { return &b.Speed.SimulationReverseCMS }, "the cap on backward speed in simulation handling"),

	braking("estimate.min_frame_s", 0, maxSeconds, func(b *Braking) *float64 { return &b.Estimate.MinFrameS }, "the shortest frame that the estimate takes"),
	braking("estimate.max_frame_s", 0, maxSeconds, func(b *Braking) *float64 { return &b.Estimate.MaxFrameS }, "the longest frame that the estimate takes"),
	braking("estimate.min_speed_cm_s", 0, maxSpeed, func(b *Braking) *float64 { return &b.Estimate.MinSpeedCMS }, "the lowest planar speed that the estimate takes"),
	braking("estimate.max_speed_cm_s", 0, maxSpeed, func(b *Braking) *float64 { return &b.Estimate.MaxSpeedCMS }, "the highest planar speed that the estimate takes"),
	braking("estimate.min_forward_share", 0, 1, func(b *Braking) *float64 { return &b.Estimate.MinForwardShare }, "the forward share of planar speed below which the car slides"),
	braking("estimate.forward_slack_cm_s", 0, maxSpeed, func(b *Braking) *float64 { return &b.Estimate.ForwardSlackCMS }, "how far forward speed may read above planar speed"),
	braking("estimate.min_deceleration_cm_s2", 0, maxSpeed, func(b *Braking) *float64 { return &b.Estimate.MinDecelerationCMS2 }, "the least deceleration that counts as braking"),
	braking("estimate.max_deceleration_cm_s2", 0, maxSpeed, func(b *Braking) *float64 { return &b.Estimate.MaxDecelerationCMS2 }, "the most that counts as braking and not as a crash"),
	braking("estimate.smoothing_s", 0, maxSeconds, func(b *Braking) *float64 { return &b.Estimate.SmoothingS }, "the time constant of the deceleration's filter"),
	braking("estimate.min_pairs", 1, maxCount, func(b *Braking) *int32 { return &b.Estimate.MinPairs }, "plausible pairs of frames in a row before the estimate is live"),
	braking("estimate.min_confirmed_s", 0, maxSeconds, func(b *Braking) *float64 { return &b.Estimate.MinConfirmedS }, "the time that those pairs must cover"),
	braking("estimate.max_distance_m", 0, maxSpeed, func(b *Braking) *float64 { return &b.Estimate.MaxDistanceM }, "the longest distance that the estimate gives"),
}

// IsBraking reports whether only the braking rules or their promises read the setting.
func (s Setting) IsBraking() bool {
	return slices.ContainsFunc(brakingNumbers, func(n brakingNumber) bool { return s.Key == n.own.Key || s.Key == n.promised.Key })
}
