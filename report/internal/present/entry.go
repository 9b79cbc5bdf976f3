// Package present reads a report the way that every format presents it: as a
// list of entries, the most telling first, each with its words and its place.
package present

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/text/wording"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// Standing is what an [Entry] means for the run.
type Standing string

// The standings. The first four fail the run.
const (
	Error     Standing = "error"
	Violated  Standing = "violated"
	Refused   Standing = "refused"
	Undecided Standing = "undecided"
	Caveat    Standing = "caveat"  // an omission; in a run that is not strict, an empty proof or a storage assumption
	Excused   Standing = "excused" // a promise that its owner has set aside
	Differs   Standing = "differs" // a run on which a change behaves differently
	Proved    Standing = "proved"
	Tested    Standing = "tested"
	Reached   Standing = "reached" // a witness
	Remark    Standing = "remark"  // a property that is not promised
)

func (s Standing) rank() int {
	return slices.Index([]Standing{Error, Violated, Refused, Undecided, Caveat, Excused, Differs, Proved, Tested, Reached, Remark}, s)
}

// Fails reports whether an entry of this standing keeps the run from passing.
func (s Standing) Fails() bool { return s.rank() <= Undecided.rank() }

// Alarms reports whether an entry of this standing fails the run or is a caveat.
func (s Standing) Alarms() bool { return s.rank() <= Caveat.rank() }

// An Entry is a property, a model's failure, a refused weakening, a difference, a
// caveat or an error in the input.
type Entry struct {
	ID       string // unique in the report and stable between runs
	Name     string
	Model    string // empty for what concerns the whole run
	Standing Standing
	Label    string   // the verdict in a few words: "violated in 3 steps"
	Summary  string   // what happened, in a sentence; may be empty
	Details  []string // further lines
	Property *invariants.Info
	Promise  string // what the property claims; may be empty
	Command  string // that checks the property again; empty if the program is not known
	Trace    *traces.Trace
	Blame    []report.Finding // a smallest set of edits that breaks the property
	At       *model.Span      // of a weakening, a caveat or an error in the input
	// Topic groups the entries that are of no model and no change: [Empty],
	// [Storage], [Omission] or [Input].
	Topic string
}

// The topics.
const (
	Empty    = "empty-proof"
	Storage  = "storage-assumption"
	Omission = "left-out"
	Input    = "input-error"
)

// Entries returns all that r has to tell. At least one entry fails if r does.
func Entries(r *report.Report) []Entry {
	var entries []Entry
	for _, f := range r.InputErrors {
		e := Entry{Name: Input, Topic: Input, Standing: Error, Label: "nothing was checked", Summary: f.Message, At: f.At}
		if r.Verdict == invariants.Undecided {
			e.Name, e.Standing = "stopped", Undecided
		}
		entries = append(entries, e)
	}
	for _, m := range r.Models {
		if m.Failure != nil {
			entries = append(entries, Entry{
				Name: "model-error", Model: m.Name, Standing: Error, Command: command(r),
				Label: failureLabel(r.Origin, m.Failure.Message), Summary: m.Failure.Message, Trace: m.Failure.Trace,
			})
		}
	}
	for _, p := range r.Violations() {
		entries = append(entries, ofProperty(r, p))
	}
	for _, p := range r.Properties {
		if p.Verdict != invariants.Violated || !p.Failed() {
			entries = append(entries, ofProperty(r, p))
		}
	}
	entries = append(entries, omissions(r)...)
	for _, f := range r.Caveats() {
		entries = append(entries, ofCaveat(r, f))
	}
	for _, w := range ChangeOf(r).Weakenings {
		entries = append(entries, Entry{Name: w.Subject, Standing: Refused, Label: "weakens the check", Summary: w.Message, Details: w.Details, At: w.At})
	}
	for _, t := range ChangeOf(r).Differences {
		entries = append(entries, Entry{
			Name: "difference", Model: t.Model, Standing: Differs, Label: "behaves differently" + length(t), Summary: t.Summary, Trace: t,
		})
	}
	if !Passed(r) && !slices.ContainsFunc(entries, func(e Entry) bool { return e.Standing.Fails() }) {
		standing := Refused // of a run that fails although none of its parts does
		if !r.Verdict.Passed() {
			standing = Standing(r.Verdict.String())
		}
		entries = append(entries, Entry{Name: "verdict", Standing: standing, Label: string(standing), Summary: Headline(r)})
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.Standing.rank() - b.Standing.rank() })
	identify(entries)
	return entries
}

func failureLabel(origin *traces.Origin, message string) string {
	if wording.ErrorPlace(origin, message) != "" {
		return "a run-time error"
	}
	return "the model failed"
}

// Passed reports whether the run that made r exits with 0.
func Passed(r *report.Report) bool { return r.Verdict.Passed() && ChangeOf(r).Allowed }

// ChangeOf returns the change that r judges, or else one that is allowed and has nothing in it.
func ChangeOf(r *report.Report) *report.Change {
	return cmp.Or(r.Change, &report.Change{Allowed: true})
}

func ofProperty(r *report.Report, p report.Property) Entry {
	e := Entry{
		Name: p.Name, Model: p.Model, Standing: standing(p), Label: label(p),
		Summary: p.Reason, Property: &p.Info, Promise: p.Promise, Command: command(r, "--property", p.Name), Trace: p.Trace,
	}
	if p.Verdict != invariants.Error { // whose reason may begin with a name
		e.Summary = sentence(p.Reason)
	}
	if p.Trace != nil {
		e.Summary = cmp.Or(e.Summary, p.Trace.Summary)
	}
	if IsEmpty(r, p) {
		e.Summary = cmp.Or(e.Summary, "The proof is empty: its premise is never true.")
	}
	if p.Samples != "" {
		e.Details = []string{"Samples: " + p.Samples}
	}
	for _, line := range CoverageOf(r) {
		e.Details = append(e.Details, line.Label+": "+line.Text)
	}
	if first, evidence, has := strings.Cut(e.Summary, "\n"); has && r.Lockstep != nil {
		e.Summary, e.Details = first, strings.Split(evidence, "\n")
	}
	if p.IsExcused() {
		e.Details = append([]string{"Excuse: " + p.Excuse}, e.Details...)
	}
	for _, blame := range ChangeOf(r).Blame {
		if e.Standing.Fails() && slices.Contains(blame.Properties, p.Name) {
			e.Blame = append(e.Blame, blame.Edits...)
		}
	}
	return e
}

// IsEmpty reports whether p holds only because its premise is never true.
func IsEmpty(r *report.Report, p report.Property) bool {
	return p.Verdict.Passed() && slices.ContainsFunc(r.Vacuity, func(f report.Finding) bool { return f.Empties(p) })
}

// NeverHappened returns the findings of vacuity that are no caveat.
func NeverHappened(r *report.Report) []report.Finding {
	caveats := r.Caveats()
	return slices.DeleteFunc(slices.Clone(r.Vacuity), func(f report.Finding) bool { return among(caveats, f) })
}

// FailsStrictly reports whether a caveat fails the run.
func FailsStrictly(r *report.Report, caveat report.Finding) bool {
	return among(r.StrictFailures, caveat)
}

func among(list []report.Finding, f report.Finding) bool {
	return slices.ContainsFunc(list, func(other report.Finding) bool { return other.Kind == f.Kind && other.Subject == f.Subject })
}

func ofCaveat(r *report.Report, f report.Finding) Entry {
	e := Entry{Topic: Empty, Standing: Caveat, Label: "shows nothing", Summary: f.Message, Details: f.Details, At: f.At}
	if f.Kind == report.KindStorage {
		e.Topic, e.Label = Storage, "plain Go differs"
	}
	if FailsStrictly(r, f) {
		e.Standing, e.Label = Violated, "fails under --strict"
	}
	e.Name = e.Topic + "/" + f.Subject
	return e
}

func standing(p report.Property) Standing {
	switch {
	case p.Verdict == invariants.Error:
		return Error
	case p.IsExcused():
		return Excused
	case p.NotPromised:
		return Remark
	case p.Verdict == invariants.Violated:
		return Violated
	case !p.Verdict.Passed():
		return Undecided
	case p.Kind.IsWitness():
		return Reached
	case p.Verdict == invariants.Tested:
		return Tested
	}
	return Proved
}

// Found says what came of an excused property, without the word "proved".
func Found(p report.Property) string {
	switch {
	case p.Verdict == invariants.Undecided:
		return "undecided"
	case p.Kind.IsWitness() && p.Verdict.Passed():
		return "reached all the same"
	case p.Kind.IsWitness():
		return "unreachable"
	case p.Verdict.Passed():
		return "holds all the same"
	}
	return "broken" + length(p.Trace)
}

func label(p report.Property) string {
	switch {
	case p.IsExcused():
		return "excused, " + Found(p)
	case p.Kind.IsWitness() && p.Verdict == invariants.Violated:
		return "unreachable"
	case p.Kind.IsWitness() && p.Verdict.Passed():
		return "reached" + length(p.Trace)
	case p.NotPromised && p.Verdict == invariants.Violated:
		return "can happen" + length(p.Trace)
	}
	return p.Verdict.String() + length(p.Trace)
}

// OfTrace returns the entry for a trace that stands alone.
func OfTrace(t *traces.Trace, tool report.Tool) Entry {
	e := Entry{Name: t.Model, Standing: Remark, Label: "a run of " + style.Count(len(t.Steps), "step"), Summary: t.Summary, Trace: t}
	if t.Purpose == traces.ModelError {
		e.Standing, e.Label = Error, failureLabel(t.Origin, t.Summary)
	}
	verdicts := map[traces.Purpose]invariants.Verdict{
		traces.Counterexample: invariants.Violated, traces.Witness: invariants.Proved, traces.ModelError: invariants.Error,
	}
	if verdict, judged := verdicts[t.Purpose]; judged && t.Property != nil {
		var p report.Property
		p.Info, p.Verdict, p.Trace = *t.Property, verdict, t
		r := &report.Report{Verdict: verdict, Tool: tool, Origin: t.Origin}
		if t.Mismatch != nil {
			r.Lockstep = &report.Lockstep{Command: t.Mismatch.Command}
		}
		e = ofProperty(r, p)
	}
	if t.Purpose == traces.ModelError && t.Property == nil {
		e.Command = command(&report.Report{Tool: tool, Origin: t.Origin})
	}
	e.ID, e.Model = cmp.Or(e.Name, "trace"), t.Model
	return e
}

// identify gives each entry its name as its ID, with its model and then a number
// added where that is not enough.
func identify(entries []Entry) {
	uses := map[string]int{}
	for _, e := range entries {
		uses[e.Name]++
	}
	taken := map[string]bool{"": true}
	for i := range entries {
		e := &entries[i]
		base := e.Name
		if uses[e.Name] > 1 && e.Model != "" {
			base = e.Model + "/" + e.Name
		}
		e.ID = base
		for n := 2; taken[e.ID]; n++ {
			e.ID = fmt.Sprintf("%s-%d", base, n)
		}
		taken[e.ID] = true
	}
}
