package search

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/invariants"
)

// A search calls each function once for a state, which is right only if the
// function depends on nothing else. The usual way to break that is a range over a
// map. So when the search is over, functions are called again and again on stored
// states whose maps are filled in a new order each time. Flat states are left to
// the audit, since their search is so quick that repeats would be much of its cost.

const (
	// A shuffled map of two keys gives either order half of the time.
	shuffledTimes = 32
	// A map that is not in the state cannot be shuffled, and two keys then change
	// places only one time in eight.
	unshuffledTimes = 128

	// The least that may be spent, in calls of a quick function.
	mapBudget   = 1 << 25
	plainBudget = 1 << 16

	// The budgets would let slow functions cost far more than the search did. So
	// where states hold no map, a trial ends if its passes are slow, and a few such
	// end them all. Beyond a time limit, only the trials that cover each action go on.
	slowPass   = 50 * time.Microsecond
	slowTrials = 4
	mapTime    = 3 * time.Second // see [Search.TimeBudget]
)

// A trial is the calls that are repeated on one state.
type trial struct {
	state  int
	action int // noAction for all
	times  int
	least  int // of those times, how many are owed however long they take
}

// planTrials covers every action, and as many states as the budget allows.
func (s *Search[S]) planTrials() (trials []trial) {
	l, maps := &s.log, s.typ.HasMaps()
	states, copyCost := int64(l.committed), int64(68+len(s.codec.Care())/4+s.codec.ReferencedBytes())
	budget, least := plainBudget+l.Transitions*copyCost/256, int64(0)
	if maps {
		budget, least = mapBudget+l.Transitions*copyCost/4, shuffledTimes
	}
	stepCost := copyCost + int64(len(s.props))
	stateCost := stepCost + int64(len(s.machine.Actions)) + l.Transitions*stepCost/states

	times := max(3, min(shuffledTimes, budget/(states*stateCost)), min(unshuffledTimes, budget/8/(states*stateCost)))
	for id := range EvenSample(l.committed, int(min(states, budget/(times*stateCost)))) {
		trials = append(trials, trial{state: id, action: noAction, times: int(times)})
	}
	if times == unshuffledTimes && !maps {
		return trials
	}
	for _, e := range l.discoveries {
		if e != nil && maps && e.state < l.committed {
			trials = append(trials, trial{state: e.state, action: noAction, times: shuffledTimes})
		}
	}
	thorough := times >= shuffledTimes // on every state
	if maps && !thorough {
		for _, state := range s.endStates() {
			trials = append(trials, trial{state: state, action: noAction, times: shuffledTimes})
		}
	}
	opening := max(least, min(unshuffledTimes, budget/(2*stepCost*int64(max(1, len(s.machine.Actions))))))
	for round, f := range s.Firings() {
		t := trial{state: f.State, action: f.Action, times: shuffledTimes}
		if round < 2 {
			t.times, t.least = int(opening), shuffledTimes
		} else if budget <= 0 || !maps || thorough {
			break
		}
		budget -= int64(t.times) * stepCost
		trials = append(trials, t)
	}
	slices.SortStableFunc(trials, func(a, b trial) int { return cmp.Compare(a.state, b.state) })
	return trials
}

// checkDeterminism enters in the commit log the functions that give two results.
func (s *Search[S]) checkDeterminism() {
	l := &s.log
	r := &determinismCheck[S]{discoveries: slices.Clone(l.discoveries), nondeterministic: make([]bool, len(s.props))}
	trials, searched := s.planTrials(), time.Since(s.started)
	r.until = searched + s.TimeBudget(max(searched, mapTime))
	l.stall = s.runAfterSearch(watchdog.New(s.Context), func(x *expander[S]) {
		defer x.watch.Leave(x.watch.Enter(anyCall))
		r.expander = x
		r.before.codec, r.after.codec = x.codec.Shuffling(), x.codec.Shuffling()
		for i := 0; i < len(trials) && r.failure == nil && r.slow < slowTrials; i++ {
			r.run(trials[i])
		}
	})
	if l.stall != nil {
		return
	}
	l.failure, l.discoveries = r.failure, r.discoveries
	for p, e := range l.discoveries {
		if r.nondeterministic[p] {
			e.depth = len(s.store.Path(uint32(e.state))) - 1
		}
	}
}

type determinismCheck[S any] struct {
	*expander[S]
	before, after slot[S]

	// results is what a trial's first pass gave, one result after the other, and
	// matched how much of that the pass in hand has given too.
	results []byte
	matched int
	again   bool
	slow    int           // trials
	until   time.Duration // since the search started

	failure          *discovery
	discoveries      []*discovery
	nondeterministic []bool // by property
}

func (r *determinismCheck[S]) run(t trial) {
	r.codec.Recycle()
	r.load(&chunk{first: t.state, n: 1})
	r.results, r.again = r.results[:0], false
	pace := passTimer{since: time.Since(r.started)}
	for pass := range t.times {
		if pass >= t.least && time.Since(r.started) > r.until {
			return
		}
		if !r.typ.HasMaps() && pace.slow(pass, r.started) {
			r.slow++
			return
		}
		r.setPosition(0)
		abortOn(r.Context.Err())
		r.matched = 0
		if steady := r.pass(t); steady {
			r.again = true
			continue
		}
		e := &discovery{state: t.state, action: r.via, fault: r.notDeterministic()}
		if r.role != inProperty {
			r.failure = e
			return
		}
		r.discoveries[r.index], r.nondeterministic[r.index] = e, true
		r.results, r.again = r.results[:0], false
	}
}

// A passTimer times the passes of one trial, in stretches that double in length.
type passTimer struct {
	since         time.Duration
	slowStretches int
}

// slow is told how many passes are done. It takes two slow stretches, since one may
// have had to wait for a core.
func (p *passTimer) slow(passes int, origin time.Time) bool {
	if bits.OnesCount(uint(passes)) == 1 {
		now := time.Since(origin)
		if now-p.since > slowPass*time.Duration(passes+1)/2 {
			p.slowStretches++
		}
		p.since = now
	}
	return p.slowStretches >= 2
}

// agrees consumes the next result of the first pass, and reports whether it is this
// one. In the first pass it records it.
func (r *determinismCheck[S]) agrees(result []byte) bool {
	if !r.again {
		r.results = append(r.results, result...)
	}
	same := bytes.HasPrefix(r.results[r.matched:], result)
	r.matched += len(result)
	return same
}

// The first byte of a result.
const (
	_ = iota // false
	yes
	panicked
)

func (r *determinismCheck[S]) agreesOn(result byte) bool { return r.agrees([]byte{result}) }

// pass makes each of t's calls once, and stops at one whose result differs from
// the first pass's. A panic counts as a result, since the search has judged those.
func (r *determinismCheck[S]) pass(t trial) (steady bool) {
	defer func() {
		if cause := recover(); cause != nil {
			steady = r.agreesOn(panicked)
		}
	}()
	r.before.set(&r.states[0])
	state, deadEnd := &r.before.State, t.action == noAction
	first, end := t.action, t.action+1
	if t.action == noAction {
		first, end = 0, len(r.machine.Actions)
	}
	for a := first; a < end; a++ {
		r.role, r.index, r.via = inWhen, a, noAction
		when := r.machine.Actions[a].When
		on := when == nil || when(state)
		if !r.agreesOn(bit(on)) || on && !r.stepAgrees(t, a) {
			return false
		}
		deadEnd = deadEnd && !on
	}
	r.via = noAction
	for p := range r.props {
		if r.watches(p, t.state) && (deadEnd || r.props[p].Kind != invariants.KindNoDeadlock) && !r.testsAgree(p, state) {
			return false
		}
	}
	return true
}

func (r *determinismCheck[S]) stepAgrees(t trial, a int) bool {
	action := &r.machine.Actions[a]
	r.after.set(&r.states[0])
	r.role = inDo
	action.Do(&r.after.State)
	r.key = r.codec.AppendWhole(append(r.key[:0], yes), &r.after.Cell)
	if !r.agrees(r.key) {
		return false
	}
	r.via = a
	for p := range r.props {
		prop, e, steady := &r.props[p], r.discoveries[p], true
		switch {
		case !r.watches(p, t.state) || prop.Kind == invariants.KindNoDeadlock:
		case prop.step != nil:
			r.role, r.index = inProperty, p
			steady = r.agreesOn(bit(prop.step(&r.before.State, action.Name, &r.after.State)))
		case e == nil && t.action == a, e != nil && e.state == t.state && e.action == a:
			steady = r.testsAgree(p, &r.after.State) // no trial may be planned for it
		}
		if !steady {
			return false
		}
	}
	return true
}

func (r *determinismCheck[S]) testsAgree(p int, state *S) bool {
	r.role, r.index = inProperty, p
	for _, test := range r.props[p].tests {
		if !r.agreesOn(bit(test(state))) {
			return false
		}
	}
	return true
}

// watches reports whether the search called property p on the given state, and
// it can be called again.
func (r *determinismCheck[S]) watches(p, state int) bool {
	e := r.discoveries[p]
	return e == nil || state <= e.state && !r.nondeterministic[p] && !strings.HasSuffix(e.fault, editedIt)
}

func (x *expander[S]) notDeterministic() string {
	cure := "sort the keys first, as slices.Sorted(maps.Keys(m)) does"
	if x.role == inDo {
		cure += ", or make one action for each key if any may come first"
	}
	return x.currentFunction() + " is not deterministic: it gave two results for one state; look for a loop over a map, or a variable outside the state; in such a loop, " + cure
}
