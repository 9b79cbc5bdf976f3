package search

import (
	"fmt"
	"math"
	"time"

	"github.com/latebrake-tools/modelcheck/explore/internal/store"
)

const progressEvery = 200 * time.Millisecond

// A commitLog is what the committed chunks add up to. Only the worker that is
// committing may touch it.
type commitLog struct {
	Counts
	committed       int // states
	level, levelEnd int // of the next state to commit
	// lastLevel is the length of the shortest violation under FailFast. No step
	// is taken from the states at that depth.
	lastLevel int

	// cut counts the committed states that are outside the Constraint.
	cut         int64
	depthInside int

	discoveries []*discovery
	failure     *discovery
	initFailure *Finding  // a failure outside any stored state
	stall       *stall    // guarded by the queue's lock
	firings     []firings // by action
	firedCases  []uint64  // by group of the tables
	via         []uint16  // as in a chunk, for the states that the last commit added
	deadEnds    firings   // as if having no action were one; only where states may hold maps

	limitReached string // the limit that turned a state away; the queue is still drained
	stopped      string // why the search ended before the queue did
	reported     time.Duration
}

// addInitialStates stores the initial states.
func (x *expander[S]) addInitialStates() (err error) {
	defer recoverAbort(&err)
	inits := x.codec.CopyAll(nil, x.inits)
	if x.reduced {
		f := new(Finding)
		x.watch.Call(anyCall, func() {
			f.Fault = x.protect(inSymmetry, 0, func() { x.reduce(x.codec, inits, func(i int) { f.Init = i }) })
		})
		if f.Fault != "" {
			x.log.initFailure = f
			return nil
		}
	}
	var batch store.Batch
	abortOn(x.packer.Begin(nil, 0, 0))
	abortOn(x.packer.Append(x.codec.Encode(inits, nil, nil), len(inits)))
	x.packer.Roots(&batch)
	err = x.add(&batch, 0)
	x.roots, x.log.levelEnd = batch.IDs, x.store.Len()
	if err == nil {
		x.testInitialStates()
	}
	return err
}

// testInitialStates asks each property what it asks of those alone.
func (x *expander[S]) testInitialStates() {
	c := &chunk{discoveries: make([]*discovery, len(x.props))}
	for p := range x.props {
		for i := 0; i < len(x.inits) && x.props[p].start != nil && c.discoveries[p] == nil && x.roots[i] != store.None; i++ {
			x.watch.Call(anyCall, func() {
				x.on = int(x.roots[i])
				if holds, fault := x.checkedCall(inProperty, p, x.props[p].start, &x.inits[i]); !holds || fault != "" {
					c.discoveries[p] = c.at(int(x.roots[i]), noName, fault)
				}
			})
		}
	}
	x.setPosition(0)
	x.keepDiscoveries(c)
}

// add stores the new states of a batch, which lie at the given depth, as far as
// the limits allow.
func (s *Search[S]) add(batch *store.Batch, depth int) error {
	l, limit := &s.log, min(store.Capacity, int64(math.MaxInt))
	if s.config.MaxStates > 0 {
		limit = min(limit, s.config.MaxStates)
	}
	tooDeep := s.config.MaxDepth > 0 && depth > s.config.MaxDepth
	if tooDeep {
		limit = l.States
	}
	refused, err := s.store.Add(batch, int(limit))
	for i := 0; err == nil && s.prunes() && i < len(batch.Added); i++ {
		if depth == 0 {
			l.via = append(l.via, uint16(len(s.machine.Actions)))
		} else {
			l.via = append(l.via, uint16(batch.Labels[batch.Added[i]]))
		}
	}
	if n := int64(s.store.Len()); n > l.States {
		l.States, l.Depth = n, depth
	}
	switch {
	case !refused || l.limitReached != "":
	case tooDeep:
		l.limitReached = fmt.Sprintf("depth limit of %d reached", s.config.MaxDepth)
	default:
		l.limitReached = fmt.Sprintf("state limit of %d reached", limit)
	}
	return err
}

// commit enters c in the commit log, and reports whether the search goes on.
func (s *Search[S]) commit(x *expander[S], c *chunk) bool {
	l := &s.log
	s.keepDiscoveries(c)
	if c.depth >= l.lastLevel && !c.noSteps {
		c.noSteps = true
		x.expand(c)
		if s.halt.Load() {
			return false
		}
		s.keepDiscoveries(c)
	}
	if !c.noSteps && c.err == nil {
		c.err = s.add(&c.batch, c.depth+1)
		if c.err == nil && (l.limitReached == "" || s.graph.labelled) {
			c.err = s.graph.add(c)
		}
	}
	if c.err == nil && !s.hasRoom(0) {
		c.err = store.ErrMemory
	}
	if c.err != nil {
		l.stopped = s.stopReason(c.err)
		return false
	}
	s.takeBallast()
	l.committed += c.n
	for _, outside := range c.outside[:min(c.n, len(c.outside))] {
		if l.cut += int64(bit(outside)); !outside {
			l.depthInside = c.depth
		}
	}
	l.Transitions += int64(c.transitions)
	for g, fired := range c.fired {
		if g == len(l.firedCases) {
			l.firedCases = append(l.firedCases, 0)
		}
		l.firedCases[g] |= fired
	}
	start := 0
	for a, end := range c.ends {
		if end > start {
			l.firings[a].add(c.enabled[start:end], c.first)
		}
		start = end
	}
	if c.failure != nil {
		l.failure = c.failure
		return false
	}
	if s.typ.Root.Maps || s.typ.Root.Interfaces {
		l.deadEnds.add(c.deadEnds(), c.first)
	}
	x.report(c.ended)
	if l.committed == l.levelEnd {
		l.level, l.levelEnd = l.level+1, int(l.States)
	}
	return l.level <= l.lastLevel
}

// keepDiscoveries keeps each property's first discovery.
func (s *Search[S]) keepDiscoveries(c *chunk) {
	l := &s.log
	for p, e := range c.discoveries {
		if e == nil || l.discoveries[p] != nil {
			continue
		}
		prop := &s.props[p]
		l.discoveries[p] = e
		prop.settled.Store(true)
		fails := e.fault != "" || !prop.Kind.IsWitness() && !prop.NotPromised
		if s.config.FailFast && fails && !s.tooDeep(e) {
			l.lastLevel = min(l.lastLevel, e.length())
		}
	}
}

func (s *Search[S]) tooDeep(e *discovery) bool {
	return s.config.MaxDepth > 0 && e.length() > s.config.MaxDepth
}

func (x *expander[S]) report(now time.Duration) {
	l := &x.log
	if x.config.Progress != nil && now-l.reported >= progressEvery {
		l.reported, l.Elapsed, l.Memory = now, now, x.memory()
		counts := l.Counts
		x.role = inProgress
		x.watch.Call(anyCall, func() { x.config.Progress(counts) })
	}
}
