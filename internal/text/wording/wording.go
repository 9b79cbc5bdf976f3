// Package wording has the clauses in which every command and format sums up a report.
package wording

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// Kept reads "35 properties (21 proved, 7 tested, 7 reached)". It has
// no brackets if all are proved, and ends with [Excused].
func Kept(c report.Counts) string {
	all := style.Count(c.Total(), "property")
	if c.Proved == c.Total() {
		return all + Excused(c)
	}
	return fmt.Sprintf("%s (%s)%s", all, c, Excused(c))
}

// Excused reads ", not counting 2 that are excused", or is empty for none.
func Excused(c report.Counts) string {
	switch c.Excused {
	case 0:
		return ""
	case 1:
		return ", not counting 1 that is excused"
	}
	return ", not counting " + style.Number(c.Excused) + " that are excused"
}

// Caveats reads "2 empty proofs and 1 storage assumption", or is empty for none.
func Caveats(caveats []report.Finding) string {
	kinds := map[string]int{}
	for _, f := range caveats {
		kinds[f.Kind]++
	}
	var parts []string
	if n := kinds[report.KindPremise]; n > 0 {
		parts = append(parts, style.Count(n, "empty proof"))
	}
	if n := kinds[report.KindNoProperties]; n > 0 {
		parts = append(parts, style.Count(n, "model")+" with no promise to check")
	}
	if n := kinds[report.KindStorage]; n > 0 {
		parts = append(parts, style.Count(n, "storage assumption"))
	}
	return strings.Join(parts, " and ")
}

// Partial is the sentence for a run that a flag has narrowed.
func Partial(flag string) string { return "Only what " + flag + " names was checked." }

// Strict reads "has 1 empty proof, which --strict does not allow", or is empty if
// nothing failed r for that reason.
func Strict(r *report.Report) string {
	if len(r.StrictFailures) == 0 {
		return ""
	}
	return "has " + Caveats(r.StrictFailures) + ", which --strict does not allow"
}

// Broken says why a report's verdict is violated: "breaks 2 of 35 properties".
func Broken(r *report.Report) string {
	counts := r.Counts()
	var clauses []string
	switch {
	case counts.Violated == 0 && len(r.StrictFailures) > 0:
	case counts.Total() == 1:
		clauses = append(clauses, "breaks the one property that was checked")
	default:
		clauses = append(clauses, fmt.Sprintf("breaks %d of %s", counts.Violated, style.Count(counts.Total(), "property")))
	}
	if strict := Strict(r); strict != "" {
		clauses = append(clauses, strict)
	}
	sentence := strings.Join(clauses, " and ")
	if counts.Undecided > 0 {
		sentence += fmt.Sprintf(", with %d undecided", counts.Undecided)
	}
	return sentence + Excused(counts)
}

// Fault says what gave a report the verdict error: "a run-time error at race.toml:6:11", or else
// "a fault in the model itself".
func Fault(r *report.Report) string {
	var messages []string
	for _, m := range r.Models {
		if m.Failure != nil {
			messages = append(messages, m.Failure.Message)
		}
	}
	for _, p := range r.Properties {
		if p.Verdict == invariants.Error {
			messages = append(messages, p.Reason)
		}
	}
	for _, message := range messages {
		if place := ErrorPlace(r.Origin, message); place != "" {
			return "a run-time error at " + place
		}
	}
	return "a fault in the model itself"
}

var lineAndColumn = regexp.MustCompile(`^(:\d+:\d+): `)

// ErrorPlace returns the place with which the message of a failure begins if it is a run-time error in one of
// the sources of origin, which may be nil. For any other failure it returns "".
func ErrorPlace(origin *traces.Origin, message string) string {
	for _, source := range cmp.Or(origin, &traces.Origin{}).Sources {
		rest, named := strings.CutPrefix(message, source.Name)
		if match := lineAndColumn.FindStringSubmatch(rest); named && match != nil {
			return source.Name + match[1]
		}
	}
	return ""
}
