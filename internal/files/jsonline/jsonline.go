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
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
)

// Object returns the JSON object that is the whole of a line. notAnObject is the
// message for a line that holds something else.
func Object(line []byte, notAnObject string) (jsonfile.Value, *jsonfile.Fault) {
	whole, fault := jsonfile.Parse(line)
	if fault != nil {
		fault.Message = cmp.Or(explainSyntax(line, fault), notAnObject)
	} else if !whole.StartsWith('{') {
		fault = whole.Faultf("%s", notAnObject)
	}
	return whole, fault
}

// syntaxSlips are the usual reasons for invalid JSON. Each pattern is matched
// against the line, with a NUL before the byte at which the parser gave up.
var syntaxSlips = []struct{ pattern, message string }{
	{`^\s*{.*\x00$`, endsTooSoon},
	{`\x00[“”‘’„]`, `a curly quote: write a straight one, "`},
	{`\x00'`, `a single quote: JSON needs double ones, "`},
	{`^\s*([^{\s\x00]|\x00[^{])`, ""}, // no object
	{`\d,\x00\d`, "a decimal comma: write numbers with a point, as the C locale does"},
	{`(?i)(\x00(nan|inf)|n\x00an|\x00#(inf|ind|qnan))`, nonFiniteSpelling},
	{`\x00(True|False|TRUE|FALSE)`, "true and false must be in lower case"},
	{`,\s*\x00[}\]]`, "JSON allows no comma before a closing bracket"},
	{`}\s*\x00[{,]`, "each call must have a line of its own, with no comma after it"},
}

const (
	nonFiniteSpelling = `write a number that is not finite as "NaN", "Inf" or "-Inf", with the quotes`
	endsTooSoon       = "the call ends too soon: it was cut off, or is spread over several lines instead of one"
)

func explainSyntax(line []byte, fault *jsonfile.Fault) string {
	marked := slices.Concat(line[:fault.Offset], []byte{0}, line[fault.Offset:])
	for _, slip := range syntaxSlips {
		if regexp.MustCompile(slip.pattern).Match(marked) {
			return slip.message
		}
	}
	return "this is not JSON: " + fault.Message
}

// CutShort reports whether the line is JSON as far as it goes, as one that a crash cut off is.
func CutShort(fault *jsonfile.Fault) bool { return fault.Message == endsTooSoon }

// Column returns a fault's column in its line, in characters from 1.
func Column(line []byte, fault *jsonfile.Fault) int { return utf8.RuneCount(line[:fault.Offset]) + 1 }

// Find returns the index of the name that v is. noun says what the names are.
func Find(v jsonfile.Value, noun string, names []string) (int, *jsonfile.Fault) {
	if !v.StartsWith('"') {
		return 0, v.Faultf("the %s must be a name in quotes, not %s", noun, v)
	}
	if i := v.Index(names); i >= 0 {
		return i, nil
	}
	switch lower := strings.ToLower(string(v.Unquoted())); {
	case len(names) == 0:
		return 0, v.Faultf("unknown %s %s; this op has none", noun, v)
	case slices.Contains(names, lower):
		return 0, v.Faultf("%s must be in lower case: write %q", v, lower)
	}
	return 0, v.Faultf("unknown %s %s; %s", noun, v, suggest.Hint(v.String(), names))
}

// Fields puts each value of an object into values, at the index of its key among
// keys. It does so for the good keys even if it returns a fault.
func Fields(object jsonfile.Value, noun string, keys []string, values []jsonfile.Value) (fault *jsonfile.Fault) {
	key, repeated := object.Fields(keys, values)
	if repeated {
		fault = key.Faultf("%s appears twice", key)
	} else if key.Present() {
		_, fault = Find(key, noun, keys)
	}
	return fault
}

// Number reads a JSON number, or "NaN", "Inf" or "-Inf". Messages say that the
// field called name must be of the given kind, such as "a number".
func Number(v jsonfile.Value, name, kind string) (float64, *jsonfile.Fault) {
	if !v.StartsWith('"') {
		x, err := strconv.ParseFloat(string(v.Text), 64)
		switch {
		case math.IsInf(x, 0):
			return 0, v.Faultf("%s is too large for a double: %s", v, nonFiniteSpelling)
		case v.StartsWith('n'): // what many JSON libraries write for NaN
			return 0, v.Faultf("%q cannot be null: %s", name, nonFiniteSpelling)
		case err != nil:
			return 0, v.Faultf("%q must be %s, not %s", name, kind, v)
		}
		return x, nil
	}
	word := string(v.Unquoted())
	if i := slices.Index([]string{"NaN", "Inf", "-Inf"}, word); i >= 0 {
		return [...]float64{math.NaN(), math.Inf(1), math.Inf(-1)}[i], nil
	}
	if lower := strings.ToLower(word); strings.Contains(lower, "nan") || strings.Contains(lower, "inf") {
		return 0, v.Faultf("%s is misspelt: %s", v, nonFiniteSpelling)
	}
	return 0, v.Faultf("%q must be %s without quotes, not %s", name, kind, v)
}

// IsVersion reports whether v is the given number, written as 1 or as 1.0.
func IsVersion(v jsonfile.Value, version int) bool {
	x, err := strconv.ParseFloat(string(v.Text), 64)
	return err == nil && x == float64(version)
}
