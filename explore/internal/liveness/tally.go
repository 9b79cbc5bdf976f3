package liveness

// A tally records how a set of states and edges treats each fairness group.
type tally struct {
	visits  int
	groups  []groupTally
	touched []int32 // the groups that were enabled, so that reset is cheap
}

type groupTally struct {
	enabled   int // in how many visits
	lastVisit int
	taken     bool
}

func newTally(groups int) tally { return tally{groups: make([]groupTally, groups)} }

func (t *tally) reset() {
	for _, group := range t.touched {
		t.groups[group] = groupTally{}
	}
	t.visits, t.touched = 0, t.touched[:0]
}

// visit counts the groups that are enabled in state.
func (t *tally) visit(s *search, state uint32) {
	t.visits++
	for e := s.First[state]; e < s.First[state+1]; e++ {
		group := s.groupOfEdge(state, e)
		if group == noGroup || t.groups[group].lastVisit == t.visits {
			continue
		}
		if t.groups[group].enabled == 0 {
			t.touched = append(t.touched, group)
		}
		t.groups[group].enabled++
		t.groups[group].lastVisit = t.visits
	}
}

// take counts an edge from a state that was visited.
func (t *tally) take(group int32) {
	if group != noGroup {
		t.groups[group].taken = true
	}
}

// starves reports whether repeating what was counted forever is unfair to group.
func (t *tally) starves(group int32, strong []bool) bool {
	g := t.groups[group]
	return !g.taken && (g.enabled == t.visits || strong[group] && g.enabled > 0)
}

func (t *tally) starved(strong []bool) []int32 {
	var groups []int32
	for _, group := range t.touched {
		if t.starves(group, strong) {
			groups = append(groups, group)
		}
	}
	return groups
}
