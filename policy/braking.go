package policy

import (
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

// A brakingNumber is one field of [Braking]. It makes two settings: the policy's
// own, such as heat.ambient, and the promised one, promises.heat_ambient.
type brakingNumber struct {
	key         string
	least, most float64
	// field points at a float64, an int or an int32.
	field   func(*Braking) any
	meaning string
}

const (
	maxSpeed   = 1e6  // cm/s, and as many cm/s² or m
	maxSeconds = 60   // of a frame, or of the time that a rule looks back
	maxRate    = 1000 // per second
	maxCount   = 1000
)

var brakingNumbers = []brakingNumber{
	{"heat.ambient", 0, 1, func(b *Braking) any { return &b.Heat.Ambient }, "the heat of cold brakes, where 1 is the most"},
	{"heat.warn_at", 0, 1, func(b *Braking) any { return &b.Heat.WarnAt }, "the heat from which heat_high is true"},
	{"heat.fade_above", 0, 1, func(b *Braking) any { return &b.Heat.FadeAbove }, "the heat above which the service brake weakens"},
	{"heat.min_multiplier", 0, 1, func(b *Braking) any { return &b.Heat.MinMultiplier }, "what is left of the service brake at heat 1"},
	{"heat.max_frame_s", 0, maxSeconds, func(b *Braking) any { return &b.Heat.MaxFrameS }, "the longest frame that is valid for heat"},
	{"heat.max_speed_cm_s", 0, maxSpeed, func(b *Braking) any { return &b.Heat.MaxSpeedCMS }, "the highest speed, either way, that is valid for heat"},
	{"heat.heats_above_cm_s", 0, maxSpeed, func(b *Braking) any { return &b.Heat.HeatAboveCMS }, "the speed above which braking heats"},
	{"heat.full_speed_cm_s", 0, maxSpeed, func(b *Braking) any { return &b.Heat.FullSpeedCMS }, "the speed up to which heating and airflow grow"},
	{"heat.gain", 0, maxRate, func(b *Braking) any { return &b.Heat.Gain }, "heat gained per second of braking at full speed"},
	{"heat.cooling", 0, maxRate, func(b *Braking) any { return &b.Heat.Cooling }, "the share of heat above ambient lost per second at rest"},
	{"heat.airflow", 0, maxRate, func(b *Braking) any { return &b.Heat.Airflow }, "the further share lost per second at full speed"},
	{"heat.service_rate", 0, maxRate, func(b *Braking) any { return &b.Heat.ServiceRate }, "the unfaded service brake's resistance, per second"},
	{"heat.handbrake_rate", 0, maxRate, func(b *Braking) any { return &b.Heat.HandbrakeRate }, "the handbrake's resistance, a floor when both are held"},
	{"heat.coast_rate", 0, maxRate, func(b *Braking) any { return &b.Heat.CoastRate }, "the resistance with neither brake held"},
	{"heat.warning_rows", 0, maxCount, func(b *Braking) any { return &b.Heat.WarningRows }, "the text rows from which hud_has_room is true"},

	{"speed.arcade_forward_cm_s", 0, maxSpeed, func(b *Braking) any { return &b.Speed.ArcadeForwardCMS }, "the overall cap in arcade handling, before upgrades"},
	{"speed.simulation_forward_cm_s", 0, maxSpeed, func(b *Braking) any { return &b.Speed.SimulationForwardCMS }, "the overall cap in simulation handling, before upgrades"},
	{"speed.arcade_reverse_cm_s", 0, maxSpeed, func(b *Braking) any { return &b.Speed.ArcadeReverseCMS }, "the cap on backward speed in arcade handling"},
	{"speed.simulation_reverse_cm_s", 0, maxSpeed, func(b *Braking) any { return &b.Speed.SimulationReverseCMS }, "the cap on backward speed in simulation handling"},

	{"estimate.min_frame_s", 0, maxSeconds, func(b *Braking) any { return &b.Estimate.MinFrameS }, "the shortest frame that the estimate takes"},
	{"estimate.max_frame_s", 0, maxSeconds, func(b *Braking) any { return &b.Estimate.MaxFrameS }, "the longest frame that the estimate takes"},
	{"estimate.min_speed_cm_s", 0, maxSpeed, func(b *Braking) any { return &b.Estimate.MinSpeedCMS }, "the lowest planar speed that the estimate takes"},
	{"estimate.max_speed_cm_s", 0, maxSpeed, func(b *Braking) any { return &b.Estimate.MaxSpeedCMS }, "the highest planar speed that the estimate takes"},
	{"estimate.min_forward_share", 0, 1, func(b *Braking) any { return &b.Estimate.MinForwardShare }, "the forward share of planar speed below which the car slides"},
	{"estimate.forward_slack_cm_s", 0, maxSpeed, func(b *Braking) any { return &b.Estimate.ForwardSlackCMS }, "how far forward speed may read above planar speed"},
	{"estimate.min_deceleration_cm_s2", 0, maxSpeed, func(b *Braking) any { return &b.Estimate.MinDecelerationCMS2 }, "the least deceleration that counts as braking"},
	{"estimate.max_deceleration_cm_s2", 0, maxSpeed, func(b *Braking) any { return &b.Estimate.MaxDecelerationCMS2 }, "the most that counts as braking and not as a crash"},
	{"estimate.smoothing_s", 0, maxSeconds, func(b *Braking) any { return &b.Estimate.SmoothingS }, "the time constant of the deceleration's filter"},
	{"estimate.min_pairs", 1, maxCount, func(b *Braking) any { return &b.Estimate.MinPairs }, "plausible pairs of frames in a row before the estimate is live"},
	{"estimate.min_confirmed_s", 0, maxSeconds, func(b *Braking) any { return &b.Estimate.MinConfirmedS }, "the time that those pairs must cover"},
	{"estimate.max_distance_m", 0, maxSpeed, func(b *Braking) any { return &b.Estimate.MaxDistanceM }, "the longest distance that the estimate gives"},
}

// brakingSettings returns the policy's own braking settings, and the promised
// ones, whose defaults are the game's numbers.
func brakingSettings() (own, promised []Setting) {
	game := &Policy{braking: Braking{rules.GameHeat(), rules.GameSpeedLimits(), rules.GameEstimate()}}
	for _, n := range brakingNumbers {
		s := n.setting(n.key, n.meaning, (*Policy).Braking)
		promise := n.setting("promises."+strings.Replace(n.key, ".", "_", 1), "what "+n.key+" must be",
			func(p *Policy) *Braking { return &p.Promises.Braking })
		value := s.Number(game)
		promise.Default = &value
		own, promised = append(own, s), append(promised, promise)
	}
	return own, promised
}

func (n brakingNumber) setting(key, meaning string, of func(*Policy) *Braking) Setting {
	s := Setting{Key: key, Meaning: meaning, Min: n.least, Max: n.most}
	switch n.field(&Braking{}).(type) {
	case *float64:
		s.number = func(p *Policy) *float64 { return n.field(of(p)).(*float64) }
	case *int:
		s.Whole, s.integer = true, func(p *Policy) *int { return n.field(of(p)).(*int) }
	case *int32:
		s.Whole, s.count = true, func(p *Policy) *int32 { return n.field(of(p)).(*int32) }
	}
	return s
}

// IsBraking reports whether only the braking rules or their promises read the setting.
func (s Setting) IsBraking() bool {
	name := strings.TrimPrefix(s.Key, "promises.")
	for _, n := range brakingNumbers {
		if name == n.key || name == strings.Replace(n.key, ".", "_", 1) {
			return true
		}
	}
	return false
}
