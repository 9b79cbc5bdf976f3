package subject

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/scenario"
)

// Start returns a session on the named model, in the scenario's initial state.
func (s *Subject) Start(model string, sc *scenario.Scenario) (*scenario.Session, error) {
	var expressions []string
	for _, line := range sc.Lines {
		if line.Kind == scenario.Expect || line.Kind == scenario.Given {
			expressions = append(expressions, line.Text)
		}
	}
	_, b, err := s.built(model, expressions...)
	if err != nil {
		return nil, err
	}
	return b.start(sc)
}

func (m *machine[S]) start(sc *scenario.Scenario) (*scenario.Session, error) {
	return scenario.Start(sc, m.Machine, m.props)
}

// Replay runs t's events on the model of t's name.
func (s *Subject) Replay(t *traces.Trace) (*traces.Replayed, error) {
	return Replay(context.Background(), s, t)
}

// Replay is [Subject.Replay] that returns soon after ctx ends.
func Replay(ctx context.Context, s *Subject, t *traces.Trace) (*traces.Replayed, error) {
	b, err := s.modelOf(t)
	if err != nil {
		return nil, err
	}
	replayed, err := b.replay(ctx, t)
	if err == nil {
		s.stamp(replayed.Trace)
	}
	return replayed, err
}

func (m *machine[S]) replay(ctx context.Context, t *traces.Trace) (*traces.Replayed, error) {
	return traces.ReplayContext(ctx, t, m.Machine, m.props)
}

// Transcribe returns t as a scenario.
func (s *Subject) Transcribe(t *traces.Trace) (*scenario.Scenario, error) {
	b, err := s.modelOf(t)
	if err != nil {
		return nil, err
	}
	session, err := b.start(&scenario.Scenario{Lines: scenario.Header(t)})
	if err != nil {
		return nil, err
	}
	return session.Transcribe(t)
}

func (s *Subject) modelOf(t *traces.Trace) (built, error) {
	m, err := s.Model(t.Model)
	if err != nil && s.Noun != "" && t.Origin != nil && t.Origin.Name != s.Name() {
		return nil, fmt.Errorf("the trace is of %s, in %s, and the %s %s has only %s; name a version of the file that the trace is of",
			t.Model, t.Origin.Name, s.Noun, s.Name(), strings.Join(s.ModelNames(), ", "))
	}
	if err != nil {
		return nil, fmt.Errorf("the trace is of the model %q, and this program has only %s; use the program that saved it",
			t.Model, strings.Join(s.ModelNames(), ", "))
	}
	b, err := m.build()
	if err == nil && t.Origin == nil && s.Origin != nil && isOfANamesake(t, b) {
		return nil, fmt.Errorf("the trace is of another model named %q than this program's; use the program that saved it", t.Model)
	}
	return b, err
}

// isOfANamesake reports whether b lacks most of t's fields.
func isOfANamesake(t *traces.Trace, b built) bool {
	scope, err := b.scope()
	unknown := slices.DeleteFunc(slices.Clone(t.Fields), func(f model.FieldInfo) bool {
		return slices.ContainsFunc(scope.Fields, func(own model.FieldInfo) bool { return own.Name == f.Name })
	})
	return err == nil && 2*len(unknown) > len(t.Fields)
}

// Relocate prepares a scenario for being saved at path: the file that the subject
// is built from is then named from that scenario's folder, unless path is empty.
// A machine file is named as one.
func (s *Subject) Relocate(sc *scenario.Scenario, path string) {
	if !s.Origin.IsFile() {
		return
	}
	name, isMachine := s.nameFrom(path), s.Noun == string(scenario.Machine)
	for i, line := range sc.Lines {
		if line.Kind == scenario.Policy && isMachine {
			sc.Lines[i] = scenario.MachineLine(cmp.Or(name, line.Text))
		} else if line.Kind == scenario.Policy {
			sc.Lines[i].Text = cmp.Or(name, line.Text)
		}
	}
	if isMachine { // it has one model
		sc.Lines = slices.DeleteFunc(sc.Lines, func(line scenario.Line) bool { return line.Kind == scenario.Model })
	}
}

// nameFrom returns the subject's file as seen from the folder of path, or "".
func (s *Subject) nameFrom(path string) string {
	if path == "" || path == "-" {
		return ""
	}
	folder, errFolder := filepath.Abs(filepath.Dir(path))
	file, errFile := filepath.Abs(s.Origin.Name)
	relative, err := filepath.Rel(folder, file)
	if errors.Join(errFolder, errFile, err) != nil {
		return ""
	}
	if filepath.Base(relative) == relative {
		relative = "./" + relative
	}
	return filepath.ToSlash(relative)
}
