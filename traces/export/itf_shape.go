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
	none     bool            // the text "none" was seen, which is nil beside values of another type
	mixed    bool            // values of different types were seen
	// variant: records of one field were seen, whose names differ. That is how an interface shows.
	variant bool
	keys    []model.Value // of a record
	names   []string      // for those keys
	// parts are the element of a list or a set, a map's key and value, or a record's fields.
	parts []shape
}

// widen makes s cover v too.
func (s *shape) widen(v model.Value) {
	if v.Kind == model.NoValue {
		s.optional = true
		return
	}
	if isNone(v) {
		s.none = true
		return
	}
	v = countsOfBag(v)
	if v.Kind == model.UintValue {
		v = model.Int(0) // Apalache's integers have no bounds
	}
	if s.kind == model.NoValue {
		s.initFrom(v)
	}
	if v.Kind == model.RecordValue && s.kind == v.Kind && len(v.Keys) == 1 && (s.variant || len(s.keys) == 1) {
		if !slices.ContainsFunc(s.keys, v.Keys[0].Equal) {
			s.variant, s.keys, s.parts = true, append(slices.Clip(s.keys), v.Keys[0]), append(s.parts, shape{})
			s.nameKeys()
		}
		s.parts[slices.IndexFunc(s.keys, v.Keys[0].Equal)].widen(v.Items[0])
		return
	}
	if v.Kind != s.kind || s.variant || v.Kind == model.RecordValue && !slices.EqualFunc(v.Keys, s.keys, model.Value.Equal) {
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

// isNone reports whether v is how a machine file shows an optional that has no value.
func isNone(v model.Value) bool { return v.Kind == model.TextValue && v.Text == "none" }

// noneIsNil reports whether s has "none" among values of one type, which is not text.
func (s shape) noneIsNil() bool {
	return s.none && !s.mixed && s.kind != model.NoValue && s.kind != model.TextValue
}

// countsOfBag turns a bag into a map to its counts, as TLA+ has it, and leaves any other value alone.
func countsOfBag(v model.Value) model.Value {
	if v.Kind != model.BagValue {
		return v
	}
	counts, places := model.Value{Kind: model.MapValue}, map[string]int{}
	for _, item := range v.Items {
		i, known := places[item.String()]
		if !known {
			i, counts.Keys, counts.Items = len(counts.Keys), append(counts.Keys, item), append(counts.Items, model.Int(0))
			places[item.String()] = i
		}
		counts.Items[i].Int++
	}
	return counts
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
		s.nameKeys()
	}
}

func (s *shape) nameKeys() {
	taken := map[string]bool{"tag": true} // which would make a record a variant
	s.names = nil
	for _, key := range s.keys {
		s.names = append(s.names, freeName(notInIdentifier.ReplaceAllString(key.Text, "_"), taken))
	}
}

func (s shape) typeName() string {
	switch {
	case s.optional || s.noneIsNil():
		s.optional, s.none = false, false
		return "(None({}) | Some(" + s.typeName() + "))"
	case s.mixed:
	case s.variant:
		cases := make([]string, len(s.names))
		for i, name := range s.names {
			cases[i] = name + "(" + s.parts[i].typeName() + ")"
		}
		return "(" + strings.Join(cases, " | ") + ")"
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
	switch v = countsOfBag(v); {
	case v.Kind == model.NoValue, isNone(v) && s.noneIsNil():
		return map[string]any{"tag": "None", "value": struct{}{}}
	case s.optional || s.noneIsNil():
		s.optional, s.none = false, false
		return map[string]any{"tag": "Some", "value": s.encode(v)}
	case s.mixed:
	case s.variant:
		i := slices.IndexFunc(s.keys, v.Keys[0].Equal)
		return map[string]any{"tag": s.names[i], "value": s.parts[i].encode(v.Items[0])}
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
