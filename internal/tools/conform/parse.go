package conform

import (
	"math"
	"strconv"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonline"
)

// format is the version of the line format. A line may state it.
const format = 1

const notACall = `this is no call: each line must be one JSON object, {"rule":...,"op":...,"in":{...},"out":{...}}`

// envelope is a line cut into its top-level parts, any of which may be absent.
type envelope struct {
	whole, rule, op, in, out, unsupported jsonline.Value
}

var envelopeKeys = []field{{name: "rule"}, {name: "op"}, {name: "in"}, {name: "out"}, {name: "unsupported"}, {name: "format"}}

func openEnvelope(line []byte) (envelope, *jsonline.Fault) {
	whole, f := jsonline.Object(line, notACall)
	if f != nil {
		return envelope{}, f
	}
	var parts [6]jsonline.Value
	f = members(whole, envelopeKeys, parts[:], "key")
	if version := parts[5]; version.Present() && !version.IsVersion(format) {
		f = version.Faultf("the line is in format %s, and this version of modelcheck reads format %d", version, format)
	}
	return envelope{whole, parts[0], parts[1], parts[2], parts[3], parts[4]}, f
}

// members puts each value of an object at the index of its key among fields.
func members(p jsonline.Value, fields []field, values []jsonline.Value, noun string) *jsonline.Fault {
	index := -1 // of the key whose value comes next
	for item := range p.Items() {
		if index >= 0 {
			values[index], index = item, -1
			continue
		}
		var f *jsonline.Fault
		if index, f = jsonline.LookUp(item, noun, fields, func(f field) string { return f.name }); f != nil {
			return f
		}
		if values[index].Present() {
			return item.Faultf("%s appears twice", item)
		}
	}
	return nil
}

// request reads the rule, the op and the inputs.
func (e envelope) request() (*rule, call, *jsonline.Fault) {
	if !e.rule.Present() || !e.op.Present() {
		return nil, call{}, e.whole.Faultf(`a call needs both "rule" and "op"`)
	}
	i, f := jsonline.LookUp(e.rule, "rule", allRules, func(r *rule) string { return r.name })
	if f != nil {
		return nil, call{}, f
	}
	r := allRules[i]
	if i, f = jsonline.LookUp(e.op, "op", r.ops, func(o *op) string { return o.name }); f != nil {
		return nil, call{}, f
	}
	in, f := e.values(e.in, "input", r.ops[i].in)
	return r, call{op: r.ops[i].name, in: in}, f
}

// values reads "in" or "out", which must have exactly the given fields.
func (e envelope) values(p jsonline.Value, noun string, fields []field) ([]value, *jsonline.Fault) {
	var parts [mostFields]jsonline.Value
	switch {
	case !p.Present():
		p = e.whole
	case !p.StartsWith('{'):
		return nil, p.Faultf("the %ss must be an object, {...}, not %s", noun, p)
	default:
		if f := members(p, fields, parts[:], noun); f != nil {
			return nil, f
		}
	}
	values := make([]value, len(fields))
	for i, field := range fields {
		if !parts[i].Present() {
			return nil, p.Faultf("the %s %q is missing", noun, field.name)
		}
		var f *jsonline.Fault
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

func readValue(p jsonline.Value, f field) (value, *jsonline.Fault) {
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
		x, problem := p.Number(f.name, kindNames[f.kind])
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

func wrongKind(p jsonline.Value, f field) *jsonline.Fault {
	return p.Faultf("%q must be %s, not %s", f.name, kindNames[f.kind], p)
}

func readVector(p jsonline.Value, f field) (v value, problem *jsonline.Fault) {
	if !p.StartsWith('[') {
		return v, wrongKind(p, f)
	}
	n := 0
	for item := range p.Items() {
		if n == f.kind.size() {
			return v, p.Faultf("%s; a decimal comma makes two numbers of one", wrongKind(p, f).Message)
		}
		if v.numbers[n], problem = item.Number(f.name, kindNames[f.kind]); problem != nil {
			return v, problem
		}
		n++
	}
	if n < f.kind.size() {
		return v, wrongKind(p, f)
	}
	return v, nil
}
