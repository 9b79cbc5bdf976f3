// Package report holds the outcome of a command in the form from which every
// output format is written.
package report

import (
	"io"
	"time"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// Format is the version of a report's JSON form.
const Format = 1

// A Report is the outcome of checking one or more models.
type Report struct {
	Format     int                `json:"format"`
	Verdict    invariants.Verdict `json:"verdict"`
	Policy     string             `json:"policy"` // what was checked
	Models     []Model            `json:"models"`
	Properties []Property         `json:"properties"`
	// Vacuity lists what never happened in a complete search, and the empty
	// proofs. By itself it fails nothing.
	Vacuity []Finding `json:"vacuity,omitempty"`
	// StrictFailures are the caveats that fail the run: see [Report.Strict].
	StrictFailures []Finding `json:"strict_failures,omitempty"`
	// InputErrors say why nothing was checked: see [OfErrors].
	InputErrors []Finding `json:"input_errors,omitempty"`
	// Partial, if only some models or properties were asked for, says so in a sentence.
	Partial string `json:"partial,omitempty"`
	// Change is set when the check judges a change from an earlier policy.
	Change *Change `json:"change,omitempty"`
	// Lockstep is set when a program was compared with the design.
	Lockstep *Lockstep `json:"lockstep,omitempty"`

	Tool    Tool           `json:"-"`
	Origin  *traces.Origin `json:"-"` // nil for a machine that has no sources
	Elapsed time.Duration  `json:"-"`
}

// Tool names the program that made a [Report].
type Tool struct{ Name, Version string }

// Model is the extent of one model's search.
type Model struct {
	Name        string             `json:"name"`
	States      int64              `json:"states"`
	Transitions int64              `json:"transitions"`
	Depth       int                `json:"depth"`
	Complete    bool               `json:"complete"`
	Stopped     string             `json:"stopped,omitempty"`
	Assumptions []model.Assumption `json:"assumptions,omitempty"`
	Failure     *explore.Failure   `json:"failure,omitempty"`
	Spread      []explore.Spread   `json:"spread,omitempty"`
	// Storage repeats those of Assumptions that say where plain Go was seen to
	// act otherwise than the search.
	Storage []model.Assumption `json:"storage,omitempty"`
}

// Property is the verdict on one property of one model.
type Property struct {
	explore.Outcome
	Model string `json:"model"`
}

// A Finding is one remark, with the place that it is about if there is one.
type Finding struct {
	Kind    string      `json:"kind"`    // such as "action", "step", "gate" or "number"
	Subject string      `json:"subject"` // such as "gates.motor"
	Message string      `json:"message"` // a whole sentence that stands alone
	Details []string    `json:"details,omitempty"`
	At      *model.Span `json:"at,omitempty"`
}

// A Change compares the checked policy with the one that it replaces.
type Change struct {
	Base string `json:"base"`
	// Allowed is whether the change may merge, and Summary says why in a line.
	Allowed bool   `json:"allowed"`
	Summary string `json:"summary"`
	// Edits are the differences in meaning; none for a pure refactoring.
	Edits []Finding `json:"edits"`
	// Weakenings loosen the check itself and refuse the change. Accepted are
	// those that the user let through.
	Weakenings []Finding `json:"weakenings,omitempty"`
	Accepted   []Finding `json:"accepted,omitempty"`
	// Differences has, for each model in which the two policies behave
	// differently, a shortest run that shows it.
	Differences []*traces.Trace `json:"differences,omitempty"`
	Blame       []Blame         `json:"blame,omitempty"`
	// Fixed names the properties that the base broke and the change keeps.
	Fixed []string `json:"fixed,omitempty"`
}

// Lockstep says how far a program was compared with a design.
type Lockstep struct {
	Command []string `json:"command"`
	Steps   int64    `json:"steps"` // that the program answered as the design does
	// Covered has a phrase for each part of the run.
	Covered []string `json:"covered"`
	// NeverCompared names what no answer had, and PartlyCompared what only some had.
	NeverCompared  []string `json:"never_compared"`
	PartlyCompared []string `json:"partly_compared,omitempty"`

	Flags []string `json:"-"` // those that repeat the run
}

// Blame is a smallest set of edits that breaks the named properties.
type Blame struct {
	Properties []string  `json:"properties"`
	Edits      []Finding `json:"edits"`
}

// WriteJSON writes r's JSON form, with its [Counts]. It holds no timings, so the
// same search gives the same bytes.
func (r *Report) WriteJSON(w io.Writer) error {
	return jsonfile.Write(w, struct {
		*Report
		Counts Counts `json:"counts"`
	}{r, r.Counts()})
}
