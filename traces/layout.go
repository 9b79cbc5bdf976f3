package traces

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/model"
)

// checkLayout finds the first unknown key, repeated key or value of the wrong
// type in a well-formed file. encoding/json would pass over the second, accept
// the first in another letter case, and give no place for either.
func checkLayout(data []byte) error {
	l := layout{json.NewDecoder(bytes.NewReader(data)), map[reflect.Type]map[string]reflect.Type{}}
	return l.check(reflect.TypeFor[saved](), "the trace")
}

type layout struct {
	*json.Decoder
	keys map[reflect.Type]map[string]reflect.Type
}

// check reads the next value, which is called name and must fit t.
func (l layout) check(t reflect.Type, name string) error {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	isRecord := t.Kind() == reflect.Struct && t != reflect.TypeFor[model.Value]()
	if !isRecord && t.Kind() != reflect.Slice {
		return l.checkLeaf(t, name)
	}
	token, err := l.Token()
	switch {
	case err != nil || token == nil:
		return err
	case isRecord && token == json.Delim('{'):
		err = l.checkMembers(t)
	case isRecord:
		return errorAt(l.InputOffset(), "%s must be an object", name)
	case token == json.Delim('['):
		for err == nil && l.More() {
			err = l.check(t.Elem(), "an item of "+name)
		}
	default:
		return errorAt(l.InputOffset(), "%s must be an array", name)
	}
	if err == nil {
		_, err = l.Token()
	}
	return err
}

func (l layout) checkLeaf(t reflect.Type, name string) error {
	err := l.Decode(reflect.New(t).Interface())
	if err == nil {
		return nil
	}
	want := map[reflect.Kind]string{reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.String: "a string"}
	if want, ok := want[t.Kind()]; ok {
		return errorAt(l.InputOffset(), "%s must be %s", name, want)
	}
	return errorAt(l.InputOffset(), "%s cannot be read: %v", name, err)
}

func (l layout) checkMembers(t reflect.Type) error {
	keys, seen := l.keysOf(t), map[string]bool{}
	for l.More() {
		token, err := l.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		if keys[key] == nil {
			return errorAt(l.InputOffset(), "unknown key %q; the keys here are %s", key, strings.Join(slices.Sorted(maps.Keys(keys)), ", "))
		}
		if seen[key] {
			return errorAt(l.InputOffset(), "the key %q appears twice", key)
		}
		seen[key] = true
		if err := l.check(keys[key], `"`+key+`"`); err != nil {
			return err
		}
	}
	return nil
}

func (l layout) keysOf(t reflect.Type) map[string]reflect.Type {
	if l.keys[t] == nil {
		l.keys[t] = map[string]reflect.Type{}
		for _, f := range reflect.VisibleFields(t) {
			if key, _, _ := strings.Cut(f.Tag.Get("json"), ","); key != "" && key != "-" {
				l.keys[t][key] = f.Type
			}
		}
	}
	return l.keys[t]
}
