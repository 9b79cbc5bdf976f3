package jsonline

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
)

// LookUp returns the index of the item that the string p names. noun says what
// the items are.
func LookUp[T any](p Value, noun string, items []T, nameOf func(T) string) (int, *Fault) {
	if !p.StartsWith('"') {
		return 0, p.Faultf("the %s must be a name in quotes, not %s", noun, p)
	}
	word := p.Unquoted()
	if i := slices.IndexFunc(items, func(item T) bool { return nameOf(item) == string(word) }); i >= 0 {
		return i, nil
	}
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = nameOf(item)
	}
	switch lower := strings.ToLower(string(word)); {
	case len(names) == 0:
		return 0, p.Faultf("unknown %s %s; this op has none", noun, p)
	case slices.Contains(names, lower):
		return 0, p.Faultf("%s must be in lower case: write %q", p, lower)
	}
	return 0, p.Faultf("unknown %s %s; %s", noun, p, suggest.Hint(p.String(), names))
}

// Number reads a JSON number, or "NaN", "Inf" or "-Inf". Messages say that the
// field called name must be of the given kind, such as "a number".
func (p Value) Number(name, kind string) (float64, *Fault) {
	if !p.StartsWith('"') {
		x, err := strconv.ParseFloat(string(p.Text), 64)
		switch {
		case math.IsInf(x, 0):
			return 0, p.Faultf("%s is too large for a double: %s", p, nonFiniteSpelling)
		case p.StartsWith('n'): // what many JSON libraries write for NaN
			return 0, p.Faultf("%q cannot be null: %s", name, nonFiniteSpelling)
		case err != nil:
			return 0, p.Faultf("%q must be %s, not %s", name, kind, p)
		}
		return x, nil
	}
	word := string(p.Unquoted())
	if i := slices.Index([]string{"NaN", "Inf", "-Inf"}, word); i >= 0 {
		return [...]float64{math.NaN(), math.Inf(1), math.Inf(-1)}[i], nil
	}
	if lower := strings.ToLower(word); strings.Contains(lower, "nan") || strings.Contains(lower, "inf") {
		return 0, p.Faultf("%s is misspelt: %s", p, nonFiniteSpelling)
	}
	return 0, p.Faultf("%q must be %s without quotes, not %s", name, kind, p)
}

// IsVersion reports whether p is the given number, written as 1 or as 1.0.
func (p Value) IsVersion(version int) bool {
	x, err := strconv.ParseFloat(string(p.Text), 64)
	return err == nil && x == float64(version)
}
