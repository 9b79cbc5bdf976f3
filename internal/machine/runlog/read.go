package runlog

// This file reads records into claims.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/files/jsonline"
	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/subject/design"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/internal/tools/audit"
)

// A claim is one value that a log states.
type claim struct {
	*term
	value string // as JSON
	call  int32  // the place in "calls" or "answers" that has it, or wholeStep
	// implied: "effects" leaves it out, so it has its start value.
	implied bool
}

const wholeStep = -1

// field names the claim in a report.
func (c *claim) field() string {
	switch {
	case c.term == namesTerm:
		return sectionNames[inCalls]
	case c.call == wholeStep:
		return c.term.String()
	case c.section == inInputs:
		return fmt.Sprintf("answers[%d].%s", c.call, c.term)
	}
	return fmt.Sprintf("%s[%d].%s", sectionNames[c.section], c.call, c.name)
}

// Details are what the two records of a call say.
type Details struct {
	happening *happening // nil for a begin, and for an event of a host's
	claims    []claim
	attempt   string // of a result
	// inside has the results that are logged within the call.
	inside []*Details
}

func (d *Details) find(t *term, call int) *claim {
	if i := slices.IndexFunc(d.claims, func(c claim) bool { return c.term == t && int(c.call) == call }); i >= 0 {
		return &d.claims[i]
	}
	return nil
}

// Name returns that of the file's own event or result, or "".
func (d *Details) Name() string {
	if d.happening == nil {
		return ""
	}
	return d.happening.name
}

// IsResult reports whether the call is the result of one of the file's own calls.
func (d *Details) IsResult() bool { return d.happening != nil && d.happening.call != nil }

// Describe returns a word for each thing that the records say.
func (d *Details) Describe() (words []string) {
	for i := range d.claims {
		if c := &d.claims[i]; !c.implied && c.term != countTerm {
			words = append(words, strings.TrimPrefix(c.field(), "args.")+"="+plain(c.value))
		}
	}
	if d.attempt != "" {
		words = append(words, AttemptField+"="+d.attempt)
	}
	return words
}

// plain returns a value for people.
func plain(value string) string { return cmp.Or(strings.ReplaceAll(value, `"`, ""), "no value") }

// Join adds what a return says to its call. If they contradict each other, it returns the field.
func (d *Details) Join(returned *Details) (conflict string) {
	if d.attempt != "" && returned.attempt != "" && d.attempt != returned.attempt {
		return AttemptField
	}
	d.attempt = cmp.Or(d.attempt, returned.attempt)
	called := Details{claims: d.claims}
	for _, c := range returned.claims {
		if earlier := called.find(c.term, int(c.call)); earlier == nil {
			d.claims = append(d.claims, c)
		} else if earlier.value != c.value {
			return c.field()
		}
	}
	return ""
}

// A Reader reads the records of one session.
type Reader struct {
	*Words
	values map[string]string // one copy of each
	bytes  int64
}

// NewReader returns one for a session.
func (w *Words) NewReader() *Reader { return &Reader{Words: w, values: map[string]string{}} }

// Bytes returns about how much memory the details take that r has read.
func (r *Reader) Bytes() int64 { return r.bytes }

// A record is one that is being read.
type record struct {
	*Reader
	*jsonline.Line
	*Details
	subject string // what the record is about, for messages
	// called has each request that "calls" lists.
	called []*request
}

// Read reads the values of [Words.Fields]. own is an index into [Words.Calls], or negative for
// a begin and for an event of a host's, whose name is given.
func (r *Reader) Read(line *jsonline.Line, kind audit.RecordKind, own int, name string, values []jsonfile.Value) *Details {
	rec := record{Reader: r, Line: line, Details: &Details{}, subject: name}
	if own >= 0 {
		rec.happening = r.happenings[own]
	}
	for i, v := range values {
		if v.Present() {
			rec.checkPlace(kind, i, v)
		}
	}
	if line.Fault != nil {
		return rec.Details
	}
	var args terms
	if rec.happening != nil {
		args = rec.happening.args
	}
	rec.object(values[inArgs], inArgs, "argument", args, wholeStep)
	rec.object(values[inInputs], inInputs, "input", r.sections[inInputs], wholeStep)
	rec.calls(values[inCalls])
	rec.answers(values[inAnswers], values[inCalls].Present())
	rec.effects(values[inEffects])
	rec.object(values[inState], inState, "variable", r.sections[inState], wholeStep)
	rec.object(values[inGates], inGates, "gate", r.sections[inGates], wholeStep)
	rec.object(values[inTruth], inTruth, "variable", r.sections[inTruth], wholeStep)
	for i, t := range r.flat {
		if v := values[int(sectionCount)+i]; v.Present() {
			if rec.find(t, wholeStep) != nil {
				line.Failf(v, "%q is also given in %q; keep one", t.name, sectionNames[t.section])
			}
			rec.claim(t, wholeStep, rec.value(v, t.name, t.kind))
		}
	}
	rec.attempt = r.intern(audit.ReadName(line, values[len(values)-1], AttemptField))
	r.bytes += int64(unsafe.Sizeof(Details{})) + int64(cap(rec.claims))*int64(unsafe.Sizeof(claim{}))
	return rec.Details
}

// checkPlace refuses a field that this record cannot have.
func (r *record) checkPlace(kind audit.RecordKind, field int, v jsonfile.Value) {
	in := section(min(field, int(sectionCount)))
	switch name := r.Words.Fields[field]; {
	case kind == audit.BeginRecord && in != inState && in != inTruth:
		r.Failf(v, `begin has no %q; it can give the first values in "state" and "truth"`, name)
	case name == AttemptField && !r.Details.IsResult():
		r.Failf(v, `%s has no "attempt"; that of a call which it makes goes in "answers":[{"attempt":...}]`, r.subject)
	case kind == audit.CallRecord && in >= inCalls && name != AttemptField:
		r.Failf(v, "%q is what the program made of the call, so it belongs on the return", name)
	case kind == audit.CallRecord && in == inTruth:
		r.Failf(v, "%q is that at the end of the call, so it belongs on the return", name)
	case v.StartsWith('n') && (in < sectionCount || name == AttemptField):
		r.Failf(v, "%q cannot be null; leave out what is not known", name)
	}
}

func (r *Reader) intern(value string) string {
	kept, known := r.values[value]
	if !known {
		kept, r.values[value] = value, value
		r.bytes += audit.NameBytes + int64(len(value))
	}
	return kept
}

func (r *record) claim(t *term, call int, value string) {
	r.claims = append(r.claims, claim{term: t, call: int32(call), value: r.intern(value)})
}

// object reads one whose keys are terms.
func (r *record) object(v jsonfile.Value, in section, noun string, known terms, call int) {
	if !v.Present() || !r.is(v, '{', sectionNames[in], "an object, {...}") {
		return
	}
	for key, value := range v.Members() {
		i := key.Index(known.names)
		switch {
		case i < 0:
			r.Failf(key, "unknown %s %s; %s", noun, key, r.advise(string(key.Unquoted()), in, known.names))
			return
		case r.find(known.all[i], call) != nil:
			r.Failf(key, "%s appears twice", key)
			return
		}
		r.claim(known.all[i], call, r.value(value, known.names[i], known.all[i].kind))
	}
}

// advise says what may have been meant by a name that a section lacks.
func (r *record) advise(name string, in section, names []string) string {
	switch {
	case r.host.Advice[name] != "":
		return r.host.Advice[name]
	case r.Advice[name] != "" && in != inArgs && in != inCalls:
		return r.Advice[name]
	case in == inGates && slices.ContainsFunc(r.program.Machine.Gates, func(g *lang.Gate) bool { return g.Name == name }):
		return "it reads what only some steps have, so it has no value at the end of a call; leave it out"
	case names != nil:
		return suggest.Hint(name, names)
	case in == inArgs:
		return r.subject + " has none"
	case in == inCalls:
		return "that call has none"
	}
	return fmt.Sprintf("the file has nothing for %q", sectionNames[in])
}

func (r *record) is(v jsonfile.Value, first byte, name, what string) bool {
	if !v.StartsWith(first) {
		r.Failf(v, "%q must be %s, not %s", name, what, v)
	}
	return r.Fault == nil
}

func (r *record) effects(v jsonfile.Value) {
	r.object(v, inEffects, "effect", r.sections[inEffects], wholeStep)
	for _, t := range r.sections[inEffects].all {
		if v.Present() && t.start != "" && r.find(t, wholeStep) == nil {
			r.claims = append(r.claims, claim{term: t, call: wholeStep, value: t.start, implied: true})
		}
	}
}

// items returns the objects of a list, each cut into the values of keys.
func (r *record) items(v jsonfile.Value, in section, keys ...string) (all [][]jsonfile.Value) {
	shape := fmt.Sprintf(`a list of objects, [{%q:...}]`, keys[0])
	if !r.is(v, '[', sectionNames[in], shape) {
		return nil
	}
	for item := range v.Elements() {
		if !r.is(item, '{', sectionNames[in], shape) {
			return nil
		}
		values := make([]jsonfile.Value, len(keys))
		if bad, _ := item.Fields(keys, values); in == inCalls && bad.Present() && bad.Index(answerKeys) >= 0 {
			r.Failf(bad, `%s is the world's answer, so it belongs in "answers", a list beside "calls"`, bad)
		}
		clear(values)
		r.Line.Fields(item, "key", keys, values)
		if in == inCalls && !values[0].Present() {
			r.Failf(item, `a call needs its "name"`)
		}
		all = append(all, values)
	}
	if r.Fault != nil {
		return nil
	}
	return all
}

func (r *record) calls(v jsonfile.Value) {
	if !v.Present() {
		return
	}
	var known, names []string
	for _, request := range r.requests {
		known = append(known, request.Name)
	}
	list := len(r.claims)
	r.claim(namesTerm, wholeStep, "")
	for i, item := range r.items(v, inCalls, "name", "args") {
		if !r.is(item[0], '"', "name", "a name in quotes") {
			return
		}
		k := item[0].Index(known)
		if k < 0 {
			r.Failf(item[0], "unknown call %s; %s", item[0], cmp.Or(r.host.Advice[string(item[0].Unquoted())], suggest.Hint(item[0].String(), known), "the file has none"))
			return
		}
		r.called, names = append(r.called, r.requests[k]), append(names, known[k])
		r.object(item[1], inCalls, "argument", r.requests[k].args, i)
	}
	r.claims[list].value = r.intern(listOf(names))
}

var answerKeys = []string{lang.OutcomeName, "late", AttemptField, "inputs"}

func (r *record) answers(v jsonfile.Value, besideCalls bool) {
	if !v.Present() {
		return
	}
	items := r.items(v, inAnswers, answerKeys...)
	switch {
	case besideCalls && len(items) != len(r.called):
		r.Failf(v, `"answers" has %d and "calls" has %d; give one answer for each call, or {} where it is not known`, len(items), len(r.called))
		return
	case len(items) > 0 && r.requests == nil:
		r.Failf(v, "the file has no calls to answer")
		return
	}
	r.claim(countTerm, wholeStep, strconv.Itoa(len(items)))
	for i, item := range items {
		for k, t := range r.answer.all {
			kind := t.kind
			if besideCalls && t != lateTerm {
				kind = r.called[i].Outcomes
			}
			if item[k].Present() {
				r.claim(t, i, r.value(item[k], t.name, kind))
			}
		}
		if name := audit.ReadName(r.Line, item[2], AttemptField); name != "" {
			r.claim(attemptTerm, i, name)
		}
		r.object(item[3], inInputs, "input", r.sections[inInputs], i)
	}
}

// value returns v as [standin.JSON] would write it. A number that its type lacks is no mistake in
// the log's form, but a value that the program has and the file never does.
func (r *record) value(v jsonfile.Value, name string, t *lang.Type) string {
	text := string(v.Text)
	switch {
	case text == "null" && t.Kind == lang.Optional:
		return text
	case text == "null":
		r.Failf(v, "%q cannot be null; leave out what is not known", name)
	case t.Kind == lang.Optional && (t.Elem == nil || text == `"none"` && !slices.Contains(t.Elem.Values, "none")):
		r.Failf(v, "%q cannot be %s; write none as null", name, v)
	case t.Kind == lang.Optional:
		return r.value(v, name, t.Elem)
	case t.Kind == lang.Array:
		return r.array(v, name, t)
	case t.Kind == lang.Enumeration && !v.StartsWith('"'):
		r.Failf(v, "%q must be a name in quotes, such as %q, not %s", name, t.Values[0], v)
	case t.Kind == lang.Enumeration && v.Index(t.Values) < 0:
		r.Failf(v, "%q has no value %s; %s", name, v, suggest.Hint(v.String(), t.Values))
	case t.Kind == lang.Enumeration:
		return design.Quote(t.Values[v.Index(t.Values)])
	case t.Kind != lang.Boolean:
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || x != math.Trunc(x) || math.Abs(x) > lang.MaxNumber {
			r.Failf(v, "%q must be a whole number without quotes, not %s", name, v)
		}
		return strconv.FormatInt(int64(x), 10)
	case text == "true" || text == "1": // a C++ bit-field is written as a number
		return "true"
	case text == "false" || text == "0":
		return "false"
	default:
		r.Failf(v, "%q must be true or false, not %s", name, v)
	}
	return ""
}

func (r *record) array(v jsonfile.Value, name string, t *lang.Type) string {
	if !r.is(v, '[', name, "a list in the order of its index") {
		return ""
	}
	var items []string
	for item := range v.Elements() {
		items = append(items, r.value(item, name, t.Elem))
	}
	if int64(len(items)) != t.Index.Size() {
		r.Failf(v, "%q must have %d elements, not %d; if a constant sets that, override it with --assume", name, t.Index.Size(), len(items))
	}
	return design.Array(items...)
}
