package source

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/internal/values/memo"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A monitor watches the transitions of one search, from any number of workers. A transition is
// quiet if it breaks no member and meets no open premise. Nearly all are, and a filter tells so quickly.
type monitor struct {
	members  []*policy.Gate
	premises premises
	stop     func()
	read     func(before, after *race.State) policy.Facts
	filter   atomic.Pointer[filter]
	examined atomic.Int64 // the transitions that were not quiet

	mu     sync.Mutex
	broken []*policy.Gate
}

func newMonitor(members []*policy.Gate, watched premises, stop func()) *monitor {
	m := &monitor{members: members, premises: watched, stop: stop}
	m.read = readerOf(m.conditions())
	m.filter.Store(newFilter(m.conditions()))
	return m
}

// conditions returns what is true of a quiet transition.
func (m *monitor) conditions() (all []policy.Cond) {
	for _, own := range m.members {
		all = append(all, own.Expr.Cond)
	}
	for _, p := range m.premises {
		if p.isOpen() {
			all = append(all, p.cond.Not())
		}
	}
	return all
}

// step tests an invariant of states on the state after the step. Each state is that of some step, or initial.
func (m *monitor) step(before *race.State, _ string, after *race.State) bool {
	if !m.filter.Load().holds(before, after) {
		m.examine(before, after, false)
	}
	return true
}

// examine notes the members that are false and the premises that are true. Only invariants of states say
// anything of an initial state.
func (m *monitor) examine(before, after *race.State, initial bool) {
	facts := m.read(before, after)
	for _, own := range m.members {
		if (!initial || own.Expr.OfState()) && !own.Expr.Cond.Holds(&facts) {
			m.noteBroken(own)
		}
	}
	for _, p := range m.premises {
		if p.isOpen() && (!initial || p.invariant.Expr.OfState()) && p.cond.Holds(&facts) {
			p.met.Store(true)
		}
	}
	// A premise that has been met need not be watched, but a new filter costs as much as many examinations.
	const patience = 1 << 14
	if m.examined.Add(1)%patience == 0 {
		m.filter.Store(newFilter(m.conditions()))
	}
}

func (m *monitor) noteBroken(own *policy.Gate) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !slices.Contains(m.broken, own) {
		m.broken = append(m.broken, own)
	}
	m.stop()
}

func (m *monitor) brokenSoFar() []*policy.Gate {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.broken)
}

// A filter tests a conjunction on a transition. Reading the facts costs the most, and a step's
// effects settle most invariants. So it reads those first, and then only what the rest asks about.
type filter struct {
	conditions []policy.Cond
	effects    []policy.Fact // that they read
	read       func(*race.State) policy.Facts
	rests      memo.Table[policy.Facts, rest]
}

// A rest is what remains of a filter's conditions once the effects are known.
type rest struct {
	conditions []policy.Cond
	read       func(before, after *race.State) policy.Facts
}

func newFilter(conditions []policy.Cond) *filter {
	f, support := &filter{conditions: conjoined(conditions)}, supportOf(conditions)
	var effects policy.Facts
	for _, info := range policy.Vocabulary().Facts {
		if info.Kind == policy.Effect && support.Has(info.Fact) {
			f.effects = append(f.effects, info.Fact)
			effects.Add(info.Fact, true)
		}
	}
	f.read = race.ExactReader(effects)
	return f
}

func (f *filter) holds(before, after *race.State) bool {
	effects := f.read(after)
	hash := memo.Mix(effects[0], effects[1])
	r := f.rests.Find(hash, &effects)
	if r == nil {
		r = f.rests.Add(hash, effects, f.restOf(effects))
	}
	if len(r.conditions) == 0 {
		return true
	}
	facts := r.read(before, after)
	for i := range r.conditions {
		if !r.conditions[i].Holds(&facts) {
			return false
		}
	}
	return true
}

func (f *filter) restOf(effects policy.Facts) rest {
	var left []policy.Cond
	for _, c := range f.conditions {
		for _, effect := range f.effects {
			c = bdd.Restrict(c, effect, effects.Has(effect))
		}
		if !c.Always() { // one that has grown too large is never true, and so leaves the step to be examined
			left = append(left, c)
		}
	}
	return rest{left, readerOf(left)}
}

// conjoined returns fewer conditions with the same conjunction.
func conjoined(conditions []policy.Cond) (fewer []policy.Cond) {
	const mostNodes = 1024 // a conjunction can be exponentially larger than its parts
	for _, c := range conditions {
		if last := len(fewer) - 1; last >= 0 && fewer[last].Size()+c.Size() <= mostNodes {
			if both := fewer[last].And(c); !both.TooLarge() {
				fewer[last] = both
				continue
			}
		}
		fewer = append(fewer, c)
	}
	return fewer
}

func supportOf(conditions []policy.Cond) (support policy.Facts) {
	for _, c := range conditions {
		for i, word := range c.Support() {
			support[i] |= word
		}
	}
	return support
}

// readerOf returns a function that reads what the conditions need of a transition.
func readerOf(conditions []policy.Cond) func(before, after *race.State) policy.Facts {
	support := supportOf(conditions)
	now, earlier := race.ExactReader(support), race.ExactReader(support.Before())
	if support.Before() == (policy.Facts{}) {
		return func(_, after *race.State) policy.Facts { return now(after) }
	}
	return func(before, after *race.State) policy.Facts { return now(after).WithBefore(earlier(before)) }
}
