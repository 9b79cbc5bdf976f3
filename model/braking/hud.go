package braking

import (
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// A Layout is a class of displays: a set of the flags below.
type Layout uint8

// The layouts. Every state is shown on all four.
const (
	Desktop Layout = 0 // with just the promised number of rows
	Short   Layout = 1 // a row fewer
	Compact Layout = 2
	Layouts Layout = 4
)

func (l Layout) String() string {
	return [...]string{"the desktop HUD", "a desktop HUD that is a row too short", "the compact HUD", "a short compact HUD"}[l]
}

// HUD holds the value of the two HUD gates on each [Layout].
type HUD uint8

// Warns reports whether a layout shows the heat warning.
func (h HUD) Warns(l Layout) bool { return h>>l&1 != 0 }

// Reads reports whether a layout shows the braking distance.
func (h HUD) Reads(l Layout) bool { return h>>(Layouts+l)&1 != 0 }

// HUDFacts returns what the HUD's gates read in s.
func HUDFacts(p *policy.Policy, s *State, l Layout) policy.Facts {
	promised := &p.Promises.Braking
	hud := rules.HUD{Compact: l&Compact != 0, Rows: promised.Heat.WarningRows - int(l&Short)}
	brakes := s.Cars[Player].concrete(promised, 1, 1)
	return game.HUDFacts(p, s.view(), &brakes, hud)
}

// displays remembers the gates' values for the few views and brakes that the
// game has had. Each new one is a chance to note the value of the HUD's gates.
type displays struct {
	coverage *Coverage
	cache    game.ViewCache[display]
}

type display struct {
	hud   HUD
	gates game.Gates
}

func (d *displays) update(s *State) {
	b, view := s.Cars[Player], s.view()
	brakes := uint32(b.Heat)<<16 | uint32(b.Estimate)<<8
	if b.Sampling {
		brakes++
	}
	shown := d.cache.Get(view, brakes, func() display { return display{d.show(s), game.Decide(d.coverage.policy, view)} })
	s.HUD, s.Gates = shown.hud, shown.gates
}

func (d *displays) show(s *State) (hud HUD) {
	p := d.coverage.policy
	for l := range Layouts {
		facts := HUDFacts(p, s, l)
		d.coverage.noteGates(&facts)
		if p.Output(policy.HeatWarningGate).Expr.Cond.Holds(&facts) {
			hud |= 1 << l
		}
		if p.Output(policy.ReadoutGate).Expr.Cond.Holds(&facts) {
			hud |= 1 << (Layouts + l)
		}
	}
	return hud
}
