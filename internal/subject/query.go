package subject

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/each/instance"
	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/internal/query"
	"github.com/latebrake-tools/modelcheck/internal/subject/projection"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// Found is the outcome of [Subject.Find]. If there is no Trace and the search
// was complete, the expression never holds.
type Found struct {
	Model report.Model
	Trace *traces.Trace
}

// Find searches the named model for the shortest way to a state where the
// expression holds, or to such a step if it is about steps. An error in the
// expression is a *syntax.Error.
func (s *Subject) Find(ctx context.Context, model, expression string, o explore.Options) (*Found, error) {
	m, b, err := s.built(model, expression)
	if err != nil {
		return nil, err
	}
	result, t, err := b.find(ctx, expression, o)
	if err != nil {
		return nil, err
	}
	if t == nil && result.Complete {
		for _, field := range m.sampled {
			if lang.Reads(expression, field) {
				result.Complete, result.Stopped = false, "the model has only samples of "+field
			}
		}
	}
	return &Found{s.queried(m, result), s.stamp(t)}, nil
}

func (m *machine[S]) find(ctx context.Context, expression string, o explore.Options) (*explore.Result, *traces.Trace, error) {
	result, err := m.refute(ctx, expression, o)
	if err != nil {
		return nil, nil, err
	}
	outcome := result.Properties[0]
	if outcome.Verdict != invariants.Violated {
		return result, nil, nil
	}
	t, err := traces.Record(m.Machine, outcome.Trace.Init, outcome.Trace.Actions(), nil, traces.Run)
	if err != nil {
		return nil, nil, err
	}
	t.Summary = "At the end, this holds: " + expression
	return result, t, nil
}

// refute searches for a counterexample to the opposite of an expression.
func (m *machine[S]) refute(ctx context.Context, expression string, o explore.Options) (*explore.Result, error) {
	if m.Parts != nil {
		if result, err := m.Parts.Find(ctx, expression, o); result != nil || err != nil {
			return result, err
		}
		var part machine[S]
		part.Machine, part.search = m.Parts.Around(func(field string) bool { return lang.Reads(expression, field) }, lang.ReadsAction(expression))
		return part.refute(ctx, expression, o)
	}
	c, err := m.condition(expression)
	if err != nil {
		return nil, err
	}
	// The search can stop early only at a violation, so it is asked to prove the
	// opposite. A state in which the expression fails stops it too.
	var failure leastError
	families := instance.FamiliesOf(m.Actions) // a query knows their steps by those names alone
	misses := func(before *S, action string, after *S) bool {
		holds, err := c.holds(query.Step[S]{Before: before, After: after, Action: families.Bare(action)})
		failure.keep(err)
		return !holds && err == nil
	}
	never := invariants.Always(expression, func(s *S) bool { return misses(s, "", s) })
	if c.onStep && slices.ContainsFunc(m.Init, func(s S) bool { return c.regardless(&s) }) {
		never = invariants.Always(expression, func(s *S) bool { return !c.regardless(s) })
	} else if c.onStep {
		never = invariants.Step(expression, misses)
	}
	o.FailFast = true
	result, err := m.search(ctx, m.forQuery(), []invariants.Property[S]{never}, o)
	return result, cmp.Or(err, failure.err)
}

// A condition is a compiled expression that is true or false.
type condition[S any] struct {
	onStep bool
	holds  func(query.Step[S]) (bool, error)
	// regardless reports whether it is known to be true in a state whatever the step.
	regardless func(*S) bool
}

// condition compiles an expression in the machine's own language, or else over its fields.
func (m *machine[S]) condition(expression string) (*condition[S], error) {
	if m.Expression != nil {
		q, err := query.NewCondition(m.Machine, expression)
		if err != nil {
			return nil, err
		}
		return &condition[S]{onStep: q.OnStep, regardless: q.Regardless, holds: func(at query.Step[S]) (bool, error) {
			v, err := q.Eval(at)
			return v.Bool, err
		}}, nil
	}
	player, err := traces.Start(m.Machine, 0)
	if err != nil {
		return nil, err
	}
	q, err := lang.NewCondition(expression, lang.ScopeOf(m.Actions, player.Fields(), player.Values()))
	if err != nil {
		return nil, err
	}
	return &condition[S]{onStep: q.OnStep, regardless: func(*S) bool { return false }, holds: func(at query.Step[S]) (bool, error) {
		return q.Holds(&step[S]{player.Fields(), at.Before, at.After, at.Action})
	}}, nil
}

// vet returns what is wrong with a condition, if anything.
func (m *machine[S]) vet(expression string) error {
	_, err := m.condition(expression)
	return err
}

// forQuery returns the machine for a search whose properties only observe it. It has
// no symmetries, since a query may tell symmetric states apart, and no narrator, which
// would not know those properties.
func (m *machine[S]) forQuery() model.Machine[S] {
	plain := m.Machine
	plain.Symmetries, plain.Narrate = nil, nil
	return plain
}

// queried describes such a search. An error in an observing property can come only from
// one of the machine's fields, so it counts as a failure of the model.
func (s *Subject) queried(m Model, result *explore.Result) report.Model {
	for _, outcome := range result.Properties {
		if outcome.Verdict == invariants.Error && result.Failure == nil {
			result.Failure = &explore.Failure{Message: outcome.Reason, Trace: outcome.Trace}
		}
	}
	return report.ModelOf(m.name, s.stampAll(result))
}

// leastError keeps the least of the errors that several goroutines meet, so that
// their timing does not choose it.
type leastError struct {
	mu  sync.Mutex
	err error
}

func (f *leastError) keep(err error) {
	if err == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err == nil || err.Error() < f.err.Error() {
		f.err = err
	}
}

// step is a transition as a query sees it.
type step[S any] struct {
	fields        []model.Field[S]
	before, after *S
	action        string
}

func (s *step[S]) Action() string { return s.action }

func (s *step[S]) Field(i int, before bool) model.Value {
	if before {
		return s.fields[i].Get(s.before)
	}
	return s.fields[i].Get(s.after)
}

// Project searches the named model and returns what the view shows of it.
func (s *Subject) Project(ctx context.Context, model string, view projection.View, o explore.Options) (*projection.Graph, report.Model, error) {
	m, b, err := s.built(model)
	if err != nil {
		return nil, report.Model{}, err
	}
	graph, result, err := b.project(ctx, view, o)
	if err != nil {
		return nil, report.Model{}, err
	}
	return graph, s.queried(m, result), nil
}

func (m *machine[S]) project(ctx context.Context, view projection.View, o explore.Options) (*projection.Graph, *explore.Result, error) {
	drawn, fields := *m, view.Fields
	if view.Loops { // a loop can be any event
		fields = nil
	}
	var bounds []model.Assumption
	if m.Parts != nil {
		drawn.Machine, bounds = m.Parts.Drawn(m.Machine, fields)
	}
	graph, result, err := projection.Build(ctx, drawn.forQuery(), view, o)
	if graph != nil {
		graph.Bounds = bounds
	}
	return graph, result, err
}

// Fields builds the model and describes what expressions can read.
func (m Model) Fields() ([]model.FieldInfo, error) {
	scope, err := m.scope()
	return scope.Fields, err
}

func (m Model) scope() (lang.QueryScope, error) {
	b, err := m.build()
	if err != nil {
		return lang.QueryScope{}, err
	}
	return b.scope()
}

func (m *machine[S]) scope() (lang.QueryScope, error) {
	player, err := traces.Start(m.Machine, 0)
	if err != nil {
		return lang.QueryScope{}, err
	}
	return lang.ScopeOf(m.Actions, player.Fields(), player.Values()), nil
}

// ModelFor names the first model in which the expression makes sense. If there
// is none, it names the one in which the most of it does.
func (s *Subject) ModelFor(expression string) string {
	return s.bestModel(expression, len(expression), func(b built, _ lang.QueryScope) int {
		if problem, ok := errors.AsType[*syntax.Error](b.vet(expression)); ok {
			return min(problem.Offset, len(expression)-1)
		}
		return len(expression)
	})
}

// ModelWith names the first of the models that have the most of the fields.
func (s *Subject) ModelWith(fields []string) string {
	return s.bestModel("", len(fields), func(_ built, scope lang.QueryScope) (known int) {
		for _, name := range fields {
			if slices.ContainsFunc(scope.Fields, func(f model.FieldInfo) bool { return f.Name == name }) {
				known++
			}
		}
		return known
	})
}

// bestModel builds no model after one that has the perfect score. It names one
// that cannot be built, so that the caller meets its error.
func (s *Subject) bestModel(expression string, perfect int, score func(built, lang.QueryScope) int) (name string) {
	best := 0
	for i, m := range s.Models {
		scope, err := m.reading(expression).scope()
		if err != nil {
			return m.name
		}
		b, _ := m.reading(expression).build() // scope has met any error
		if n := score(b, scope); i == 0 || n > best {
			name, best = m.name, n
		}
		if best == perfect {
			break
		}
	}
	return name
}
