package conform

import (
	"math"
	"strconv"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/files/jsonline"
)

// format is the version of the line format. A line may state it.
const format = 1

const notACall = `this is no call: each line must be one JSON object, {"rule":...,"op":...,"in":{...},"out":{...}}`

// envelope is a line cut into its top-level parts, any of which may be absent.
type envelope struct {
	whole, rule, op, in, out, unsupported jsonfile.Value
}

var envelopeKeys = []string{"rule", "op", "in", "out", "unsupported", "format"}

func openEnvelope(line []byte) (envelope, *jsonfile.Fault) {
	whole, f := jsonline.Object(line, notACall)
	if f != nil {
		return envelope{}, f
	}
	var parts [6]jsonfile.Value
	f = jsonline.Fields(whole, "key", envelopeKeys, parts[:])
	if version := parts[5]; version.Present() && !jsonline.IsVersion(version, format) {
		f = version.Faultf("the line is in format %s, and this version of modelcheck reads format %d", version, format)
	}
	return envelope{whole, parts[0], parts[1], parts[2], parts[3], parts[4]}, f
}

// request reads the rule, the op and the inputs.
func (e envelope) request() (*rule, call, *jsonfile.Fault) {
	if !e.rule.Present() || !e.op.Present() {
		return nil, call{}, e.whole.Faultf(`a call needs both "rule" and "op"`)
	}
	i, f := jsonline.Find(e.rule, "rule", RuleNames())
	if f != nil {
		return nil, call{}, f
	}
	r := allRules[i]
	if i, f = jsonline.Find(e.op, "op", namesOf(r.ops, func(o *op) string { return o.name })); f != nil {
		return nil, call{}, f
	}
	in, f := e.values(e.in, "input", r.ops[i].in)
	return r, call{op: r.ops[i].name, in: in}, f
}

// values reads "in" or "out", which must have exactly the given fields.
func (e envelope) values(p jsonfile.Value, noun string, fields []field) ([]value, *jsonfile.Fault) {
	var parts [mostFields]jsonfile.Value
	switch {
	case !p.Present():
		p = e.whole
	case !p.StartsWith('{'):
		return nil, p.Faultf("the %ss must be an object, {...}, not %s", noun, p)
	default:
		if f := jsonline.Fields(p, noun, namesOf(fields, func(f field) string { return f.name }), parts[:]); f != nil {
			return nil, f
		}
	}
	values := make([]value, len(fields))
	for i, field := range fields {
		if !parts[i].Present() {
			return nil, p.Faultf("the %s %q is missing", noun, field.name)
		}
		var f *jsonfile.Fault
		if values[i], f = readValue(parts[i], field); f != nil {
			return nil, f
		}
	}
	return values, nil
}

var kindNames = [...]string{
	aFlag: "true or false", aCount: "a whole number that fits in 32 bits", aNumber: "a number",
	aPair: "a list of 2 numbers", aTriple: "a list of 3 numbers", aName: "a name in quotes",
}

func readValue(p jsonfile.Value, f field) (value, *jsonfile.Fault) {
	switch f.kind {
	case aFlag:
		if p.StartsWith('t') || p.StartsWith('f') {
			return flag(p.StartsWith('t')), nil
		}
	case aCount:
		x, err := strconv.ParseFloat(string(p.Text), 64)
		if err == nil && x == math.Trunc(x) && x >= math.MinInt32 && x <= math.MaxInt32 {
			return count(int32(x)), nil
		}
	case aNumber:
		x, problem := jsonline.Number(p, f.name, kindNames[f.kind])
		return number(x), problem
	case aName:
		if p.StartsWith('"') {
			return name(string(p.Unquoted())), nil
		}
	default:
		return readVector(p, f)
	}
	return value{}, wrongKind(p, f)
}

func wrongKind(p jsonfile.Value, f field) *jsonfile.Fault {
	return p.Faultf("%q must be %s, not %s", f.name, kindNames[f.kind], p)
}

func readVector(p jsonfile.Value, f field) (v value, problem *jsonfile.Fault) {
	if !p.StartsWith('[') {
		return v, wrongKind(p, f)
	}
	n := 0
	for item := range p.Elements() {
		if n == f.kind.size() {
			return v, p.Faultf("%s; a decimal comma makes two numbers of one", wrongKind(p, f).Message)
		}
		if v.numbers[n], problem = jsonline.Number(item, f.name, kindNames[f.kind]); problem != nil {
			return v, problem
		}
		n++
	}
	if n < f.kind.size() {
		return v, wrongKind(p, f)
	}
	return v, nil
}
