package braking

import (
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/model"
)

// Alike reports whether two policies that have met the same events brake alike:
// whether a and b agree in all of [Behaviour].
func Alike(a, b *State) bool {
	return a.Cars == b.Cars && a.HUD == b.HUD && a.Effects.HeatAfter == b.Effects.HeatAfter && a.Effects.Got == b.Effects.Got
}

// Together reports whether a and b agree in who may race and in what the engine
// was made to do. This model lets results and pawns come more freely than they
// can, so whether such a difference is real is for the race model to say.
func Together(a, b *State) bool {
	return a.Gates == b.Gates && a.Truth == b.Truth && a.WorldPaused == b.WorldPaused && a.Healthy == b.Healthy && a.Finished == b.Finished &&
		a.MenuOpen == b.MenuOpen
}

// HandlesMayDiffer reports whether the policies may hold different pawns after the step
// that led to a and b, given whether they might before it.
func HandlesMayDiffer(a, b *State, before bool) bool {
	same := a.Pawn == boundPawn && b.Pawn == boundPawn || !a.hasHandle && !b.hasHandle
	return !same && game.HandlesMayDiffer(a.Effects.binding, b.Effects.binding, before)
}

// ByHandle returns the pairs of different actions that one event can be to m's policy
// and to the one beside it while [HandlesMayDiffer]: a pawn that one has bound may be any
// pawn to the other.
func (m *Model) ByHandle() [][2]string {
	var pairs [][2]string
	for _, c := range m.listed().all {
		for _, relation := range product(pawns) {
			if theirs := *c; c.event == Possess && !c.has(relation) {
				theirs.words = c.words&^pawns | relation
				pairs = append(pairs, [2]string{c.name(), theirs.name()})
			}
		}
	}
	return pairs
}

// Behaviour returns a field for each thing that [Alike] compares.
func Behaviour() []model.Field[State] {
	l := &fieldList{}
	for d, prefix := range [...]string{Player: "", Rival: "rival_"} {
		l.Text(prefix+"heat", "", heatNames[:], func(s *State) string { return s.Cars[d].Heat.String() })
		l.Bool(prefix+"heat_sampled", "", func(s *State) bool { return s.Cars[d].Sampling })
		l.Text(prefix+"estimate", "", estimateNames[:], func(s *State) string { return s.Cars[d].Estimate.String() })
		l.Add(prefix+"heat_level", "", nil, func(s *State) model.Value { return model.Float(s.Effects.HeatAfter[d]) })
	}
	for layout, prefix := range layoutPrefixes {
		l.Bool(prefix+"heat_warning", "", func(s *State) bool { return s.HUD.Warns(Layout(layout)) })
		l.Bool(prefix+"estimate_readout", "", func(s *State) bool { return s.HUD.Reads(Layout(layout)) })
	}
	l.Bool("heat_high", "", func(s *State) bool { return s.Effects.Got.Warns })
	l.outcomeFields()
	return l.All
}
