package deep

import (
	"reflect"
	"slices"

	"github.com/latebrake-tools/modelcheck/model"
)

// Fields returns a view of each field of S by its Go name, with dots for nested
// structs; an S that is no struct is one field, "state". Effects that lie inside
// an array, slice, map or pointer NAME are gathered in a field "NAME.effects",
// a map from their paths to their values. Get must not be given a cyclic state.
func (t *Type[S]) Fields() []model.Field[S] {
	if t.Root.Type.Kind() != reflect.Struct || t.Root.isCollection() {
		return t.leaf(t.Root, nil, "state", false)
	}
	return t.fieldsOf(t.Root, nil, "", false)
}

func (t *Type[S]) fieldsOf(sh *Shape, route []Field, prefix string, effect bool) []model.Field[S] {
	var all []model.Field[S]
	for _, f := range sh.Fields {
		route, effect := append(slices.Clip(route), f), effect || f.Effect
		switch {
		case f.Type.Kind() != reflect.Struct || f.namesItself() || f.isCollection():
			all = append(all, t.leaf(f.Shape, route, prefix+f.Name, effect)...)
		case promotes(sh, f):
			all = append(all, t.fieldsOf(f.Shape, route, prefix, effect)...)
		default:
			all = append(all, t.fieldsOf(f.Shape, route, prefix+f.Name+".", effect)...)
		}
	}
	return all
}

// promotes reports whether Go code can reach every field of f directly from outer.
func promotes(outer *Shape, f Field) bool {
	if !f.embedded {
		return false
	}
	for _, inner := range reflect.VisibleFields(f.Type) {
		if seen, ok := outer.Type.FieldByName(inner.Name); !ok || seen.Index[0] != f.index || len(seen.Index) == 1 {
			return false
		}
	}
	return true
}

func (t *Type[S]) leaf(sh *Shape, route []Field, name string, effect bool) []model.Field[S] {
	reach := func(s *S) reflect.Value {
		v := reflect.ValueOf(s).Elem()
		for _, f := range route {
			v = f.Of(v)
		}
		return v
	}
	fields := []model.Field[S]{{
		FieldInfo: model.FieldInfo{Name: name, Effect: effect, Quiet: len(route) > 0 && route[len(route)-1].show == "quiet"},
		Get:       func(s *S) model.Value { return sh.value(reach(s), effect) },
	}}
	if effect || !sh.Effects {
		return fields
	}
	return append(fields, model.Field[S]{
		FieldInfo: model.FieldInfo{Name: name + ".effects", Effect: true},
		Get: func(s *S) model.Value {
			found := model.Value{Kind: model.MapValue}
			sh.gatherEffects(reach(s), name, &found)
			return found
		},
	})
}

// gatherEffects adds to found each effect under v that is not zero.
func (sh *Shape) gatherEffects(v reflect.Value, path string, found *model.Value) {
	if !sh.Effects {
		return
	}
	for part := range sh.Parts(v) {
		if !part.Effect {
			part.gatherEffects(part.Value, path+part.Step(), found)
		} else if !part.isZero(part.Value) {
			found.Keys = append(found.Keys, model.Text(path+part.Step()))
			found.Items = append(found.Items, part.value(part.Value, true))
		}
	}
}

func (sh *Shape) isZero(v reflect.Value) bool {
	return slices.Equal(sh.AppendKey(nil, v), sh.AppendKey(nil, reflect.Zero(sh.Type)))
}
