package projection

import (
	"slices"
	"strings"
	"testing"
)

func TestMermaidIsWrittenOnlyWithinItsLimits(t *testing.T) {
	withEdges := func(n int) *Graph {
		return &Graph{Nodes: [][]string{{"a"}}, Initial: 1, Edges: slices.Repeat([]Edge{{Lines: []string{"go"}}}, n-1)}
	}
	withLabel := func(n int) *Graph { return &Graph{Nodes: [][]string{{strings.Repeat("a", n)}}, Initial: 1} }
	var frame strings.Builder
	if err := withLabel(1).WriteMermaid(&frame); err != nil {
		t.Fatal(err)
	}
	longest := 50_000 - frame.Len() + 1
	for g, refusal := range map[*Graph]string{
		withEdges(500): "", withEdges(501): "501 edges", withLabel(longest): "", withLabel(longest + 1): "50,001 characters",
	} {
		var b strings.Builder
		err := g.WriteMermaid(&b)
		if refusal == "" && (err != nil || b.Len() == 0) || refusal != "" && (err == nil || !strings.Contains(err.Error(), refusal) || b.Len() > 0) {
			t.Errorf("got %v and %d bytes, want a refusal for %q", err, b.Len(), refusal)
		}
	}
}
