package explore

import (
	"time"

	"github.com/latebrake-tools/modelcheck/internal/hidden"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// Options limit and tune a search. The zero values are good defaults.
type Options struct {
	Workers  int // 0: one for each core
	MaxDepth int // 0: no limit
	// MaxStates is the most states to store; 0 for no limit.
	MaxStates int64
	// MaxMemory bounds the whole process, in bytes; 0 lets the search take most of
	// what is free. Searches that run at once share the sum of their limits.
	MaxMemory int64
	// FailFast ends the search at the depth of the first violation, and leaves
	// the other properties undecided.
	FailFast bool
	// Progress, if set, is called a few times a second during a long search,
	// never from two goroutines at once.
	Progress func(Progress)
	// Strict makes the run's verdict Violated if its result has a [Vacuity] or a
	// storage assumption. Each property keeps its own verdict.
	Strict bool

	audited
}

type audited = hidden.Slot[hidden.Audited]

// Progress is a snapshot of a running search.
type Progress struct {
	States, Transitions int64
	Depth               int
	Memory              int64 // bytes
	Elapsed             time.Duration
}

// A Result is what one search found.
type Result struct {
	Verdict  invariants.Verdict
	Complete bool // every reachable state was visited
	// Stopped says why a search is not complete: "state limit of 1000 reached".
	Stopped string

	States int64
	// Transitions counts pairs of a state and an action enabled in it,
	// self-loops included.
	Transitions int64
	Depth       int // the longest of the shortest paths, in steps

	Properties []Outcome // in the order given
	// Assumptions are the machine's own, and those that the search added.
	Assumptions []model.Assumption
	// Failure is set if an action or the machine itself failed.
	Failure *Failure
	// Unfired names the actions that were never enabled, in a complete search.
	Unfired []string
	// Spread lists the fields with the most distinct values, in a search that a
	// limit cut short.
	Spread []Spread

	// Stuck is set if one of the machine's functions had not returned when the
	// search was stopped. Stopped then says the same. Its goroutine is left running.
	Stuck *Failure

	// Vacuity lists the claims that hold only because they say nothing.
	Vacuity []Vacuity
	// Storage repeats those of Assumptions that say where plain Go was seen to
	// act otherwise than the search does, which stores each state by value.
	Storage []model.Assumption
	// StrictFailures has a sentence for each entry of Vacuity and Storage that
	// failed the run. It is empty without [Options.Strict].
	StrictFailures []string
}

// A Vacuity is an empty proof: a LeadsTo whose premise is true in no reachable
// state, or a run that promises no property.
type Vacuity struct {
	Property string // empty if it is about the whole run
	Message  string // a sentence that stands alone
}

// An Outcome is the verdict on one property.
type Outcome struct {
	invariants.Info
	Verdict invariants.Verdict `json:"verdict"`
	// Reason explains an error, an undecided verdict or an unreachable witness.
	Reason string `json:"reason,omitempty"`
	// Trace is a shortest counterexample or witness, or the path to an error.
	Trace *traces.Trace `json:"trace,omitempty"`
}

// A Failure is a fault in the model itself, such as a panic.
type Failure struct {
	Message string        `json:"message"` // names the function that failed
	Trace   *traces.Trace `json:"trace,omitempty"`
}

// Spread counts the distinct values of one field among the stored states, or
// among an even sample of at most ten thousand of them.
type Spread struct {
	Field  string `json:"field"`
	Values int    `json:"values"`
}
