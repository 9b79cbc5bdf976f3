package projection

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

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

	rank, variants := map[string]int{}, map[string]int{}
	for i, a := range m.Actions {
		family, _ := split(a.Name)
		rank[a.Name] = i
		variants[family]++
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
			g.Edges = append(g.Edges, Edge{from, to, merge(actions[to], variants)})
		}
	}
	return g, nil
}

// split takes "restart(refused)" apart. A name of another form is its own family.
func split(action string) (family, arguments string) {
	if family, rest, found := strings.Cut(action, "("); found && strings.HasSuffix(rest, ")") {
		return family + "(", strings.TrimSuffix(rest, ")")
	}
	return action, ""
}

const (
	mostLines     = 8  // of an edge's label
	mostArguments = 32 // bytes in one of its lines
)

// merge returns a line for each family of actions: "pay(cash | card)", or
// "pay(*)" for all of its variants, or "pay(5 of 9)" for too many to list.
func merge(actions []string, variants map[string]int) []string {
	var families []string
	arguments := map[string][]string{}
	for _, action := range actions {
		family, argument := split(action)
		if arguments[family] == nil {
			families = append(families, family)
		}
		arguments[family] = append(arguments[family], argument)
	}
	var lines []string
	for _, family := range families {
		count, listed := len(arguments[family]), strings.Join(arguments[family], " | ")
		switch {
		case !strings.HasSuffix(family, "("):
			lines = append(lines, family)
		case count > 1 && count == variants[family]:
			lines = append(lines, family+"*)")
		case count > 1 && len(listed) > mostArguments:
			lines = append(lines, fmt.Sprintf("%s%d of %d)", family, count, variants[family]))
		default:
			lines = append(lines, family+listed+")")
		}
	}
	if len(lines) > mostLines {
		lines = append(lines[:mostLines-1], fmt.Sprintf("and %d more", len(lines)-mostLines+1))
	}
	return lines
}
