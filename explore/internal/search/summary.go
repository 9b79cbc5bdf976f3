package search

import (
	"math"
	"slices"
	"time"

	"github.com/latebrake-tools/modelcheck/invariants"
)

// summarize turns the ledger into a Summary once the workers have stopped.
func (s *Search[S]) summarize(x *expander[S]) *Summary {
	l := &s.ledger
	sum := &Summary{Counts: l.Counts, Reduced: s.reduced, Findings: make([]*Finding, len(s.props))}
	sum.Stopped, sum.Limited = s.whyStopped()
	if l.level > l.lastLevel {
		// The next level was begun before the violation was known.
		sum.States, sum.Depth = int64(l.committed), min(l.Depth, l.lastLevel)
	}
	if sum.Failure = l.broken; l.failure != nil {
		sum.Failure = x.trace(l.failure, noProperty)
	}
	for p, e := range l.events {
		switch {
		case e != nil && (sum.Stopped == "" || !s.tooDeep(e) && e.length() <= l.lastLevel):
			sum.Findings[p] = x.trace(e, p)
		case sum.Stopped != "":
		case s.props[p].Kind == invariants.KindAlwaysPossible:
			sum.Findings[p] = x.checkPossible(p)
		case s.props[p].Kind == invariants.KindLeadsTo && !slices.Contains(s.graph.marks[p][0].Items, true):
			sum.Vacuous = append(sum.Vacuous, s.props[p].Name)
		case s.props[p].Kind == invariants.KindLeadsTo:
			sum.Findings[p] = x.checkLeadsTo(p)
		}
	}
	if sum.Stopped == "" {
		sum.Unfired = x.unfired()
	}
	sum.Memory, sum.Elapsed = s.memory(), time.Since(s.started)
	return sum
}

func (x *expander[S]) unfired() (names []string) {
	fired, fault := x.ledger.fired, ""
	if x.reduced && (!x.finish(func() { fault = x.protect(inSymmetry, 0, func() { x.fireTwins(fired) }) }) || fault != "") {
		return nil // not known
	}
	for a, action := range x.machine.Actions {
		if !fired[a] {
			names = append(names, action.Name)
		}
	}
	return names
}

func (s *Search[S]) whyStopped() (reason string, limited bool) {
	l := &s.ledger
	switch {
	case l.failure != nil || l.broken != nil:
		return "the model failed", false
	case l.stopped != "":
		return l.stopped, true
	case l.lastLevel != math.MaxInt:
		return "stopped at the first violation", false
	case int64(l.committed) < l.States:
		return Interruption(s.ctx), true
	}
	return l.cut, l.cut != ""
}
