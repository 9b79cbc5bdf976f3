package network

import (
	"fmt"
	"iter"

	"github.com/latebrake-tools/modelcheck/model"
)

// A State is the network's part of a machine's state. Its zero value has every node up and nothing in flight.
// Properties may read it; only [Network] should edit it.
type State[N, M comparable] struct {
	// InFlight has the messages of a network that is not ordered, and Links those of one that is. Traces
	// say what each step sends, and show these only if asked to.
	InFlight model.Bag[Envelope[N, M]]          `show:"quiet"`
	Links    model.Map[Link[N], model.Queue[M]] `show:"quiet"`
	Down     model.Set[N]
	Crashes  int // so far
}

// An Envelope is a message with its sender and its receiver.
type Envelope[N, M comparable] struct {
	From, To N
	Body     M
}

// Actor names the receiver, whose step a delivery is.
func (e Envelope[N, M]) Actor() string { return fmt.Sprint(e.To) }

// String returns e as "a -> b: body".
func (e Envelope[N, M]) String() string {
	return show(e.From) + " -> " + show(e.To) + ": " + show(e.Body)
}

// A Link is the way from one node to another.
type Link[N comparable] struct{ From, To N }

// String returns l as "a -> b".
func (l Link[N]) String() string { return show(l.From) + " -> " + show(l.To) }

// All yields each message in flight, as often as it is. Those of an ordered link come oldest first.
func (s *State[N, M]) All() iter.Seq[Envelope[N, M]] {
	return func(yield func(Envelope[N, M]) bool) {
		for e := range s.InFlight.All() {
			for range s.InFlight.Count(e) {
				if !yield(e) {
					return
				}
			}
		}
		for link, queue := range s.Links.All() {
			for body := range queue.All() {
				if !yield(Envelope[N, M]{link.From, link.To, body}) {
					return
				}
			}
		}
	}
}

// Len returns the number of messages in flight, which a machine's Constraint may need to bound.
func (s *State[N, M]) Len() int {
	n := s.InFlight.Len()
	for _, queue := range s.Links.All() {
		n += queue.Len()
	}
	return n
}

// Rename is for a symmetry. body renames the nodes inside a message, and may be nil if it names none.
func (s *State[N, M]) Rename(node func(N) N, body func(M) M) {
	if body == nil {
		body = func(m M) M { return m }
	}
	s.Down.Rename(node)
	s.InFlight.Rename(func(e Envelope[N, M]) Envelope[N, M] { return Envelope[N, M]{node(e.From), node(e.To), body(e.Body)} })
	s.Links.Rename(func(l Link[N], queue model.Queue[M]) (Link[N], model.Queue[M]) {
		queue.Rename(body)
		return Link[N]{node(l.From), node(l.To)}, queue
	})
}

// A placed is a message in flight, with the number of those before it on an ordered link.
type placed[N, M comparable] struct {
	Envelope Envelope[N, M]
	ahead    int
}

func (p placed[N, M]) String() string {
	if p.ahead == 0 {
		return p.Envelope.String()
	}
	return fmt.Sprintf("%v, behind %d", p.Envelope, p.ahead)
}

// places yields each message that could be lost.
func (s *State[N, M]) places(yield func(placed[N, M]) bool) {
	for e := range s.InFlight.All() {
		if !yield(placed[N, M]{Envelope: e}) {
			return
		}
	}
	for link, queue := range s.Links.All() {
		ahead := 0
		for body := range queue.All() {
			if !yield(placed[N, M]{Envelope[N, M]{link.From, link.To, body}, ahead}) {
				return
			}
			ahead++
		}
	}
}

// deliverable yields each message that could arrive next.
func (s *State[N, M]) deliverable(yield func(Envelope[N, M]) bool) {
	for p := range s.places {
		if p.ahead == 0 && (s.Down.Len() == 0 || !s.Down.Has(p.Envelope.To)) && !yield(p.Envelope) {
			return
		}
	}
}

// remove takes a message out of the network.
func (s *State[N, M]) remove(p placed[N, M]) {
	link := Link[N]{p.Envelope.From, p.Envelope.To}
	queue, ordered := s.Links.Get(link)
	if !ordered {
		s.InFlight.Remove(p.Envelope)
		return
	}
	var rest model.Queue[M]
	for i := range queue.Len() {
		if body := queue.Pop(); i != p.ahead {
			rest.Push(body)
		}
	}
	if rest.Len() == 0 {
		s.Links.Delete(link)
	} else {
		s.Links.Set(link, rest)
	}
}
