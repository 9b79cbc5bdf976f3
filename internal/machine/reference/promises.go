package reference

import (
	"maps"
	"math"
	"slices"
)

// Never is the length of a run that does not exist.
const Never = math.MaxInt

// A Judgement is what a graph says of one property.
type Judgement struct {
	Name  string
	Table Table
	// Found is the length of the shortest counterexample, or of the shortest witness. For a
	// leads_to it is that of the shortest run to a "from" that need not lead to a "to".
	Found int
	// Fault is the length of the shortest run at whose end the promise cannot be evaluated.
	Fault int

	// The states and the steps at which such runs end.
	nodes map[*Node]bool
	edges map[*Edge]bool
	// from and to are the states in which the two sides of a leads_to hold.
	from, to map[*Node]bool
}

// Holds reports whether the promise is kept. It means nothing if there is a Fault.
func (j *Judgement) Holds() bool { return (j.Found != Never) == (j.Table == Witnesses) }

// Judge decides each property. In a graph that is not complete, only a run of an invariant,
// a witness or a no_deadlock that is shorter than the horizon means anything.
func (g *Graph) Judge() []*Judgement {
	var all []*Judgement
	for _, p := range g.Machine.Promises {
		for _, values := range product(each(p.For, func(p Parameter) []Value { return p.Type.values() })) {
			j := &judge{Graph: g, local: bind(p.For, values), Judgement: &Judgement{
				Name: action(p.Name, each(values, Value.String)), Table: p.Table,
				Found: Never, Fault: Never, nodes: map[*Node]bool{}, edges: map[*Edge]bool{},
			}}
			j.decide(p)
			all = append(all, j.Judgement)
		}
	}
	return all
}

type judge struct {
	*Graph
	*Judgement
	local names
}

func (j *judge) decide(p *Promise) {
	switch p.Table {
	case Invariants, Witnesses:
		sought := p.Table == Witnesses
		if j.Machine.isAboutSteps(p.Holds) {
			j.searchSteps(p.Holds, sought)
		} else {
			j.nodes = j.where(j.Nodes, p.Holds, sought)
		}
	case NoDeadlock:
		j.nodes = j.where(only(j.Nodes, func(n *Node) bool { return !n.live }), p.Holds, false)
	case AlwaysPossible:
		hopeful := reaching(j.where(j.Nodes, p.Holds, true), j.Nodes)
		j.nodes = setOf(only(j.Nodes, func(n *Node) bool { return !hopeful[n] }))
	case LeadsTo:
		j.from, j.to = j.where(j.Nodes, p.From, true), j.where(j.Nodes, p.Holds, true)
		waiting := only(j.Nodes, func(n *Node) bool { return !j.to[n] })
		doomed := reaching(setOf(fairLoops(waiting)), waiting)
		j.nodes = setOf(only(waiting, func(n *Node) bool { return j.from[n] && doomed[n] }))
	}
	for n := range j.nodes {
		j.Found = min(j.Found, n.Depth)
	}
	for e := range j.edges {
		j.Found = min(j.Found, e.From.Depth+1)
	}
}

// gives reports whether e has the value sought at the end of a run, and notes a fault.
func (j *judge) gives(ev evaluator, e *Expr, sought bool, length int) bool {
	value := ev.holds(e, j.local)
	if ev.fault != "" {
		j.Fault = min(j.Fault, length)
	}
	return ev.fault == "" && value == sought
}

func (j *judge) where(nodes []*Node, e *Expr, sought bool) map[*Node]bool {
	return setOf(only(nodes, func(n *Node) bool {
		return j.gives(evaluator{Machine: j.Machine, now: n.world.variables}, e, sought, n.Depth)
	}))
}

func (j *judge) searchSteps(e *Expr, sought bool) {
	settled := no
	if sought {
		settled = yes
	}
	for _, n := range j.Nodes {
		if n.Depth == 0 && j.Machine.foresee(e, n.world.variables, nil) == settled {
			j.nodes[n] = true
		}
		for _, step := range n.Edges {
			ev := evaluator{Machine: j.Machine, now: step.after.variables, before: n.world.variables, did: step.did}
			if j.gives(ev, e, sought, n.Depth+1) {
				j.edges[step] = true
			}
		}
	}
}

// only returns the items to keep.
func only[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func setOf(nodes []*Node) map[*Node]bool {
	set := map[*Node]bool{}
	for _, n := range nodes {
		set[n] = true
	}
	return set
}

// closure returns the states that next leads to from the first, in any number of moves.
func closure(first []*Node, next map[*Node][]*Node) map[*Node]bool {
	seen := map[*Node]bool{}
	for queue := slices.Clone(first); len(queue) > 0; queue = queue[1:] {
		if n := queue[0]; !seen[n] {
			seen[n], queue = true, append(queue, next[n]...)
		}
	}
	return seen
}

// edgesAmong returns the steps that begin and end in the given states.
func edgesAmong(nodes []*Node) (edges []*Edge) {
	inside := setOf(nodes)
	for _, n := range nodes {
		edges = append(edges, only(n.Edges, func(e *Edge) bool { return inside[e.To] })...)
	}
	return edges
}

func neighbours(nodes []*Node) (successors, predecessors map[*Node][]*Node) {
	successors, predecessors = map[*Node][]*Node{}, map[*Node][]*Node{}
	for _, e := range edgesAmong(nodes) {
		successors[e.From] = append(successors[e.From], e.To)
		predecessors[e.To] = append(predecessors[e.To], e.From)
	}
	return successors, predecessors
}

// reaching returns the states from which a run can get to a goal without leaving within.
func reaching(goals map[*Node]bool, within []*Node) map[*Node]bool {
	_, predecessors := neighbours(within)
	return closure(slices.Collect(maps.Keys(goals)), predecessors)
}

// components divides states into sets in which each can reach every other.
func components(nodes []*Node) (all [][]*Node) {
	successors, predecessors := neighbours(nodes)
	placed := map[*Node]bool{}
	for i, n := range nodes {
		if placed[n] {
			continue
		}
		ahead, behind := closure(nodes[i:i+1], successors), closure(nodes[i:i+1], predecessors)
		component := only(nodes, func(n *Node) bool { return ahead[n] && behind[n] })
		maps.Copy(placed, setOf(component))
		all = append(all, component)
	}
	return all
}

// fairLoops returns those of the states that a fair run can visit for ever while it visits
// no others. A run may stand still, so one state alone is a loop.
func fairLoops(nodes []*Node) (fair []*Node) {
	for _, component := range components(nodes) {
		if unfair := unfairStates(component, edgesAmong(component)); len(unfair) == 0 {
			fair = append(fair, component...)
		} else {
			fair = append(fair, fairLoops(only(component, func(n *Node) bool { return !unfair[n] }))...)
		}
	}
	return fair
}

// unfairStates looks at a run that goes through all the given states and steps for ever. It
// returns the states that enable a group to which the run is unfair.
func unfairStates(nodes []*Node, steps []*Edge) map[*Node]bool {
	enabled := map[group]map[*Node]bool{}
	for _, n := range nodes {
		for _, e := range only(n.Edges, (*Edge).counts) {
			if enabled[e.group] == nil {
				enabled[e.group] = map[*Node]bool{}
			}
			enabled[e.group][n] = true
		}
	}
	for _, e := range only(steps, (*Edge).counts) {
		delete(enabled, e.group)
	}
	unfair, distinct := map[*Node]bool{}, len(setOf(nodes))
	for g, where := range enabled {
		if g.fairness == Strong || len(where) == distinct {
			maps.Copy(unfair, where)
		}
	}
	return unfair
}
