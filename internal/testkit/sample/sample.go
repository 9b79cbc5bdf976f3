// Package sample has small traces and reports for the tests of every writer.
// Its subject is a door that opens for a badge whose check may be answered late.
package sample

import (
	"strings"
	"time"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

const (
	userText = `extends = "standard"

[gates]
# café entrance
open = "answered"
`
	builtinText = `[gates]
open = "answered && same_badge"

[on]
swipe = ["ask_server", "beep if noisy"]
answer = ["remember", "unlock if open"]
`
)

// File is the name of the user's own source.
const File = "doors/front door.toml"

func origin() *traces.Origin {
	return &traces.Origin{Name: File, Sources: []traces.Source{
		{Name: File, Text: userText},
		{Name: "standard", Builtin: true, Text: builtinText},
	}}
}

func span(file string, line, column int, text string) model.Span {
	return model.Span{File: file, Line: line, Column: column, EndColumn: column + len(text)}
}

func set(field string, v model.Value) traces.Binding { return traces.Binding{Field: field, Value: v} }

// Counterexample returns three steps, of which the last answers the first.
func Counterexample() *traces.Trace {
	open := model.Note{Span: span(File, 5, 9, "answered"), Role: model.Decided, Text: "open is true for any badge"}
	unlock := model.Note{Span: span("standard", 6, 24, "unlock if open"), Role: model.Ran, Text: "unlocks the door"}
	return &traces.Trace{
		Format: traces.Format, Model: "door", Purpose: traces.Counterexample, Origin: origin(),
		Property:    &invariants.Info{Name: "no-stranger", Kind: invariants.KindStep, Promise: "Only a checked badge opens the door."},
		Summary:     "The door opened for a badge that nobody checked.",
		Assumptions: []model.Assumption{{Name: "badges", Value: "2", Meaning: "in use at once"}},
		Fields: []model.FieldInfo{
			{Name: "asked", Group: "the door believes", Meaning: "a check is under way"},
			{Name: "badge", Group: "what is true"},
			{Name: "swipes", Group: "what is true", Quiet: true},
			{Name: "unlocked", Effect: true},
		},
		Start: []traces.Binding{set("asked", model.Bool(false)), set("badge", model.Text("none")), set("swipes", model.Int(0))},
		Steps: []traces.Step{
			{Action: "swipe(staff)", Actor: "visitor", Telling: model.Telling{
				Description: "A staff badge is swiped.", Perform: "Swipe a staff badge.", Force: "Delay the server's answer.",
				Notes: []model.Note{
					{Span: span("standard", 5, 11, "ask_server"), Role: model.Ran, Text: "asks the server"},
					{Span: span("standard", 5, 25, "beep if noisy"), Role: model.Skipped, Text: "noisy is false"},
				},
			}, Changes: []traces.Binding{set("asked", model.Bool(true)), set("badge", model.Text("staff")), set("swipes", model.Int(1))}},
			{Action: "swap", Actor: "visitor", Changes: []traces.Binding{set("badge", model.Text("stranger"))}},
			{Action: "answer(yes)", Actor: "server", Telling: model.Telling{
				Description: "The server's answer arrives.", Answers: 1, Notes: []model.Note{unlock, open},
			}, Changes: []traces.Binding{set("asked", model.Bool(false))}, Effects: []traces.Binding{set("unlocked", model.Bool(true))}},
		},
		Causes: []model.Note{unlock, open},
	}
}

// Lasso returns a run that goes back to its state after loop steps, for a loop
// of 1 or 3.
func Lasso(loop int) *traces.Trace {
	t := Counterexample()
	t.Property = &invariants.Info{Name: "answered", Kind: invariants.KindLeadsTo}
	t.Summary, t.Causes, t.Loop = "The answer never comes.", nil, &loop
	t.Steps[2] = traces.Step{Action: "swap", Actor: "visitor", Changes: []traces.Binding{set("badge", model.Text("staff"))}}
	return t
}

func property(info invariants.Info, verdict invariants.Verdict, reason string, t *traces.Trace) report.Property {
	if t != nil {
		t.Property = &info
	}
	return report.Property{Model: "door", Outcome: explore.Outcome{Info: info, Verdict: verdict, Reason: reason, Trace: t}}
}

// Clean returns a report that passes, though what is not promised is violated.
func Clean() *report.Report {
	witness := Counterexample()
	witness.Purpose, witness.Summary, witness.Causes = traces.Witness, "The door opened.", nil
	return &report.Report{
		Format: report.Format, Verdict: invariants.Proved, Policy: File, Origin: origin(),
		Tool: report.Tool{Name: "doorcheck", Version: "1.2.3"}, Elapsed: 400 * time.Millisecond,
		Models: []report.Model{{Name: "door", States: 1200, Transitions: 5400, Depth: 9, Complete: true, Assumptions: witness.Assumptions}},
		Properties: []report.Property{
			property(invariants.Info{Name: "one-request", Kind: invariants.KindAlways, Promise: "One check at a time."}, invariants.Proved, "", nil),
			property(invariants.Info{Name: "closes-gently", Kind: invariants.KindAlways, Samples: "9 speeds"}, invariants.Tested, "", nil),
			property(invariants.Info{Name: "opens", Kind: invariants.KindSometimes}, invariants.Proved, "", witness),
			property(invariants.Info{Name: "no-tailgating", Kind: invariants.KindStep, NotPromised: true}, invariants.Violated, "", Counterexample()),
		},
	}
}

// Violated returns [Clean] with a broken promise.
func Violated() *report.Report {
	r, t := Clean(), Counterexample()
	r.Verdict = invariants.Violated
	r.Properties = append(r.Properties, property(*t.Property, invariants.Violated, "", t))
	return r
}

// Mixed returns [Violated] with a lasso, an undecided property and a failed model.
func Mixed() *report.Report {
	r, lasso, path := Violated(), Lasso(1), Counterexample()
	path.Purpose, path.Property, path.Summary = traces.ModelError, nil, ""
	r.Verdict = invariants.Error
	r.Models[0].Complete, r.Models[0].Stopped = false, "state limit of 1200 reached"
	r.Models[0].Spread = []explore.Spread{{Field: "swipes", Values: 300}}
	r.Models[0].Failure = &explore.Failure{Message: "Do of swap panicked", Trace: path}
	r.Properties = append(r.Properties,
		property(*lasso.Property, invariants.Violated, "", lasso),
		property(invariants.Info{Name: "drains", Kind: invariants.KindAlways}, invariants.Undecided, "state limit of 1200 reached", nil))
	return r
}

// Hollow returns [Clean] with an empty proof, a storage assumption and a step that never ran.
func Hollow() *report.Report {
	r, at := Clean(), span(File, 5, 1, "open")
	shared := model.Assumption{Name: "storage", Value: `Queue after "swipe"`, Meaning: "Queue and Log share an array"}
	r.Models[0].Assumptions, r.Models[0].Storage = append(r.Models[0].Assumptions, shared), []model.Assumption{shared}
	r.Vacuity = []report.Finding{
		{Kind: "step", Subject: "on.swipe", Message: "Step beep never ran."},
		{Kind: report.KindPremise, Subject: "invariants.one-request", Message: "Nothing ever asks.", At: &at},
	}
	return r
}

// Gate returns [Violated] as a refused change.
func Gate() *report.Report {
	r, difference := Violated(), Counterexample()
	difference.Purpose, difference.Property, difference.Summary = traces.Run, nil, "Only the new door unlocks."
	at := span(File, 5, 1, `open = "answered"`)
	edit := report.Finding{Kind: "gate", Subject: "gates.open", Message: "open allows more.", Details: []string{"newly allowed: !same_badge"}, At: &at}
	r.Change = &report.Change{
		Base: "standard", Summary: "The change breaks no-stranger.",
		Edits:       []report.Finding{edit},
		Weakenings:  []report.Finding{{Kind: "assume", Subject: "assume.badges", Message: "badges is narrowed from 3 to 2."}},
		Accepted:    []report.Finding{{Kind: "promise", Subject: "promises.delay", Message: "delay is raised to 9."}},
		Differences: []*traces.Trace{difference},
		Blame:       []report.Blame{{Properties: []string{"no-stranger"}, Edits: []report.Finding{edit}}},
		Fixed:       []string{"one-request"},
	}
	return r
}

// NamedTrace returns a counterexample in which every text is name.
func NamedTrace(name string) *traces.Trace {
	note := model.Note{Span: model.Span{File: name, Line: 1, Column: 1, EndColumn: 2}, Role: model.Decided, Text: name}
	telling := model.Telling{Description: name, Perform: name, Force: name, Notes: []model.Note{note}}
	return &traces.Trace{
		Format: traces.Format, Model: name, Purpose: traces.Counterexample, Summary: name,
		Property:    &invariants.Info{Name: name, Kind: invariants.KindAlways, Promise: name},
		Assumptions: []model.Assumption{{Name: name, Value: name, Meaning: name}},
		Origin:      &traces.Origin{Name: name, Sources: []traces.Source{{Name: name, Text: name}}, Assume: []string{name}},
		Fields:      []model.FieldInfo{{Name: name, Meaning: name, Group: name}},
		Start:       []traces.Binding{set(name, model.Text(""))},
		Steps:       []traces.Step{{Action: name, Actor: name, Telling: telling, Changes: []traces.Binding{set(name, model.Text(name))}}},
		Causes:      []model.Note{note},
	}
}

// Named returns a refused change in which every text is name.
func Named(name string) *report.Report {
	t := NamedTrace(name)
	findings := []report.Finding{{Kind: name, Subject: name, Message: name, Details: []string{name}, At: &t.Causes[0].Span}}
	return &report.Report{
		Format: report.Format, Verdict: invariants.Violated, Policy: name, Origin: t.Origin, Tool: report.Tool{Name: name, Version: name},
		Models:     []report.Model{{Name: name, Stopped: name, Assumptions: t.Assumptions, Spread: []explore.Spread{{Field: name}}}},
		Properties: []report.Property{{Model: name, Outcome: explore.Outcome{Info: *t.Property, Verdict: invariants.Violated, Trace: t}}},
		Vacuity:    findings,
		Change: &report.Change{
			Base: name, Summary: name, Edits: findings, Weakenings: findings, Accepted: findings, Fixed: []string{name},
			Differences: []*traces.Trace{t}, Blame: []report.Blame{{Properties: []string{name}, Edits: findings}},
		},
	}
}

// Long returns a counterexample whose field n counts its steps, and whose field
// blob has size bytes that are new at each step.
func Long(steps, size int) *traces.Trace {
	// The blobs overlap in memory, so that a test of 100 MB needs a few kB.
	var digits strings.Builder
	for i := int64(0); digits.Len() < steps+size; i++ {
		digits.WriteString(model.Int(i).String() + "x")
	}
	state := func(i int) []traces.Binding {
		return []traces.Binding{set("n", model.Int(int64(i))), set("blob", model.Text(digits.String()[i:i+size]))}
	}
	t := &traces.Trace{
		Format: traces.Format, Model: "counter", Purpose: traces.Counterexample,
		Property: &invariants.Info{Name: "stays-small", Kind: invariants.KindAlways},
		Fields:   []model.FieldInfo{{Name: "n"}, {Name: "blob"}}, Start: state(0),
	}
	for i := 1; i <= steps; i++ {
		t.Steps = append(t.Steps, traces.Step{Action: "count", Actor: []string{"even", "odd"}[i%2], Changes: state(i)})
	}
	return t
}

// Many returns a report with n properties, each broken by t.
func Many(n int, t *traces.Trace) *report.Report {
	r := Clean()
	r.Verdict, r.Properties = invariants.Violated, nil
	for i := range n {
		own := *t
		info := invariants.Info{Name: "p" + model.Int(int64(i)).String(), Kind: invariants.KindAlways}
		r.Properties = append(r.Properties, property(info, invariants.Violated, "", &own))
	}
	return r
}
