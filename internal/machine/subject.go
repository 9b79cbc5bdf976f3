package machine

import (
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/machine/narrate"
	"github.com/latebrake-tools/modelcheck/internal/machine/probe"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// Subject has one model, which is named as the machine is.
func (s *Source) Subject() (*subject.Subject, error) {
	sub := s.subject(true)
	sub.Vacuity = s.vacuity
	return sub, nil
}

// Bare does not explain its traces.
func (s *Source) Bare() *subject.Subject { return s.subject(false) }

// constructors make the models for one size of state.
type constructors struct {
	model  func(*Source, bool) subject.Model
	probed func(*Source, map[string]probe.Probe, []string) subject.Model
}

func constructorsOf[S packed.Words]() constructors { return constructors{modelOf[S], probeModel[S]} }

var byWords = map[int]constructors{
	1: constructorsOf[packed.Words1](), 2: constructorsOf[packed.Words2](), 4: constructorsOf[packed.Words4](),
	16: constructorsOf[packed.Words16](), 64: constructorsOf[packed.Words64](), 320: constructorsOf[packed.Words320](),
}

func (s *Source) subject(narrated bool) *subject.Subject {
	return &subject.Subject{Origin: s.Origin(), Models: []subject.Model{byWords[s.program.Words()].model(s, narrated)}}
}

func modelOf[S packed.Words](s *Source, narrated bool) subject.Model {
	return subject.NewModel(s.Machine().Name, func() (model.Machine[S], []invariants.Property[S], error) {
		m, properties := packed.Bind[S](s.program)
		m.Assumptions, m.Expression = s.assumptions(), expression[S](s.program)
		if s.asymmetric {
			m.Symmetries = nil
		}
		m.Fields = []model.Field[S]{} // nil would show the words
		for _, f := range narrate.Fields(s.program) {
			m.Fields = append(m.Fields, model.Field[S]{FieldInfo: f.FieldInfo, Get: func(s *S) model.Value { return f.Get(packed.StateOf(s)) }})
		}
		if narrated {
			m.Narrate = func(path model.Path[S]) model.Story {
				words := model.Path[packed.State]{Property: path.Property, Failed: path.Failed, FailedProperty: path.FailedProperty, Actions: path.Actions}
				for i := range path.States {
					words.States = append(words.States, packed.StateOf(&path.States[i]))
				}
				return narrate.Story(s.program, words)
			}
		}
		return m, properties, nil
	})
}

var fairCalls = map[lang.Fairness]string{
	"weak":   "in the end a result comes while it is the latest, however often the call is made again",
	"strong": "if results are late again and again, a late one comes while it is the latest",
}

// assumptions are the constants, the size of each interchangeable type that no constant
// gives, the fair calls, and the invariants that spare the start. The search adds the
// groups of fairness, and symmetry.
func (s *Source) assumptions() (all []model.Assumption) {
	for _, k := range s.Machine().Constants {
		all = append(all, model.Assumption{Name: k.Name, Value: strconv.FormatInt(k.Value, 10)})
	}
	for _, t := range s.Machine().Types {
		entry, _ := lang.Find(s.entries(), t.Key())
		size, _ := entry.Value.Get("interchangeable")
		isConstant := func(k *lang.Constant) bool { return k.Name == strings.TrimSpace(size.Text.String()) }
		if t.Type.Name == t.Name && !slices.ContainsFunc(s.Machine().Constants, isConstant) {
			all = append(all, model.Assumption{Name: t.Name, Value: strconv.FormatInt(t.Type.Size(), 10), Meaning: "interchangeable values"})
		}
	}
	awaits := slices.ContainsFunc(s.Machine().Promises, func(p *lang.Promise) bool { return p.To != nil || p.Table == lang.NoDeadlockTable })
	for _, call := range s.Machine().Calls {
		if call.Fair != "" && awaits {
			all = append(all, model.Assumption{Name: call.Name, Value: "fair", Meaning: fairCalls[call.Fair]})
		}
	}
	for _, p := range s.program.Properties {
		if p.FalseAtRest {
			all = append(all, model.Assumption{Name: p.Name, Value: "of steps only", Meaning: "it reads an effect, before or did, so it is not asked of the start, where it is false"})
		}
	}
	return all
}

func expression[S packed.Words](p *packed.Program) func(string) (model.Expression[S], error) {
	return func(text string) (model.Expression[S], error) {
		q, err := p.Query(text)
		if err != nil {
			return model.Expression[S]{}, err
		}
		return model.Expression[S]{
			OnStep: q.Expr.OnStep(), Condition: q.Expr.Type.Kind == lang.Boolean,
			Eval: func(before, after *S) (model.Value, error) {
				return q.Eval(packed.StateOf(before), packed.StateOf(after))
			},
			Regardless: func(s *S) bool { return q.Regardless(packed.StateOf(s)) },
			Reads: func(before, after *S) string {
				return narrate.Reads(p.View(packed.StateOf(before), packed.StateOf(after)), q.Expr)
			},
		}, nil
	}
}
