package conform

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/files/jsonline"
)

// format is the version of the line format. A line may state it.
const format = 1

// A line is a call or an answer, cut into its top-level parts, any of which may be absent.
type line struct {
	jsonline.Line
	rule, op, in, out, unsupported jsonfile.Value
}

var lineKeys = []string{"rule", "op", "in", "out", "unsupported", "format"}

func parseLine(text []byte, notAnObject string) line {
	l := jsonline.Parse(text, notAnObject)
	var parts [6]jsonfile.Value
	l.Fields(l.Whole, "key", lineKeys, parts[:])
	l.CheckVersion(parts[5], "line", format)
	return line{l, parts[0], parts[1], parts[2], parts[3], parts[4]}
}

// values reads "in" or "out", which must have exactly the given fields.
func (l *line) values(object jsonfile.Value, noun string, fields []Field) []Value {
	names, parts := make([]string, 0, 10), make([]jsonfile.Value, 0, 10) // on the stack, as a rule
	for _, f := range fields {
		names, parts = append(names, f.Name), append(parts, jsonfile.Value{})
	}
	switch {
	case !object.Present():
		object = l.Whole
	case !object.StartsWith('{'):
		l.Failf(object, "the %ss must be an object, {...}, not %s", noun, object)
	default:
		l.Fields(object, noun, names, parts)
	}
	values := make([]Value, len(fields))
	for i, part := range parts {
		if !part.Present() {
			l.Failf(object, "the %s %q is missing", noun, names[i])
		}
		values[i] = l.value(part, &fields[i])
	}
	return values
}

func (l *line) value(v jsonfile.Value, f *Field) Value {
	hint := ""
	switch f.zero.(type) {
	case bool:
		switch string(v.Text) { // a C++ bit-field is written as a number
		case "true", "1":
			return true
		case "false", "0":
			return false
		}
	case int32:
		x, err := strconv.ParseFloat(string(v.Text), 64)
		if err == nil && x == math.Trunc(x) && x >= math.MinInt32 && x <= math.MaxInt32 {
			return int32(x)
		}
	case float64:
		return l.Number(v, f.Name, f.typeName)
	case string:
		if v.StartsWith('"') {
			return string(v.Unquoted())
		}
	default:
		x, size := doubles(f.zero)
		if n := l.vector(v, f, x[:size]); n == size {
			return fromDoubles(x, size)
		} else if n > size {
			hint = "; a decimal comma makes two numbers of one"
		}
	}
	l.Failf(v, "%q must be %s, not %s%s", f.Name, f.typeName, v, hint)
	return f.zero
}

// vector fills x from v, if that is a list, and returns the list's length.
func (l *line) vector(v jsonfile.Value, f *Field, x []float64) (n int) {
	if !v.StartsWith('[') {
		return 0
	}
	for item := range v.Elements() {
		if n < len(x) {
			x[n] = l.Number(item, f.Name, f.typeName)
		}
		n++
	}
	return n
}

// JSON writes a call as one line, without its end. A call that is not answered has no "out".
func (c Call) JSON(r *Rule) json.RawMessage {
	op := r.Op(c.Op)
	text := appendObject([]byte(`{"rule":"`+r.Name+`","op":"`+c.Op+`","in":`), op.In, c.In)
	if c.Out != nil {
		text = appendObject(append(text, `,"out":`...), op.Out, c.Out)
	}
	return append(text, '}')
}

func appendObject(text []byte, fields []Field, values []Value) []byte {
	text = append(text, '{')
	for i, f := range fields {
		if i > 0 {
			text = append(text, ',')
		}
		text = appendValue(append(text, `"`+f.Name+`":`...), values[i])
	}
	return append(text, '}')
}

func appendValue(text []byte, v Value) []byte {
	x, n := doubles(v)
	switch n {
	case 0:
		plain, _ := json.Marshal(v) // a flag, a count or a name cannot fail
		return append(text, plain...)
	case 1:
		return appendDouble(text, x[0])
	}
	text = appendDouble(append(text, '['), x[0])
	for _, element := range x[1:n] {
		text = appendDouble(append(text, ','), element)
	}
	return append(text, ']')
}

// appendDouble writes the shortest digits that read back as x. They always have
// a point or an exponent, so that no language takes them for an integer.
func appendDouble(text []byte, x float64) []byte {
	switch size := math.Abs(x); {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return strconv.AppendQuote(text, strings.TrimPrefix(fmt.Sprint(x), "+")) // "NaN", "Inf" or "-Inf"
	case size >= 1e17 || size < 1e-6 && size > 0:
		return strconv.AppendFloat(text, x, 'e', -1, 64)
	case x == math.Trunc(x):
		return strconv.AppendFloat(text, x, 'f', 1, 64)
	}
	return strconv.AppendFloat(text, x, 'f', -1, 64)
}
