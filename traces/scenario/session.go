package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/latebrake-tools/modelcheck/internal/query"
	"github.com/latebrake-tools/modelcheck/internal/syntax"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// A Failure is a line that is well formed, but that the machine does not bear out.
// Every other error of this package is a fault in the scenario's text.
type Failure struct {
	At      model.Span `json:"at"`
	Message string     `json:"message"`
	// Property is set if the failure is that a property broke.
	Property *invariants.Info `json:"property,omitempty"`
	// ModelError is set if the model itself failed, as by a panic.
	ModelError bool `json:"model_error,omitempty"`
}

func (f *Failure) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", f.At.File, f.At.Line, f.At.Column, f.Message)
}

func (l Line) failf(format string, args ...any) *Failure {
	return &Failure{At: l.At, Message: fmt.Sprintf(format, args...)}
}

func (l Line) modelError(message string) *Failure {
	return &Failure{At: l.At, Message: message, ModelError: true}
}

// A Session runs one line at a time. It is not safe for concurrent use.
type Session struct {
	player  player
	enabled func() ([]Action, error)
	props   []invariants.Info
	scope   query.Scope
	names   actionNames
	moments []moment // the start, and one for each step
	settled map[string]bool
}

// player is the part of [traces.Player] that has no type parameter.
type player interface {
	Fire(name string) error
	Undo() bool
	Values() []model.Value
	Findings() []traces.Finding
	Trace(*invariants.Info, traces.Purpose) *traces.Trace
}

type moment struct {
	action string
	values []model.Value
	news   []traces.Finding // settled here for the first time
}

// An Action is one that can fire.
type Action struct{ Name, Description string }

// Start returns a session in the initial state that the scenario's init and
// given lines choose. It runs none of the other lines.
func Start[S any](sc *Scenario, m model.Machine[S], props []invariants.Property[S]) (*Session, error) {
	first, last := 0, len(m.Init)-1
	for _, line := range sc.All(Init) {
		if first, _ = strconv.Atoi(line.Text); first > last {
			return nil, line.errorf(0, "the initial states are numbered 0 to %d", last)
		}
		last = first
	}
	for init := first; ; init++ {
		s, err := startAt(m, props, init)
		if err != nil {
			return nil, err
		}
		err = s.satisfies(sc.All(Given))
		failure, failed := errors.AsType[*Failure](err)
		if failed && init >= last {
			failure.Message = "no initial state is as given; in the last one tried, " + failure.Message
		}
		if !failed || init >= last {
			return s, err
		}
	}
}

func startAt[S any](m model.Machine[S], props []invariants.Property[S], init int) (*Session, error) {
	p, err := traces.Start(m, init, props...)
	if err != nil {
		return nil, err
	}
	s := &Session{player: p, scope: query.ScopeOf(m, p), settled: map[string]bool{}}
	s.names = newActionNames(s.scope.Actions)
	s.enabled = func() ([]Action, error) {
		enabled, err := p.Enabled()
		actions := make([]Action, len(enabled))
		for i, a := range enabled {
			actions[i] = Action{a.Name, a.Description}
		}
		return actions, err
	}
	for _, prop := range props {
		s.props = append(s.props, prop.Info())
	}
	s.arrive("")
	return s, nil
}

func (s *Session) satisfies(lines []Line) error {
	for _, line := range lines {
		if err := s.expect(line); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) arrive(action string) {
	news := slices.DeleteFunc(s.player.Findings(), func(f traces.Finding) bool {
		return s.settled[f.Name] && f.Verdict != invariants.Error
	})
	for _, f := range news {
		s.settled[f.Name] = s.settled[f.Name] || f.Verdict != invariants.Error
	}
	s.moments = append(s.moments, moment{action, s.player.Values(), news})
}

// Steps returns the number of events so far.
func (s *Session) Steps() int { return len(s.moments) - 1 }

// News returns what the last step, or the initial state, was the first to settle.
func (s *Session) News() []traces.Finding { return s.moments[s.Steps()].news }

// Enabled returns the actions that can fire now.
func (s *Session) Enabled() ([]Action, error) { return s.enabled() }

// Actions returns the name of each of the machine's actions.
func (s *Session) Actions() []string { return s.scope.Actions }

// Fields returns what expressions can read.
func (s *Session) Fields() []model.FieldInfo { return s.scope.Fields }

// Undo takes back the last event, and reports false if there is none.
func (s *Session) Undo() bool {
	if !s.player.Undo() {
		return false
	}
	for _, f := range s.News() {
		if f.Verdict != invariants.Error {
			delete(s.settled, f.Name)
		}
	}
	s.moments = s.moments[:s.Steps()]
	return true
}

// Trace returns the run so far, as a counterexample to broken unless that is nil.
func (s *Session) Trace(broken *invariants.Info) *traces.Trace {
	if broken != nil {
		return s.player.Trace(broken, traces.Counterexample)
	}
	return s.player.Trace(nil, traces.Run)
}

// Eval returns the value of the expression that is the line's text.
func (s *Session) Eval(line Line) (model.Value, error) {
	q, err := query.Compile(line.Text, s.scope)
	if err != nil {
		return model.Value{}, line.place(err)
	}
	v, err := q.Eval(s.lastStep())
	return v, line.place(err)
}

// place moves an expression's error to where the expression is written.
func (l Line) place(err error) error {
	if problem, ok := errors.AsType[*syntax.Error](err); ok {
		return l.errorf(problem.Offset, "%s", problem.Message)
	}
	return err
}

type step struct{ before, after moment }

// lastStep returns, before the first event, a step that changed nothing.
func (s *Session) lastStep() step { return step{s.moments[max(s.Steps()-1, 0)], s.moments[s.Steps()]} }

func (s step) Action() string { return s.after.action }

func (s step) Field(i int, before bool) model.Value {
	if before {
		return s.before.values[i]
	}
	return s.after.values[i]
}
