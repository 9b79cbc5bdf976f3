package history

import "slices"

// A pending call need never take effect, and n of them can do so in n! orders.
// So the search first leaves them all out. Only where it gets stuck does it let
// some take effect, just before a call that returned: first one in that stretch,
// then two, then more and in earlier stretches too. A history is illegal only
// once a search that withheld nothing has failed.

// An allowance says how far pending calls may take effect in one stretch.
type allowance struct {
	most  int32 // in any one order of the calls
	until int32 // the last mark at which a call that they precede may start
}

// A plan says how hard the search tries.
type plan struct {
	effort int64
	// stuck is the return that the search could not get past. near is the
	// allowance of its stretch, and far that of each stretch before.
	stuck, near, far int32
	raised           bool // near has been raised for this stuck and far
}

func (p *plan) allowance(from, to int32) allowance {
	switch {
	case to <= p.stuck:
		return allowance{p.far, p.stuck}
	case from <= p.stuck:
		return allowance{p.near, p.stuck}
	}
	return allowance{}
}

// widen allows more in the stretch that begins at from, and reports false if it
// is time to look at the earlier stretches instead.
func (p *plan) widen(from, stuck int32) bool {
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

// deepen allows more in every stretch up to the mark stuck.
func (p *plan) deepen(stuck int32) {
	p.effort, p.far = 8*min(p.effort, 1<<56), max(1, 2*min(p.far, 1<<29))
	p.stuck, p.near, p.raised = max(p.stuck, stuck), max(p.near, p.far), false
}

// unused returns the number of pending calls that may yet take effect in w.
func (s *space[S, I, O]) unused(w world[S]) int {
	return len(s.earlier) + w.offered.len() - w.used.len()
}

// beforeCall returns the worlds in which a call that returned may be tried: those
// of set, and as many as are allowed of those that pending calls lead to.
func (s *space[S, I, O]) beforeCall(set *worldSet[S], call int32) *worldSet[S] {
	if len(s.pending) == 0 || !slices.ContainsFunc(set.members, func(w world[S]) bool { return s.unused(w) > 0 }) {
		return set
	}
	if s.allowed.most == 0 || s.spans[call].start > s.allowed.until {
		s.withheld = true
		return set
	}
	if known, ok := s.extended[set]; ok {
		return known
	}
	var bag worldBag[S]
	for _, w := range set.members {
		bag.add(w)
	}
	s.extended[set] = s.complete(&bag, s.addPending)
	return s.extended[set]
}

// addPending adds the worlds that one pending call leads to from w.
func (s *space[S, I, O]) addPending(bag *worldBag[S], w world[S]) {
	if w.spent >= s.allowed.most {
		s.withheld = s.withheld || s.unused(w) > 0
		return
	}
	take := func(call int32) {
		if _, _, used := w.used.split(call); !used && s.spend(0) {
			next := w
			next.used, next.spent = w.used.with(call), w.spent+1
			s.addSuccessors(bag, next, call)
		}
	}
	for _, call := range s.earlier {
		take(call)
	}
	for i := range w.offered.len() {
		take(w.offered.at(i))
	}
}
