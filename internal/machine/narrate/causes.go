package narrate

// This file finds the lines that let a promise fail. It slices the run backwards: from each
// value that the promise read to the step that last wrote it, or that was kept from doing
// so, and on from what that step read. The nearest come first.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/model"
)

const (
	maxCauses = 4
	// maxSlice bounds the reads that are followed.
	maxSlice = 200
)

// A lead is a read that is still to be followed, from before one of the run's records.
type lead struct {
	read
	record, step int
	operand      bool // of an assignment, and not a condition
}

type slicer struct {
	*run
	leads []lead
	found []int // records
}

// causes follows the reads that were made in a step, before the record at from.
func (r *run) causes(reads []read, from, step int) []model.Note {
	return r.notes(r.slice(reads, from, step))
}

// slice returns the records that those reads lead to.
func (r *run) slice(reads []read, from, step int) []int {
	s := slicer{run: r}
	for _, read := range reads {
		s.leads = append(s.leads, lead{read, from, step, false})
	}
	for i := 0; i < min(len(s.leads), maxSlice); i++ {
		if i == len(reads) { // of what the promise read itself, the latest write comes first
			slices.SortFunc(s.found, func(a, b int) int { return b - a })
		}
		if s.leads[i].variable != nil {
			s.follow(s.leads[i])
		} else {
			s.followArgument(s.leads[i])
		}
	}
	// Where the design had a part in it, the world is not to blame.
	ofSpec := func(i int) bool { return !r.records[i].ofDesign() }
	if design := slices.DeleteFunc(slices.Clone(s.found), ofSpec); len(design) > 0 {
		return design
	}
	return s.found
}

func (r *run) notes(records []int) (notes []model.Note) {
	for _, i := range records {
		rec := r.records[i]
		rec.note.Text = fmt.Sprintf("in step %d, %s", rec.step, rec.note.Text)
		for _, note := range []*model.Note{&rec.note, rec.decided} {
			if note != nil && !slices.ContainsFunc(notes, func(known model.Note) bool { return known.Span == note.Span }) {
				notes = append(notes, *note)
			}
		}
	}
	return notes[:min(len(notes), maxCauses)]
}

// follow takes the last write of a lead's variable, and the last step since then that was
// kept from writing it. Of an operand only the write is telling.
func (s *slicer) follow(l lead) {
	kept := l.operand
	for i := l.record - 1; i >= 0; i-- {
		switch rec := s.records[i]; {
		case l.variable.Table == lang.EffectTable && rec.step < l.step:
			return
		case rec.statement == nil, l.before && rec.step == l.step:
		case rec.ran && rec.place != "" && overlaps(rec.place, l.name):
			if s.take(i); rec.statement.Operator == "=" || !rec.ofDesign() {
				s.admit(i)
			}
			return
		case !rec.ran && !kept && rec.keptFromWriting(l.read):
			kept = true
			s.take(i)
		}
	}
}

// followArgument takes the call that gave a local its value, if it was made in the same step.
func (s *slicer) followArgument(l lead) {
	for i := l.record - 1; i >= 0 && s.records[i].step == l.step; i-- {
		step := s.records[i].statement
		if s.records[i].ran && step != nil && step.Op == lang.MakeCall && slices.ContainsFunc(step.Call.Args, func(arg lang.Local) bool { return arg.Name == l.name }) {
			s.take(i)
			return
		}
	}
}

func (s *slicer) take(i int) {
	if slices.Contains(s.found, i) {
		return
	}
	rec := s.records[i]
	s.found = append(s.found, i)
	for k, read := range slices.Concat(rec.condition, rec.operands) {
		s.leads = append(s.leads, lead{read, i, rec.step, k >= len(rec.condition)})
	}
}

// admit takes the nearest test that let a record be reached: a require, a when, or the
// condition of the step that ran its list. On the way it takes a call that did so.
func (s *slicer) admit(i int) {
	list := s.records[i].procedure
	for j := i - 1; j >= 0 && s.records[j].step == s.records[i].step; j-- {
		switch rec := s.records[j]; {
		case rec.procedure == list && (rec.statement == nil || rec.statement.Op == lang.Require):
			s.take(j)
			return
		case !rec.ran || rec.statement == nil:
		case rec.statement.Target == list && rec.statement.When != nil:
			s.take(j)
			return
		case rec.statement.Target == list:
			list = rec.procedure
		case rec.statement.Op == lang.MakeCall && rec.statement.Call.Do == list:
			if s.take(j); rec.statement.When != nil {
				return
			}
			list = rec.procedure
		}
	}
}

// keptFromWriting reports whether a step that did not run could have led to a write.
func (rec record) keptFromWriting(r read) (could bool) {
	if rec.place != "" {
		return overlaps(rec.place, r.name)
	}
	lost := []lang.Statement{*rec.statement}
	if rec.statement.Op == lang.Require {
		steps := rec.procedure.Steps
		lost = steps[rec.statement.Index-steps[0].Index:]
	}
	lang.InspectSteps(func(step *lang.Statement) {
		could = could || step.Place != nil && step.Place.Root() == r.variable
	}, &lang.Procedure{Steps: lost})
	return could
}

func (rec record) ofDesign() bool { return strings.HasPrefix(rec.procedure.Key, lang.HandlerTable+".") }
