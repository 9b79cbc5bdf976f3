package subject

import (
	"errors"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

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
	return s.bestModel(expression, len(expression), func(scope lang.QueryScope) int {
		_, err := lang.NewCondition(expression, scope)
		if problem, ok := errors.AsType[*syntax.Error](err); ok {
			return min(problem.Offset, len(expression)-1)
		}
		return len(expression)
	})
}

// ModelWith names the first of the models that have the most of the fields.
func (s *Subject) ModelWith(fields []string) string {
	return s.bestModel("", len(fields), func(scope lang.QueryScope) (known int) {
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
func (s *Subject) bestModel(expression string, perfect int, score func(lang.QueryScope) int) (name string) {
	best := 0
	for i, m := range s.Models {
		scope, err := m.reading(expression).scope()
		if err != nil {
			return m.name
		}
		if n := score(scope); i == 0 || n > best {
			name, best = m.name, n
		}
		if best == perfect {
			break
		}
	}
	return name
}
