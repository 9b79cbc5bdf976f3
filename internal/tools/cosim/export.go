package cosim

// This file writes sequences with their answers, for code that no program can be built around.

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/subject/design"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
)

const (
	// TestsFormat is the version of the file.
	TestsFormat = 1
	// mostCovered is the most transitions that are each covered. In a larger graph, each label is.
	mostCovered = 100_000
	// mostWalked is the most steps of an export's walks, unless the user asks for more.
	mostWalked  = 20_000
	longestTour = 200
)

// Tests are sequences that cover a source.
type Tests struct {
	// Covers says what they cover, and Steps counts their steps.
	Covers string
	Steps  int

	source    subject.Source
	chart     *chart
	sequences []sequence
}

// Export returns the tests of a source. Of the options it reads only those of the walks.
func Export(ctx context.Context, source subject.Replaceable, o Options) (*Tests, error) {
	graphs, err := source.Graphs()
	if err != nil {
		return nil, err
	}
	c := &chart{Graph: graphs.Proof()}
	if err := c.fill(ctx); err != nil {
		return nil, err
	}
	t := &Tests{source: source, chart: c, sequences: c.tours(c.transitions <= mostCovered)}
	covers := []string{fmt.Sprintf("all %s of %s", style.Count(c.transitions, "transition"), c.Outline().About)}
	if c.transitions > mostCovered {
		covers[0] = fmt.Sprintf("each request with each of its answers, but not each of the %s of %s", style.Count(c.transitions, "transition"), c.Outline().About)
	}
	if retold := c.retellings(ctx); retold != nil {
		t.sequences, covers = append(t.sequences, retold...), append(covers, "late results with their other answers")
	}
	for _, n := range c.cycles(ctx, false)[:shortCycle] {
		for _, y := range n.chosen {
			if y.first {
				t.sequences = append(t.sequences, y.sequence(c))
			}
			for _, variant := range y.variants(c) {
				t.sequences = append(t.sequences, variant.sequence(c))
			}
		}
	}
	covers = append(covers, fmt.Sprintf("each kind of cycle of up to %d steps, %d times round", shortCycle, repeats))
	steps := min(c.usualWalk(), mostWalked)
	if o.WalkSteps != nil {
		steps = *o.WalkSteps
	}
	if t.sequences = slices.AppendSeq(t.sequences, c.walks(o.Seed, steps)); steps > 0 {
		covers = append(covers, fmt.Sprintf("random walks from seed %d", o.Seed))
	}
	for _, q := range t.sequences {
		t.Steps += len(q.steps)
	}
	t.Covers = strings.Join(covers, "; ")
	return t, context.Cause(ctx)
}

// Sequences counts those of t.
func (t *Tests) Sequences() int { return len(t.sequences) }

// fill expands every state, breadth first.
func (c *chart) fill(ctx context.Context) error {
	var queue []*path
	var seen uint32 // states are numbered in the order in which they are reached
	reach := func(before *path, s step) {
		if s.To >= seen {
			queue, seen = append(queue, &path{before, s}), s.To+1
		}
	}
	for i, start := range c.Outline().Starts {
		reach(nil, step{start.Edge, int32(i)})
	}
	for ; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		edges, err := c.expand(queue[0])
		if err != nil {
			return err
		}
		for _, e := range edges {
			reach(queue[0], step{Edge: e})
		}
	}
	return context.Cause(ctx)
}

// tours returns sequences that take each transition, or else each label. One goes to the nearest state
// that has any left, and on for as long as it finds more.
func (c *chart) tours(eachTransition bool) (all []sequence) {
	taken, used := make([]int, len(c.edges)), map[uint32]bool{} // by state, and by label
	next := func(state uint32) (design.Edge, bool) {
		for taken[state] < len(c.edges[state]) {
			e := c.edges[state][taken[state]]
			if taken[state]++; eachTransition || !used[e.Label] {
				used[e.Label] = true
				return e, true
			}
		}
		return design.Edge{}, false
	}
	for i := range c.Outline().Starts {
		all = append(all, sequence{start: i})
	}
	for state := range uint32(len(c.edges)) {
		for e, found := next(state); found; e, found = next(state) {
			q := c.paths[state].sequence()
			for n := 1; found; n++ {
				if q.steps, found = append(q.steps, step{Edge: e}), false; n < longestTour {
					e, found = next(e.To)
				}
			}
			all = append(all, q)
		}
	}
	return all
}

// Write writes the tests as JSON Lines.
func (t *Tests) Write(w io.Writer) error {
	outline, out := t.chart.Outline(), bufio.NewWriter(w)
	digest, _ := t.source.Digest()
	var starts, assumed []design.Member
	for _, o := range outline.Outputs {
		if o.Section == design.Effects {
			starts = append(starts, design.Member{Name: o.Name, Value: o.Start})
		}
	}
	for _, a := range outline.Assumptions {
		assumed = append(assumed, design.Member{Name: a.Name, Value: design.Quote(a.Value)})
	}
	fmt.Fprintln(out, design.Object([]design.Member{
		{Name: "modelcheck_tests", Value: strconv.Itoa(TestsFormat)}, {Name: "source", Value: design.Quote(t.source.Origin().Name)},
		{Name: "digest", Value: design.Quote("sha256:" + digest)}, {Name: "assuming", Value: design.Object(assumed...)},
		{Name: "optional", Value: t.chart.optional()}, {Name: "covers", Value: design.Quote(t.Covers)}, {Name: "steps", Value: strconv.Itoa(t.Steps)}, {Name: "effects", Value: design.Object(starts...)},
	}...))
	wants := map[uint32]string{}
	write := func(op string, request []byte, label uint32) {
		if wants[label] == "" {
			wants[label] = wantJSON(outline.Outputs, &t.chart.Label(label).Want)
		}
		fmt.Fprintf(out, `{"op":%q,%s,"want":%s}`+"\n", op, request, wants[label])
	}
	for _, q := range t.sequences {
		start := outline.Starts[q.start]
		write("new", []byte(start.Request), start.Label)
		run := start.Run
		for _, s := range q.steps {
			write("step", run.AppendRequest(nil, s.Edge, int(s.within(run).way)), s.Label)
			run = run.After(s.Edge)
		}
	}
	return out.Flush()
}

// optional lists the outputs of which the design has no value in some step.
func (c *chart) optional() string {
	outputs, labels := c.Outline().Outputs, map[uint32]bool{}
	for _, start := range c.Outline().Starts {
		labels[start.Label] = true
	}
	for _, edges := range c.edges {
		for _, e := range edges {
			labels[e.Label] = true
		}
	}
	var names []string
	for i, o := range outputs {
		for label := range labels {
			if c.Label(label).Want.Values[i] == "" {
				names = append(names, design.Quote(o.String()))
				break
			}
		}
	}
	return design.Array(names...)
}

func wantJSON(outputs []design.Output, want *design.Answer) string {
	parts := []design.Member{{Name: "calls", Value: design.CallsJSON(want.Calls)}}
	for _, section := range sections {
		var members []design.Member
		for i, o := range outputs {
			if o.Section == section && want.Values[i] != "" && want.Values[i] != o.Start {
				members = append(members, design.Member{Name: o.Name, Value: want.Values[i]})
			}
		}
		parts = append(parts, design.Member{Name: string(section), Value: design.Object(members...)})
	}
	return design.Object(parts...)
}
