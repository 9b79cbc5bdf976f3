// Package model is how a state machine is written down: its initial states and
// the actions that lead from one state to the next.
//
// A state is a plain Go value. There is no hash, clone or equality code to
// write. Unexported fields count; padding does not.
//
// A struct field tagged `model:"effect"` says what one step did. It is zero
// before each Do and is never stored. Step properties and traces see it; state
// properties do not.
package model

import (
	"github.com/latebrake-tools/modelcheck/internal/bitwise"
	"github.com/latebrake-tools/modelcheck/internal/hidden"
)

// A Machine is a set of initial states and the actions that change them. Only
// Init and Actions are required.
//
// Every function in a Machine may be called from several goroutines at once and
// must give the same answer for the same state.
type Machine[S any] struct {
	Name    string
	Init    []S
	Actions []Action[S]

	// Constraint, if set, bounds a search as in TLC. A state in which it is false is checked, but
	// is not counted, and no step is taken from it. It prints as an assumption. If it cuts any
	// state, liveness and AlwaysPossible can be violated, but not proved.
	Constraint func(s *S) bool

	// Symmetries are renamings that generate a group, such as one swap and one
	// rotation. The search then keeps one state of each orbit.
	Symmetries []func(s *S)
	// Canonical, if there are Symmetries, renames s so that all states of one orbit
	// give the same. It spares the search from listing orbits, which is slow for more
	// than a few things. The symmetries are then checked on a sample of the states only.
	Canonical func(s *S)

	// Assumptions are the bounds and abstractions under which a proof holds.
	// They print beside every verdict and travel with every trace.
	Assumptions []Assumption

	// Fields name what traces show of a state and what expressions can read.
	// Nil means every field of S, by its Go name.
	Fields []Field[S]

	// Resolve lets a replay or a scenario use a name for which Actions has no
	// enabled entry. The search never calls it, so the action that it returns
	// must behave like one of Actions.
	Resolve func(name string) (Action[S], bool)

	// Narrate puts a path into plain words. Without it a trace shows each
	// action's Description.
	Narrate func(p Path[S]) Story

	// Expression lets queries and scenarios use a language of the machine's own.
	// Without it they are expressions over Fields.
	Expression func(text string) (Expression[S], error)

	//lint:ignore U1000 package hidden reaches it by a promoted method
	compiled
}

//lint:ignore U1000 likewise
type compiled = hidden.Slot[bitwise.Machine]

// An Action is one event, with its arguments fixed. [Each] makes one whose argument the state chooses.
type Action[S any] struct {
	Name string          // unique, with its arguments: "restart(refused)"
	When func(s *S) bool // nil: always enabled; must not edit s
	Do   func(s *S)      // edits a private copy
	Fair Fairness        // matters only to liveness

	Actor       string // who acts; traces draw a lane for each actor
	Description string // what happens, in plain words

	// Event is Name as values, and may be left out: see [Machine.Events].
	Event Event

	each[S]
}

// An Assumption is one condition of a proof, such as "pawns" = "2".
type Assumption struct {
	Name    string `json:"name"`
	Value   string `json:"value"`
	Meaning string `json:"meaning,omitempty"`
}
