package search

import (
	"math"
	"slices"
	"time"

	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/invariants"
)

// summarize turns the commit log into a Summary once the workers have stopped.
func (s *Search[S]) summarize() *Summary {
	l := &s.log
	sum := &Summary{Counts: l.Counts, Reduced: s.reduced, Cut: l.cut, Findings: make([]*Finding, len(s.props))}
	sum.Stopped, sum.Limited = s.whyStopped()
	if l.level > l.lastLevel {
		// The next level was begun before the violation was known.
		sum.States, sum.Depth = int64(l.committed), min(l.Depth, l.lastLevel)
	}
	if l.cut > 0 && int64(l.committed) == sum.States {
		sum.Depth = l.depthInside
	}
	switch {
	case l.failure != nil:
		sum.Failure = s.trace(l.failure, noProperty)
	case l.initFailure != nil:
		sum.Failure = l.initFailure
	case l.stall != nil && (l.stall.Exited || l.stall.Function != ""):
		s.explain(l.stall, sum)
	}
	for p, e := range l.discoveries {
		switch {
		case e != nil && (sum.Stopped == "" || !s.tooDeep(e) && e.length() <= l.lastLevel):
			sum.Findings[p] = s.trace(e, p)
		case sum.Stopped != "":
		case s.props[p].Kind == invariants.KindAlwaysPossible:
			sum.Findings[p] = s.checkPossible(p)
		case s.props[p].Kind == invariants.KindLeadsTo && l.cut == 0 && !slices.Contains(s.graph.marks[p][0].Items, true):
			sum.Vacuous = append(sum.Vacuous, s.props[p].Name)
		case s.props[p].Kind.IsLiveness():
			sum.Findings[p] = s.findLasso(s.Context, p, s.roots)
		}
		if sum.Findings[p] == nil && sum.Stopped == "" && l.cut > 0 && s.props[p].needsGraph() {
			sum.Findings[p] = &Finding{Undecided: "it holds as far as the Constraint lets a run go, but the runs that leave it were not followed"}
		}
	}
	if sum.Limited && s.graph.labelled && l.stall == nil {
		s.findLassosSoFar(sum.Findings)
	}
	if sum.Stopped == "" {
		sum.Unfired = s.unfired()
	}
	sum.Memory, sum.Elapsed = s.memory(), time.Since(s.started)
	return sum
}

func (s *Search[S]) unfired() (names []string) {
	fired, fault := make([]bool, len(s.machine.Actions)), ""
	for a, f := range s.log.firings {
		fired[a] = f.count > 0
	}
	if s.reduced && s.machine.Canonical != nil {
		return s.unfiredEvents(fired)
	}
	if s.reduced {
		stalled := s.runAfterSearch(s.Watchdog, func(x *expander[S]) { fault = x.protect(inSymmetry, 0, func() { x.markEnabledInOrbits(fired) }) })
		if stalled != nil || fault != "" {
			return nil // not known
		}
	}
	for a, action := range s.machine.Actions {
		if !fired[a] {
			names = append(names, action.Name)
		}
	}
	return names
}

// unfiredEvents names the actions of each event none of whose actions fired. Any other
// may be enabled in a member of an orbit that was never listed.
func (s *Search[S]) unfiredEvents(fired []bool) (names []string) {
	events, happened := s.machine.Events(), map[string]bool{}
	for a, action := range s.machine.Actions {
		name := events[action.Name].Name
		happened[name] = happened[name] || fired[a]
	}
	for _, action := range s.machine.Actions {
		if !happened[events[action.Name].Name] {
			names = append(names, action.Name)
		}
	}
	return names
}

func (s *Search[S]) whyStopped() (reason string, limited bool) {
	l := &s.log
	switch {
	case l.failure != nil || l.initFailure != nil || l.stall != nil && l.stall.Exited:
		return modelFailed, false
	case l.stopped != "":
		return l.stopped, true
	case l.stall != nil:
		return l.stall.Reason, true
	case l.lastLevel != math.MaxInt:
		return "stopped at the first violation", false
	case int64(l.committed) < l.States:
		return watchdog.Interruption(s.Context), true
	}
	return l.limitReached, l.limitReached != ""
}

// modelFailed is why a search with a Failure stopped.
const modelFailed = "the model failed"
