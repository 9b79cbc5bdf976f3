package conform

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/invariants"
)

// Report is the result of a run.
type Report struct {
	Format int `json:"format"`
	// Verdict is Tested at best: calls are samples.
	Verdict invariants.Verdict `json:"verdict"`
	Policy  string             `json:"policy"`
	// Scope says what was taken from the policy, and so what the verdict leaves open.
	Scope string       `json:"scope"`
	Rules []RuleResult `json:"rules"` // every rule, tested or not
	// Mismatches holds the first few of each rule, without those that directly
	// follow another on the same instance. Rules counts them all.
	Mismatches []Mismatch `json:"mismatches"`
	// Stopped is why the run ended early, if it did.
	Stopped string `json:"stopped,omitempty"`
}

// RuleResult is how one rule fared.
type RuleResult struct {
	Name       string `json:"name"`
	Calls      int64  `json:"calls"` // compared with the rule
	Mismatches int64  `json:"mismatches"`
	// Cycles counts those that were repeated, each 32 times.
	Cycles int `json:"cycles,omitempty"`
	// Untested is why no call was compared, if none was.
	Untested string `json:"untested,omitempty"`

	described int // in Report.Mismatches
}

// Mismatch is one call whose answer is not the rule's.
type Mismatch struct {
	Rule string `json:"rule"`
	Op   string `json:"op"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Calls leads from "new" to the call itself, less Omitted calls after the first.
	Calls       []Exchange   `json:"calls"`
	Omitted     int64        `json:"omitted,omitempty"`
	Differences []Difference `json:"differences"`
	// ShrunkFrom is the length of the sequence that first failed, if it was longer.
	ShrunkFrom int `json:"shrunk_from,omitempty"`
	// Flaky says that the driver answered otherwise when it was asked again.
	Flaky bool `json:"flaky,omitempty"`
	// Repeat is a command that finds the mismatch again. The caller fills it in.
	Repeat string `json:"repeat,omitempty"`
}

// An Exchange is one call with the implementation's answer.
type Exchange struct {
	Line int             `json:"line,omitempty"`
	JSON json.RawMessage `json:"call"` // as a line of a call file

	op     string
	inputs []string // name=value
}

// Difference is one output, or one element of a vector, that does not match.
type Difference struct {
	Field string          `json:"field"`
	Want  json.RawMessage `json:"want"`
	Got   json.RawMessage `json:"got"`
}

const scope = "Only the policy's numbers were used, not its gates or handlers. To compare a program with those, use modelcheck lockstep."

func (s Suite) newReport(untested string) *Report {
	r := &Report{Format: format, Scope: scope, Mismatches: []Mismatch{}}
	for _, name := range s.Names {
		r.Rules = append(r.Rules, RuleResult{Name: name, Untested: untested})
	}
	return r
}

func (r *Report) result(of *Rule) *RuleResult {
	return &r.Rules[slices.IndexFunc(r.Rules, func(result RuleResult) bool { return result.Name == of.Name })]
}

// Totals returns the calls compared and the mismatches, over all rules.
func (r *Report) Totals() (calls, mismatches int64) {
	for _, result := range r.Rules {
		calls, mismatches = calls+result.Calls, mismatches+result.Mismatches
	}
	return calls, mismatches
}

// newMismatch describes the last of some answered calls.
func newMismatch(r *Rule, calls []Call, want []Value) Mismatch {
	last := calls[len(calls)-1]
	m := Mismatch{Rule: r.Name, Op: last.Op, Line: last.line, Differences: r.differences(last, want)}
	for _, c := range calls {
		shown := Exchange{Line: c.line, JSON: c.JSON(r), op: c.Op}
		for i, f := range r.Op(c.Op).In {
			shown.inputs = append(shown.inputs, f.Name+"="+strings.ReplaceAll(string(appendValue(nil, c.In[i])), `"`, ""))
		}
		m.Calls = append(m.Calls, shown)
	}
	return m
}

// WriteCalls writes the calls of all mismatches as a call file.
func (r *Report) WriteCalls(w io.Writer) error {
	for _, m := range r.Mismatches {
		for _, c := range m.Calls {
			if _, err := fmt.Fprintf(w, "%s\n", c.JSON); err != nil {
				return err
			}
		}
	}
	return nil
}

// finish gives the report its verdict. If ctx has ended, that is the true cause of err.
func (r *Report) finish(ctx context.Context, err error) (*Report, error) {
	_, mismatches := r.Totals()
	interrupted := err != nil && ctx.Err() != nil
	switch {
	case err != nil && !interrupted:
		r.Verdict = invariants.Error
	case mismatches > 0:
		r.Verdict = invariants.Violated
	case interrupted:
		r.Verdict = invariants.Undecided
	default:
		r.Verdict = invariants.Tested
	}
	if interrupted {
		err = context.Cause(ctx)
	}
	if err != nil {
		r.Stopped = err.Error()
	}
	for i := range r.Rules {
		if r.Rules[i].Calls > 0 {
			r.Rules[i].Untested = ""
		}
	}
	return r, err
}
