package export

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/model"
)

// A shape is the Apalache type of all the values seen in one place of a trace.
type shape struct {
	kind     model.ValueKind // NoValue until something other than nil is seen
	optional bool            // nil was seen
	mixed    bool            // values of different types were seen
	keys     []model.Value   // of a record
	names    []string        // for those keys
	// parts are a list's element, a map's key and value, or a record's fields.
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
		s.item(i).widen(item)
		if v.Kind == model.MapValue {
			s.parts[0].widen(v.Keys[i])
		}
	}
}

var notInIdentifier = regexp.MustCompile(`^[0-9]|[^A-Za-z0-9_]`)

func (s *shape) initFrom(v model.Value) {
	s.kind = v.Kind
	switch v.Kind {
	case model.ListValue:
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

// item returns the shape of a value's Items[i].
func (s *shape) item(i int) *shape {
	if s.kind == model.RecordValue {
		return &s.parts[i]
	}
	return &s.parts[len(s.parts)-1]
}

func (s *shape) typeName() string {
	if s.optional {
		return "(None({}) | Some(" + s.plainTypeName() + "))"
	}
	return s.plainTypeName()
}

func (s *shape) plainTypeName() string {
	switch {
	case s.mixed:
		return "Str"
	case s.kind == model.BoolValue:
		return "Bool"
	case s.kind == model.IntValue:
		return "Int"
	case s.kind == model.ListValue:
		return "Seq(" + s.parts[0].typeName() + ")"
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
func (s *shape) encode(v model.Value) any {
	switch {
	case v.Kind == model.NoValue:
		return map[string]any{"tag": "None", "value": struct{}{}}
	case s.optional:
		return map[string]any{"tag": "Some", "value": s.encodePlain(v)}
	}
	return s.encodePlain(v)
}

func (s *shape) encodePlain(v model.Value) any {
	if s.mixed {
		return v.String()
	}
	items := make([]any, len(v.Items))
	for i, item := range v.Items {
		items[i] = s.item(i).encode(item)
	}
	switch v.Kind {
	case model.BoolValue:
		return v.Bool
	case model.IntValue, model.UintValue:
		return map[string]string{"#bigint": v.String()}
	case model.TextValue:
		if utf8.ValidString(v.Text) {
			return v.Text
		}
	case model.ListValue:
		return items
	case model.MapValue:
		for i, key := range v.Keys {
			items[i] = []any{s.parts[0].encode(key), items[i]}
		}
		return map[string]any{"#map": items}
	case model.RecordValue:
		record := map[string]any{}
		for i, name := range s.names {
			record[name] = items[i]
		}
		return record
	}
	return v.String()
}
