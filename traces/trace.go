// Package traces records runs of a machine, saves them as JSON and replays them.
//
// A saved trace stands alone: it carries its assumptions and the sources that
// its machine was built from.
package traces

import (
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// Format is the version of the JSON form that this package writes.
const Format = 1

// A Trace is one run of a machine.
type Trace struct {
	Format  int     `json:"format"`
	Model   string  `json:"model"`
	Purpose Purpose `json:"purpose"`
	// Property is what the run breaks or witnesses; nil for a plain run.
	Property    *invariants.Info   `json:"property,omitempty"`
	Summary     string             `json:"summary,omitempty"`
	Assumptions []model.Assumption `json:"assumptions,omitempty"`
	Origin      *Origin            `json:"origin,omitempty"`

	Fields []model.FieldInfo `json:"fields"`
	// Init is the index of the first state in the machine's Init.
	Init int `json:"init"`
	// Start gives every field that is not an effect its first value.
	Start []Binding `json:"start"`
	Steps []Step    `json:"steps"`
	// Loop, in a lasso, is the number of steps before the cycle: the last state
	// equals the state after that many steps. If it is len(Steps), the run
	// stands still in its last state forever.
	Loop *int `json:"loop,omitempty"`

	// Causes are the source lines that let it happen, the most telling first.
	Causes []model.Note `json:"causes,omitempty"`
	// Advice, if not nil, says how to declare that what happened is meant.
	Advice *model.Advice `json:"advice,omitempty"`
	// Mismatch is set if a program took these steps in the design's place.
	Mismatch *Mismatch `json:"mismatch,omitempty"`
}

// Purpose says why a [Trace] was recorded.
type Purpose string

// The purposes of a [Trace].
const (
	Counterexample Purpose = "counterexample"
	Witness        Purpose = "witness"
	ModelError     Purpose = "error" // the path to a state in which the model failed
	Run            Purpose = "run"
)

// A Step is one transition.
type Step struct {
	Action string `json:"action"`
	Actor  string `json:"actor,omitempty"`
	// Args are the action's arguments, if its machine gives them as values. A Field is a parameter's name, or empty.
	Args []Binding `json:"args,omitempty"`
	model.Telling
	Changes []Binding `json:"changes,omitempty"` // the new value of each field that changed
	Effects []Binding `json:"effects,omitempty"` // each effect that is not zero
}

// A Binding gives a field a value.
type Binding struct {
	Field string      `json:"field"`
	Value model.Value `json:"value"`
}

// An Origin is all that a program needs to build a trace's machine again.
type Origin struct {
	Name    string   `json:"name"`              // what the user asked to check
	Sources []Source `json:"sources,omitempty"` // that file first, then those that it builds on
	// Assume holds the key=value overrides that were in force.
	Assume []string `json:"assume,omitempty"`
}

// IsFile reports whether o, which may be nil, names a file of the user's.
func (o *Origin) IsFile() bool { return o != nil && len(o.Sources) > 0 && !o.Sources[0].Builtin }

// A Source is a file that a machine was built from. Notes refer to it by Name.
type Source struct {
	Name    string `json:"name"`
	Builtin bool   `json:"builtin,omitempty"` // part of the program, not a file of the user's
	Text    string `json:"text"`
}
