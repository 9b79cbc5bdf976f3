// Package jsonline reads the records of a JSON Lines file that a user's program
// wrote by hand, as with printf, and names the usual cause of each slip.
package jsonline

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
)

// A Line is one record that is being read. It keeps its first fault, so the caller
// may read on and look at Fault last. What it returns after a fault means nothing.
type Line struct {
	Whole jsonfile.Value
	Fault *jsonfile.Fault
}

// Parse returns the line whose text is one JSON object. notAnObject is the message
// for a line that holds something else.
func Parse(text []byte, notAnObject string) Line {
	whole, fault := jsonfile.Parse(text)
	if fault != nil {
		fault.Message = cmp.Or(explainSyntax(text, fault), notAnObject)
	} else if !whole.StartsWith('{') {
		fault = whole.Faultf("%s", notAnObject)
	}
	return Line{whole, fault}
}

// syntaxSlips are the usual reasons for invalid JSON. Each pattern is matched
// against the line, with a NUL before the byte at which the parser gave up.
var syntaxSlips = []struct{ pattern, message string }{
	{`^\s*{.*\x00$`, EndsTooSoon},
	{`\x00[“”‘’„]`, `a curly quote: write a straight one, "`},
	{`\x00'`, `a single quote: JSON needs double ones, "`},
	{`^\s*([^{\s\x00]|\x00[^{])`, ""}, // no object
	{`\d,\x00\d`, "a decimal comma: write numbers with a point, as the C locale does"},
	{`(?i)(\x00(nan|inf)|n\x00an|\x00#(inf|ind|qnan))`, nonFiniteSpelling},
	{`\x00(True|False|TRUE|FALSE)`, "true and false must be in lower case"},
	{`,\s*\x00[}\]]`, "JSON allows no comma before a closing bracket"},
	{`}\s*\x00[{,]`, "each call must have a line of its own, with no comma after it"},
}

// EndsTooSoon is the message for a line that is JSON as far as it goes, as one that a crash cut off is.
const EndsTooSoon = "the call ends too soon: it was cut off, or is spread over several lines instead of one"

const nonFiniteSpelling = `write a number that is not finite as "NaN", "Inf" or "-Inf", with the quotes`

func explainSyntax(text []byte, fault *jsonfile.Fault) string {
	marked := slices.Concat(text[:fault.Offset], []byte{0}, text[fault.Offset:])
	for _, slip := range syntaxSlips {
		if regexp.MustCompile(slip.pattern).Match(marked) {
			return slip.message
		}
	}
	return "this is not JSON: " + fault.Message
}

// Failf notes a fault at v, unless the line has one already.
func (l *Line) Failf(v jsonfile.Value, format string, args ...any) {
	l.Fault = cmp.Or(l.Fault, v.Faultf(format, args...))
}

// Find returns the index of the name that v is, or else 0. noun says what the names are.
func (l *Line) Find(v jsonfile.Value, noun string, names []string) int {
	if !v.StartsWith('"') {
		l.Failf(v, "the %s must be a name in quotes, not %s", noun, v)
		return 0
	}
	if i := v.Index(names); i >= 0 {
		return i
	}
	switch lower := strings.ToLower(string(v.Unquoted())); {
	case len(names) == 0:
		l.Failf(v, "unknown %s %s; this op has none", noun, v)
	case slices.Contains(names, lower):
		l.Failf(v, "%s must be in lower case: write %q", v, lower)
	default:
		l.Failf(v, "unknown %s %s; %s", noun, v, suggest.Hint(v.String(), names))
	}
	return 0
}

// Fields puts each value of an object into values, at the index of its key among
// keys. It does so for the good keys even if another is at fault.
func (l *Line) Fields(object jsonfile.Value, noun string, keys []string, values []jsonfile.Value) {
	if l.Fault != nil {
		clear(values)
		return
	}
	key, repeated := object.Fields(keys, values)
	if repeated {
		l.Failf(key, "%s appears twice", key)
	} else if key.Present() {
		l.Find(key, noun, keys) // which says what may have been meant
	}
}

// Number reads a JSON number, or "NaN", "Inf" or "-Inf". Messages say that the
// field called name must be of the given kind, such as "a number".
func (l *Line) Number(v jsonfile.Value, name, kind string) float64 {
	if !v.StartsWith('"') {
		x, err := strconv.ParseFloat(string(v.Text), 64)
		switch {
		case math.IsInf(x, 0):
			l.Failf(v, "%s is too large for a double: %s", v, nonFiniteSpelling)
		case v.StartsWith('n'): // what many JSON libraries write for NaN
			l.Failf(v, "%q cannot be null: %s", name, nonFiniteSpelling)
		case err != nil:
			l.Failf(v, "%q must be %s, not %s", name, kind, v)
		}
		return x
	}
	if i := v.Index([]string{"NaN", "Inf", "-Inf"}); i >= 0 {
		return [...]float64{math.NaN(), math.Inf(1), math.Inf(-1)}[i]
	}
	if lower := strings.ToLower(string(v.Unquoted())); strings.Contains(lower, "nan") || strings.Contains(lower, "inf") {
		l.Failf(v, "%s is misspelt: %s", v, nonFiniteSpelling)
	} else {
		l.Failf(v, "%q must be %s without quotes, not %s", name, kind, v)
	}
	return 0
}

// CheckVersion requires v, if it is present, to be the given number, written as 1 or
// as 1.0. That fault replaces any other, since another version may have other keys.
func (l *Line) CheckVersion(v jsonfile.Value, noun string, version int) {
	if !v.Present() {
		return
	}
	if x, _ := strconv.ParseFloat(string(v.Text), 64); x != float64(version) {
		l.Fault = v.Faultf("the %s is in format %s, and this version of modelcheck reads format %d", noun, v, version)
	}
}
