package search

import (
	"bytes"
	"cmp"
	"encoding/binary"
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
	if l.stall == nil {
		l.failure, l.discoveries = r.failure, r.discoveries
	}
}

type determinismCheck[S any] struct {
	*expander[S]
	before, after slot[S]

	// results is what a trial's first pass gave, one result after the other, and
	// matched how much of that the pass in hand has given too.
	results []byte
	matched int
	again   bool          // the first pass is over
	differs bool          // the last call gave another result; the pass then makes no more
	slow    int           // trials
	until   time.Duration // since the search started

	failure          *discovery
	discoveries      []*discovery
	nondeterministic []bool // by property
}

func (r *determinismCheck[S]) run(t trial) {
	r.load(&chunk{first: t.state, n: 1})
	r.results, r.again = r.results[:0], false
	stretchBegan, slowStretches := time.Since(r.started), 0
	for pass := range t.times {
		now := time.Since(r.started)
		if pass >= t.least && now > r.until {
			return
		}
		// Passes are timed in stretches that double in length. It takes two slow
		// ones, since one may have had to wait for a core.
		if !r.typ.HasMaps() && bits.OnesCount(uint(pass)) == 1 {
			if now-stretchBegan > slowPass*time.Duration(pass+1)/2 {
				slowStretches++
			}
			stretchBegan = now
		}
		if slowStretches == 2 {
			r.slow++
			return
		}
		r.setPosition(0)
		abortOn(r.Context.Err())
		r.matched, r.differs = 0, false
		r.pass(t)
		r.again = !r.differs
		if !r.differs {
			continue
		}
		e := &discovery{state: t.state, action: r.via, fault: r.notDeterministic()}
		if r.role != inProperty {
			r.failure = e
			return
		}
		e.depth = len(r.store.Path(uint32(t.state))) - 1
		r.discoveries[r.index], r.nondeterministic[r.index] = e, true
		r.results = r.results[:0] // begin again without that property
	}
}

// expect compares a result with the next one of the first pass. In the first pass
// it records it.
func (r *determinismCheck[S]) expect(result ...byte) {
	if !r.again {
		r.results = append(r.results, result...)
	}
	r.differs = !bytes.HasPrefix(r.results[r.matched:], result)
	r.matched += len(result)
}

// The first byte of a result, beside the 0 and 1 of a property.
const (
	returned = 1 // a Do, whose state follows
	panicked = 2
)

// pass makes each of t's calls once, and stops at one whose result differs from
// the first pass's. A panic counts as a result, since the search has judged those.
func (r *determinismCheck[S]) pass(t trial) {
	defer func() {
		if recover() != nil {
			r.expect(panicked)
		}
	}()
	r.before.set(&r.states[0])
	state, deadEnd := &r.before.State, t.action == noAction
	first, end := t.action, t.action+1
	if t.action == noAction {
		first, end = 0, len(r.machine.Actions)
	}
	for a := first; a < end; a++ {
		steps := r.stepsOf(a, state)
		r.expect(binary.AppendUvarint(r.key[:0], 4*uint64(len(steps)))...) // never the same as panicked
		for i := 0; i < len(steps) && !r.differs && r.families[a].List != nil; i++ {
			r.expect(append([]byte(steps[i].Name), 0)...)
		}
		for i := 0; i < len(steps) && !r.differs; i++ {
			r.repeatStep(t, steps[i])
		}
		if r.differs {
			return
		}
		r.via, deadEnd = noName, deadEnd && len(steps) == 0
	}
	for p := 0; p < len(r.props) && !r.differs; p++ {
		if r.watches(p, t.state) && (deadEnd || r.props[p].Kind != invariants.KindNoDeadlock) {
			r.repeatTests(p, state)
		}
	}
}

func (r *determinismCheck[S]) repeatStep(t trial, action step[S]) {
	r.after.set(&r.states[0])
	r.role, r.index = inDo, action.index
	action.Do(&r.after.State)
	r.key = r.codec.AppendWhole(append(r.key[:0], returned), &r.after.Cell)
	r.expect(r.key...)
	for p := 0; p < len(r.props) && !r.differs; p++ {
		r.via = action.Name
		switch prop, e := &r.props[p], r.discoveries[p]; {
		case !r.watches(p, t.state) || prop.Kind == invariants.KindNoDeadlock:
		case prop.step.Exists():
			r.role, r.index = inProperty, p
			r.expect(bit(prop.step.Holds(&r.before.State, action.Action, &r.after.State)))
		case e == nil && t.action == action.index, e != nil && e.state == t.state && e.action == action.Name:
			r.repeatTests(p, &r.after.State) // no trial may be planned for it
		}
	}
}

func (r *determinismCheck[S]) repeatTests(p int, state *S) {
	r.role, r.index = inProperty, p
	for _, test := range r.props[p].tests {
		if !r.differs {
			r.expect(bit(test(state)))
		}
	}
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
		cure += ", or make one action for each key, with model.Each, if any may come first"
	}
	return x.currentFunction() + " is not deterministic: it gave two results for one state; look for a loop over a map, or a variable outside the state; in such a loop, " + cure
}
