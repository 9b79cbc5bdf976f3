package cosim

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/subject/design"
)

// A step is an edge, with the way in which it is taken: see [design.Run]. For the edge of a start, that is its index.
type step struct {
	design.Edge
	way int32
}

// oldest is a way that stands for the last there is.
const oldest = -1

// within returns s with a way that the run has.
func (s step) within(r design.Run) step {
	if s.way == 0 {
		return s
	}
	ways := int32(max(1, len(r.Results(s.Edge))))
	return step{s.Edge, (s.way + ways) % ways}
}

// A path is a start and some steps, read from its end. Paths share their beginnings.
type path struct {
	before *path
	step
}

// A sequence is a path, read from its start.
type sequence struct {
	start int
	steps []step
}

func (p *path) sequence() sequence {
	var steps []step
	for ; p.before != nil; p = p.before {
		steps = append(steps, p.step)
	}
	slices.Reverse(steps)
	return sequence{int(p.way), steps}
}

// cut returns a sequence without its last step, and that step.
func (q sequence) cut() (sequence, step) {
	last := len(q.steps) - 1
	return sequence{q.start, q.steps[:last]}, q.steps[last]
}

func (q sequence) run(g design.Graph) design.Run {
	run := g.Outline().Starts[q.start].Run
	for _, s := range q.steps {
		run = run.After(s.Edge)
	}
	return run
}

func runOf(g design.Graph, p *path) design.Run { return p.sequence().run(g) }

// A move is a step as every graph of a source knows it.
type move struct {
	action string
	way    int32
}

func (q sequence) moves(g design.Graph) (moves []move) {
	run := g.Outline().Starts[q.start].Run
	for _, s := range q.steps {
		moves, run = append(moves, move{run.Action(s.Edge), s.within(run).way}), run.After(s.Edge)
	}
	return moves
}

// follow returns the sequence of those moves that can be made in a graph, and the index of the first that cannot, or -1.
func follow(g design.Graph, start int, moves []move) (q sequence, blocked int, _ error) {
	run := g.Outline().Starts[start].Run
	q.start, blocked = start, -1
	for i, m := range moves {
		e, possible, err := run.Named(m.action)
		if err != nil {
			return q, i, err
		} else if !possible && blocked < 0 {
			blocked = i
		}
		if possible {
			last := int32(max(0, len(run.Results(e))-1))
			q.steps, run = append(q.steps, step{e, min(m.way, last)}), run.After(e)
		}
	}
	return q, blocked, nil
}
