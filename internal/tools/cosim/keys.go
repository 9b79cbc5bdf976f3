package cosim

// This file searches the pairs of a state and a key, and tries to catch the key lying.

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/internal/subject/design"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
)

// A product has the pairs that a search has reached.
type product struct {
	keys  map[string]uint32
	names []string // by key
	pairs map[[2]uint32]struct{}
	// answers has the first that a copy with each key gave to each question.
	answers map[keyedQuestion]answered
}

type keyedQuestion struct {
	key      uint32
	question uint64
}

type answered struct {
	*answer
	from *path
}

// A lie shows that two copies with one key do not behave alike.
type lie struct {
	graph design.Graph
	path  *path
	why   string
}

func (l *lie) Error() string { return l.why }

// pairLimit returns the most pairs that are searched unless the user says otherwise. A key that holds a counter has no end.
func pairLimit(states int) int64 { return 10*int64(states) + 100_000 }

// eachPair takes each transition from each pair.
func (s *search) eachPair(c *chart) *product {
	p := &product{keys: map[string]uint32{}, pairs: map[[2]uint32]struct{}{}, answers: map[keyedQuestion]answered{}}
	s.onKey = func(r *request, got *answer) {
		if s.err = p.check(c, r, got); s.err != nil {
			return
		}
		pair := [2]uint32{r.To, p.number(got.key)}
		_, known := p.pairs[pair]
		if !known && s.limits.MaxStates == 0 && s.states >= pairLimit(len(c.edges)) {
			s.extent.stopped = fmt.Sprintf("%s in only %s: leave out of the key what grows without end, such as a count or a tag, or raise --max-states",
				style.Count(s.states, "pair"), style.Count(len(c.edges), "state"))
			known = true
		}
		if known {
			s.drop(r.id)
			return
		}
		made := &replica{id: r.id, path: r.path()}
		if p.pairs[pair] = struct{}{}; r.from == nil {
			made.run = c.Outline().Starts[r.way].Run
		} else {
			made = r.replica()
		}
		made.key = pair[1]
		s.admit(made)
	}
	for i := range c.Outline().Starts {
		s.begin(i)
	}
	take := func(from *replica, next step) { s.ask(from, next) }
	if s.run(take); s.complete() {
		s.retold = s.retell(c)
		s.run(take) // from any pairs that are new
	}
	s.onKey = nil
	return p
}

func (p *product) number(key string) uint32 {
	number, known := p.keys[key]
	if !known {
		number = uint32(len(p.names))
		p.keys[key], p.names = number, append(p.names, key)
	}
	return number
}

// check compares an answer with that of another copy with the same key, in whatever state.
func (p *product) check(c *chart, r *request, got *answer) error {
	if r.from == nil {
		return nil
	}
	question, comparable := r.from.run.Question(r.Edge)
	if !comparable {
		return nil
	}
	asked := keyedQuestion{r.from.key, question}
	first, known := p.answers[asked]
	if !known {
		p.answers[asked] = answered{got, r.from.path}
		return nil
	}
	if what := first.differsFrom(got, c.Outline().Outputs); what != "" {
		return &lie{c, r.path(), fmt.Sprintf("The key %s lies. The program has it after %s, and also after %s, yet the two copies answer %s with other %s. Put what tells them apart into the key.",
			shownKey(p.names[r.from.key]), brief(c, first.from), brief(c, r.from.path), r.from.run.Action(r.Edge), what)}
	}
	return nil
}

// differsFrom names a part that both answers have and that differs, or returns "".
func (a *answer) differsFrom(b *answer, outputs []design.Output) string {
	if a == b {
		return ""
	} else if !sameCalls(a.Calls, b.Calls) {
		return "calls"
	}
	for i, value := range a.Values {
		if other := b.Values[i]; value != "" && other != "" && !sameValue(value, other) && !sameValue(other, value) {
			return "values of " + outputs[i].String()
		}
	}
	return ""
}

func shownKey(key string) string { return escape.Cut(key, 80) }

// watch has a session check that it stays among the pairs of a complete search, as it must if the key is true.
func (p *product) watch(s *session) {
	s.onKey = func(r *request, got *answer) {
		key, known := p.keys[got.key]
		if _, paired := p.pairs[[2]uint32{r.To, key}]; !known || !paired {
			s.err = &lie{s.graph, r.path(), fmt.Sprintf("The key lies. After these steps it is %s, which no path of the whole search gave in this state, "+
				"so two copies with one key went on to different keys. Put all that can matter later into the key.", shownKey(got.key))}
		}
	}
}
