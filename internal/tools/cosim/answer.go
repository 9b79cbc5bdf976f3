package cosim

// This file reads the program's answers, and compares them with the design's.

import (
	"math"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/files/jsonline"
	"github.com/latebrake-tools/modelcheck/internal/subject/design"
	"github.com/latebrake-tools/modelcheck/model"
)

// An answer is the program's. It has every effect.
type answer struct {
	line, key string
	design.Answer
}

// A reader keeps account of what the answers of a whole run have had.
type reader struct {
	outputs []design.Output
	names   map[design.Section][]string
	known   map[string]*answer // by line

	// keyed is nil before the first answer.
	keyed *bool
	// By output: it was compared; the design had a value and the program none.
	compared, omitted []bool
	// telling: an answer that had nothing in it would have been a mismatch.
	telling bool
}

// maxKnown is the most lines that are remembered.
const maxKnown = 1 << 16

var (
	sections   = []design.Section{design.Effects, design.Gates, design.State}
	answerKeys = []string{"effects", "gates", "state", "calls", "key"}
)

func newReader(outputs []design.Output) *reader {
	r := &reader{
		outputs: outputs, names: map[design.Section][]string{}, known: map[string]*answer{},
		compared: make([]bool, len(outputs)), omitted: make([]bool, len(outputs)),
	}
	for _, o := range outputs {
		r.names[o.Section] = append(r.names[o.Section], o.Name)
	}
	return r
}

const notAnObject = "an answer is one JSON object on one line, and logs belong on stderr"

func whyNoAnswerToDrop(line []byte) string {
	if string(line) == "{}" {
		return ""
	}
	l := jsonline.Parse(line, notAnObject)
	if l.Fault != nil {
		return l.Fault.Message
	}
	for range l.Whole.Members() {
		return "the answer to a drop is {}, and each request has one answer"
	}
	return ""
}

// read returns an answer, or else why the line is none.
func (r *reader) read(line []byte) (_ *answer, why string) {
	if a := r.known[string(line)]; a != nil {
		return a, ""
	}
	l, a := jsonline.Parse(line, notAnObject), &answer{line: string(line)}
	var parts [5]jsonfile.Value
	l.Fields(l.Whole, "key", answerKeys, parts[:])
	for _, o := range r.outputs {
		a.Values = append(a.Values, o.Start)
	}
	for i, section := range sections {
		r.readSection(&l, section, parts[i], a.Values)
	}
	a.Calls = readCalls(&l, parts[3])
	key, keyed := parts[4], parts[4].Present() && !parts[4].StartsWith('n')
	switch a.key = string(key.Text); {
	case l.Fault != nil:
	case r.keyed == nil:
		r.keyed = &keyed
	case keyed != *r.keyed:
		l.Failf(l.Whole, `give a "key" in the answer to every new and step, or in none`)
	}
	if l.Fault != nil {
		return nil, l.Fault.Message
	}
	if len(r.known) == maxKnown {
		clear(r.known)
	}
	r.known[a.line] = a
	return a, ""
}

// isGiven reports whether v is present and begins with c. null counts as absent, and anything else is a fault.
func isGiven(l *jsonline.Line, v jsonfile.Value, c byte, name, kind string) bool {
	if v.Present() && !v.StartsWith(c) && !v.StartsWith('n') {
		l.Failf(v, "%q must be %s, not %s", name, kind, v)
	}
	return v.Present() && v.StartsWith(c)
}

func (r *reader) readSection(l *jsonline.Line, section design.Section, object jsonfile.Value, values []string) {
	if !isGiven(l, object, '{', string(section), "an object") {
		return
	}
	names := r.names[section]
	noun := map[design.Section]string{design.Effects: "effect", design.Gates: "gate", design.State: "variable"}[section]
	for name := range object.Members() {
		if len(names) == 0 {
			l.Failf(name, "unknown %s %s; the design has none to compare", noun, name)
		}
	}
	given := make([]jsonfile.Value, len(names))
	l.Fields(object, noun, names, given)
	for i, o := range r.outputs {
		if at := slices.Index(names, o.Name); o.Section == section && given[at].Present() {
			values[i] = valueOf(l, given[at])
		}
	}
}

func valueOf(l *jsonline.Line, v jsonfile.Value) string {
	text := design.JSON(design.Value(string(v.Text)))
	if text == "" || strings.Contains(string(v.Text), "{") && !v.StartsWith('"') {
		l.Failf(v, "%s is no value: write true, false, a number, a name in quotes, null or a list", v)
	}
	return text
}

func readCalls(l *jsonline.Line, list jsonfile.Value) (calls []design.Call) {
	if !isGiven(l, list, '[', "calls", "a list") {
		return nil
	}
	for item := range list.Elements() {
		var parts [2]jsonfile.Value
		if item.StartsWith('{') {
			l.Fields(item, "key", []string{"name", "args"}, parts[:])
		}
		if !parts[0].Present() || !parts[0].StartsWith('"') {
			l.Failf(item, `a call is an object such as {"name":"place"}, not %s`, item)
			return nil
		}
		call := design.Call{Name: string(parts[0].Unquoted())}
		if isGiven(l, parts[1], '{', "args", "an object") {
			for name, value := range parts[1].Members() {
				call.Args = append(call.Args, design.Member{Name: string(name.Unquoted()), Value: valueOf(l, value)})
			}
		}
		calls = append(calls, call)
	}
	return calls
}

// agrees compares two answers, and notes what it compared.
func (r *reader) agrees(want *design.Answer, got *answer) bool {
	same := sameCalls(want.Calls, got.Calls)
	r.telling = r.telling || len(want.Calls) > 0
	for i, value := range want.Values {
		switch o := &r.outputs[i]; {
		case value == "":
		case got.Values[i] == "":
			r.omitted[i] = true
		default:
			r.compared[i], r.telling = true, r.telling || value != o.Start
			same = same && sameValue(value, got.Values[i])
		}
	}
	return same
}

func sameCalls(want, got []design.Call) bool {
	return slices.EqualFunc(want, got, func(a, b design.Call) bool {
		return a.Name == b.Name && len(a.Args) == len(b.Args) && !slices.ContainsFunc(a.Args, func(arg design.Member) bool {
			return !slices.ContainsFunc(b.Args, func(other design.Member) bool { return other.Name == arg.Name && sameValue(arg.Value, other.Value) })
		})
	})
}

func sameValue(want, got string) bool {
	return want == got || alike(design.Value(want), design.Value(got))
}

// tolerance is for the last bits of a real clock, from which a program works out a fee.
const tolerance = 1e-9

// alike takes 0 and 1 for booleans.
func alike(want, got model.Value) bool {
	isNumber := func(v model.Value) bool { return v.Kind == model.IntValue || v.Kind == model.FloatValue }
	switch {
	case want.Kind == model.BoolValue && got.Kind == model.IntValue:
		return want.Bool && got.Int == 1 || !want.Bool && got.Int == 0
	case isNumber(want) && isNumber(got) && (want.Kind == model.FloatValue || got.Kind == model.FloatValue):
		return math.Abs(want.Float+float64(want.Int)-got.Float-float64(got.Int)) <= tolerance
	case want.Items != nil && got.Items != nil:
		return slices.EqualFunc(want.Items, got.Items, alike)
	}
	return want.Equal(got)
}

// spelled returns got with the design's spelling of each value that is the same.
func (got *answer) spelled(want *design.Answer) *design.Answer {
	a := &design.Answer{Calls: got.Calls, Values: slices.Clone(got.Values)}
	if sameCalls(want.Calls, got.Calls) {
		a.Calls = want.Calls
	}
	for i, value := range want.Values {
		switch {
		case value == "" || a.Values[i] != "" && sameValue(value, a.Values[i]):
			a.Values[i] = value
		case value == "true" && a.Values[i] == "0":
			a.Values[i] = "false"
		case value == "false" && a.Values[i] == "1":
			a.Values[i] = "true"
		}
	}
	return a
}
