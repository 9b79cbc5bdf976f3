package subject

import (
	"context"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject/projection"
	"github.com/latebrake-tools/modelcheck/report"
)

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
	return graph, report.ModelOf(m.name, s.stampAll(result)), nil
}

func (m *machine[S]) project(ctx context.Context, view projection.View, o explore.Options) (*projection.Graph, *explore.Result, error) {
	graph, result, err := projection.Build(ctx, m.forQuery(), view, o)
	if err == nil {
		promoteError(result)
	}
	return graph, result, err
}
