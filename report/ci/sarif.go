package ci

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/internal/present"
	"github.com/latebrake-tools/modelcheck/traces"
)

// What GitHub code scanning shows of one run.
const (
	maxResults   = 5000
	maxFlowSteps = 1000
	maxRelated   = 10
)

// maxAllFlowSteps keeps a file with many long traces under the 10 MB that GitHub takes.
const maxAllFlowSteps = 10_000

// SARIF writes r as SARIF 2.1.0 for code scanning. Whatever fails the run is a
// result of level error, with its trace as a code flow. A caveat that fails nothing
// is a warning. Excused promises, accepted weakenings and the user's lines that never ran are notes.
func SARIF(w io.Writer, r *report.Report) error {
	s := sarifWriter{report: r, files: filesOf(r), ruleIndex: map[string]int{}, stepsLeft: maxAllFlowSteps}
	s.run.Tool.Driver = sarifDriver{Name: cmp.Or(r.Tool.Name, "modelcheck"), Version: r.Tool.Version, Rules: []sarifRule{}}
	s.run.Results = []*sarifResult{}
	s.run.ColumnKind = "unicodeCodePoints"
	for _, e := range present.Entries(r) {
		s.addEntry(e)
	}
	s.addNotes("accepted-weakening", "A weakening of the check was accepted.", present.ChangeOf(r).Accepted)
	s.addNotes("never-happened", "No reachable state uses this, so the proof says nothing of it.", s.files.unused(r))
	s.finish()

	data, err := json.MarshalIndent(sarifLog{
		Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{s.run},
	}, "", "  ")
	if err != nil {
		return err
	}
	_, err = w.Write(append(escape.JSON(data), '\n'))
	return err
}

type sarifWriter struct {
	report    *report.Report
	files     files
	run       sarifRun
	ruleIndex map[string]int
	stepsLeft int
}

var topics = map[string]string{
	present.Empty:    "A proof shows nothing if its premise is never true, or if there is no promise to check.",
	present.Storage:  "The proof is of the states as the search stores them, and plain Go was seen to act otherwise.",
	present.Omission: "A pass says nothing of what the run did not check or compare.",
	present.Input:    "Nothing is checked until the input can be read.",
}

func (s *sarifWriter) addEntry(e present.Entry) {
	id, description := e.ID, cmp.Or(e.Promise, e.Name)
	if e.Standing == present.Refused {
		id, description = "refused-change", "A change may not loosen its own check unless that is accepted."
	}
	if e.Topic != "" {
		id, description = e.Topic, topics[e.Topic]
	}
	if e.Property != nil {
		s.rule(id, description, "error") // also if it passes, so that an old alert closes
	}
	if !e.Standing.Alarms() && e.Standing != present.Excused {
		return
	}
	lines := append([]string{e.Lead()}, e.Details...)
	var related []sarifLocation
	relate := func(at *model.Span, text string) {
		if len(related) < maxRelated {
			lines = append(lines, text)
			if s.files.owns(at) {
				related = append(related, s.location(text, at))
				related[len(related)-1].ID = len(related)
			}
		}
	}
	for _, edit := range e.Blame {
		relate(edit.At, "Blame: "+s.files.locate(edit))
	}
	if e.Trace != nil {
		for _, cause := range e.Trace.Causes {
			relate(&cause.Span, "Cause: "+s.files.where(cause.Span)+": "+cause.Text)
		}
	}
	if e.Trace != nil && e.Trace.Advice != nil {
		lines = append(append(lines, e.Trace.Advice.Text), e.Trace.Advice.Lines...)
	}
	if e.Command != "" {
		lines = append(lines, "Reproduce: "+e.Command)
	}
	result := s.addResult(s.rule(id, description, "error"), e.ID, lines, places(e)...)
	result.Related = related
	if e.Standing == present.Caveat {
		result.Level = "warning"
	} else if e.Standing == present.Excused {
		result.Level = "note"
	}
	if e.Trace != nil {
		result.CodeFlows = []sarifCodeFlow{s.flow(e.Trace, places(e))}
	}
}

func (s *sarifWriter) addNotes(id, description string, findings []report.Finding) {
	for _, f := range findings {
		s.addResult(s.rule(id, description, "note"), f.Subject+f.Message, append([]string{f.Message}, f.Details...), f.At)
	}
}

// rule returns the index of the rule with this id, which it adds if it is new.
func (s *sarifWriter) rule(id, description, level string) int {
	rules := &s.run.Tool.Driver.Rules
	if _, known := s.ruleIndex[id]; !known {
		s.ruleIndex[id] = len(*rules)
		text := sarifText{escape.Cut(escape.Line(description), maxSentence)}
		rule := sarifRule{ID: escape.Line(id), Short: sarifText{escape.Cut(text.Text, maxName)}, Full: text, Help: text}
		rule.Default.Level = level
		*rules = append(*rules, rule)
	}
	return s.ruleIndex[id]
}

// addResult adds a result of the rule with an index. identity tells it from the rule's others.
func (s *sarifWriter) addResult(index int, identity string, lines []string, places ...*model.Span) *sarifResult {
	rule := s.run.Tool.Driver.Rules[index]
	at, _ := s.files.best(places...)
	// The line's text, not its number, so that an alert follows a line that moves.
	sum := sha256.Sum256([]byte(rule.ID + "\x00" + identity + "\x00" + strings.TrimSpace(s.files.line(at))))
	result := &sarifResult{
		RuleID: rule.ID, RuleIndex: index, Level: rule.Default.Level, Message: sarifMessage(lines...),
		Locations:    []sarifLocation{s.location("", places...)},
		Fingerprints: map[string]string{fingerprintKey: fmt.Sprintf("%x", sum[:8])},
	}
	s.run.Results = append(s.run.Results, result)
	return result
}

// flow places each step of t where it went through the user's files, or else at home.
func (s *sarifWriter) flow(t *traces.Trace, home []*model.Span) (flow sarifCodeFlow) {
	fallback, _ := s.files.best(home...)
	thread := &flow.ThreadFlows[0]
	add := func(text string, notes []model.Note) {
		thread.Locations = append(thread.Locations, sarifFlowStep{s.location(text, append(notePlaces(notes), &fallback)...)})
	}
	const remarks = 2 // room for those on a gap and a loop
	shown := min(len(t.Steps), maxFlowSteps-remarks, max(s.stepsLeft, 2))
	s.stepsLeft -= shown
	for i := 0; i < len(t.Steps); i++ {
		if gap := len(t.Steps) - shown; gap > 0 && i == shown/2 {
			add(style.Count(gap, "step")+" left out; the JSON report has everything", nil)
			i += gap
		}
		step := t.Steps[i]
		add(escape.Cut(withDetail(fmt.Sprintf("%d. %s", i+1, step.Action), step.Description), 2*maxName), step.Notes)
	}
	switch {
	case t.Loop != nil && *t.Loop < len(t.Steps):
		add(fmt.Sprintf("Back to step %d, forever", *t.Loop+1), nil)
	case t.Loop != nil:
		add("Nothing more happens, forever", nil)
	case len(t.Steps) == 0:
		add("The initial state", nil)
	}
	return flow
}

// location returns the best of the places. GitHub drops a result that has none,
// so without a file of the user's it names what was checked.
func (s *sarifWriter) location(text string, places ...*model.Span) (l sarifLocation) {
	at, _ := s.files.best(places...)
	path := cmp.Or(s.files.paths[at.File], s.report.Policy, s.run.Tool.Driver.Name)
	l.Physical.Artifact.URI = (&url.URL{Path: path}).String()
	l.Physical.Region = sarifRegion{at.Line, at.Column, at.Line, at.EndColumn}
	l.Message = sarifMessage(text)
	return l
}

func (s *sarifWriter) finish() {
	verdict := s.report.Verdict
	invocation := sarifInvocation{Successful: verdict != invariants.Error && verdict != invariants.Undecided}
	notify := func(lines ...string) {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{"note", sarifMessage(lines...)})
	}
	notify(present.Tally(s.report))
	for _, m := range s.report.Models {
		notify(strings.Split(describeModel(m), "\n")...)
	}
	if s.report.Change != nil {
		notify(strings.Split(describeChange(s.files, s.report.Change), "\n")...)
		for _, t := range s.report.Change.Differences {
			notify(strings.Split("Behaves differently:\n"+traceText(t, maxAnnotation), "\n")...)
		}
	}
	if extra := len(s.run.Results) - maxResults; extra > 0 {
		s.run.Results = s.run.Results[:maxResults]
		notify(style.Count(extra, "result") + " left out; the JSON report has everything")
	}
	s.run.Invocations = []sarifInvocation{invocation}
}

// In a message, braces are placeholders and "[text](1)" is a link.
var messageText = strings.NewReplacer("{", "{{", "}", "}}", "[", `\[`, "]", `\]`)

func sarifMessage(lines ...string) sarifText {
	safe := func(line string) string { return escape.Line(messageText.Replace(escape.Cut(line, maxSentence))) }
	return sarifText{clip(escape.JoinEach(lines, "\n", safe), maxTrace)}
}
