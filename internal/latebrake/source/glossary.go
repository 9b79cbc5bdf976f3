package source

import (
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A Section is one heading of the glossary with its names.
type Section struct {
	Heading string
	Terms   []policy.Term
}

// Topics are the parts of the glossary that the list command prints.
var Topics = []struct {
	Name     string
	Sections func(Policy) ([]Section, error)
}{
	{"policies", listPolicies},
	{"properties", byModel(listProperties)},
	{"facts", always(listFacts)},
	{"gates", always(func(w policy.Words) []Section { return []Section{{"Gates that the game reads", w.Outputs}} })},
	{"handlers", always(func(w policy.Words) []Section { return []Section{{"Handlers that the game calls", w.Events}} })},
	{"steps", always(func(w policy.Words) []Section {
		return []Section{{`Steps (all but require can end in "if EXPR")`, w.Steps}}
	})},
	{"settings", listSettings},
	{"fields", byModel(listFields)},
	{"events", func(p Policy) ([]Section, error) {
		events, arguments, outcomes := race.New(p.Policy, race.Options{}).Glossary()
		brakingEvents, brakingArguments := braking.Glossary()
		return []Section{
			{"Events of the race model, for scenarios", events},
			{"Further arguments of events", arguments},
			{"Outcomes of a teleport", outcomes},
			{"Events of the braking model", brakingEvents},
			{"Their arguments", brakingArguments},
		}, nil
	}},
}

func always(list func(policy.Words) []Section) func(Policy) ([]Section, error) {
	return func(Policy) ([]Section, error) { return list(policy.Vocabulary()), nil }
}

func listPolicies(Policy) ([]Section, error) {
	sound, faults := Section{Heading: "Built-in policies"}, Section{Heading: "Built-in faults, which must fail"}
	for _, b := range policy.Builtins() {
		p, err := policy.Load(b.Name)
		if err != nil {
			return nil, err
		}
		into := &sound
		if b.Fault {
			into = &faults
		}
		into.Terms = append(into.Terms, policy.Term{Name: b.Name, Meaning: p.Description})
	}
	return []Section{sound, faults}, nil
}

// byModel returns a topic that has some sections for each model.
func byModel(list func(subject.Model) ([]Section, error)) func(Policy) ([]Section, error) {
	return func(p Policy) (all []Section, err error) {
		s, err := p.Subject()
		for i := 0; err == nil && i < len(s.Models); i++ {
			var sections []Section
			sections, err = list(s.Models[i])
			all = append(all, sections...)
		}
		return all, err
	}
}

func listProperties(m subject.Model) ([]Section, error) {
	infos, err := m.Properties()
	of := " of the " + m.Name() + " model"
	promises, witnesses, remarks := Section{Heading: "Promises" + of}, Section{Heading: "Witnesses" + of}, Section{Heading: "Non-promises" + of}
	for _, info := range infos {
		into := &promises
		if info.NotPromised {
			into = &remarks
		} else if info.Kind.IsWitness() {
			into = &witnesses
		}
		into.Terms = append(into.Terms, policy.Term{Name: info.Name, Meaning: info.Promise})
	}
	return []Section{promises, witnesses, remarks}, err
}

func listFields(m subject.Model) ([]Section, error) {
	fields, err := m.Fields()
	state := Section{Heading: "Fields of the " + m.Name() + " model, for find, graph and scenarios"}
	effects := Section{Heading: "Effects of a step of the " + m.Name() + " model, for find and scenarios"}
	for _, f := range fields {
		into, term := &state, policy.Term{Name: f.Name, Meaning: f.Meaning}
		if f.Effect {
			into = &effects
		}
		if len(f.Choices) > 0 {
			term.Meaning += " (" + strings.Join(f.Choices, ", ") + ")"
		}
		into.Terms = append(into.Terms, term)
	}
	return []Section{state, effects}, err
}

func listFacts(words policy.Words) []Section {
	ofKind := func(kind policy.FactKind) (terms []policy.Term) {
		for _, f := range words.Facts {
			if f.Kind == kind {
				terms = append(terms, policy.Term{Name: f.Name, Meaning: f.Meaning + f.Restriction()})
			}
		}
		return terms
	}
	return []Section{
		{"Facts", append(ofKind(policy.Observed), ofKind(policy.Local)...)},
		{"Functions", words.Functions},
		{"Ground truth, for [invariants] only", ofKind(policy.Truth)},
		{"Effects of a step, for [invariants] only", ofKind(policy.Effect)},
	}
}

func listSettings(p Policy) ([]Section, error) {
	words := policy.Vocabulary()
	var terms []policy.Term
	for _, s := range words.Settings {
		terms = append(terms, policy.Term{Name: s.Key, Meaning: s.Meaning + " (" + s.Value(p.Policy) + ")"})
	}
	return []Section{{"Settings, with their values in " + p.Name, terms}, {"Checks for teleport.checks", words.Checks}}, nil
}
