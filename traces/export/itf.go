package export

import (
	"bufio"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// actionVariable is where Quint's model-based testing tools look for the action.
const actionVariable = "mbt::actionTaken"

// ITF writes t in the Informal Trace Format of Apalache and Quint.
//
// The variable mbt::actionTaken names the step that led to each state, and is
// "init" in the first. In a lasso the last state repeats the one at index loop,
// so that the action which closes the cycle is kept; if loop is the last index,
// the run stands still there.
//
// ITF has no floats and no null. Floats, and values whose type varies, are
// written as strings; a value that is sometimes nil is a variant, Some or None.
// An effect that the trace never sets has no known type and is left out.
func ITF(w io.Writer, t *traces.Trace) error {
	shapes := make([]shape, len(t.Fields))
	for _, values := range t.States() {
		for i, v := range values {
			shapes[i].widen(v)
		}
	}
	var names []string
	fieldOf, types, taken := map[string]int{}, map[string]string{actionVariable: "Str"}, map[string]bool{actionVariable: true}
	for i, field := range t.Fields {
		if !field.Effect || shapes[i].kind != model.NoValue {
			name := freeName(field.Name, taken)
			names, fieldOf[name], types[name] = append(names, name), i, shapes[i].typeName()
		}
	}
	head := struct {
		Meta map[string]any `json:"#meta"`
		Vars []string       `json:"vars"`
		Loop *int           `json:"loop,omitempty"`
	}{
		Meta: map[string]any{
			"format": "ITF", "format-description": "https://apalache-mc.org/docs/adr/015adr-trace.html",
			"source": t.Model, "description": strings.TrimSpace(title(t) + ". " + t.Summary), "varTypes": types,
		},
		Vars: append(names, actionVariable),
		Loop: t.Loop,
	}
	data, err := json.MarshalIndent(head, "", "  ")
	if err != nil {
		return err
	}

	// Every state is written in full, so one at a time.
	out := bufio.NewWriter(w)
	out.Write(escape.JSON(data[:len(data)-len("\n}")]))
	separator := ",\n  \"states\": [\n    "
	for i, values := range t.States() {
		state := map[string]any{"#meta": map[string]int{"index": i}, actionVariable: "init"}
		if i > 0 {
			state[actionVariable] = t.Steps[i-1].Action
		}
		for name, field := range fieldOf {
			state[name] = shapes[field].encode(values[field])
		}
		if data, err = json.Marshal(state); err != nil {
			return err
		}
		out.WriteString(separator)
		out.Write(escape.JSON(data))
		separator = ",\n    "
	}
	out.WriteString("\n  ]\n}\n")
	return out.Flush()
}

// freeName returns name, changed if it is taken or if readers would drop it.
func freeName(name string, taken map[string]bool) string {
	if name == "" || name[0] == '#' || strings.HasPrefix(name, "__") {
		name = "field" + name
	}
	for taken[name] {
		name += "_"
	}
	taken[name] = true
	return name
}

// A shape is the Apalache type of all the values seen in one place of a trace.
type shape struct {
	kind     model.ValueKind // NoValue until something other than nil is seen
	optional bool            // nil was seen
	mixed    bool            // values of different types were seen
	keys     []model.Value   // of a record
	names    []string        // for those keys
	// parts are the element of a list or a set, a map's key and value, or a record's fields.
	parts []shape
}

// widen makes s cover v too.
func (s *shape) widen(v model.Value) {
	if v.Kind == model.NoValue {
		s.optional = true
		return
	}
	if v.Kind == model.UintValue {
		v = model.Int(0) // Apalache's integers have no bounds
	}
	if s.kind == model.NoValue {
		s.initFrom(v)
	}
	if v.Kind != s.kind || v.Kind == model.RecordValue && !slices.EqualFunc(v.Keys, s.keys, model.Value.Equal) {
		s.mixed = true
	}
	if s.mixed {
		return
	}
	for i, item := range v.Items {
		switch v.Kind {
		case model.MapValue:
			s.parts[0].widen(v.Keys[i])
			s.parts[1].widen(item)
		case model.RecordValue:
			s.parts[i].widen(item)
		default:
			s.parts[0].widen(item)
		}
	}
}

var notInIdentifier = regexp.MustCompile(`^[0-9]|[^A-Za-z0-9_]`)

func (s *shape) initFrom(v model.Value) {
	s.kind = v.Kind
	switch v.Kind {
	case model.ListValue, model.SetValue:
		s.parts = make([]shape, 1)
	case model.MapValue:
		s.parts = make([]shape, 2)
	case model.RecordValue:
		s.keys, s.parts = v.Keys, make([]shape, len(v.Keys))
		taken := map[string]bool{"tag": true} // which would make the record a variant
		for _, key := range v.Keys {
			s.names = append(s.names, freeName(notInIdentifier.ReplaceAllString(key.Text, "_"), taken))
		}
	}
}

func (s shape) typeName() string {
	switch {
	case s.optional:
		s.optional = false
		return "(None({}) | Some(" + s.typeName() + "))"
	case s.mixed:
	case s.kind == model.BoolValue:
		return "Bool"
	case s.kind == model.IntValue:
		return "Int"
	case s.kind == model.ListValue:
		return "Seq(" + s.parts[0].typeName() + ")"
	case s.kind == model.SetValue:
		return "Set(" + s.parts[0].typeName() + ")"
	case s.kind == model.MapValue:
		return "(" + s.parts[0].typeName() + " -> " + s.parts[1].typeName() + ")"
	case s.kind == model.RecordValue:
		fields := make([]string, len(s.names))
		for i, name := range s.names {
			fields[i] = name + ": " + s.parts[i].typeName()
		}
		return "{" + strings.Join(fields, ", ") + "}"
	}
	return "Str"
}

// encode returns v, which s covers, as encoding/json must be given it.
func (s shape) encode(v model.Value) any {
	switch {
	case v.Kind == model.NoValue:
		return map[string]any{"tag": "None", "value": struct{}{}}
	case s.optional:
		s.optional = false
		return map[string]any{"tag": "Some", "value": s.encode(v)}
	case s.mixed:
	case s.kind == model.BoolValue:
		return v.Bool
	case s.kind == model.IntValue:
		return map[string]string{"#bigint": v.String()}
	case s.kind == model.TextValue && utf8.ValidString(v.Text):
		return v.Text
	case s.kind == model.ListValue || s.kind == model.SetValue:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = s.parts[0].encode(item)
		}
		if s.kind == model.SetValue {
			return map[string]any{"#set": items}
		}
		return items
	case s.kind == model.MapValue:
		pairs := make([][2]any, len(v.Keys))
		for i, key := range v.Keys {
			pairs[i] = [2]any{s.parts[0].encode(key), s.parts[1].encode(v.Items[i])}
		}
		return map[string]any{"#map": pairs}
	case s.kind == model.RecordValue:
		record := map[string]any{}
		for i, name := range s.names {
			record[name] = s.parts[i].encode(v.Items[i])
		}
		return record
	}
	return v.String()
}
