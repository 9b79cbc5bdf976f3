package deep

import (
	"bytes"
	"encoding/binary"
	"math"
	"reflect"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/values/collection"
)

// Equal reports whether a and b are the same by value, effects included. The
// only error is that of [Type.Validate].
func (t *Type[S]) Equal(a, b *S) (bool, error) {
	if t.Root.exact && !t.Root.Effects {
		return any(*a) == any(*b), nil
	}
	keyA, err := t.AppendKey(nil, a)
	if err != nil {
		return false, err
	}
	keyB, err := t.AppendKey(make([]byte, 0, len(keyA)), b)
	return bytes.Equal(keyA, keyB), err
}

// AppendKey appends to b bytes that are the same for two states exactly when
// they are [Type.Equal], for use as the key of a map.
func (t *Type[S]) AppendKey(b []byte, s *S) ([]byte, error) {
	if err := t.Validate(s); err != nil {
		return b, err
	}
	return t.Root.AppendKey(b, reflect.ValueOf(s).Elem()), nil
}

// AppendLasting is [Type.AppendKey] for a stored state, without the fields that are tagged
// `lasting:"no"` in it or in its structs. Their values mean nothing outside one process.
// whole reports that all of those are zero.
func (t *Type[S]) AppendLasting(b []byte, s *S) (_ []byte, whole bool) {
	whole = true
	b = t.Root.appendLasting(b, reflect.ValueOf(s).Elem(), &whole)
	return b, whole
}

func (sh *Shape) appendLasting(b []byte, v reflect.Value, whole *bool) []byte {
	if v.Kind() != reflect.Struct {
		return sh.AppendKey(b, v)
	}
	for _, f := range sh.Fields {
		if f.fleeting {
			*whole = *whole && v.Field(f.index).IsZero()
		} else {
			b = f.appendLasting(b, v.Field(f.index), whole)
		}
	}
	return b
}

// AppendKey is [Type.AppendKey] for a value that is valid.
func (sh *Shape) AppendKey(b []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.Bool:
		if v.Bool() {
			return append(b, 1)
		}
		return append(b, 0)
	case reflect.Float32, reflect.Float64:
		f := v.Float()
		if math.IsNaN(f) {
			f = math.NaN()
		}
		return binary.BigEndian.AppendUint64(b, math.Float64bits(f))
	case reflect.Interface:
		if v.IsNil() {
			return append(b, 0)
		}
		held := sh.held(v)
		return held.AppendKey(append(b, held.name...), v.Elem())
	case reflect.String:
		if sh.list != nil {
			elements := collection.Elements(v.String())
			b = binary.AppendUvarint(b, uint64(len(elements)))
			for _, e := range elements {
				b = sh.list.item.AppendKey(b, sh.list.Value(e))
			}
			return b
		}
		return append(binary.AppendUvarint(b, uint64(v.Len())), v.String()...)
	case reflect.Struct:
		for _, f := range sh.Fields {
			b = f.AppendKey(b, v.Field(f.index))
		}
		return b
	case reflect.Array, reflect.Slice:
		b = binary.AppendUvarint(b, uint64(v.Len()))
		for i := range v.Len() {
			b = sh.Elem.AppendKey(b, v.Index(i))
		}
		return b
	case reflect.Pointer:
		if v.IsNil() {
			return append(b, 0)
		}
		return sh.Elem.AppendKey(append(b, 1), v.Elem())
	case reflect.Map:
		entries := make([][]byte, 0, v.Len())
		for it := v.MapRange(); it.Next(); {
			entries = append(entries, sh.Elem.AppendKey(sh.Key.AppendKey(nil, it.Key()), it.Value()))
		}
		slices.SortFunc(entries, bytes.Compare)
		return append(binary.AppendUvarint(b, uint64(len(entries))), bytes.Join(entries, nil)...)
	}
	if v.CanInt() {
		return binary.AppendVarint(b, v.Int())
	}
	return binary.AppendUvarint(b, v.Uint())
}
