package ci

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/internal/present"
	"github.com/latebrake-tools/modelcheck/report/plain"
)

// GitHub's limits on the annotations of one step.
const (
	maxAnnotations = 10 // of each level
	maxAnnotation  = 4096
)

// GitHub writes r as workflow commands, which GitHub Actions shows on the lines
// of a pull request, followed by the text report for the log.
//
// What fails the run is an error, a caveat or an accepted weakening is a warning,
// and a change's effects and the user's lines that never ran are notices.
func GitHub(w io.Writer, r *report.Report) error {
	f := filesOf(r)
	var failures, warnings, notices []annotation
	var undecided []string // one limit is behind them all, so they share an annotation
	for _, e := range present.Entries(r) {
		switch {
		case e.Standing == present.Undecided && e.Property != nil:
			undecided = append(undecided, escape.Line(e.Lead()))
		case e.Standing.Fails():
			failures = append(failures, annotation{e.Title(), explain(r, f, e), places(e)})
		case e.Standing == present.Caveat:
			warnings = append(warnings, annotation{e.Title(), explain(r, f, e), places(e)})
		case e.Standing == present.Differs:
			notices = append(notices, annotation{e.Title(), explain(r, f, e), places(e)})
		}
	}
	if len(undecided) > 0 {
		title := style.Count(len(undecided), "property") + " undecided, which is no pass"
		failures = append(failures, annotation{title: title, message: strings.Join(undecided, "\n")})
	}
	if r.Change != nil {
		warnings = append(warnings, annotate("accepted weakening", r.Change.Accepted...)...)
		notices = append(notices, annotate("edited", r.Change.Edits...)...)
	}
	for _, finding := range present.NeverHappened(r) {
		if f.owns(finding.At) {
			notices = append(notices, annotate("never happened", finding)...)
		}
	}

	var out, log bytes.Buffer
	writeAnnotations(&out, f, "error", failures)
	writeAnnotations(&out, f, "warning", warnings)
	writeAnnotations(&out, f, "notice", notices)
	if err := plain.Write(&log, r, plain.Options{}); err != nil {
		return err
	}
	out.WriteString(escape.Text(log.String()))
	_, err := out.WriteTo(w)
	return err
}

// GitHubErrors writes the errors that kept a command from making a report as
// workflow commands. One that names a line of a file is shown on that line.
func GitHubErrors(w io.Writer, errs []error) error {
	r := report.OfErrors("", errs)
	var list []annotation
	for _, fault := range r.InputErrors {
		list = append(list, annotation{"The check could not be completed", fault.Message, []*model.Span{fault.At}})
	}
	var out bytes.Buffer
	writeAnnotations(&out, filesOf(r), "error", list)
	_, err := out.WriteTo(w)
	return err
}

type annotation struct {
	title, message string
	places         []*model.Span
}

func annotate(label string, findings ...report.Finding) []annotation {
	var list []annotation
	for _, finding := range findings {
		message := strings.Join(append([]string{finding.Message}, finding.Details...), "\n")
		list = append(list, annotation{finding.Subject + ": " + label, message, []*model.Span{finding.At}})
	}
	return list
}

var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func writeAnnotations(w *bytes.Buffer, f files, level string, list []annotation) {
	if len(list) > maxAnnotations {
		var titles []string
		for _, a := range list[maxAnnotations-1:] {
			titles = append(titles, escape.Line(a.title))
		}
		rest := annotation{title: style.Count(len(titles), "more "+level), message: strings.Join(titles, "\n")}
		list = append(list[:maxAnnotations-1], rest)
	}
	for _, a := range list {
		fmt.Fprintf(w, "::%s ", level)
		if at, ok := f.best(a.places...); ok {
			fmt.Fprintf(w, "file=%s,line=%[2]d,endLine=%[2]d,col=%d,endColumn=%d,",
				commandProperty.Replace(escape.Line(f.paths[at.File])), at.Line, at.Column, at.EndColumn)
		}
		title := escape.Line(escape.Cut(a.title, maxName))
		message := clip(escape.Text(a.message), maxAnnotation)
		fmt.Fprintf(w, "title=%s::%s\n", commandProperty.Replace(title), commandData.Replace(message))
	}
}
