package latebrake

import (
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// promisedHeat judges by the promised numbers of brake heat.
type promisedHeat struct{ *rules.HeatModel }

var whose = [...]string{braking.Player: "player's", braking.Rival: "rival's"}

// sampled names the field that says whether a car's heat counts.
var sampled = [...]string{braking.Player: "heat_sampled", braking.Rival: "rival_heat_sampled"}

func staleEstimate(s *braking.State, _ *braking.Effects) *brakeFault {
	own, truth := s.Cars[braking.Player].Estimate, s.Truth.Estimate
	if own > truth {
		f := fault("The estimate has kept its baseline, although {}.", interruption(s))
		if own == braking.Live {
			f = fault("The estimate is live, although {}.", interruption(s))
		}
		return f.of("estimate.")
	}
	for l := range braking.Layouts {
		switch {
		case !s.HUD.Reads(l):
		case l&braking.Compact != 0:
			return fault("The braking distance shows on {}.", l).in(policy.ReadoutGate, l)
		case own != braking.Live:
			return fault("The braking distance shows, although the estimate is not live.").in(policy.ReadoutGate, l)
		}
	}
	return nil
}

func unsuspended(s *braking.State, _ *braking.Effects) *brakeFault {
	for d, b := range s.Cars {
		if b.Sampling && !s.Truth.Sampling[d] {
			return fault("The {} brake heat still counts, although {}.", whose[d], interruption(s)).of("heat.max_").seen(sampled[d])
		}
	}
	return nil
}

func (h promisedHeat) notKept(s *braking.State, e *braking.Effects) *brakeFault {
	if e.HookReset {
		return fault("A frame's hook changed the brake heat, with no restart.").by(policy.ResetHeat, policy.ResetRivalHeat)
	}
	if e.Drove {
		before, in := e.HeatBefore[e.Driver], &e.Input
		// A frame can be too short, or the brakes too cold, to show any cooling.
		if measured(e) && !in.ServiceBrake && (e.Got.Heat > before || e.Got.Heat == before && e.Promised.Heat < before) {
			return fault("The service brake is released, and the {} heat went from {} to {}.", whose[e.Driver], share(before), share(e.Got.Heat)).
				of("heat.cooling", "heat.airflow", "heat.ambient", "heat.max_")
		}
		return nil
	}
	for d, after := range e.HeatAfter {
		before := e.HeatBefore[d]
		switch {
		case !e.Restarted:
			if after != before {
				return fault("The {} brake heat went from {} to {}, with no driving and no restart.", whose[d], share(before), share(after)).
					of("heat.ambient").by(policy.ResetHeat, policy.ResetRivalHeat)
			}
		case after != h.Ambient && (d == int(braking.Rival) || s.Pawn != braking.NoPawn):
			return fault("The {} brakes are at {} heat after a restart, which must leave them at {}.", whose[d], share(after), share(h.Ambient)).of("heat.ambient")
		}
	}
	return nil
}

func (h promisedHeat) wrongAdvisory(s *braking.State, _ *braking.Effects) *brakeFault {
	b := s.Cars[braking.Player]
	level := b.Heat.Level(h.HeatModel)
	driving := s.Gates.Open(policy.MotorGate) // otherwise the HUD may hide them
	for l := range braking.Layouts {
		var f *brakeFault
		switch due := b.Sampling && level >= h.WarnAt && l == braking.Desktop; {
		case s.HUD.Warns(l) && l != braking.Desktop:
			f = fault("The heat warning shows on {}.", l)
		case s.HUD.Warns(l) && !b.Sampling:
			f = fault("The heat warning shows, although heat is suspended.")
		case s.HUD.Warns(l) && !due:
			f = fault("The heat warning shows at {} heat, and is promised only from {}.", share(level), share(h.WarnAt))
		case !s.HUD.Warns(l) && due && driving:
			f = fault("The brakes are at {} heat, and {} shows no warning.", share(level), l)
		case !s.HUD.Reads(l) && b.Estimate == braking.Live && l&braking.Compact == 0 && driving:
			return fault("The estimate is live, and {} does not show it.", l).in(policy.ReadoutGate, l)
		default:
			continue
		}
		return f.in(policy.HeatWarningGate, l).of("heat.warn")
	}
	return nil
}
