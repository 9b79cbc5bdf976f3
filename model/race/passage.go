package race

import (
	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/machine/narrate"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A Passage is the way that one step took through the policy.
type Passage struct {
	policy *policy.Policy
	own    packed.Memory // before the step
	// Handler is the first that the step started, or nil.
	Handler *policy.Handler
	Steps   []Visit
	Gates   []Reading
	calls   []narrate.Made
}

// A Visit is one policy step that was reached. If the policy has features, the Step has only
// its Op, its Text and its Action.
type Visit struct {
	Step  *policy.Step
	Fate  game.Fate
	facts policy.Facts
	// These two are for a policy with features: see [narrate.Ground] for the second.
	note   model.Note
	ground string
	// unavoidable: the step was refused, and the world had no say in it.
	unavoidable bool
}

// A Reading is one gate that a frame read.
type Reading struct {
	Gate  policy.Output
	Open  bool
	Facts policy.Facts
}

// Follow takes the named action, which must be possible in s, on a copy of s,
// and returns its way through the policy.
func (m *Model) Follow(s *State, name string) *Passage {
	p := &Passage{policy: m.policy, own: s.Own}
	c, ok := m.choiceNamed(name)
	if !ok {
		return p
	}
	if c.own != nil {
		p.Handler = OwnHandler(m.policy, c.own)
	} else if c.event == Deliver {
		p.Handler = m.policy.On(s.inFlight[c.slot(s)].event())
	} else if started := handled(m.policy, c); started != nil && !(c.event.IsFrame() && s.Gates.Open(policy.MotorGate)) {
		p.Handler = m.policy.On(started[0])
	}
	m.watch(*s, c, p.Watcher(), p.Visitor())
	return p
}

// watch makes choice c in s for the sake of those who follow it. Either may be nil.
func (m *Model) watch(s State, c *choice, watcher game.Watcher, visit func(packed.Visit)) {
	s.Effects = Effects{}
	m.apply(&action{choice: *c, index: -1, watcher: watcher, visit: visit}, &s)
}

// OwnHandler returns the name and the place of the handler of one of p's own events or results, or
// nil if it has none. It is for this module's models.
func OwnHandler(p *policy.Policy, t *packed.Trigger) *policy.Handler {
	if e, found := p.Find(policy.HandlerTable + "." + t.Label.Name); found {
		return &policy.Handler{Name: t.Label.Name, At: e.At}
	}
	return nil
}

// Visitor is [Passage.Watcher] for the steps of a policy with features. It is for this module's models.
func (p *Passage) Visitor() func(packed.Visit) {
	return func(v packed.Visit) {
		step := &policy.Step{Op: policy.Op(v.Step.Op), Text: v.Step.Text, Action: v.Step.Action}
		made := Visit{Step: step, note: narrate.StepNote(v)}
		switch {
		case v.Refused:
			made.Fate, made.unavoidable, p.Steps = game.Stopped, narrate.Unavoidable(v), p.Steps[:len(p.Steps)-1]
		case !v.Ran && step.Op == policy.Require:
			made.Fate = game.Stopped
		case !v.Ran:
			made.Fate = game.Skipped
		}
		if v.Ran && v.Step.Op == lang.MakeCall {
			p.calls = append(p.calls, narrate.MadeBy(v))
		}
		if !v.Refused && v.Step.When != nil {
			made.ground = narrate.Ground(v.View, v.Step.When)
		}
		p.Steps = append(p.Steps, made)
	}
}

// Ground returns a condition that held, and settled the step's own. It is empty for a step
// that has none, or unless the policy has features.
func (v Visit) Ground() string { return v.ground }

// ExplainGate points at the part of p that gives a gate its value. own is zero unless p has
// features. It is for this module's models.
func ExplainGate(p *policy.Policy, gate policy.Output, own packed.Memory, facts policy.Facts) model.Note {
	if f := p.Features; f != nil {
		return narrate.GateNote(f.ViewOf(0, own, 0, facts), f.Machine.Host.Gates[gate])
	}
	return p.Output(gate).Explain(&facts)
}

// Watcher returns a watcher that adds what it is told to p.
func (p *Passage) Watcher() game.Watcher { return (*passageWatcher)(p) }

type passageWatcher Passage

func (p *passageWatcher) Step(step *policy.Step, facts policy.Facts, fate game.Fate) {
	p.Steps = append(p.Steps, Visit{Step: step, Fate: fate, facts: facts})
}

func (p *passageWatcher) Gate(gate policy.Output, facts policy.Facts, open bool) {
	p.Gates = append(p.Gates, Reading{gate, open, facts})
}

// Notes points at each gate that was read and each step that was reached.
func (p *Passage) Notes() []model.Note {
	notes := p.gateNotes()
	for _, v := range p.Steps {
		notes = append(notes, v.Note())
	}
	return notes
}

func (p *Passage) gateNotes() (notes []model.Note) {
	for _, r := range p.Gates {
		if r.Gate != policy.WarningGate || r.Open {
			notes = append(notes, ExplainGate(p.policy, r.Gate, p.own, r.Facts))
		}
	}
	return notes
}

// Note says what became of the step.
func (v Visit) Note() model.Note {
	if v.note.Text != "" {
		return v.note
	}
	step := v.Step
	note := model.Note{Span: step.Text.Span(), Role: model.Ran, Text: step.Action + " ran"}
	switch {
	case v.Fate == game.Skipped:
		note.Role, note.Text = model.Skipped, step.Action+" was skipped, because "+step.When.Reason(&v.facts)
	case v.Fate == game.Stopped && step.Op == policy.Require:
		note.Role, note.Text = model.Decided, "the handler ended here, because "+step.When.Reason(&v.facts)
	case v.Fate == game.Stopped:
		note.Role, note.Text = model.Decided, "the handler ended here, because the fee was refused"
	case step.Op == policy.Require:
		note.Text = "the handler went on, because " + step.When.Reason(&v.facts)
	}
	return note
}
