package cosim

// This file finds out, in fresh processes, which steps a mismatch or a crash needs.

import (
	"errors"
	"fmt"

	"github.com/latebrake-tools/modelcheck/internal/minimize"
	"github.com/latebrake-tools/modelcheck/internal/subject/design"
)

var errNotAgain = errors.New("it was not seen again")

// exactly returns a path of any graph as a sequence of the exact one.
func (t *trial) exactly(g design.Graph, p *path) (sequence, error) {
	q := p.sequence()
	moves := q.moves(g)
	q, blocked, err := follow(t.exact, q.start, moves)
	if err == nil && blocked >= 0 {
		err = fmt.Errorf("the step %s of %s cannot be taken again; please report this", moves[blocked].action, brief(g, p))
	}
	return q, err
}

// test plays a sequence to its end, and returns its first mismatch or nil.
func (s *session) test(q sequence) *mismatch {
	last := s.play(q)
	s.drain()
	found := s.mismatch
	s.resume()
	s.drop(last.id)
	return found
}

// shrink returns a part of q that has a mismatch, and from which no step can be left out.
func (t *trial) shrink(q sequence) (sequence, error) {
	s, err := start(t.ctx, t.Options, t.reader, t.exact)
	if err != nil {
		return q, err
	}
	defer s.program.Stop()
	t.tell("shrinking a mismatch")
	best := s.test(q)
	if best == nil {
		return q, errNotAgain
	}
	minimize.Run(t.ctx, best.sequence().moves(t.exact), func(candidate []move) ([]move, bool) {
		fewer, _, err := follow(t.exact, q.start, candidate)
		if err != nil || s.stopped() { // a program that dies on a shorter path still has this mismatch
			return nil, false
		}
		found := s.test(fewer)
		if found == nil {
			return nil, false
		}
		best = found
		return found.sequence().moves(t.exact), true
	})
	return s.worst(best).sequence(), nil
}

// culprit returns the unanswered step on which the program dies or hangs, with the error that it gives
// alone. The first need not be the one, since the answers to those before it may not have been flushed.
func (t *trial) culprit(failed *session) (*path, error) {
	paths := failed.unanswered()
	if len(paths) == 0 || !failed.program.Unanswering() {
		return append(paths, nil)[0], failed.err
	} else if failed.next-failed.first == 1 {
		return paths[0], failed.err
	}
	s, err := start(t.ctx, t.Options, t.reader, failed.graph)
	if err != nil {
		return nil, failed.err
	}
	defer s.program.Stop()
	for _, p := range paths {
		q := p.sequence()
		at := s.play(sequence{q.start, q.steps[:max(0, len(q.steps)-1)]})
		if s.drain(); len(q.steps) > 0 {
			r := s.ask(at, p.step)
			s.drain()
			s.drop(r.id)
		}
		if s.drop(at.id); s.err != nil && t.ctx.Err() == nil {
			return p, s.err
		} else if s.stopped() {
			break
		}
	}
	return nil, failed.err
}
