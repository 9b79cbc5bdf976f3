package traces

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/model"
)

// A layout checks JSON against the Go types of a trace, whose keys it caches.
// encoding/json would pass over a repeated key, accept a key in another letter
// case, and give no place for either.
type layout map[reflect.Type]objectLayout

// An objectLayout is a struct's keys in order, and the type under each.
type objectLayout struct {
	keys  []string
	types map[string]reflect.Type
}

var scalarNames = map[reflect.Kind]string{reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.String: "a string"}

// check finds the first unknown key, repeated key or value of the wrong type
// in v, which is called name and must fit t.
func (l layout) check(v jsonfile.Value, t reflect.Type, name string) *jsonfile.Fault {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	isObject := t.Kind() == reflect.Struct && t != reflect.TypeFor[model.Value]()
	switch {
	case v.StartsWith('n'):
		return nil
	case isObject && v.StartsWith('{'):
		return l.checkMembers(v, l.of(t))
	case isObject:
		return v.Faultf("%s must be an object", name)
	case t.Kind() != reflect.Slice:
		return checkLeaf(v, t, name)
	case !v.StartsWith('['):
		return v.Faultf("%s must be an array", name)
	}
	for item := range v.Elements() {
		if fault := l.check(item, t.Elem(), "an item of "+name); fault != nil {
			return fault
		}
	}
	return nil
}

func checkLeaf(v jsonfile.Value, t reflect.Type, name string) *jsonfile.Fault {
	err := json.Unmarshal(v.Text, reflect.New(t).Interface())
	if err == nil {
		return nil
	}
	end := jsonfile.Value{Offset: v.Offset + len(v.Text)}
	if want, ok := scalarNames[t.Kind()]; ok {
		return end.Faultf("%s must be %s", name, want)
	}
	return end.Faultf("%s cannot be read: %v", name, err)
}

func (l layout) checkMembers(v jsonfile.Value, object objectLayout) *jsonfile.Fault {
	bad, repeated := v.Fields(object.keys, make([]jsonfile.Value, len(object.keys)))
	for key, value := range v.Members() {
		name := string(key.Unquoted())
		switch {
		case key.Offset == bad.Offset && repeated:
			return key.Faultf("the key %q appears twice", name)
		case key.Offset == bad.Offset:
			return key.Faultf("unknown key %q; the keys here are %s", name, strings.Join(object.keys, ", "))
		}
		if fault := l.check(value, object.types[name], `"`+name+`"`); fault != nil {
			return fault
		}
	}
	return nil
}

func (l layout) of(t reflect.Type) objectLayout {
	if _, ok := l[t]; !ok {
		types := map[string]reflect.Type{}
		for _, f := range reflect.VisibleFields(t) {
			if key, _, _ := strings.Cut(f.Tag.Get("json"), ","); key != "" && key != "-" {
				types[key] = f.Type
			}
		}
		l[t] = objectLayout{slices.Sorted(maps.Keys(types)), types}
	}
	return l[t]
}
