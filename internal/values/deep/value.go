package deep

import (
	"cmp"
	"fmt"
	"go/token"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/values/collection"
	"github.com/latebrake-tools/modelcheck/model"
)

// Value returns s, effects included, as a [model.Value]. A type with a String
// method shows as that text.
func (t *Type[S]) Value(s *S) (model.Value, error) {
	if err := t.Validate(s); err != nil {
		return model.Value{}, err
	}
	return t.Root.value(reflect.ValueOf(s).Elem(), true), nil
}

// Value is [Type.Value] for the valid, addressable v.
func (sh *Shape) Value(v reflect.Value) model.Value { return sh.value(v, true) }

// Structure is [Shape.Value] for a program to read: a struct that shows as text, but has an exported field,
// gives its fields instead, and so do the structs among those.
func (sh *Shape) Structure(v reflect.Value) model.Value {
	if sh.embedsCollection() || !sh.namesItself() || !slices.ContainsFunc(sh.Fields, func(f Field) bool { return token.IsExported(f.Name) }) {
		return sh.Value(v)
	}
	record := model.Value{Kind: model.RecordValue}
	for _, f := range sh.Fields {
		record.Keys, record.Items = append(record.Keys, model.Text(f.Name)), append(record.Items, f.Structure(f.Of(v)))
	}
	return record
}

var stringer = reflect.TypeFor[fmt.Stringer]()

// namesItself reports whether sh shows as the result of its String method. A
// type with effects inside does not, since those are shown apart. Nor does a
// struct that may have the method from one embedded field, and so hide the others.
func (sh *Shape) namesItself() bool {
	borrows := len(sh.Fields) > 1 && slices.ContainsFunc(sh.Fields, func(f Field) bool {
		return f.embedded && (f.Type.Implements(stringer) || reflect.PointerTo(f.Type).Implements(stringer))
	})
	return !sh.Effects && !borrows && !sh.isCollection() && reflect.PointerTo(sh.Type).Implements(stringer)
}

// text calls v's String method, and reports false if that panics.
func text(v reflect.Value) (s string, ok bool) {
	defer func() { ok = recover() == nil }()
	return v.Addr().Interface().(fmt.Stringer).String(), true
}

// value converts the addressable v. Records leave out their effects unless
// withEffects is set.
func (sh *Shape) value(v reflect.Value, withEffects bool) model.Value {
	if sh.namesItself() {
		// Package fmt prints the addresses in a collection whose String it cannot call, as in an unexported field.
		// An address has a zero byte, which %q and %#v escape.
		s, ok := text(v)
		if sh.embedsCollection() {
			if inner, _ := text(sh.Fields[0].Of(v)); s == inner { // the method is the collection's own
				return sh.Fields[0].Value(sh.Fields[0].Of(v))
			}
		}
		if ok && !((sh.collections || sh.Interfaces) && (strings.Contains(s, "\x00") || strings.Contains(s, `\x00`))) {
			return model.Text(s)
		}
	}
	if sh.isCollection() {
		return sh.Fields[0].collectionValue(v)
	}
	switch v.Kind() {
	case reflect.Interface:
		return sh.heldValue(v)
	case reflect.Struct:
		record := model.Value{Kind: model.RecordValue}
		for _, f := range sh.Fields {
			if withEffects || !f.Effect {
				record.Keys = append(record.Keys, model.Text(f.Name))
				record.Items = append(record.Items, f.value(f.Of(v), withEffects))
			}
		}
		return record
	case reflect.Array, reflect.Slice:
		list := model.List()
		for i := range v.Len() {
			list.Items = append(list.Items, sh.Elem.value(v.Index(i), withEffects))
		}
		return list
	case reflect.Pointer:
		if v.IsNil() {
			return model.Value{}
		}
		return sh.Elem.value(v.Elem(), withEffects)
	case reflect.Map:
		return sh.mapValue(v, withEffects)
	}
	return scalar(v)
}

// isCollection reports whether sh is a model.Set, Bag, Queue or Map, or a type defined as one with no String method.
func (sh *Shape) isCollection() bool {
	return len(sh.Fields) == 1 && sh.Fields[0].list != nil &&
		(sh.Type.PkgPath() == modelPackage || !reflect.PointerTo(sh.Type).Implements(stringer))
}

func (sh *Shape) embedsCollection() bool {
	return len(sh.Fields) == 1 && sh.Fields[0].embedded && sh.Fields[0].isCollection() && sh.Fields[0].Type.Implements(stringer)
}

var modelPackage = reflect.TypeFor[model.Value]().PkgPath()

// collectionValue converts the collection whose only field is f.
func (f Field) collectionValue(whole reflect.Value) model.Value {
	v := model.Value{Kind: collectionKinds[f.show]}
	for _, e := range collection.Elements(whole.Field(f.index).String()) {
		item, shape := Addressable(f.list.Value(e)), f.list.item // a String method could edit it
		if v.Kind == model.MapValue {
			key, value := shape.Fields[0], shape.Fields[1]
			v.Keys, v.Items = append(v.Keys, key.Value(key.Of(item))), append(v.Items, value.Value(value.Of(item)))
		} else {
			v.Items = append(v.Items, shape.Value(item))
		}
	}
	return v
}

var collectionKinds = map[string]model.ValueKind{"set": model.SetValue, "bag": model.BagValue, "list": model.ListValue, "map": model.MapValue}

// heldValue shows what the interface v holds as a record of one field, named after its type.
// A string, a bool, an int and a type with a String method need no such name.
func (sh *Shape) heldValue(v reflect.Value) model.Value {
	if v.IsNil() {
		return model.Value{}
	}
	held, t := sh.held(v), v.Elem().Type()
	value, name := held.Value(Addressable(v.Elem())), t.Name()
	if t.Kind() == reflect.Pointer {
		name = t.Elem().Name()
	}
	if held.namesItself() || t.PkgPath() == "" && slices.Contains([]string{"string", "bool", "int"}, t.Name()) {
		return value
	}
	name, _, _ = strings.Cut(name, "[") // type arguments come with their import paths
	return model.Value{Kind: model.RecordValue, Keys: []model.Value{model.Text(cmp.Or(name, t.String()))}, Items: []model.Value{value}}
}

func scalar(v reflect.Value) model.Value {
	switch {
	case v.Kind() == reflect.Bool:
		return model.Bool(v.Bool())
	case v.Kind() == reflect.String:
		return model.Text(v.String())
	case v.Kind() == reflect.Float32:
		// Keep the digits that were written: 0.1, not 0.10000000149011612.
		f, _ := strconv.ParseFloat(strconv.FormatFloat(v.Float(), 'g', -1, 32), 64)
		return model.Float(f)
	case v.CanFloat():
		return model.Float(v.Float())
	case v.CanInt():
		return model.Int(v.Int())
	}
	return model.Uint(v.Uint())
}

func (sh *Shape) mapValue(v reflect.Value, withEffects bool) model.Value {
	var pairs []model.Value
	for _, e := range sh.entries(v) {
		pairs = append(pairs, model.List(e.key, sh.Elem.value(e.item, withEffects)))
	}
	// Keys that show alike, such as NaNs, are put in order by their items.
	slices.SortFunc(pairs, compare)
	m := model.Value{Kind: model.MapValue}
	for _, pair := range pairs {
		m.Keys, m.Items = append(m.Keys, pair.Items[0]), append(m.Items, pair.Items[1])
	}
	return m
}

type entry struct {
	key  model.Value
	item reflect.Value // an addressable copy
}

// entries returns the entries of the map v, sorted by key.
func (sh *Shape) entries(v reflect.Value) []entry {
	var all []entry
	for it := v.MapRange(); it.Next(); {
		all = append(all, entry{sh.Key.value(Addressable(it.Key()), true), Addressable(it.Value())})
	}
	slices.SortFunc(all, func(a, b entry) int { return compare(a.key, b.key) })
	return all
}

func compare(a, b model.Value) int {
	if a.Kind == b.Kind && a.Bool != b.Bool {
		return cmp.Compare(a.String(), b.String())
	}
	return cmp.Or(
		cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Int, b.Int), cmp.Compare(a.Uint, b.Uint),
		cmp.Compare(a.Float, b.Float), cmp.Compare(a.Text, b.Text),
		slices.CompareFunc(a.Keys, b.Keys, compare), slices.CompareFunc(a.Items, b.Items, compare),
	)
}
