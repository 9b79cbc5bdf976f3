// Package network adds to a machine a network that carries messages between its nodes. It may
// reorder, lose and duplicate them, and nodes may crash and restart. Traces of such a machine
// draw as sequence diagrams.
package network

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/model"
)

// A Network describes how nodes of type N exchange messages of type M, in a machine with states S.
// Nodes, State and Receive are required. With nothing else, each message arrives at most
// once, after any delay and in any order.
type Network[S any, N, M comparable] struct {
	// Nodes print by their String method if they have one, and must print differently.
	Nodes []N
	// State returns the network's part of s.
	State func(s *S) *State[N, M]
	// Receive is what e.To does with a message. It may call [Network.Send].
	Receive func(s *S, e Envelope[N, M])

	// Ordered keeps the order of the messages from one node to another.
	Ordered bool
	// Lossy lets any message in flight vanish.
	Lossy bool
	// Duplicating lets a message arrive and still stay in flight.
	Duplicating bool

	// Crashes is the most that can happen in one run. A node that is down takes no step, and its messages wait.
	Crashes int
	// Crash, if set, makes a node forget what it does not keep on disk. Restart, if set, is its first step afterwards.
	Crash, Restart func(s *S, node N)

	// FairDelivery assumes that a message which can arrive again and again does in the end, and
	// FairRestart that a node which is down comes up again. They matter only to liveness.
	FairDelivery, FairRestart bool
}

// Send puts a message in flight. It panics if either node is unknown, or if from is down.
func (n *Network[S, N, M]) Send(s *S, from, to N, body M) {
	net := n.State(s)
	switch link := (Link[N]{from, to}); {
	case !slices.Contains(n.Nodes, from) || !slices.Contains(n.Nodes, to):
		panic(fmt.Sprintf("Send on the link %v, but the network's Nodes are %v", link, n.Nodes))
	case net.Down.Len() > 0 && net.Down.Has(from):
		panic(fmt.Sprintf("Send from %v, which is down; pass each of a node's own actions through Network.At", from))
	case n.Ordered:
		queue, _ := net.Links.Get(link)
		queue.Push(body)
		net.Links.Set(link, queue)
	default:
		net.InFlight.Add(Envelope[N, M]{from, to, body})
	}
}

// At returns a as a step of one node's own, such as a timeout: it is drawn in that node's lane,
// and is not enabled while the node is down. It panics if that is not one of Nodes.
func (n *Network[S, N, M]) At(node N, a model.Action[S]) model.Action[S] {
	if !slices.Contains(n.Nodes, node) {
		panic(fmt.Sprintf("At %v, but the network's Nodes are %v", node, n.Nodes))
	}
	when := a.When
	a.Actor = fmt.Sprint(node)
	a.When = func(s *S) bool { return !n.State(s).Down.Has(node) && (when == nil || when(s)) }
	return a
}

// The names of the actions that take a message.
const (
	deliver   = "deliver"
	duplicate = "duplicate"
	lose      = "lose"
)

// Connect returns m with the network's actions and assumptions, and with its messages in each
// trace. The actions are deliver, and as n has them duplicate, lose, crash and restart. The argument of
// the first two is an [Envelope]. Connect panics if n is incomplete.
func (n *Network[S, N, M]) Connect(m model.Machine[S]) model.Machine[S] {
	names := map[string]bool{}
	for _, node := range n.Nodes {
		names[fmt.Sprint(node)] = true
	}
	if n.State == nil || n.Receive == nil || len(n.Nodes) == 0 || len(names) < len(n.Nodes) || n.Crashes < 0 {
		panic("a Network needs State, Receive, Nodes that print differently, and Crashes that are not negative")
	}
	m.Actions = slices.Concat(m.Actions, n.messageActions(), n.crashActions())
	m.Assumptions = slices.Concat(m.Assumptions, n.assumptions())
	m.Narrate = n.narrator(m.Narrate)
	return m
}

func (n *Network[S, N, M]) messageActions() []model.Action[S] {
	next := func(s *S) iter.Seq[Envelope[N, M]] { return n.State(s).deliverable }
	actions := []model.Action[S]{model.Each(deliver, next, func(s *S, e Envelope[N, M]) {
		n.State(s).remove(placed[N, M]{Envelope: e})
		n.Receive(s, e)
	})}
	if n.FairDelivery {
		actions[0].Fair = model.Strong("delivery").PerArgument()
	}
	if n.Duplicating {
		actions = append(actions, model.Each(duplicate, next, n.Receive))
	}
	if n.Lossy {
		a := model.Each(lose, func(s *S) iter.Seq[placed[N, M]] { return n.State(s).places }, func(s *S, p placed[N, M]) { n.State(s).remove(p) })
		a.Actor = "network"
		actions = append(actions, a)
	}
	return actions
}

func (n *Network[S, N, M]) crashActions() (actions []model.Action[S]) {
	if n.Crashes == 0 {
		return nil
	}
	action := func(event string, node N, when func(*State[N, M]) bool, do func(*State[N, M]), then func(*S, N)) model.Action[S] {
		e := model.Event{Name: event, Args: []model.Argument{model.Positional("node", valueOf(node))}}
		return model.Action[S]{
			Name: e.String(), Event: e, Actor: fmt.Sprint(node), When: func(s *S) bool { return when(n.State(s)) },
			Do: func(s *S) {
				if do(n.State(s)); then != nil {
					then(s, node)
				}
			},
		}
	}
	for _, node := range n.Nodes {
		crash := action("crash", node, func(net *State[N, M]) bool { return net.Crashes < n.Crashes && !net.Down.Has(node) },
			func(net *State[N, M]) { net.Crashes++; net.Down.Add(node) }, n.Crash)
		restart := action("restart", node, func(net *State[N, M]) bool { return net.Down.Has(node) },
			func(net *State[N, M]) { net.Down.Remove(node) }, n.Restart)
		if n.FairRestart {
			restart.Fair = model.Weak(restart.Name)
		}
		actions = append(actions, crash, restart)
	}
	return actions
}

func (n *Network[S, N, M]) assumptions() []model.Assumption {
	either := func(holds bool, yes, no string) string {
		if holds {
			return yes
		}
		return no
	}
	kind := []string{either(n.Ordered, "ordered", "unordered"), either(n.Lossy, "lossy", "never loses"), either(n.Duplicating, "duplicating", "never duplicates")}
	return []model.Assumption{
		{Name: "network", Value: strings.Join(kind, ", "), Meaning: fmt.Sprintf("between %d nodes; a message can be delayed, but is never altered", len(n.Nodes))},
		{Name: "crashes", Value: fmt.Sprint(n.Crashes), Meaning: "the most in one run" + either(n.Crashes > 0, "; messages wait for a node that is down", "")},
	}
}
