package ci

import (
	"fmt"
	"io"
	"slices"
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
// and an excused promise, a change's effects and the user's lines that never ran are notices.
func GitHub(w io.Writer, r *report.Report) error {
	f := filesOf(r)
	var failures, warnings, notices []annotation
	var undecided []string // one limit is behind them all, so they share an annotation
	for _, e := range present.Entries(r) {
		switch {
		case e.Standing == present.Undecided && e.Property != nil:
			undecided = append(undecided, e.Lead())
		case e.Standing.Fails():
			failures = append(failures, annotation{e.Title(), f.explain(e), places(e)})
		case e.Standing == present.Caveat:
			warnings = append(warnings, annotation{e.Title(), f.explain(e), places(e)})
		case e.Standing == present.Differs, e.Standing == present.Excused:
			notices = append(notices, annotation{e.Title(), f.explain(e), places(e)})
		}
	}
	if len(undecided) > 0 {
		failures = append(failures, summarise(style.Count(len(undecided), "property")+" undecided, which is no pass", undecided))
	}
	warnings = append(warnings, annotate("accepted weakening", present.ChangeOf(r).Accepted)...)
	notices = slices.Concat(notices, annotate("edited", present.ChangeOf(r).Edits), annotate("never happened", f.unused(r)))

	var log strings.Builder
	_ = plain.Write(&log, r, plain.Options{}) // a Builder cannot fail
	_, err := io.WriteString(w, f.commands("error", failures)+f.commands("warning", warnings)+f.commands("notice", notices)+escape.Text(log.String()))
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
	_, err := io.WriteString(w, filesOf(r).commands("error", list))
	return err
}

type annotation struct {
	title, message string
	places         []*model.Span
}

func annotate(label string, findings []report.Finding) (list []annotation) {
	for _, finding := range findings {
		message := strings.Join(append([]string{finding.Message}, finding.Details...), "\n")
		list = append(list, annotation{finding.Subject + ": " + label, message, []*model.Span{finding.At}})
	}
	return list
}

func summarise(title string, lines []string) annotation {
	return annotation{title: title, message: escape.JoinEach(lines, "\n", escape.Line)}
}

var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// commands returns a line for each annotation, or for as many as GitHub shows.
func (f files) commands(level string, list []annotation) (text string) {
	if len(list) > maxAnnotations {
		var titles []string
		for _, a := range list[maxAnnotations-1:] {
			titles = append(titles, a.title)
		}
		list = append(list[:maxAnnotations-1], summarise(style.Count(len(titles), "more "+level), titles))
	}
	for _, a := range list {
		text += "::" + level + " "
		if at, ok := f.best(a.places...); ok {
			text += fmt.Sprintf("file=%s,line=%[2]d,endLine=%[2]d,col=%d,endColumn=%d,",
				commandProperty.Replace(escape.Line(f.paths[at.File])), at.Line, at.Column, at.EndColumn)
		}
		title, message := escape.CutLine(a.title, maxName), clip(escape.Text(a.message), maxAnnotation)
		text += fmt.Sprintf("title=%s::%s\n", commandProperty.Replace(title), commandData.Replace(message))
	}
	return text
}
