package policy

import (
	"slices"
	"strings"
)

// Words is the vocabulary of the policy language.
type Words struct {
	Facts     []FactInfo
	Functions []Term // with their parameters
	Outputs   []Term // indexed by [Output]
	Events    []Term // indexed by [Event]
	Steps     []Term // indexed by [Op], with their arguments
	Checks    []Term // of the teleport verifier
	Settings  []Setting
}

// Vocabulary returns every name that a policy can use without defining it.
func Vocabulary() Words {
	w := Words{
		Facts:    slices.Clone(facts),
		Outputs:  slices.Clone(outputs[:]),
		Events:   slices.Clone(events[:]),
		Settings: slices.Clone(settings),
	}
	for _, f := range functions {
		w.Functions = append(w.Functions, Term{f.signature(), f.meaning})
	}
	for _, op := range ops {
		w.Steps = append(w.Steps, Term{strings.TrimSpace(op.name + " " + op.argument), op.meaning})
	}
	for _, check := range teleportChecks {
		w.Checks = append(w.Checks, check.Term)
	}
	return w
}

// namesOf returns the name of each item.
func namesOf[T any](items []T, name func(T) string) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return names
}

func termNames(terms []Term) []string { return namesOf(terms, func(t Term) string { return t.Name }) }
