package machine

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/machine/meaning"
	"github.com/latebrake-tools/modelcheck/internal/machine/mutant"
	"github.com/latebrake-tools/modelcheck/internal/subject"
)

// Mutation leaves out an edit that the checker refuses, and one that makes the same change
// to its entry as an earlier edit does.
func (s *Source) Mutation() (*subject.Mutation, error) {
	original := meaning.Of(s.Machine())
	m := &subject.Mutation{Original: s.Bare(), ErrorsKill: true}
	m.Unchanged = func(_ string, edited subject.Editable) bool {
		return meaning.Of(edited.(*Source).Machine()).Whole == original.Whole
	}
	type change struct {
		key         string
		whole, part meaning.Sum
	}
	made := map[change]bool{}
	for _, edit := range mutant.Of(s.Machine(), s.entries()) {
		entries := func() []lang.Entry { return lang.Merge(s.entries(), []lang.Entry{edit.Entry}) }
		chain := s.chain
		chain.Entries = entries()
		checked, err := lang.CheckMachine(chain, false)
		if err != nil {
			continue
		}
		form := meaning.Of(checked)
		this := change{edit.Entry.Key, form.Whole, form.Parts[meaning.Part{Key: edit.Entry.Key}]}
		if made[this] && form.Whole != original.Whole {
			continue
		}
		made[this] = true
		m.Mutants = append(m.Mutants, subject.Mutant{
			Name: edit.Name, Key: edit.Key, Value: edit.Value, At: edit.At,
			Build: func(overrides ...string) (subject.Editable, error) {
				edited, err := s.rebuilt(entries())
				if err != nil {
					return nil, err
				}
				assumed, _, err := edited.Assuming(overrides...)
				return assumed, err
			},
		})
	}
	if m.Mutants == nil {
		return nil, fmt.Errorf("%s has nothing to mutate, so no promise would be put to the test; give it handlers, or events that change its state", s.name)
	}
	for _, w := range s.Machine().Waivers {
		_, name := w.Split()
		m.Waivers = append(m.Waivers, subject.Waiver{Mutant: name, Reason: w.Value.Text.String(), At: w.At})
	}
	return m, nil
}
