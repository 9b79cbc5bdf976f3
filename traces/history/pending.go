package history

import "slices"

// A pending call need never take effect, and n of them can do so in n! orders.
// So the search first leaves them all out. Only where it gets stuck does it let
// some take effect, just before a call that returned: first one in that segment,
// then two, then more and in earlier segments too. A history is illegal only
// once a search that pruned nothing has failed.

// A pendingBound says how far pending calls may take effect in one segment.
type pendingBound struct {
	most  int32 // in any one order of the calls
	until int32 // the last event at which a call that they precede may start
}

// A deepening is the state of the iterative deepening: how hard the search tries.
type deepening struct {
	effort int64
	// stuck is the return that the search could not get past. near is the
	// pendingBound of its segment, and far that of each segment before.
	stuck, near, far int32
	raised           bool // near has been raised for this stuck and far
}

func (p *deepening) pendingBound(from, to int32) pendingBound {
	switch {
	case to <= p.stuck:
		return pendingBound{p.far, p.stuck}
	case from <= p.stuck:
		return pendingBound{p.near, p.stuck}
	}
	return pendingBound{}
}

// widen allows more in the segment that begins at from, and reports false if it
// is time to look at the earlier segments instead.
func (p *deepening) widen(from, stuck int32) bool {
	switch {
	case p.stuck < from:
		p.stuck, p.near, p.raised = stuck, 1, false
	case p.stuck < stuck:
		p.stuck, p.near, p.raised = stuck, max(p.near, 1), false
	case p.stuck == stuck && !p.raised:
		p.near, p.raised = p.near+1, true
	default:
		return false
	}
	return true
}

// deepen allows more in every segment up to the event stuck.
func (p *deepening) deepen(stuck int32) {
	p.effort, p.far = 8*min(p.effort, 1<<56), max(1, 2*min(p.far, 1<<29))
	p.stuck, p.near, p.raised = max(p.stuck, stuck), max(p.near, p.far), false
}

// unused returns the number of pending calls that may yet take effect in cfg.
func (s *space[S, I, O]) unused(cfg config[S]) int {
	return len(s.earlier) + cfg.invoked.len() - cfg.used.len()
}

// beforeCall returns the configurations in which a call that returned may be tried: those
// of set, and as many as are allowed of those that pending calls lead to.
func (s *space[S, I, O]) beforeCall(set *configSet[S], call int32) *configSet[S] {
	if len(s.pending) == 0 || !slices.ContainsFunc(set.members, func(cfg config[S]) bool { return s.unused(cfg) > 0 }) {
		return set
	}
	if s.allowed.most == 0 || s.spans[call].start > s.allowed.until {
		s.pruned = true
		return set
	}
	if known, ok := s.extended[set]; ok {
		return known
	}
	var found antichain[S]
	for _, cfg := range set.members {
		found.add(cfg)
	}
	s.extended[set] = s.complete(&found, s.addPending)
	return s.extended[set]
}

// addPending adds the configurations that one pending call leads to from cfg.
func (s *space[S, I, O]) addPending(found *antichain[S], cfg config[S]) {
	if cfg.spent >= s.allowed.most {
		s.pruned = s.pruned || s.unused(cfg) > 0
		return
	}
	take := func(call int32) {
		if _, _, used := cfg.used.split(call); used {
			return
		}
		s.charge(0)
		if s.stopped == nil {
			next := cfg
			next.used, next.spent = cfg.used.with(call), cfg.spent+1
			s.addSuccessors(found, next, call)
		}
	}
	for _, call := range s.earlier {
		take(call)
	}
	for i := range cfg.invoked.len() {
		take(cfg.invoked.at(i))
	}
}
