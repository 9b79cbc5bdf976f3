package machine

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/machine/meaning"
	"github.com/latebrake-tools/modelcheck/internal/machine/mutant"
	"github.com/latebrake-tools/modelcheck/internal/subject"
)

func (s *Source) Mutation() (*subject.Mutation, error) {
	original := meaning.Of(s.Machine())
	m := &subject.Mutation{Shortcuts: subject.Shortcuts{Original: s.Bare()}, ErrorsKill: true}
	m.Unchanged = func(_ string, edited subject.Editable) bool {
		return meaning.Of(edited.(*Source).Machine()).Whole == original.Whole
	}
	with := func(edited lang.Entry) []lang.Entry { return lang.Merge(s.entries(), []lang.Entry{edited}) }
	for _, edit := range mutant.Distinct(s.Machine(), s.entries(), func(edited lang.Entry) (*lang.Machine, error) {
		chain := s.chain
		chain.Entries = with(edited)
		return lang.CheckMachine(chain, false)
	}) {
		m.Mutants = append(m.Mutants, subject.Mutant{
			Name: edit.Name, Key: edit.Key, Value: edit.Value, At: edit.At,
			Build: func(overrides ...string) (subject.Editable, error) {
				edited, err := s.rebuilt(with(edit.Entry))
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
