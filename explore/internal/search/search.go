// Package search is the breadth-first search behind explore.Check.
//
// # Algorithm
//
// The store numbers states in the order in which they are found, so it is also the
// queue. That is cut into chunks: runs of states of one depth (queue.go). Any worker
// expands a chunk: it tests the properties on its states and steps, and packs the
// successors into a batch (expand.go, steps.go; for a compiled machine, compiled.go). The first worker then commits the
// chunks one at a time, in queue order: it adds each batch to the store, and keeps
// the first discovery for each property (commit.go).
//
// Afterwards AlwaysPossible and liveness are decided on the recorded graph (graph.go),
// and each discovery becomes a trace by playing the path to it again (trace.go).
//
// # Invariants
//
//   - Only a commit changes the set of stored states or the commit log.
//   - A batch is ordered by source state, then by action, and then by argument (families.go). So states get the numbers
//     that a sequential search would give them, and every finding is the first that such
//     a search would meet, whatever the number of workers or the size of a chunk.
//   - A model's function only ever gets a copy of a stored state.
//
// # Faults in the model
//
// A function may panic, edit a state that it should only read, give two results, or
// never return. Expanding notices only that a panic or an edit has happened somewhere
// in a chunk; audit.go then goes through it call by call, as it does for a fixed sample
// of all states. determinism.go repeats calls once the search is over, symmetry.go tests
// the declared symmetries, and stall.go names a function that is stuck.
package search

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/latebrake-tools/modelcheck/explore/internal/liveness"
	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
	"github.com/latebrake-tools/modelcheck/explore/internal/store"
	"github.com/latebrake-tools/modelcheck/internal/bitwise"
	"github.com/latebrake-tools/modelcheck/internal/each/instance"
	"github.com/latebrake-tools/modelcheck/internal/hidden"
	"github.com/latebrake-tools/modelcheck/internal/limits/memlimit"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/internal/values/deep"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// Config limits a search. Zero means no limit, and for MaxMemory most of what
// the machine allows. Workers must be positive.
type Config struct {
	Workers, MaxDepth    int
	MaxStates, MaxMemory int64
	FailFast             bool
	Audited              bool // see [hidden.Audited]
	Progress             func(Counts)
}

// Counts say how far a search has come.
type Counts struct {
	States, Transitions int64
	Depth               int
	Memory              int64
	Elapsed             time.Duration
}

// A Summary is what a search found.
type Summary struct {
	Counts
	// Stopped says why not every state was visited, and is empty if all were.
	Stopped string
	// Limited reports that a limit, a timeout or an interrupt stopped it.
	Limited bool
	// CutShort reports that it was a fault, time or memory: nothing more should be run.
	CutShort bool
	// Reduced reports that one state was stored for each orbit of the symmetries.
	Reduced bool
	// Cut counts those of the States that were found to be outside the Constraint.
	Cut int64
	// Findings has, for each property, what settled it, or nil.
	Findings []*Finding
	// Failure is a fault in an action or in the machine.
	Failure *Finding
	// Stuck is a function that had not returned when the search was stopped.
	Stuck *Finding
	// Unfired names the actions that were never enabled.
	Unfired []string
	// Vacuous names the LeadsTo properties whose premise is true in no state.
	Vacuous []string
}

// A Finding is a violation, a witness or a fault, with a shortest run to it.
type Finding struct {
	// Fault describes what the model did wrong, if anything.
	Fault string
	// Undecided, if set, says why the finding is only that nothing is known.
	Undecided string
	Init      int // negative if the run is not known
	Actions   []string
	// Loop, in a lasso, is the number of actions before the cycle.
	Loop *int
}

// A Search explores one machine, once.
type Search[S any] struct {
	// machine enables no action outside its Constraint. unconstrained has its actions as they were given.
	machine       model.Machine[S]
	unconstrained []model.Action[S]
	props         []property[S]
	// stepProps are the properties that must see each step: those about steps, and
	// all that could wrongly read an effect.
	stepProps []int
	config    Config
	codec     *raw.Codec[S]
	typ       *deep.Type[S]
	inits     []raw.Cell[S]
	roots     []uint32 // the number of each of inits
	labelled  labelTable[S]
	// reduced: one state stands for each orbit of the symmetries. They are not
	// used for liveness, since a loop among orbits need not be one among states.
	reduced         bool
	canonicals      canonicalCache
	tables          *tables // nil unless the machine is compiled
	watchesDeadlock bool

	// Context, from Run until Close, ends with Run's or at the memory limit.
	Context context.Context
	// Watchdog is for the work that turns findings into traces. That goes on for
	// a moment after Run's context has ended, and whatever the memory limit.
	Watchdog *watchdog.Watchdog

	ctx     context.Context // Run's
	limit   *memlimit.Limit
	halt    atomic.Bool // set to make every worker drop what it is doing
	started time.Time
	idle    *expander[S] // for work after the search
	ballast []byte
	store   *store.Store
	graph   *graph
	queue   queue
	log     commitLog
}

// A property is an [invariants.Property] taken apart.
type property[S any] struct {
	invariants.Info
	// tests are its functions over a state: none, one, or the p and q of LeadsTo.
	tests   []func(*S) bool
	step    instance.Test[S]
	start   func(*S) bool // is asked of the initial states only
	reads   bitwise.Bits  // by the last of tests, if all of them are described
	settled atomic.Bool
}

// needsGraph reports whether only the whole graph can decide p.
func (p *property[S]) needsGraph() bool {
	return p.Kind == invariants.KindAlwaysPossible || p.Kind.IsLiveness()
}

// Constrained returns m with no action enabled in a state outside its Constraint.
func Constrained[S any](m model.Machine[S]) model.Machine[S] {
	if m.Constraint == nil {
		return m
	}
	m.Actions = slices.Clone(m.Actions)
	for i, a := range m.Actions {
		m.Actions[i].When = func(s *S) bool { return m.Constraint(s) && (a.When == nil || a.When(s)) }
	}
	return m
}

// New prepares a search, or says why the machine cannot be searched.
func New[S any](m model.Machine[S], props []invariants.Property[S], config Config) (*Search[S], error) {
	_, fairnessErr := liveness.NewFairness(m.Actions)
	typ, typeErr := deep.For[S]()
	err := cmp.Or(validateMachine(m), fairnessErr, validateProperties(props, m.Actions), typeErr)
	if err != nil {
		return nil, err
	}
	s := &Search[S]{machine: Constrained(m), unconstrained: m.Actions, config: config, typ: typ, codec: raw.NewCodec[S](typ.Admit), props: make([]property[S], len(props))}
	s.labelled.actions, s.labelled.numbers = slices.Clip(m.Actions), map[instanceKey]uint32{}
	s.inits = make([]raw.Cell[S], len(m.Init))
	for i := range m.Init {
		if s.inits[i].State, err = typ.Stored(&m.Init[i]); err != nil {
			return nil, fmt.Errorf("initial state %d: %w", i, err)
		}
	}
	families := instance.FamiliesOf(m.Actions)
	for i, p := range props {
		state, step, goal := p.Funcs()
		s.props[i].Info, s.props[i].step = p.Info(), instance.TestOf(&p, families)
		if s.props[i].Kind == invariants.KindRefines {
			s.props[i].start, state = state, nil
		}
		for _, test := range [...]func(*S) bool{state, goal} {
			if test != nil {
				s.props[i].tests = append(s.props[i].tests, test)
			}
		}
		for k := 0; k < len(s.props[i].tests) && hidden.In(&m) != nil; k++ {
			if s.props[i].reads = hidden.In(&m).Tests[bitwise.FuncOf[S](s.props[i].tests[k])]; s.props[i].reads == nil {
				break
			}
		}
		s.watchesDeadlock = s.watchesDeadlock || s.props[i].Kind == invariants.KindNoDeadlock
		if step != nil || state != nil && typ.HasEffects() && s.props[i].reads == nil && !config.Audited {
			s.stepProps = append(s.stepProps, i)
		}
	}
	s.graph = newGraph(s.props)
	s.reduced = len(m.Symmetries) > 0 && !s.graph.labelled
	// A property that is not described could edit a state, which only the other way notices.
	if !s.reduced && s.codec.Flat() && m.Constraint == nil && s.described() {
		s.tables = newTables(&m, len(s.codec.Care()), !s.graph.wanted)
	}
	s.store = store.New(s.codec.Care(), config.Workers, s.hasRoom)
	return s, nil
}

func (s *Search[S]) described() bool {
	for p := range s.props {
		if s.props[p].tests != nil && s.props[p].reads == nil {
			return false
		}
	}
	return true
}

// Close releases the search's memory.
func (s *Search[S]) Close() {
	if s.limit != nil {
		s.limit.Release()
	}
	s.store.Free()
	s.graph.free()
}

// TimeBudget returns how long one of the sampled checks that follow a search may go on:
// as long as it wants, or less if that leaves the others time before the deadline.
func (s *Search[S]) TimeBudget(wanted time.Duration) time.Duration {
	if deadline, set := s.Context.Deadline(); set {
		return min(wanted, time.Until(deadline)/6)
	}
	return wanted
}

// Run searches until every state is visited or something stops it.
func (s *Search[S]) Run(ctx context.Context) *Summary {
	s.ctx, s.started, s.Watchdog = ctx, time.Now(), watchdog.New(ctx)
	s.Context, s.limit = s.limitMemory(ctx)
	s.halt.Store(ctx.Err() != nil)
	defer context.AfterFunc(s.Context, func() { s.halt.Store(true) })()
	s.log = commitLog{discoveries: make([]*discovery, len(s.props)), firings: make([]firings, len(s.machine.Actions)), lastLevel: math.MaxInt}
	s.runWorkers()
	s.noteFiredCases()
	l := &s.log
	cutShort := l.failure != nil || l.initFailure != nil || l.stall != nil || l.stopped != "" ||
		int64(l.committed) < l.States && l.level <= l.lastLevel
	if !cutShort && l.committed > 0 && !s.typ.Flat() {
		s.checkDeterminism()
	}
	sum := s.summarize()
	sum.CutShort = cutShort || l.failure != nil || l.stall != nil
	return sum
}
