package reference

import (
	"context"
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// check searches the subject at least as deep as the interpreter went.
func check(s *subject.Subject, g *Graph) (*report.Report, error) {
	o := explore.Options{Workers: 1, MaxStates: int64(4*len(g.Nodes) + 100)}
	if !g.Complete {
		o = explore.Options{Workers: 1, MaxDepth: max(g.Horizon, 1)}
	}
	return s.Check(context.Background(), subject.Plan{Options: o})
}

// known returns the length of a run if the interpreter has seen all such runs, or else Never.
func (g *Graph) known(length int) int {
	if !g.Complete && length >= g.Horizon {
		return Never
	}
	return length
}

// sameFailure compares the run-time errors in steps.
func sameFailure(g *Graph, failure *explore.Failure) error {
	want := g.FirstFault()
	switch {
	case failure == nil && want != nil && g.known(want.Depth) != Never:
		return fmt.Errorf("no run-time error; want that after %d steps %s", want.Depth, want.Fault)
	case failure == nil:
		return nil
	case failure.Trace == nil:
		return fmt.Errorf("a run-time error has no trace: %s", failure.Message)
	case g.known(len(failure.Trace.Steps)) == Never && (want == nil || g.known(want.Depth) == Never):
		return nil
	case want == nil || want.Depth != len(failure.Trace.Steps):
		return fmt.Errorf("a run-time error after %v, which is not the first: %s", failure.Trace.Actions(), failure.Message)
	case !positioned.MatchString(failure.Message):
		return fmt.Errorf("a run-time error has no position: %s", failure.Message)
	}
	nodes, _, err := follow(g, failure.Trace)
	if err == nil && nodes[len(nodes)-1].Fault == "" {
		return fmt.Errorf("nothing fails after %v: %s", failure.Trace.Actions(), failure.Message)
	}
	return err
}

// sameVerdicts compares each verdict and the length of its trace.
func sameVerdicts(g *Graph, judgements []*Judgement, r *report.Report) error {
	if len(r.Properties) != len(judgements) {
		return fmt.Errorf("%d properties, want %d", len(r.Properties), len(judgements))
	}
	for _, j := range judgements {
		i := slices.IndexFunc(r.Properties, func(p report.Property) bool { return p.Name == j.Name })
		if i < 0 {
			return fmt.Errorf("no property is called %s", j.Name)
		}
		if p := r.Properties[i]; !allows(g, j, p.Outcome) {
			return fmt.Errorf("%s is %s (%s) with a run of %d steps; want a run of %d, or an error after %d",
				j.Name, p.Verdict, p.Reason, runLength(p.Trace), j.Found, j.Fault)
		}
	}
	return nil
}

func runLength(t *traces.Trace) int {
	if t == nil {
		return Never
	}
	return len(t.Steps)
}

// allows reports whether an outcome agrees with the interpreter's.
func allows(g *Graph, j *Judgement, o explore.Outcome) bool {
	needsAllStates := j.Table == AlwaysPossible || j.Table == LeadsTo
	length, found, fault := runLength(o.Trace), j.Found, j.Fault
	if needsAllStates && fault != Never {
		found = Never
	}
	if first := g.FirstFault(); !g.Complete || first != nil { // the search may have stopped before it met a run
		cut := func(n int) int {
			if first != nil && n >= first.Depth {
				return Never
			}
			return g.known(n)
		}
		if needsAllStates || cut(length) == Never && cut(min(found, fault)) == Never {
			return first == nil || o.Verdict != invariants.Proved || j.Table == Witnesses
		}
	}
	switch {
	case o.Verdict == invariants.Error:
		return fault != Never && length == fault && fault <= found
	case fault < found:
		return false
	case j.Holds() && o.Verdict != invariants.Proved, !j.Holds() && o.Verdict != invariants.Violated:
		return false
	}
	return j.Table == LeadsTo || length == found
}

// follow takes a trace's steps in the graph, and compares the variables after each.
func follow(g *Graph, t *traces.Trace) (nodes []*Node, edges []*Edge, err error) {
	for i, values := range t.States() {
		if i == 0 {
			start := find(g.Nodes, func(n *Node) bool { return n.Depth == 0 && sameValues(g.Machine, n.world, t, values) == nil })
			if start == nil {
				return nil, nil, fmt.Errorf("no run starts in %v", t.Start)
			}
			nodes = append(nodes, start)
			continue
		}
		e := find(nodes[i-1].Edges, func(e *Edge) bool { return e.Action == t.Steps[i-1].Action })
		if e == nil {
			return nil, nil, fmt.Errorf("the last of %v cannot happen", t.Actions()[:i])
		}
		if err := sameValues(g.Machine, e.after, t, values); err != nil {
			return nil, nil, fmt.Errorf("after %v: %w", t.Actions()[:i], err)
		}
		nodes, edges = append(nodes, e.To), append(edges, e)
	}
	return nodes, edges, nil
}

// tracesShow checks that each trace is a run that shows what it claims to.
func tracesShow(g *Graph, judgements []*Judgement, r *report.Report) error {
	for _, p := range r.Properties {
		if p.Trace == nil || p.Verdict == invariants.Error || g.known(len(p.Trace.Steps)) == Never {
			continue
		}
		nodes, edges, err := follow(g, p.Trace)
		if err != nil {
			return fmt.Errorf("the trace of %s: %w", p.Name, err)
		}
		j := find(judgements, func(j *Judgement) bool { return j.Name == p.Name })
		shows := j.nodes[nodes[len(edges)]] || len(edges) > 0 && j.edges[edges[len(edges)-1]]
		if j.Table == LeadsTo {
			shows = p.Trace.Loop != nil && isFairLasso(j, nodes, edges, *p.Trace.Loop)
		}
		if !shows && (g.Complete || j.Table != LeadsTo && j.Table != AlwaysPossible) {
			return fmt.Errorf("%v does not show that %s is %s", p.Trace.Actions(), p.Name, p.Verdict)
		}
	}
	return nil
}

// isFairLasso reports whether a run that repeats from loop on is fair, and breaks a leads_to.
func isFairLasso(j *Judgement, nodes []*Node, edges []*Edge, loop int) bool {
	waiting := false
	for i, n := range nodes {
		if j.to[n] && i >= loop {
			return false
		}
		waiting = (waiting || j.from[n]) && !j.to[n]
	}
	return waiting && nodes[loop] == nodes[len(edges)] && len(unfairStates(nodes[loop:], edges[loop:])) == 0
}
