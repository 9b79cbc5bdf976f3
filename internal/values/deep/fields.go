package deep

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/latebrake-tools/modelcheck/model"
)

// Fields returns a view of each field of S by its Go name, with dots for nested
// structs; an S that is no struct is one field, "state". Effects that lie inside
// an array, slice, map or pointer NAME are gathered in a field "NAME.effects",
// a map from their paths to their values. Get must not be given a cyclic state.
func (t *Type[S]) Fields() []model.Field[S] {
	if t.root.typ.Kind() != reflect.Struct {
		return t.leaf(t.root, nil, "state", false)
	}
	return t.fieldsOf(t.root, nil, "", false)
}

func (t *Type[S]) fieldsOf(sh *shape, route []field, prefix string, effect bool) []model.Field[S] {
	var all []model.Field[S]
	for _, f := range sh.fields {
		route, effect := append(slices.Clip(route), f), effect || f.effect
		switch {
		case f.typ.Kind() != reflect.Struct || f.namesItself():
			all = append(all, t.leaf(f.shape, route, prefix+f.name, effect)...)
		case promotes(sh, f):
			all = append(all, t.fieldsOf(f.shape, route, prefix, effect)...)
		default:
			all = append(all, t.fieldsOf(f.shape, route, prefix+f.name+".", effect)...)
		}
	}
	return all
}

// promotes reports whether Go code can reach every field of f directly from outer.
func promotes(outer *shape, f field) bool {
	if !f.embedded {
		return false
	}
	for _, inner := range reflect.VisibleFields(f.typ) {
		if seen, ok := outer.typ.FieldByName(inner.Name); !ok || seen.Index[0] != f.index || len(seen.Index) == 1 {
			return false
		}
	}
	return true
}

func (t *Type[S]) leaf(sh *shape, route []field, name string, effect bool) []model.Field[S] {
	reach := func(s *S) reflect.Value {
		v := reflect.ValueOf(s).Elem()
		for _, f := range route {
			v = f.of(v)
		}
		return v
	}
	fields := []model.Field[S]{{
		FieldInfo: model.FieldInfo{Name: name, Effect: effect},
		Get:       func(s *S) model.Value { return sh.value(reach(s), effect) },
	}}
	if effect || !sh.effects {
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
func (sh *shape) gatherEffects(v reflect.Value, path string, found *model.Value) {
	if !sh.effects {
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for _, f := range sh.fields {
			if inner := f.of(v); !f.effect {
				f.gatherEffects(inner, path+"."+f.name, found)
			} else if !f.isZero(inner) {
				found.Keys = append(found.Keys, model.Text(path+"."+f.name))
				found.Items = append(found.Items, f.value(inner, true))
			}
		}
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			sh.elem.gatherEffects(v.Index(i), fmt.Sprintf("%s[%d]", path, i), found)
		}
	case reflect.Pointer:
		if !v.IsNil() {
			sh.elem.gatherEffects(v.Elem(), path, found)
		}
	case reflect.Map:
		for _, e := range sh.entries(v) {
			sh.elem.gatherEffects(e.item, path+"["+e.key.String()+"]", found)
		}
	}
}

func (sh *shape) isZero(v reflect.Value) bool {
	return slices.Equal(sh.appendKey(nil, v), sh.appendKey(nil, reflect.Zero(sh.typ)))
}
