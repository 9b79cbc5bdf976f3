package source

import (
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/machine"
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
	{"gates", withOwn("gates", always(func(w policy.Words) []Section { return []Section{{"Gates that the game reads", w.Outputs}} }))},
	{"handlers", withOwn("handlers", always(func(w policy.Words) []Section {
		return []Section{{"Handlers that the game calls", w.Events}, {"Hooks, which are optional and need format = 2", w.Hooks}}
	}))},
	{"steps", always(func(w policy.Words) []Section {
		return []Section{{`Steps (all but require can end in "if EXPR")`, w.Steps}, {"Steps that need format = 2", slices.Concat(w.NewSteps, languageSteps)}}
	})},
	{"denials", listDenials},
	{"settings", listSettings},
	{"constants", withOwn("constants", nil)},
	{"types", withOwn("types", nil)},
	{"calls", withOwn("calls", nil)},
	{"fields", withOwn("fields", byModel(listFields))},
	{"events", withOwn("events", func(p Policy) ([]Section, error) {
		events, arguments, outcomes := race.New(p.Policy, race.Options{}).Glossary()
		brakingEvents, brakingArguments := braking.Glossary()
		return []Section{
			{"Events of the race model, for scenarios", events},
			{"Further arguments of events", arguments},
			{"Outcomes of a teleport", outcomes},
			{"Events of the braking model", brakingEvents},
			{"Their arguments", brakingArguments},
		}, nil
	})},
}

var languageSteps = []policy.Term{
	{Name: "NAME = EXPR", Meaning: "assigns a variable of your own; also += and -="},
	{Name: "STEP for NAME in TYPE", Meaning: "takes the step once for each value"},
	{Name: "call CALL", Meaning: "asks the world for something of [calls] that can fail; its result runs the handler CALL_result"},
	{Name: "new_tag CALL", Meaning: "earlier results of that call are no longer current_attempt"},
	{Name: "inherited", Meaning: "the steps that this handler replaces; in a gate, the expression that it replaces"},
}

// withOwn returns a topic that also has what a policy with features declares under that name. game may be nil.
func withOwn(topic string, game func(Policy) ([]Section, error)) func(Policy) ([]Section, error) {
	return func(p Policy) (all []Section, err error) {
		if game != nil {
			all, err = game(p)
		}
		if p.Features == nil {
			return all, err
		}
		for _, own := range machine.Glossary(p.Features.Machine) {
			if own.Topic != topic {
				continue
			}
			heading, rest, _ := strings.Cut(own.Heading, ",")
			section := Section{Heading: strings.TrimSuffix(heading+" in "+p.Name+","+rest, ",")}
			for _, term := range own.Terms {
				section.Terms = append(section.Terms, policy.Term(term))
			}
			all = append(all, section)
		}
		return all, err
	}
}

func listDenials(p Policy) ([]Section, error) {
	deniable, own := policy.Vocabulary().Deniable, Section{Heading: "Denials in " + p.Name}
	if p.Features != nil {
		for _, d := range p.Features.Machine.Host.Denials {
			var denied []string
			for i, thing := range deniable {
				if d.Denies>>i&1 != 0 {
					denied = append(denied, thing.Name)
				}
			}
			meaning := strings.Join(denied, ", ") + "; must while " + d.Must.Written()
			if d.May != d.Must {
				meaning += "; may while " + d.May.Written()
			}
			own.Terms = append(own.Terms, policy.Term{Name: d.Name, Meaning: meaning})
		}
	}
	return []Section{{"What [denials] can withhold, with format = 2", deniable}, own}, nil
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
	excused := Section{Heading: "Excused promises" + of}
	for _, info := range infos {
		into := &promises
		if info.Excuse != "" {
			into, info.Promise = &excused, info.Promise+" (excused: "+info.Excuse+")"
		} else if info.NotPromised {
			into = &remarks
		} else if info.Kind.IsWitness() {
			into = &witnesses
		}
		into.Terms = append(into.Terms, policy.Term{Name: info.Name, Meaning: info.Promise})
	}
	return []Section{promises, witnesses, excused, remarks}, err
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
		{"Ground truth, for the spec only: promises, [denials], [watch], [events] and [calls]", ofKind(policy.Truth)},
		{"Effects of a step, for [invariants], [witnesses] and [watch] only", ofKind(policy.Effect)},
		{"Effects that need format = 2, which a handler can read too", words.NewEffects},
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
