// Package subject is what commands and tools work on.
//
// A [Subject] is several machines of different state types, built from one origin,
// behind methods that have no type parameter. A [Source] is a loaded file from which a
// subject is built: see source.go.
package subject

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/subject/projection"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/scenario"
)

// A Subject is the models that one origin describes.
type Subject struct {
	// Origin travels with every trace. It is nil for machines written only in Go.
	Origin *traces.Origin
	// Models must differ in name, and so must all their properties. Commands
	// that work on one model take the first that fits, unless told otherwise.
	Models []Model
	// Vacuity, if set, lists more things that never happened. It is called only
	// if the search of every model in r was complete.
	Vacuity func(ctx context.Context, r *report.Report) []report.Finding
	// Stricter, if set, is asked likewise under Strict, for the empty proofs that only a search of its own can find.
	Stricter func(ctx context.Context, r *report.Report, o explore.Options) []report.Finding
	// Noun, in a program that takes several kinds of file, says which this is built
	// from. The commands and scenarios that the program writes name the file by it.
	Noun string
}

// A Model is a machine and its properties, built when first needed.
type Model struct {
	name    string
	build   func() (built, error)
	whole   *Model   // see WithEveryAction; nil if this one has them all
	sampled []string // see [WithSamples]
}

// built is a [machine] without its type parameter.
type built interface {
	properties() []invariants.Info
	scope() (lang.QueryScope, error)
	vet(expression string) error
	check(ctx context.Context, plan Plan) (*explore.Result, error)
	census(ctx context.Context, naively bool, o explore.Options) (*Census, error)
	find(ctx context.Context, expression string, o explore.Options) (*explore.Result, *traces.Trace, error)
	project(ctx context.Context, view projection.View, o explore.Options) (*projection.Graph, *explore.Result, error)
	start(sc *scenario.Scenario) (*scenario.Session, error)
	replay(ctx context.Context, t *traces.Trace) (*traces.Replayed, error)
}

type machine[S any] struct {
	model.Machine[S]
	props   []invariants.Property[S]
	Parts   Parts[S]     // nil if it is searched whole
	search  Check[S]     // of the whole
	rewrite Rewriting[S] // may be nil
}

// NewModel returns a model that calls build at most once. name replaces the
// machine's own, so that a trace finds its model again.
func NewModel[S any](name string, build func() (model.Machine[S], []invariants.Property[S], error)) Model {
	return InParts(name, nil, build)
}

// InParts is [NewModel] for a machine that is searched in parts, unless parts is nil.
func InParts[S any](name string, parts Parts[S], build func() (model.Machine[S], []invariants.Property[S], error)) Model {
	return newModel(name, parts, explore.Check[S], build)
}

// CheckedBy is [NewModel] for a machine that has a search of its own.
func CheckedBy[S any](name string, search Check[S], build func() (model.Machine[S], []invariants.Property[S], error)) Model {
	return newModel(name, nil, search, build)
}

func newModel[S any](name string, parts Parts[S], search Check[S], build func() (model.Machine[S], []invariants.Property[S], error)) Model {
	return Model{name: name, build: sync.OnceValues(func() (built, error) {
		m, props, err := build()
		m.Name = name
		return &machine[S]{Machine: m, props: props, Parts: parts, search: search}, err
	})}
}

// WithEveryAction returns m, which leaves out an action where another does the
// same, with the whole model that leaves out none. That one answers the
// expressions that read an action's name.
func WithEveryAction(m, whole Model) Model {
	m.whole = &whole
	return m
}

// A Search checks a model's machine for some properties, and has an outcome for each, in their order.
type Search[S any] func(ctx context.Context, props []invariants.Property[S]) (*explore.Result, error)

// A Rewriting gives the result that search would give for props, by way of other properties that cost less.
type Rewriting[S any] func(ctx context.Context, init []S, props []invariants.Property[S], search Search[S]) (*explore.Result, error)

// WithRewriting returns m, whose states are of type S, with a rewriting for the searches of [Subject.Check].
func WithRewriting[S any](m Model, rewrite Rewriting[S]) Model {
	build := m.build
	m.build = sync.OnceValues(func() (built, error) {
		b, err := build()
		rewritten := *b.(*machine[S])
		rewritten.rewrite = rewrite
		return &rewritten, err
	})
	return m
}

// WithSamples returns m with the names of the fields that take only some of the values
// which they could. That a search misses an expression over one proves nothing.
func WithSamples(m Model, fields ...string) Model {
	m.sampled = fields
	return m
}

// reading returns the form of m that can evaluate the expressions.
func (m Model) reading(expressions ...string) Model {
	if m.whole != nil && slices.ContainsFunc(expressions, lang.ReadsAction) {
		return *m.whole
	}
	return m
}

// Name returns the name that --model takes.
func (m Model) Name() string { return m.name }

// Properties builds the model and describes its properties.
func (m Model) Properties() ([]invariants.Info, error) {
	b, err := m.build()
	if err != nil {
		return nil, err
	}
	return b.properties(), nil
}

func (m *machine[S]) properties() []invariants.Info {
	infos := make([]invariants.Info, len(m.props))
	for i, p := range m.props {
		infos[i] = p.Info()
	}
	return infos
}

// Name returns what the user asked for, or else the first model's name.
func (s *Subject) Name() string {
	switch {
	case s.Origin != nil && s.Origin.Name != "":
		return s.Origin.Name
	case len(s.Models) > 0:
		return s.Models[0].name
	}
	return ""
}

// ModelNames returns the name of each model.
func (s *Subject) ModelNames() []string {
	names := make([]string, len(s.Models))
	for i, m := range s.Models {
		names[i] = m.name
	}
	return names
}

// Model returns the named model, or the first if name is empty.
func (s *Subject) Model(name string) (Model, error) {
	names := s.ModelNames()
	switch i := slices.Index(names, name); {
	case len(names) == 0:
		return Model{}, errors.New("there is no model to work on")
	case name == "":
		return s.Models[0], nil
	case i >= 0:
		return s.Models[i], nil
	}
	return Model{}, fmt.Errorf("unknown model %q (the models are %s); %s", name, strings.Join(names, ", "), suggest.HintOr(name, names, "name one of those"))
}

// built returns the named model, or the first if name is empty, ready for the expressions.
func (s *Subject) built(name string, expressions ...string) (Model, built, error) {
	m, err := s.Model(name)
	if err != nil {
		return m, nil, err
	}
	b, err := m.reading(expressions...).build()
	return m, b, err
}
