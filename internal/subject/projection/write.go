package projection

import (
	"fmt"
	"io"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
)

func (g *Graph) warning() string { return "incomplete: " + g.Stopped }

// WriteDOT writes g for Graphviz.
func (g *Graph) WriteDOT(w io.Writer) error {
	var b strings.Builder
	fmt.Fprintf(&b, "digraph %s {\n", escape.DOT(g.Name))
	b.WriteString("  node [shape=box, style=rounded, fontname=Helvetica];\n")
	b.WriteString("  edge [fontname=Helvetica, fontsize=10];\n")
	if g.Stopped != "" {
		fmt.Fprintf(&b, "  label=%s;\n", escape.DOT(g.warning()))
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

// WriteMermaid writes g as a Mermaid flowchart.
func (g *Graph) WriteMermaid(w io.Writer) error {
	var b strings.Builder
	b.WriteString("flowchart TD\n  start(( ))\n")
	if g.Stopped != "" {
		fmt.Fprintf(&b, "  warning>%s]\n", mermaidLabel(g.warning()))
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
	_, err := io.WriteString(w, b.String())
	return err
}

func mermaidLabel(lines ...string) string {
	if label := escape.Mermaid(lines...); label != "" {
		return `"` + label + `"`
	}
	return `" "` // Mermaid refuses an empty one
}
