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

// A display is the value of every gate, for one view and one class of brakes.
type display struct {
	hud   HUD
	gates game.Gates
}

// updateGates sets the fields of s that follow from the others. The game has few
// distinct displays, so they are cached, and the coverage is told of each once.
func (m *Model) updateGates(s *State) {
	b, view := s.Cars[Player], s.view()
	brakes := uint64(s.Own)<<24 | uint64(b.Heat)<<16 | uint64(b.Estimate)<<8
	if b.Sampling {
		brakes++
	}
	shown := m.displays.Get(view, brakes, func() display { return display{m.hud(s), game.DecideWith(m.policy, view, s.Own)} })
	s.HUD, s.Gates = shown.hud, shown.gates
}

func (m *Model) hud(s *State) (hud HUD) {
	p := m.policy
	for l := range Layouts {
		facts := HUDFacts(p, s, l)
		m.coverage.record.Evaluate(&facts, nil)
		if m.opens(policy.HeatWarningGate, s, facts) {
			hud |= 1 << l
		}
		if m.opens(policy.ReadoutGate, s, facts) {
			hud |= 1 << (Layouts + l)
		}
	}
	return hud
}
