package machine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

// A Section is one heading of what a file declares.
type Section struct {
	Topic   string // one of [Topics]
	Heading string
	Terms   []Term
}

// A Term is a declared name, with what the file says of it.
type Term struct{ Name, Meaning string }

// Topics are the parts of a [Glossary].
var Topics = []string{"constants", "types", "fields", "events", "calls", "gates", "handlers", "properties"}

// Glossary lists what m declares, with its constants and types worked out. A section may be empty.
func Glossary(m *lang.Machine) []Section {
	variables := func(table string) []Term {
		return terms(m.Variables, func(v *lang.Variable) Term {
			if v.Table != table {
				return Term{}
			}
			return described(v.Name, v.Means, v.Type.String(), startsAs(v.Start), writtenBy(v))
		})
	}
	promises := func(table string) []Term {
		return terms(m.Promises, func(p *lang.Promise) Term {
			switch {
			case p.Table != table:
				return Term{}
			case p.To != nil:
				return described(p.Name+parameters(p.Each), p.Means, "from "+p.Holds.Written()+" to "+p.To.Written())
			}
			return described(p.Name, p.Means, p.Holds.Written())
		})
	}
	return []Section{
		{"constants", "Constants, which --set NAME=NUMBER overrides", terms(m.Constants, func(c *lang.Constant) Term {
			return described(c.Name, c.Means, fmt.Sprint(c.Value))
		})},
		{"types", "Types", terms(m.Types, typeTerm)},
		{"fields", "State", variables(lang.StateTable)},
		{"fields", "Truth, which the design cannot see", variables(lang.TruthTable)},
		{"fields", "Effects of a step", variables(lang.EffectTable)},
		{"events", "Events", terms(m.Events, eventTerm)},
		{"calls", "Calls", terms(m.Calls, callTerm)},
		{"gates", "Gates", terms(m.Gates, func(g *lang.Gate) Term { return Term{g.Name, g.Expr.Written()} })},
		{"handlers", "Handlers", terms(m.Handlers, procedureTerm)},
		{"handlers", "Watches, which run after each step", terms(m.Watches, procedureTerm)},
		{"properties", "Invariants", promises(lang.InvariantTable)},
		{"properties", "Witnesses", promises(lang.WitnessTable)},
		{"properties", "Always possible", promises(lang.PossibleTable)},
		{"properties", "Leads to", promises(lang.LeadsToTable)},
		{"properties", "No deadlock, but where this holds", promises(lang.NoDeadlockTable)},
	}
}

// terms describes each item. It leaves out those that get no name, or one that is there already.
func terms[T any](items []T, describe func(T) Term) (list []Term) {
	seen := map[string]bool{"": true}
	for _, item := range items {
		if term := describe(item); !seen[term.Name] {
			list, seen[term.Name] = append(list, term), true
		}
	}
	return list
}

// described joins the facts that are not empty, and adds the file's own words.
func described(name, means string, facts ...string) Term {
	meaning := strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), "; ")
	if means != "" && meaning != "" {
		means = meaning + " (" + means + ")"
	}
	return Term{name, cmp.Or(means, meaning)}
}

func parameters(locals []lang.Local) string {
	if len(locals) == 0 {
		return ""
	}
	var texts []string
	for _, local := range locals {
		texts = append(texts, local.Name+": "+local.Type.String())
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

func typeTerm(t *lang.NamedType) Term {
	if t.Type.Kind == lang.Interchangeable && t.Type.Name == t.Name {
		return described(t.Name, t.Means, fmt.Sprintf("%d interchangeable", t.Type.Size()))
	}
	return described(t.Name, t.Means, t.Type.String())
}

func startsAs(start lang.Start) string {
	if text := startText(start); text != "" {
		return "starts as " + text
	}
	return ""
}

func startText(start lang.Start) string {
	switch {
	case start.Any:
		return "any"
	case start.Value != nil:
		return start.Value.Written()
	case start.Items == nil:
		return ""
	}
	var items []string
	for _, item := range start.Items {
		items = append(items, startText(item))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func writtenBy(v *lang.Variable) string {
	switch {
	case v.Table != lang.StateTable:
		return ""
	case v.ByDesign != nil:
		return "the design writes it"
	case v.BySpec != nil:
		return "the world writes it"
	}
	return "nothing writes it"
}

func eventTerm(e *lang.Event) Term {
	facts := []string{"at any time", fairness(e.Fair)}
	if e.When != nil {
		facts[0] = "when " + e.When.Written()
	}
	if e.Actor != "" {
		facts = append(facts, "by "+e.Actor)
	}
	return described(e.Name+parameters(e.Args), e.Means, facts...)
}

func callTerm(c *lang.Call) Term {
	timing := "answered at once"
	if c.Late {
		timing = "may be answered late"
	}
	return described(c.Name+parameters(c.Args), c.Means, strings.Join(c.Outcomes.Values, " or "), timing, fairness(c.Fair))
}

func fairness(f lang.Fairness) string {
	if f == "" {
		return ""
	}
	return string(f) + "ly fair"
}

func procedureTerm(p *lang.Procedure) Term {
	var steps []string
	for _, step := range p.Steps {
		steps = append(steps, step.Text.Collapsed())
	}
	return described(p.Name, "", steps...)
}
