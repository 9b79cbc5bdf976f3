package command

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/models"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A section is one heading of the list with its names.
type section struct {
	heading string
	terms   []policy.Term
}

var topics = []struct {
	name     string
	sections func(*policy.Policy) ([]section, error)
}{
	{"policies", listPolicies},
	{"properties", listProperties},
	{"facts", always(listFacts)},
	{"gates", always(func(w policy.Words) []section { return []section{{"Gates that the game reads", w.Outputs}} })},
	{"handlers", always(func(w policy.Words) []section { return []section{{"Handlers that the game calls", w.Events}} })},
	{"steps", always(func(w policy.Words) []section {
		return []section{{`Steps (all but require can end in "if EXPR")`, w.Steps}}
	})},
	{"settings", listSettings},
	{"fields", listFields},
	{"events", func(p *policy.Policy) ([]section, error) {
		events, arguments, outcomes := race.New(p, race.Options{}).Glossary()
		brakingEvents, brakingArguments := braking.Glossary()
		return []section{
			{"Events of the race model, for scenarios", events},
			{"Further arguments of events", arguments},
			{"Outcomes of a teleport", outcomes},
			{"Events of the braking model", brakingEvents},
			{"Their arguments", brakingArguments},
		}, nil
	}},
}

func always(list func(policy.Words) []section) func(*policy.Policy) ([]section, error) {
	return func(*policy.Policy) ([]section, error) { return list(policy.Vocabulary()), nil }
}

func listCommand() *cobra.Command {
	var names []string
	for _, topic := range topics {
		names = append(names, topic.name)
	}
	name := policy.Default
	cmd := &cobra.Command{
		Use:       "list [TOPIC...]",
		Short:     "List the built-in policies, the properties and the policy vocabulary",
		Long:      fmt.Sprintf("List names, each with a line of meaning. With no TOPIC it lists them all.\n\nTopics: %v", names),
		Example:   "  modelcheck list policies\n  modelcheck list facts steps\n  modelcheck list properties --policy v0.5.52",
		ValidArgs: names,
		Args:      cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, wanted []string) error {
			if len(wanted) == 0 {
				wanted = names
			}
			p, err := loadPolicy(cmd, name)
			if err != nil {
				return err
			}
			var all []section
			for _, topic := range wanted {
				i := slices.Index(names, topic)
				if i < 0 {
					return console.UsageError(cmd, "unknown topic %q; %s", topic, suggest.Hint(topic, names))
				}
				sections, err := topics[i].sections(p)
				if err != nil {
					return err
				}
				all = append(all, sections...)
			}
			return console.Print(cmd, func(w io.Writer) error { return writeSections(w, console.Style(cmd), all) })
		},
	}
	policyFlag(cmd, &name, "the policy whose properties and settings to list")
	return cmd
}

func writeSections(w io.Writer, s style.Style, sections []section) error {
	const widest = 32
	page := style.NewPage(s)
	for _, section := range sections {
		if len(section.terms) == 0 {
			continue
		}
		page.Gap()
		page.Line(style.Bold.Of(section.heading))
		width := 0
		for _, term := range section.terms {
			if len(term.Name) <= widest {
				width = max(width, len(term.Name))
			}
		}
		for _, term := range section.terms {
			name := style.Accent.Of(term.Name)
			if name.Width() > width {
				page.Indent(2).Paragraph(name)
				name = nil
			}
			page.Indent(2).Hang(name.Pad(width+2), style.Plain.Of(term.Meaning))
		}
	}
	return page.Flush(w)
}

func listPolicies(*policy.Policy) ([]section, error) {
	sound, faults := section{heading: "Built-in policies"}, section{heading: "Built-in faults, which must fail"}
	for _, b := range policy.Builtins() {
		p, err := policy.Load(b.Name)
		if err != nil {
			return nil, err
		}
		into := &sound
		if b.Fault {
			into = &faults
		}
		into.terms = append(into.terms, policy.Term{Name: b.Name, Meaning: p.Description})
	}
	return []section{sound, faults}, nil
}

func listProperties(p *policy.Policy) ([]section, error) {
	s, err := models.Subject(p)
	if err != nil {
		return nil, err
	}
	var all []section
	for _, m := range s.Models {
		infos, err := m.Properties()
		if err != nil {
			return nil, err
		}
		of := " of the " + m.Name() + " model"
		promises, witnesses, remarks := section{heading: "Promises" + of}, section{heading: "Witnesses" + of}, section{heading: "Non-promises" + of}
		for _, info := range infos {
			into := &promises
			if info.NotPromised {
				into = &remarks
			} else if info.Kind.IsWitness() {
				into = &witnesses
			}
			into.terms = append(into.terms, policy.Term{Name: info.Name, Meaning: info.Promise})
		}
		all = append(all, promises, witnesses, remarks)
	}
	return all, nil
}

func listFields(p *policy.Policy) ([]section, error) {
	s, err := models.Subject(p)
	if err != nil {
		return nil, err
	}
	var all []section
	for _, m := range s.Models {
		fields, err := m.Fields()
		if err != nil {
			return nil, err
		}
		state := section{heading: "Fields of the " + m.Name() + " model, for find, graph and scenarios"}
		effects := section{heading: "Effects of a step of the " + m.Name() + " model, for find and scenarios"}
		for _, f := range fields {
			into, term := &state, policy.Term{Name: f.Name, Meaning: f.Meaning}
			if f.Effect {
				into = &effects
			}
			if len(f.Choices) > 0 {
				term.Meaning += " (" + strings.Join(f.Choices, ", ") + ")"
			}
			into.terms = append(into.terms, term)
		}
		all = append(all, state, effects)
	}
	return all, nil
}

func listFacts(words policy.Words) []section {
	ofKind := func(kind policy.FactKind) (terms []policy.Term) {
		for _, f := range words.Facts {
			if f.Kind == kind {
				terms = append(terms, policy.Term{Name: f.Name, Meaning: f.Meaning + f.Restriction()})
			}
		}
		return terms
	}
	return []section{
		{"Facts", append(ofKind(policy.Observed), ofKind(policy.Local)...)},
		{"Functions", words.Functions},
		{"Ground truth, for [invariants] only", ofKind(policy.Truth)},
		{"Effects of a step, for [invariants] only", ofKind(policy.Effect)},
	}
}

func listSettings(p *policy.Policy) ([]section, error) {
	words := policy.Vocabulary()
	var terms []policy.Term
	for _, s := range words.Settings {
		terms = append(terms, policy.Term{Name: s.Key, Meaning: s.Meaning + " (" + s.Value(p) + ")"})
	}
	return []section{{"Settings, with their values in " + p.Name, terms}, {"Checks for teleport.checks", words.Checks}}, nil
}
