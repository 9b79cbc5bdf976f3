// Package cosim is the lockstep command: it runs a program in the place of a source's design
// half, and compares the two after every step.
//
// A program with no key is taken through each transition (search.go), round short cycles (cycles.go),
// on random walks (walks.go) and through the first events in every order (orders.go). One with a key has
// its product with the design searched (keys.go), and then the same runs test the key. Either way, late
// results get the answers that the search left out (retell.go). A mismatch is found again in a fresh
// process, shrunk (shrink.go) and made into a trace (explain.go).
package cosim

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/subject/design"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// Options say what to run, and how far.
type Options struct {
	Command     []string
	CallTimeout time.Duration
	// Limits has MaxStates and MaxDepth, for each search.
	Limits explore.Options
	Seed   uint64
	// WalkSteps, if not nil, is how many steps the walks take in all.
	WalkSteps *int64
	// EveryCycle leaves out no short cycle, however many there are.
	EveryCycle bool
	// Progress, if not nil, is given a line now and then.
	Progress func(string)
}

// A trial is one run of the command.
type trial struct {
	*Options
	ctx    context.Context
	source subject.Source
	graphs design.Graphs
	exact  design.Graph
	reader *reader

	extent  extent
	covered []string
	// proved: a search of all pairs found no mismatch.
	proved bool
	// late: that search made late calls. retold: a search had one answer to a late call stand for others.
	late, retold bool
}

func newTrial(ctx context.Context, source subject.Replaceable, o Options) (*trial, error) {
	graphs, err := source.Graphs()
	if err != nil {
		return nil, err
	}
	exact := graphs.Exact()
	return &trial{Options: &o, ctx: ctx, source: source, graphs: graphs, exact: exact, reader: newReader(exact.Outline().Outputs)}, nil
}

// Run compares the program with the source. The error is for a source or a command that cannot be
// run; all else that goes wrong is in the report.
func Run(ctx context.Context, source subject.Replaceable, o Options) (*report.Report, error) {
	t, err := newTrial(ctx, source, o)
	if err != nil {
		return nil, err
	}
	s, err := start(ctx, t.Options, t.reader, t.exact)
	if err != nil {
		return nil, err
	}
	s.drop(s.begin(0).id) // whose answer says whether there are keys
	if s.drain(); !s.stopped() {
		t.drive(s)
	}
	s.finish()
	return t.conclude(s, true)
}

// Replay is [Run] on the steps of one trace.
func Replay(ctx context.Context, source subject.Replaceable, saved *traces.Trace, o Options) (*report.Report, error) {
	t, err := newTrial(ctx, source, o)
	if err != nil {
		return nil, err
	}
	q, err := t.sequenceOf(saved)
	if err != nil {
		return nil, err
	}
	s, err := start(ctx, t.Options, t.reader, t.exact)
	if err != nil {
		return nil, err
	}
	s.drop(s.play(q).id)
	s.finish()
	t.extent = extent{states: int64(len(q.steps) + 1), transitions: int64(len(q.steps)), depth: len(q.steps)}
	t.cover("only the %s of the trace", style.Count(len(q.steps), "step"))
	return t.conclude(s, false)
}

func (t *trial) sequenceOf(saved *traces.Trace) (sequence, error) {
	outline := t.exact.Outline()
	if saved.Model != outline.Model {
		return sequence{}, fmt.Errorf("the trace is of %s, and a program stands in for %s", saved.Model, outline.Model)
	} else if saved.Init >= len(outline.Starts) {
		return sequence{}, errors.New("the trace begins in a state that is no longer an initial one; run lockstep without --replay")
	}
	moves := make([]move, len(saved.Steps))
	for i, s := range saved.Steps {
		if moves[i].action = s.Action; saved.Mismatch != nil && i < len(saved.Mismatch.Older) {
			moves[i].way = int32(min(max(saved.Mismatch.Older[i], 0), len(saved.Steps)))
		}
	}
	q, blocked, err := follow(t.exact, saved.Init, moves)
	if err == nil && blocked >= 0 {
		err = fmt.Errorf("step %d of the trace, %s, cannot happen in %s; run lockstep without --replay", blocked+1, moves[blocked].action, t.source.Origin().Name)
	}
	return q, err
}

func (t *trial) cover(format string, args ...any) {
	t.covered = append(t.covered, fmt.Sprintf(format, args...))
}

func (t *trial) tell(format string, args ...any) {
	if t.Progress != nil {
		t.Progress(fmt.Sprintf(format, args...))
	}
}

// drive takes the cheap cycles and walks before the largest graph, so that what they find is found soon.
func (t *trial) drive(s *session) {
	c := &chart{}
	if *t.reader.keyed {
		c.Graph = t.graphs.Whole()
		var pairs *product
		t.search(s, c.Graph, c.expand, "pair", func(s *search) { pairs = s.eachPair(c) })
		if t.proved = !s.stopped() && t.extent.stopped == ""; t.proved {
			pairs.watch(s)
		}
	} else {
		c.Graph = t.graphs.Proof()
		t.search(s, c.Graph, c.expand, "state", func(s *search) {
			if s.eachTransition(); s.complete() {
				s.retold = s.retell(c)
			}
		})
	}
	t.late = t.proved && c.hasLateCalls()
	t.repeatCycles(s, c)
	t.walk(s, c)
	t.takeOrders(s, c)
	if !*t.reader.keyed && t.graphs.Unreduced != nil && !s.stopped() && t.extent.stopped == "" {
		g := t.graphs.Unreduced()
		t.search(s, g, unkept(g), "state", (*search).eachTransition)
	}
}

func (t *trial) search(s *session, g design.Graph, expand func(*path) ([]design.Edge, error), noun string, run func(*search)) {
	s.use(g)
	outline := g.Outline()
	each := &search{session: s, limits: t.Limits, expand: expand, progress: func(e extent) {
		t.tell("%s: %s, %s, depth %d", outline.About, style.Count(e.states, noun), style.Count(e.transitions, "transition"), e.depth)
	}}
	run(each)
	e := each.extent
	t.extent = extent{t.extent.states + e.states, t.extent.transitions + e.transitions, max(t.extent.depth, e.depth), e.stopped}
	of, every := outline.About, "every transition"
	if noun == "pair" {
		of += ", paired with the program's keys"
	}
	if !each.complete() {
		every = "some transitions"
	}
	if !s.stopped() || t.ctx.Err() != nil {
		t.cover("%s of %s: %s from %s%s", every, of, style.Number(e.transitions), style.Count(e.states, noun), outline.Remark)
	}
	if each.retold > 0 && each.complete() && t.ctx.Err() == nil {
		t.retold = true
		t.cover("late results with their other answers, but only by a shortest path to each way of taking one: %s", style.Count(each.retold, "run"))
	}
}

func (t *trial) repeatCycles(s *session, c *chart) {
	if s.stopped() {
		return
	}
	all := c.cycles(t.ctx, t.EveryCycle)
	for _, n := range all {
		t.tell("%s of %s", style.Count(len(n.chosen), "cycle"), style.Count(n.length, "step"))
		for i := 0; i < len(n.chosen) && !s.stopped(); i++ {
			s.repeat(c, n.chosen[i])
			for _, y := range n.chosen[i].variants(c) {
				s.repeat(c, y)
			}
		}
	}
	if s.drain(); !s.stopped() && t.ctx.Err() == nil {
		for _, line := range describeCycles(all) {
			if t.extent.stopped != "" {
				line = "among the states that were reached, " + line
			}
			t.cover("%s", line)
		}
		if c.merges {
			t.cover("in those cycles, one answer for all that the design treats alike, and the others in each kind of cycle with 1 step")
		}
	}
}

func (t *trial) walk(s *session, c *chart) {
	steps, walks, before := c.usualWalk(), 0, s.steps
	if t.WalkSteps != nil {
		steps = *t.WalkSteps
	}
	t.tell("random walks")
	for q := range c.walks(t.Seed, steps) {
		if s.stopped() {
			return
		}
		s.drop(s.play(q).id)
		walks++
	}
	if s.drain(); !s.stopped() && s.steps > before {
		t.cover("%s of %s in all, from seed %d", style.Count(walks, "random walk"), style.Count(s.steps-before, "step"), t.Seed)
	}
}

func (t *trial) takeOrders(s *session, c *chart) {
	if s.stopped() || t.extent.stopped != "" {
		return
	}
	o, before := orders{c, map[uint32][]design.Edge{}}, s.steps
	length := o.length()
	if length < 2 { // the search has taken those
		return
	}
	t.tell("every order of %s", style.Count(length, "event"))
	for i := range c.Outline().Starts {
		o.take(s, s.begin(i), length)
	}
	if s.drain(); !s.stopped() && s.steps > before {
		t.cover("every order of up to %d events from the start, each in its plainest form and all but the last changing the state: %s in all", length, style.Count(s.steps-before, "step"))
	}
}
