package projection

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/latebrake-tools/modelcheck/internal/imposed"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// A Graph is a drawing, in an order that depends only on the machine.
type Graph struct {
	Name    string
	Nodes   [][]string // each node's lines of text
	Initial int        // how many of the first nodes are initial
	Edges   []Edge
	// Stopped says why parts may be missing, if the search was not complete.
	Stopped string
	// Bounds are those that the search needed, and that the source does not state.
	Bounds []model.Assumption
}

// An Edge is all the actions that lead from one node to another.
type Edge struct {
	From, To int
	Lines    []string
}

// graph numbers the nodes breadth first and merges parallel edges.
func (c *collector[S]) graph(m model.Machine[S]) (*Graph, error) {
	g := &Graph{Name: m.Name}
	number := map[int]int{}
	var order []int
	reach := func(id int) int {
		if _, known := number[id]; !known {
			number[id], order, g.Nodes = len(order), append(order, id), append(g.Nodes, c.labels[id])
		}
		return number[id]
	}
	for init := range m.Init {
		p, err := traces.Start(m, init)
		if err != nil {
			return nil, err
		}
		s := p.State()
		reach(c.node(&s))
	}
	g.Initial = len(order)

	rank, labels := map[string]int{}, newLabeller(m.Events())
	for i, a := range m.Actions {
		rank[a.Name] = i
	}
	leaving := map[int][]link{}
	for _, edge := range slices.SortedFunc(maps.Keys(c.edges), func(a, b link) int {
		return cmp.Or(rank[a.action]-rank[b.action], slices.Compare(c.labels[a.to], c.labels[b.to]))
	}) {
		leaving[edge.from] = append(leaving[edge.from], edge)
	}
	for from := 0; from < len(order); from++ {
		actions := map[int][]string{}
		for _, edge := range leaving[order[from]] {
			to := reach(edge.to)
			actions[to] = append(actions[to], edge.action)
		}
		for _, to := range slices.Sorted(maps.Keys(actions)) {
			g.Edges = append(g.Edges, Edge{from, to, labels.merge(actions[to])})
		}
	}
	return g, nil
}

// warnings say what the graph may lack.
func (g *Graph) warnings() (lines []string) {
	if g.Stopped != "" {
		lines = append(lines, "incomplete: "+g.Stopped)
	}
	for _, bound := range imposed.Settings(g.Bounds) {
		lines = append(lines, "assuming "+bound)
	}
	return lines
}

// WriteDOT writes g for Graphviz.
func (g *Graph) WriteDOT(w io.Writer) error {
	var b strings.Builder
	fmt.Fprintf(&b, "digraph %s {\n", escape.DOT(g.Name))
	b.WriteString("  node [shape=box, style=rounded, fontname=Helvetica];\n")
	b.WriteString("  edge [fontname=Helvetica, fontsize=10];\n")
	if warnings := g.warnings(); warnings != nil {
		fmt.Fprintf(&b, "  label=%s;\n", escape.DOT(warnings...))
	}
	b.WriteString("  start [shape=point];\n")
	for i, lines := range g.Nodes {
		fmt.Fprintf(&b, "  n%d [label=%s];\n", i, escape.DOT(lines...))
	}
	for i := range g.Initial {
		fmt.Fprintf(&b, "  start -> n%d;\n", i)
	}
	for _, e := range g.Edges {
		// Graphviz sets a label against its edge and its neighbours unless it has a margin.
		padded := make([]string, len(e.Lines))
		for i, line := range e.Lines {
			padded[i] = " " + line + " "
		}
		fmt.Fprintf(&b, "  n%d -> n%d [label=%s];\n", e.From, e.To, escape.DOT(padded...))
	}
	b.WriteString("}\n")
	_, err := io.WriteString(w, b.String())
	return err
}

// Mermaid draws no diagram past these limits, and a diagram cannot raise them for itself.
const (
	mermaidEdges      = 500
	mermaidCharacters = 50_000 // as JavaScript counts them
)

// WriteMermaid writes g as a Mermaid flowchart. It writes nothing of one that Mermaid would refuse.
func (g *Graph) WriteMermaid(w io.Writer) error {
	var b strings.Builder
	b.WriteString("flowchart TD\n  start(( ))\n")
	if warnings := g.warnings(); warnings != nil {
		fmt.Fprintf(&b, "  warning>%s]\n", mermaidLabel(warnings...))
	}
	for i, lines := range g.Nodes {
		fmt.Fprintf(&b, "  n%d(%s)\n", i, mermaidLabel(lines...))
	}
	for i := range g.Initial {
		fmt.Fprintf(&b, "  start --> n%d\n", i)
	}
	for _, e := range g.Edges {
		fmt.Fprintf(&b, "  n%d -->|%s| n%d\n", e.From, mermaidLabel(e.Lines...), e.To)
	}
	const advice = "choose fewer --fields, or use --format dot, which has no such limit"
	if edges := g.Initial + len(g.Edges); edges > mermaidEdges {
		return fmt.Errorf("the graph has %s, and Mermaid draws at most %d; %s", style.Count(edges, "edge"), mermaidEdges, advice)
	}
	if size := len(utf16.Encode([]rune(b.String()))); size > mermaidCharacters {
		return fmt.Errorf("the graph takes %s, and Mermaid reads at most %s; %s", style.Count(size, "character"), style.Number(mermaidCharacters), advice)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func mermaidLabel(lines ...string) string {
	if label := escape.Mermaid(lines...); label != "" {
		return `"` + label + `"`
	}
	return `" "` // Mermaid refuses an empty one
}
