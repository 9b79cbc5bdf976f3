package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/latebrake-tools/modelcheck/internal/answers"
	"github.com/latebrake-tools/modelcheck/internal/each/instance"
	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/internal/query"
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
	player   player
	props    []invariants.Info
	scope    lang.QueryScope
	names    actionNames
	assumed  []model.Assumption
	families instance.Families
	events   func() map[string]model.Event
	declared func() answers.Index

	last        step
	newFindings map[int][]traces.Finding // by step: what it was the first to settle
	settled     map[string]bool
	judged      bool // the properties have seen the initial state
}

// An Action is one that can fire.
type Action struct{ Name, Description string }

// Start returns a session in the initial state that the scenario's init and
// given lines choose. It runs none of the other lines.
func Start[S any](sc *Scenario, m model.Machine[S], props []invariants.Property[S]) (*Session, error) {
	first, last, given := 0, len(m.Init)-1, sc.All(Given)
	for _, line := range sc.All(Init) {
		first, _ = strconv.Atoi(line.Text)
		if first > last {
			return nil, line.errorf(0, "the initial states are numbered 0 to %d", last)
		}
		last = first
	}
	for init := firstCandidate(m, given, first, last); ; init++ {
		s, err := startAt(m, props, init)
		if err != nil {
			return nil, err
		}
		for i := 0; i < len(given) && err == nil; i++ {
			err = s.expect(given[i])
		}
		failure, failed := errors.AsType[*Failure](err)
		if failed && init >= last {
			failure.Message = "no initial state is as given; in the last one tried, " + failure.Message
		}
		if !failed || init >= last {
			return s, err
		}
	}
}

// firstCandidate passes over the initial states before last that are plainly not as given.
// A machine with a language of its own can have very many, and a session for each is dear.
func firstCandidate[S any](m model.Machine[S], given []Line, init, last int) int {
	if m.Expression == nil {
		return init
	}
	var conditions []*query.Query[S]
	for _, line := range given {
		q, err := query.NewCondition(m, line.Text)
		if err != nil {
			return init
		}
		conditions = append(conditions, q)
	}
states:
	for ; init < last; init++ {
		for _, q := range conditions {
			if v, err := q.Eval(still(&m.Init[init])); err != nil {
				return init
			} else if !v.Bool {
				continue states
			}
		}
		break
	}
	return init
}

func startAt[S any](m model.Machine[S], props []invariants.Property[S], init int) (*Session, error) {
	p, err := traces.Start(m, init, props...)
	if err != nil {
		return nil, err
	}
	families := instance.FamiliesOf(m.Actions)
	s := &Session{
		player: &windowedPlayer[S]{machine: m, props: props, families: families, init: init, player: p},
		events: sync.OnceValue(m.Events), families: families, assumed: m.Assumptions,
		declared: sync.OnceValue(func() answers.Index { return answers.IndexOf(m.Actions) }),
		scope:    lang.ScopeOf(m.Actions, p.Fields(), p.Values()), newFindings: map[int][]traces.Finding{}, settled: map[string]bool{},
	}
	s.names, s.last = newActionNames(s.scope.Actions), step{before: s.scope.Sample, after: s.scope.Sample}
	for _, prop := range props {
		s.props = append(s.props, prop.Info())
	}
	return s, nil
}

// advance fires an event.
func (s *Session) advance(action string) error {
	s.judgeStart()
	if err := s.player.Advance(action); err != nil {
		return err
	}
	s.last = step{s.families.Bare(action), s.last.after, s.player.Values()}
	s.judge()
	return nil
}

// judgeStart is put off until it is needed, so that a context can end it.
func (s *Session) judgeStart() {
	if !s.judged {
		s.judged = true
		s.judge()
	}
}

func (s *Session) judge() {
	found := slices.DeleteFunc(s.player.Findings(), func(f traces.Finding) bool {
		return s.settled[f.Name] && f.Verdict != invariants.Error
	})
	for _, f := range found {
		s.settled[f.Name] = s.settled[f.Name] || f.Verdict != invariants.Error
	}
	if len(found) > 0 {
		s.newFindings[s.Steps()] = found
	}
}

// Steps returns the number of events so far.
func (s *Session) Steps() int { return len(s.player.Events()) }

// NewFindings returns what the last step, or the initial state, was the first to settle.
func (s *Session) NewFindings() []traces.Finding {
	s.judgeStart()
	return s.newFindings[s.Steps()]
}

// News is an older name.
//
// Deprecated: Use [Session.NewFindings].
func (s *Session) News() []traces.Finding { return s.NewFindings() }

// Enabled returns the actions that can fire now.
func (s *Session) Enabled() ([]Action, error) { return s.player.Enabled() }

// Actions returns the name of each of the machine's actions.
func (s *Session) Actions() []string { return s.scope.Actions }

// EventOf returns the event of one of [Session.Actions], or of an action that is enabled.
func (s *Session) EventOf(action string) model.Event {
	if bare := s.families.Bare(action); bare != action {
		text := strings.TrimSuffix(action[len(bare)+1:], ")")
		return model.Event{Name: bare, Args: []model.Argument{{Value: model.Text(text), Text: text}}}
	}
	return s.events()[action]
}

// Assumptions returns the machine's.
func (s *Session) Assumptions() []model.Assumption { return s.assumed }

// Fields returns what expressions can read.
func (s *Session) Fields() []model.FieldInfo { return s.scope.Fields }

// Undo takes back the last event, and reports false if there is none.
func (s *Session) Undo() bool {
	if s.Steps() == 0 {
		return false
	}
	for _, f := range s.NewFindings() {
		if f.Verdict != invariants.Error {
			delete(s.settled, f.Name)
		}
	}
	delete(s.newFindings, s.Steps())
	s.player.Undo()
	s.last = step{before: s.last.before, after: s.last.before}
	if n := s.Steps(); n > 0 {
		action := s.player.Events()[n-1]
		s.last.action = s.families.Bare(action)
		s.player.Undo()
		s.last.before = s.player.Values()
		_ = s.player.Advance(action) // as it did before
	}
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
	e, err := s.compile(line, false)
	if err != nil {
		return model.Value{}, err
	}
	v, err := e.eval()
	return v, line.place(err)
}

// An expression is a line's text, about the step that was the last when it was compiled.
type expression struct {
	eval    func() (model.Value, error)
	explain func() string // the values that it reads
}

// compile reads a line in the machine's own language, or else as a query over its fields.
func (s *Session) compile(line Line, condition bool) (*expression, error) {
	if own, err := s.player.Compile(line.Text, condition); own != nil || err != nil {
		return own, line.place(err)
	}
	compile := lang.NewQuery
	if condition {
		compile = lang.NewCondition
	}
	q, err := compile(line.Text, s.scope)
	if err != nil {
		return nil, line.place(err)
	}
	last := s.last
	e := &expression{func() (model.Value, error) { return q.Eval(last) }, func() string { return q.Explain(last) }}
	if condition {
		e.eval = func() (model.Value, error) {
			holds, err := q.Holds(last)
			return model.Bool(holds), err
		}
	}
	return e, nil
}

// place moves an expression's error to where the expression is written.
func (l Line) place(err error) error {
	if problem, ok := errors.AsType[*syntax.Error](err); ok {
		return l.errorf(problem.Offset, "%s", problem.Message)
	}
	return err
}

// A step is the last of a session. Before the first event it changed nothing.
type step struct {
	action        string
	before, after []model.Value
}

func (s step) Action() string { return s.action }

func (s step) Field(i int, before bool) model.Value {
	if before {
		return s.before[i]
	}
	return s.after[i]
}
