package paxoscommit

import (
	"iter"
	"slices"

	"github.com/latebrake-tools/modelcheck/model"
)

// A Transaction says of each resource manager whether it is working, prepared, committed or aborted.
type Transaction [managers]string

var start = Transaction{"working", "working"}

// A Move takes one manager to a phase.
type Move struct {
	Manager int
	To      string
}

// moves yields those of each manager that is in the phase from, which is "" for any.
func (t Transaction) moves(from string, to ...string) iter.Seq[Move] {
	return func(yield func(Move) bool) {
		for rm, phase := range t {
			for _, next := range to {
				if (from == "" || phase == from) && !yield(Move{rm, next}) {
					return
				}
			}
		}
	}
}

// Commit is transaction commit with no messages: all that any commit protocol may be seen to do.
var Commit = model.Machine[Transaction]{Name: "transaction commit", Init: []Transaction{start}, Actions: []model.Action[Transaction]{
	model.Each("move", func(t *Transaction) iter.Seq[Move] {
		moves := slices.Collect(t.moves("working", "prepared"))
		if !slices.Contains(t[:], "working") && !slices.Contains(t[:], "aborted") {
			moves = slices.AppendSeq(moves, t.moves("prepared", "committed"))
		}
		if !slices.Contains(t[:], "committed") {
			moves = slices.AppendSeq(moves, t.moves("", "aborted"))
		}
		return slices.Values(moves)
	}, func(t *Transaction, m Move) { t[m.Manager] = m.To }),
}}
