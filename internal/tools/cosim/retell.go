package cosim

// This file gives late results the answers that a search leaves out. A state may keep only how the design
// will take an answer that is held back, so each result comes with that of the path that first got there.

import (
	"context"
	"slices"
)

// A telling is a way for the design to take a late result, with the answer that it brings.
type telling struct {
	label  uint32
	answer string
}

// retellings returns a sequence that ends in each telling which a search of the chart has left out.
func (c *chart) retellings(ctx context.Context) (all []sequence) {
	taken := map[telling]bool{}
	var firsts []*path
	for state, edges := range c.edges {
		if edges == nil || ctx.Err() != nil {
			continue
		}
		run := runOf(c, c.paths[state])
		for _, e := range edges {
			if _, answer := run.Recalls(e); answer != "" && !taken[telling{e.Label, answer}] {
				taken[telling{e.Label, answer}], firsts = true, append(firsts, &path{c.paths[state], step{Edge: e}})
			}
		}
	}
	for i := 0; i < len(firsts) && ctx.Err() == nil; i++ {
		for _, q := range c.otherAnswers(firsts[i]) {
			if t := c.lastTelling(q); !taken[t] {
				taken[t], all = true, append(all, q)
			}
		}
	}
	return all
}

func (c *chart) lastTelling(q sequence) telling {
	before, last := q.cut()
	_, answer := before.run(c).Recalls(last.Edge)
	return telling{last.Label, answer}
}

// otherAnswers returns a path that ends in a late result, with each other answer to the call that this recalls.
func (c *chart) otherAnswers(p *path) (all []sequence) {
	q, caller := p.sequence(), p.before
	number, _ := runOf(c, caller).Recalls(p.Edge)
	at := len(q.steps) - 2
	for ; runOf(c, caller.before).LateCalls() > number; at-- {
		caller = caller.before
	}
	moves, run := q.moves(c), runOf(c, caller.before)
	for _, e := range c.at(caller.before.To) {
		if e == caller.Edge || c.Label(e.Label).Event != c.Label(caller.Label).Event || run.After(e).LateCalls() <= number {
			continue
		}
		moves[at].action = run.Action(e)
		// A fault of the design's is for the search to report.
		if other, blocked, err := follow(c, q.start, moves); err == nil && blocked < 0 {
			all = append(all, other)
		}
	}
	return all
}

// retell plays the retellings of a complete search, and counts them. Only their last steps are
// shown to onKey, which takes over the copies that those make.
func (s *session) retell(c *chart) int {
	all, onKey := c.retellings(s.ctx), s.onKey
	for batch := range slices.Chunk(all, window) {
		s.drain()
		s.onKey = nil
		copies := make([]*replica, len(batch))
		for i, q := range batch {
			before, _ := q.cut()
			copies[i] = s.play(before)
		}
		s.drain()
		s.onKey = onKey
		for i, q := range batch {
			if _, last := q.cut(); onKey == nil {
				s.try(copies[i], last)
			} else {
				s.ask(copies[i], last)
			}
			s.drop(copies[i].id)
		}
	}
	s.drain()
	return len(all)
}
