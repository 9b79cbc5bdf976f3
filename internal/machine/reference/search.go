package reference

import (
	"cmp"
	"slices"
)

// Options vary a [Search].
type Options struct {
	// MaxSteps stops the search once it has taken more.
	MaxSteps int
	// Concrete counts as different any two states whose lists of late results, or counts of
	// calls or tags, differ. Otherwise only their pending sets tell them apart.
	Concrete bool
}

// A Graph is the states that a search found.
type Graph struct {
	Machine *Machine
	// Nodes are those whose steps were taken, in breadth-first order.
	Nodes []*Node
	// Complete says that these are all. If not, they are all that are less than Horizon
	// steps from a start, and some more.
	Complete bool
	Horizon  int
	// Frontier has the other states that are Horizon steps from a start.
	Frontier []*Node
}

// A Node is a state.
type Node struct {
	world world
	Key   string
	Depth int
	Edges []*Edge
	// Fault is a run-time error in a step from this state, or in a "when".
	Fault Fault
	live  bool // an event can happen, or a result is owed
}

// An Edge is a step.
type Edge struct {
	Action   string
	From, To *Node
	after    world
	did      map[string]bool
	calls    int
	group    group
}

// A group is the steps that are fair together.
type group struct {
	name     string
	fairness Fairness
}

// counts reports whether the step is one that its group's fairness asks for. Strong fairness
// asks for any, and weak fairness for one that changes the state or makes a call.
func (e *Edge) counts() bool {
	return e.group.fairness == Strong || e.group.fairness == Weak && (e.To != e.From || e.calls > 0)
}

type searcher struct {
	*interpreter
	Options
	known map[string]*Node
	queue []*Node
}

// Search finds the machine's states, breadth first.
func Search(m *Machine, o Options) *Graph {
	s := &searcher{interpreter: newInterpreter(m, nil), Options: o, known: map[string]*Node{}}
	for _, w := range m.initial() {
		s.node(w, 0)
	}
	for i, steps := 0, 0; i < len(s.queue); i++ {
		if steps > o.MaxSteps {
			horizon := s.queue[i].Depth
			frontier := only(s.queue[i:], func(n *Node) bool { return n.Depth == horizon })
			return &Graph{Machine: m, Nodes: s.queue[:i], Horizon: horizon, Frontier: frontier}
		}
		s.expand(s.queue[i])
		steps += len(s.queue[i].Edges)
	}
	return &Graph{Machine: m, Nodes: s.queue, Complete: true}
}

func (s *searcher) node(w world, depth int) *Node {
	key := w.key(s.machine, nil)
	if s.Concrete {
		key = w.concreteKey(s.machine)
	}
	if s.known[key] == nil {
		s.known[key] = &Node{world: w, Key: key, Depth: depth}
		s.queue = append(s.queue, s.known[key])
	}
	return s.known[key]
}

func (s *searcher) expand(n *Node) {
	for _, e := range s.machine.Events {
		for _, values := range product(each(e.Args, func(p Parameter) []Value { return p.Type.values() })) {
			args, words := bind(e.Args, values), each(values, Value.String)
			ev := evaluator{Machine: s.machine, now: n.world.variables}
			enabled := ev.holds(e.When, args)
			n.Fault = cmp.Or(n.Fault, ev.fault)
			if enabled && ev.fault == "" {
				n.live = true
				s.take(n, e.Name, words, group{action(e.Name, words), e.Fair}, func(t *turn) { t.happen(e, args) })
			}
		}
	}
	taken := map[string]bool{}
	for i, r := range n.world.late {
		words := n.world.describe(s.machine, r, nil)
		delivery := action(r.call.result(), words)
		if taken[delivery] && !s.Concrete {
			continue
		}
		taken[delivery] = true
		var fair group
		if n.world.owes(r) {
			n.live, fair = true, group{r.call.result(), r.call.Fair}
		}
		s.take(n, r.call.result(), words, fair, func(t *turn) {
			t.world.late[i].delivered = true
			t.deliver(r)
		})
	}
}

// take adds an edge for each way in which a step can go.
func (s *searcher) take(n *Node, event string, words []string, g group, body func(*turn)) {
	for _, t := range s.turns(n.world, body) {
		if t.fault != "" {
			n.Fault = cmp.Or(n.Fault, t.fault)
			continue
		}
		n.Edges = append(n.Edges, &Edge{
			Action: action(event, slices.Concat(words, t.answers)), From: n, To: s.node(t.world, n.Depth+1),
			after: t.world, did: t.did, calls: len(t.answers), group: g,
		})
	}
}

// FirstFault returns a state with a run-time error that is nearest to a start, or nil.
func (g *Graph) FirstFault() *Node { return find(g.Nodes, func(n *Node) bool { return n.Fault != "" }) }

// A Count is the size of a search.
type Count struct{ States, Transitions int }

func (c *Count) add(n *Node) {
	c.States++
	c.Transitions += len(n.Edges)
}

// Count counts the graph: if it is not complete, the states up to the horizon. A machine with a
// leads_to has one more bit of state, which a step flips if it counts as fair and changes nothing.
func (g *Graph) Count() (c Count) {
	type state struct {
		*Node
		bit bool
	}
	level := each(only(slices.Concat(g.Nodes, g.Frontier), func(n *Node) bool { return n.Depth == 0 }), func(n *Node) state { return state{n, false} })
	seen, hasBit := map[state]bool{}, g.Machine.hasLeadsTo()
	for depth := 0; len(level) > 0 && (g.Complete || depth <= g.Horizon); depth++ {
		var next []state
		for _, s := range level {
			if seen[s] {
				continue
			}
			seen[s] = true
			c.add(s.Node)
			for _, e := range s.Edges {
				flips := hasBit && e.counts() && e.To == e.From
				next = append(next, state{e.To, s.bit != flips})
			}
		}
		level = next
	}
	return c
}

func (m *Machine) hasLeadsTo() bool {
	return slices.ContainsFunc(m.Promises, func(p *Promise) bool { return p.Table == LeadsTo })
}

// Orbits is Count with one state for all that differ only by a renaming.
func (g *Graph) Orbits() (c Count) {
	seen, renamings := map[string]bool{}, g.Machine.renamings()
	for _, n := range slices.Concat(g.Nodes, g.Frontier) {
		if seen[n.Key] {
			continue
		}
		c.add(n)
		for _, rename := range renamings {
			seen[n.world.key(g.Machine, rename)] = true
		}
	}
	return c
}
