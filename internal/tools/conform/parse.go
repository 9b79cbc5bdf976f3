package conform

import (
	"math"
	"slices"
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
func (e envelope) request(s Suite) (*Rule, Call, *jsonfile.Fault) {
	if !e.rule.Present() || !e.op.Present() {
		return nil, Call{}, e.whole.Faultf(`a call needs both "rule" and "op"`)
	}
	i, f := jsonline.Find(e.rule, "rule", s.Names)
	if f != nil {
		return nil, Call{}, f
	}
	r := s.Rules[i]
	if i, f = jsonline.Find(e.op, "op", r.opNames); f != nil {
		return nil, Call{}, f
	}
	in, f := e.inputs(r.Ops[i])
	return r, Call{Op: r.Ops[i].Name, In: in}, f
}

func (e envelope) inputs(o *Op) ([]Value, *jsonfile.Fault) {
	return e.values(e.in, "input", o.In, o.inNames)
}

func (e envelope) outputs(o *Op) ([]Value, *jsonfile.Fault) {
	return e.values(e.out, "output", o.Out, o.outNames)
}

// values reads "in" or "out", which must have exactly the given fields.
func (e envelope) values(p jsonfile.Value, noun string, fields []Field, names []string) ([]Value, *jsonfile.Fault) {
	parts := slices.Grow(make([]jsonfile.Value, 0, 10), len(fields))[:len(fields)] // on the stack, as a rule
	switch {
	case !p.Present():
		p = e.whole
	case !p.StartsWith('{'):
		return nil, p.Faultf("the %ss must be an object, {...}, not %s", noun, p)
	default:
		if f := jsonline.Fields(p, noun, names, parts); f != nil {
			return nil, f
		}
	}
	values := make([]Value, len(fields))
	for i, field := range fields {
		if !parts[i].Present() {
			return nil, p.Faultf("the %s %q is missing", noun, field.Name)
		}
		var f *jsonfile.Fault
		if values[i], f = readValue(parts[i], field); f != nil {
			return nil, f
		}
	}
	return values, nil
}

var kindNames = [...]string{
	FlagKind: "true or false", CountKind: "a whole number that fits in 32 bits", NumberKind: "a number",
	PairKind: "a list of 2 numbers", TripleKind: "a list of 3 numbers", NameKind: "a name in quotes",
}

func readValue(p jsonfile.Value, f Field) (Value, *jsonfile.Fault) {
	switch f.Kind {
	case FlagKind:
		if p.StartsWith('t') || p.StartsWith('f') {
			return Flag(p.StartsWith('t')), nil
		}
	case CountKind:
		x, err := strconv.ParseFloat(string(p.Text), 64)
		if err == nil && x == math.Trunc(x) && x >= math.MinInt32 && x <= math.MaxInt32 {
			return Count(int32(x)), nil
		}
	case NumberKind:
		x, problem := jsonline.Number(p, f.Name, kindNames[f.Kind])
		return Number(x), problem
	case NameKind:
		if p.StartsWith('"') {
			return Name(string(p.Unquoted())), nil
		}
	default:
		return readVector(p, f)
	}
	return Value{}, wrongKind(p, f)
}

func wrongKind(p jsonfile.Value, f Field) *jsonfile.Fault {
	return p.Faultf("%q must be %s, not %s", f.Name, kindNames[f.Kind], p)
}

func readVector(p jsonfile.Value, f Field) (v Value, problem *jsonfile.Fault) {
	if !p.StartsWith('[') {
		return v, wrongKind(p, f)
	}
	n := 0
	for item := range p.Elements() {
		if n == f.Kind.Size() {
			return v, p.Faultf("%s; a decimal comma makes two numbers of one", wrongKind(p, f).Message)
		}
		if v.Numbers[n], problem = jsonline.Number(item, f.Name, kindNames[f.Kind]); problem != nil {
			return v, problem
		}
		n++
	}
	if n < f.Kind.Size() {
		return v, wrongKind(p, f)
	}
	return v, nil
}
