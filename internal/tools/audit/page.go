package audit

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/webpage"
)

const (
	maxShownText     = 2000 // bytes of one value, sentence or line of a log
	maxShownWarnings = 5
)

// WriteHTML writes the report as a page, with the worst sessions first. tool names the program.
func (r *Report) WriteHTML(w io.Writer, tool string) error {
	page := webpage.Audit{Tool: tool, Subject: r.Policy, Outcome: r.Verdict.String(), Headline: verdicts[r.Verdict].title + ": " + r.conclusion()}
	if len(r.Sessions) > 1 {
		page.Headline += " " + r.tally()
	}
	if r.Verdict == Legal && !slices.ContainsFunc(r.Sessions, func(f *Finding) bool { return !f.Empty }) {
		page.Outcome = emptyStanding
	}
	for _, f := range slices.SortedStableFunc(slices.Values(r.Sessions), func(a, b *Finding) int { return b.gravity() - a.gravity() }) {
		page.Sessions = append(page.Sessions, f.session())
	}
	warnings := slices.Clone(r.Warnings)
	for _, f := range r.Sessions {
		for i := 0; i < len(f.Notes) && f.Verdict == Legal && len(r.Sessions) > 1; i++ { // nobody opens a green row
			warnings = append(warnings, f.place()+": "+f.Notes[i])
		}
	}
	for _, warning := range warnings[:min(len(warnings), maxShownWarnings)] {
		page.Warnings = append(page.Warnings, shown(warning))
	}
	if more := len(warnings) - len(page.Warnings); more > 0 {
		page.Warnings = append(page.Warnings, "And "+style.Count(more, "more warning")+".")
	}
	for _, problem := range r.Errors {
		page.Sessions = append(page.Sessions, webpage.Session{ID: "unread log", Standing: Error.String(), Label: "not audited", Summary: shown(problem)})
	}
	uses := map[string]int{} // a log can be named twice
	for i, s := range page.Sessions {
		if uses[s.ID]++; uses[s.ID] > 1 {
			page.Sessions[i].ID = fmt.Sprintf("%s (%d)", s.ID, uses[s.ID])
		}
	}
	return page.Write(w)
}

// emptyStanding is that of a legal session in which nothing was observed.
const emptyStanding = "empty"

// gravity orders findings by their verdicts, and puts an empty pass above any other.
func (f *Finding) gravity() int {
	if f.isEmptyPass() {
		return 2*int(Legal) + 1
	}
	return 2 * int(f.Verdict)
}

func shown(text string) string { return escape.Cut(text, maxShownText) }

// tally reads "3 sessions: 2 illegal, 1 legal."
func (r *Report) tally() string {
	var counts [Error + 1]int
	for _, f := range r.Sessions {
		counts[f.Verdict]++
	}
	var parts []string
	for v, n := range slices.Backward(counts[:]) {
		if n > 0 {
			parts = append(parts, style.Number(n)+" "+Verdict(v).words())
		}
	}
	return style.Count(len(r.Sessions), "session") + ": " + strings.Join(parts, ", ") + "."
}

func (f *Finding) session() webpage.Session {
	s := webpage.Session{ID: f.place(), Standing: f.Verdict.String(), Label: f.Verdict.words(), Summary: shown(f.summary())}
	if f.isEmptyPass() {
		s.Standing, s.Label = emptyStanding, "legal, but nothing was observed"
	}
	for _, d := range f.Differences {
		s.Differences = append(s.Differences, webpage.Difference{Field: d.Field, Expected: shown(strings.Join(d.Expected, " or ")), Seen: shown(d.Logged)})
	}
	for _, reason := range f.Because {
		s.Details = append(s.Details, shown(reason.Place+": "+reason.Text))
	}
	for _, note := range f.Notes {
		s.Details = append(s.Details, shown(note))
	}
	if f.Assume != "" {
		s.Details = append(s.Details, "To cover it, run both check and audit with --assume "+f.Assume)
	}
	if f.timeline != nil {
		s.Timeline = &f.timeline.Timeline
	}
	return s
}
