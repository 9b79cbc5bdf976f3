package mutate

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/text"
)

// Format is the version of a [Report]'s JSON form.
const Format = 1

// A Status is what became of a mutant.
type Status string

// The statuses.
const (
	Killed     Status = "killed"     // it breaks a property, or fails when it runs
	Equivalent Status = "equivalent" // no order of events tells it from the source
	Survived   Status = "survived"   // it behaves otherwise, and breaks nothing
	Waived     Status = "waived"     // it survived, and the source says why it may
	Invalid    Status = "invalid"    // it does not compile
	Undecided  Status = "undecided"
	Error      Status = "error"
)

// A Report is the outcome of [Run].
type Report struct {
	Format int    `json:"format"`
	Policy string `json:"policy"`
	Shard  string `json:"shard,omitempty"`
	// Models are those that were asked for, if any were. A mutant is equivalent only as far as they go.
	Models []string `json:"models,omitempty"`

	Killed     int `json:"killed"`
	Equivalent int `json:"equivalent"`
	Survived   int `json:"survived"`
	Waived     int `json:"waived"`
	Invalid    int `json:"invalid"`
	Undecided  int `json:"undecided"`
	Errors     int `json:"errors"`

	// Idle names the promises that kill no mutant. Only a run that judged every
	// mutant has it.
	Idle []string `json:"kills_nothing,omitzero"`
	// UnusedWaivers excuse nothing.
	UnusedWaivers []UnusedWaiver `json:"unused_waivers,omitempty"`
	Mutants       []Result       `json:"mutants"`

	advice string // on a survivor
}

// A Result is the judgement of one mutant.
type Result struct {
	Name   string     `json:"name"`
	At     model.Span `json:"at"`
	Value  string     `json:"value"` // of the edited key, as the file would spell it
	Status Status     `json:"status"`
	// Reason is a waiver's, or says why the mutant was not judged, or what other than a
	// property killed it.
	Reason string `json:"reason,omitempty"`

	Model    string `json:"model,omitempty"`
	Property string `json:"property,omitempty"`
	// Steps is the length of the violation; a witness that is lost has none.
	Steps *int `json:"steps,omitempty"`
	// Trace is a shortest run on which a survivor differs.
	Trace *traces.Trace `json:"trace,omitempty"`

	key     string   // of the edited entry
	killers []string // all that it breaks in as few steps
}

func (r Result) with(status Status, reason string) Result {
	r.Status, r.Reason = status, reason
	return r
}

// An UnusedWaiver is a waiver whose mutant does not survive, or does not exist.
type UnusedWaiver struct {
	Mutant string     `json:"mutant"`
	At     model.Span `json:"at"`
	Reason string     `json:"reason"`
}

// report applies the waivers to the results, and counts them.
func (t *run) report(o Options, results []Result) *Report {
	r := &Report{Format: Format, Policy: t.source.Origin().Name, Mutants: results, advice: t.source.Kind().SurvivorAdvice, Models: o.Models}
	if o.Shard.Count > 0 {
		r.Shard = fmt.Sprintf("%d/%d", o.Shard.Index, o.Shard.Count)
	}
	var names []string
	for _, m := range t.Mutants {
		names = append(names, m.Name)
	}
	for _, w := range t.Waivers {
		i := slices.IndexFunc(results, func(r Result) bool { return r.Name == w.Mutant })
		switch {
		case i >= 0 && results[i].Status == Survived:
			results[i] = results[i].with(Waived, w.Reason)
		case w.Inherited:
		case !slices.Contains(names, w.Mutant):
			r.UnusedWaivers = append(r.UnusedWaivers, UnusedWaiver{w.Mutant, w.At, "there is no such mutant; " + suggest.HintOr(w.Mutant, names, "remove the waiver")})
		case i >= 0 && (results[i].Status == Killed || results[i].Status == Equivalent && len(o.Models) == 0):
			r.UnusedWaivers = append(r.UnusedWaivers, UnusedWaiver{w.Mutant, w.At, "the mutant is " + string(results[i].Status)})
		}
	}
	counts := map[Status]*int{
		Killed: &r.Killed, Equivalent: &r.Equivalent, Survived: &r.Survived, Waived: &r.Waived,
		Invalid: &r.Invalid, Undecided: &r.Undecided, Error: &r.Errors,
	}
	for _, result := range results {
		*counts[result.Status]++
	}
	return r
}

// Verdict returns Proved if no mutant survives and all were judged.
func (r *Report) Verdict() invariants.Verdict {
	switch {
	case r.Errors > 0:
		return invariants.Error
	case r.Survived > 0:
		return invariants.Violated
	case r.Undecided > 0:
		return invariants.Undecided
	}
	return invariants.Proved
}

var tones = map[Status]style.Tone{
	Killed: style.Good, Equivalent: style.Dim, Invalid: style.Dim, Waived: style.Warn, Undecided: style.Warn, Survived: style.Bad, Error: style.Bad,
}

var headings = map[invariants.Verdict]style.Text{
	invariants.Proved: style.Good.Of("no survivor: "), invariants.Violated: style.Bad.Of("survived: "),
	invariants.Undecided: style.Warn.Of("undecided: "), invariants.Error: style.Bad.Of("error: "),
}

// WriteText writes a line for each mutant, and then what needs a reader.
func (r *Report) WriteText(w io.Writer, s style.Style) error {
	page := style.NewPage(s)
	for _, m := range r.Mutants {
		page.Hang(tones[m.Status].Of(string(m.Status)).Pad(12), style.Plain.Of(m.Name), style.Dim.Of(m.detail()))
	}
	for _, m := range r.Mutants {
		if m.Status == Survived {
			m.explain(page, r.advice)
		}
	}
	for _, unused := range r.UnusedWaivers {
		page.Gap()
		page.Paragraph(style.Place(unused.At), style.Plain.Sprintf(": the waiver of %q is not needed: %s", unused.Mutant, unused.Reason))
	}
	if len(r.Idle) > 0 {
		page.Gap()
		page.Hang(style.Warn.Of("Kills nothing: "), style.Plain.Of(strings.Join(r.Idle, ", ")))
	}
	page.Gap()
	page.Hang(headings[r.Verdict()], style.Bold.Of(r.summary()))
	return page.Flush(w)
}

func (m Result) detail() string {
	switch {
	case m.Reason != "":
		return " (" + m.Reason + ")"
	case m.Status == Killed && m.Steps == nil:
		return " (" + m.Property + " is out of reach)"
	case m.Status == Killed:
		return " (" + m.Property + ", " + style.Count(*m.Steps, "step") + ")"
	}
	return ""
}

func (m Result) explain(page style.Page, advice string) {
	page.Gap()
	page.Paragraph(style.Place(m.At), style.Plain.Of(": "), style.Bad.Of("survivor "), style.Bold.Of(m.Name))
	body := page.Indent(2)
	body.Hang(style.Dim.Of("Edit     "), style.Plain.Of(m.key+" = "+m.Value))
	body.Hang(style.Dim.Of("Differs  "), style.Plain.Of(m.Trace.Summary))
	if len(m.Trace.Steps) > 0 {
		body.Hang(style.Dim.Of("Events   "), style.Accent.Of(text.Brief(m.Trace)))
	}
	body.Hang(style.Dim.Of("Next     "), style.Plain.Of(advice))
	body.Indent(9).Line(style.Plain.Of(strconv.Quote(m.Name) + ` = "REASON"`))
}

func (r *Report) summary() string {
	parts := []string{fmt.Sprint(r.Killed, " killed"), fmt.Sprint(r.Equivalent, " equivalent"), fmt.Sprint(r.Survived, " survived")}
	rest := []string{fmt.Sprint(r.Waived, " waived"), fmt.Sprint(r.Invalid, " invalid"), fmt.Sprint(r.Undecided, " undecided"), fmt.Sprint(r.Errors, " in error")}
	parts = append(parts, slices.DeleteFunc(rest, func(part string) bool { return strings.HasPrefix(part, "0 ") })...)
	what := style.Count(len(r.Mutants), "mutant") + " of " + r.Policy
	if r.Shard != "" {
		what += " in shard " + r.Shard
	}
	if len(r.Models) > 0 {
		what += ", judged only by " + strings.Join(r.Models, " and ")
	}
	return what + ": " + strings.Join(parts, ", ") + "."
}
