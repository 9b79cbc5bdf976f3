package conform

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/suggest"
)

// format is the version of the line format. A line may state it.
const format = 1

// envelope is a line cut into its top-level parts, any of which may be absent.
type envelope struct {
	whole, rule, op, in, out, unsupported piece
}

var envelopeKeys = []field{{name: "rule"}, {name: "op"}, {name: "in"}, {name: "out"}, {name: "unsupported"}, {name: "format"}}

func openEnvelope(line []byte) (envelope, *fault) {
	whole, f := object(line)
	if f != nil {
		return envelope{}, f
	}
	var parts [6]piece
	f = whole.members(envelopeKeys, parts[:], "key")
	if version := parts[5]; version.present() && string(version.text) != strconv.Itoa(format) {
		f = version.faultf("the line is in format %s, and this version of modelcheck reads format %d", version, format)
	}
	return envelope{whole, parts[0], parts[1], parts[2], parts[3], parts[4]}, f
}

// members puts each value of an object at the index of its key among fields.
func (p piece) members(fields []field, values []piece, noun string) *fault {
	index := -1 // of the key whose value comes next
	for item := range p.items() {
		if index >= 0 {
			values[index], index = item, -1
			continue
		}
		var f *fault
		if index, f = lookUp(item, noun, fields, func(f field) string { return f.name }); f != nil {
			return f
		}
		if values[index].present() {
			return item.faultf("%s appears twice", item)
		}
	}
	return nil
}

// lookUp returns the index of the item that a string names.
func lookUp[T any](p piece, noun string, items []T, nameOf func(T) string) (int, *fault) {
	if !p.startsWith('"') {
		return 0, p.faultf("the %s must be a name in quotes, not %s", noun, p)
	}
	word := p.unquoted()
	if i := slices.IndexFunc(items, func(item T) bool { return nameOf(item) == string(word) }); i >= 0 {
		return i, nil
	}
	names := namesOf(items, nameOf)
	switch lower := strings.ToLower(string(word)); {
	case len(names) == 0:
		return 0, p.faultf("unknown %s %s; this op has none", noun, p)
	case slices.Contains(names, lower):
		return 0, p.faultf("%s must be in lower case: write %q", p, lower)
	}
	return 0, p.faultf("unknown %s %s; %s", noun, p, suggest.Hint(p.String(), names))
}

// request reads the rule, the op and the inputs.
func (e envelope) request() (*rule, call, *fault) {
	if !e.rule.present() || !e.op.present() {
		return nil, call{}, e.whole.faultf(`a call needs both "rule" and "op"`)
	}
	i, f := lookUp(e.rule, "rule", allRules, func(r *rule) string { return r.name })
	if f != nil {
		return nil, call{}, f
	}
	r := allRules[i]
	if i, f = lookUp(e.op, "op", r.ops, func(o *op) string { return o.name }); f != nil {
		return nil, call{}, f
	}
	in, f := e.values(e.in, "input", r.ops[i].in)
	return r, call{op: r.ops[i].name, in: in}, f
}

// values reads "in" or "out", which must have exactly the given fields.
func (e envelope) values(p piece, noun string, fields []field) ([]value, *fault) {
	var parts [mostFields]piece
	switch {
	case !p.present():
		p = e.whole
	case !p.startsWith('{'):
		return nil, p.faultf("the %ss must be an object, {...}, not %s", noun, p)
	default:
		if f := p.members(fields, parts[:], noun); f != nil {
			return nil, f
		}
	}
	values := make([]value, len(fields))
	for i, field := range fields {
		if !parts[i].present() {
			return nil, p.faultf("the %s %q is missing", noun, field.name)
		}
		var f *fault
		if values[i], f = parts[i].value(field); f != nil {
			return nil, f
		}
	}
	return values, nil
}

var kindNames = [...]string{
	aFlag: "true or false", aCount: "a whole number that fits in 32 bits", aNumber: "a number",
	aPair: "a list of 2 numbers", aTriple: "a list of 3 numbers", aName: "a name in quotes",
}

func (p piece) value(f field) (value, *fault) {
	switch f.kind {
	case aFlag:
		if p.startsWith('t') || p.startsWith('f') {
			return flag(p.startsWith('t')), nil
		}
	case aCount:
		x, err := strconv.ParseFloat(string(p.text), 64)
		if err == nil && x == math.Trunc(x) && x >= math.MinInt32 && x <= math.MaxInt32 {
			return count(int32(x)), nil
		}
	case aNumber:
		x, problem := p.number(f)
		return number(x), problem
	case aName:
		if p.startsWith('"') {
			return name(string(p.unquoted())), nil
		}
	default:
		return p.vector(f)
	}
	return value{}, p.wrongKind(f)
}

func (p piece) wrongKind(f field) *fault {
	return p.faultf("%q must be %s, not %s", f.name, kindNames[f.kind], p)
}

func (p piece) vector(f field) (v value, problem *fault) {
	if !p.startsWith('[') {
		return v, p.wrongKind(f)
	}
	n := 0
	for item := range p.items() {
		if n == f.kind.size() {
			return v, p.faultf("%s; a decimal comma makes two numbers of one", p.wrongKind(f).message)
		}
		if v.numbers[n], problem = item.number(f); problem != nil {
			return v, problem
		}
		n++
	}
	if n < f.kind.size() {
		return v, p.wrongKind(f)
	}
	return v, nil
}

func (p piece) number(f field) (float64, *fault) {
	if !p.startsWith('"') {
		x, err := strconv.ParseFloat(string(p.text), 64)
		switch {
		case math.IsInf(x, 0):
			return 0, p.faultf("%s is too large for a double: %s", p, nonFiniteSpelling)
		case p.startsWith('n'): // what many JSON libraries write for NaN
			return 0, p.faultf("%q cannot be null: %s", f.name, nonFiniteSpelling)
		case err != nil:
			return 0, p.wrongKind(f)
		}
		return x, nil
	}
	word := string(p.unquoted())
	if i := slices.Index([]string{"NaN", "Inf", "-Inf"}, word); i >= 0 {
		return nonFinite[i], nil
	}
	if lower := strings.ToLower(word); strings.Contains(lower, "nan") || strings.Contains(lower, "inf") {
		return 0, p.faultf("%s is misspelt: %s", p, nonFiniteSpelling)
	}
	return 0, p.faultf("%q must be %s without quotes, not %s", f.name, kindNames[f.kind], p)
}
