package packed

// This file lists the scripts of a graph: for each path, the answers that its calls get.
// It takes every test as open, so an action may have a script that no state allows.

import (
	"cmp"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

// An Answer is what the world does with one call.
type Answer struct {
	Call    *lang.Call
	Outcome string
	Late    bool

	branch int // of the call's op
}

// A script is a list of answers, and nil the empty one. Equal ones are the same pointer.
type script struct {
	first Answer
	rest  *script
}

type scriptLister struct {
	*lowerer
	from    map[*op][]*script
	unique  map[script]*script
	numbers map[*script]int // in the order of their making
	// entered returns the graph that a host's step may run before it goes on.
	entered func(*lang.Statement) *op
}

func (l *lowerer) scriptLister() *scriptLister {
	return &scriptLister{lowerer: l, from: map[*op][]*script{}, unique: map[script]*script{}, numbers: map[*script]int{}}
}

func (s *script) answers() (all Answers) {
	for ; s != nil; s = s.rest {
		all = append(all, s.first)
	}
	return all
}

// scripts returns those of the graph at entry, sorted by their answers.
func (l *lowerer) scripts(entry *op) []*script {
	s := l.scriptLister()
	return s.sorted(s.list(entry))
}

func (*scriptLister) sorted(all []*script) []*script {
	return slices.SortedFunc(slices.Values(all), func(a, b *script) int {
		for ; a != nil && b != nil; a, b = a.rest, b.rest {
			if order := cmp.Or(cmp.Compare(a.first.Call.Name, b.first.Call.Name), cmp.Compare(a.first.branch, b.first.branch)); order != 0 {
				return order
			}
		}
		return int(bit(a != nil) - bit(b != nil))
	})
}

// list returns the scripts from o on, sorted by their numbers.
func (s *scriptLister) list(o *op) []*script {
	if all, known := s.from[o]; known {
		return all
	}
	var all []*script
	switch {
	case o.kind == opHost && o.step.Target != nil:
		all = s.maybe(s.entered(o.step), s.list(o.next))
	case o.call != nil:
		for i, branch := range o.branches {
			for _, rest := range s.list(branch) {
				all = append(all, s.intern(script{answerAt(o.call, i), rest}))
			}
			s.limit(all)
		}
		all = s.tidy(all)
	case o.other != nil:
		if all = s.list(o.next); !slices.Equal(all, s.list(o.other)) {
			all = s.tidy(slices.Concat(all, s.list(o.other)))
		}
		s.spend(int64(len(all) / 64))
	case o.next != nil:
		all = s.list(o.next)
	default:
		all = []*script{nil}
	}
	s.from[o] = all
	return all
}

// maybe returns each of rest, alone and after each script of a graph.
func (s *scriptLister) maybe(entry *op, rest []*script) []*script {
	all := slices.Clone(rest)
	for _, first := range s.list(entry) {
		for _, joined := range rest {
			for _, answer := range slices.Backward(first.answers()) {
				joined = s.intern(script{answer, joined})
			}
			all = append(all, joined)
		}
		s.limit(all)
	}
	return s.tidy(all)
}

func (s *scriptLister) intern(made script) *script {
	if s.unique[made] == nil {
		s.spend(1)
		s.unique[made] = &made
		s.numbers[&made] = len(s.unique)
	}
	return s.unique[made]
}

func (s *scriptLister) tidy(all []*script) []*script {
	s.spend(int64(len(all) / 4))
	slices.SortFunc(all, func(a, b *script) int { return s.numbers[a] - s.numbers[b] })
	all = slices.Compact(all)
	s.limit(all)
	return all
}

func (s *scriptLister) limit(all []*script) {
	if len(all) > MaxActions {
		refuse(s.at, "the calls of one step here can be answered in more than %d ways, each of which is an action; make fewer calls in a step", MaxActions)
	}
}
