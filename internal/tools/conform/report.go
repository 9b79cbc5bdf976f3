package conform

import (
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
	Rules   []RuleResult       `json:"rules"` // every rule, tested or not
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
	Calls       []Call       `json:"calls"`
	Omitted     int64        `json:"omitted,omitempty"`
	Differences []Difference `json:"differences"`
	// ShrunkFrom is the length of the sequence that first failed, if it was longer.
	ShrunkFrom int `json:"shrunk_from,omitempty"`
	// Flaky says that the driver answered otherwise when it was asked again.
	Flaky bool `json:"flaky,omitempty"`
	// Repeat is a command that finds the mismatch again. The caller fills it in.
	Repeat string `json:"repeat,omitempty"`
}

// Call is one call with the implementation's answer.
type Call struct {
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

func newReport(untested string) *Report {
	r := &Report{Format: format, Mismatches: []Mismatch{}}
	for _, name := range RuleNames() {
		r.Rules = append(r.Rules, RuleResult{Name: name, Untested: untested})
	}
	return r
}

func (r *Report) result(of *rule) *RuleResult { return &r.Rules[slices.Index(allRules, of)] }

// totals returns the calls compared and the mismatches, over all rules.
func (r *Report) totals() (calls, mismatches int64) {
	for _, result := range r.Rules {
		calls, mismatches = calls+result.Calls, mismatches+result.Mismatches
	}
	return calls, mismatches
}

// newMismatch describes the last of some answered calls.
func newMismatch(r *rule, calls []call, want []value) Mismatch {
	last := calls[len(calls)-1]
	m := Mismatch{Rule: r.name, Op: last.op, Line: last.line, Differences: r.differences(last, want)}
	for _, c := range calls {
		shown := Call{Line: c.line, JSON: c.json(r), op: c.op}
		for i, f := range r.op(c.op).in {
			shown.inputs = append(shown.inputs, f.name+"="+strings.ReplaceAll(string(c.in[i].json(f.kind)), `"`, ""))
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
