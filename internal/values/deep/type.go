// Package deep treats a state as a value: it validates, copies, compares and
// shows any supported Go type by reflection, unexported fields included.
//
// Supported are booleans, integers, floats, strings, and structs, arrays,
// slices, maps and pointers made of those. Map order, capacity, nil against
// empty, and whether two pointers share a target make no difference. Every NaN
// equals every other; 0.0 and -0.0 differ, because a model can tell them apart.
// Blank fields count as padding.
package deep

import (
	"fmt"
	"reflect"
	"time"
)

// A Type does the package's work for states of type S. It is safe for
// concurrent use.
type Type[S any] struct {
	Root      *Shape
	recursive bool // only such a type can hold a cycle
	pointers  bool
}

// A Shape is what the package needs to know of one Go type.
type Shape struct {
	Type      reflect.Type
	Fields    []Field // of a struct, without blank ones
	Key, Elem *Shape
	Flat      bool // assignment copies it
	exact     bool // flat, and == compares it by value once its effects are cleared
	Effects   bool // a field somewhere inside is tagged as an effect
	Maps      bool // it is a map, or one is somewhere inside
	open      bool // still being built
}

// A Field is one field of a struct.
type Field struct {
	*Shape
	Name     string
	step     string // "." + Name
	index    int
	Effect   bool
	embedded bool
	fleeting bool // see [Type.AppendLasting]
}

// For returns the Type of S, or an error that names the path to a part of S
// that cannot be in a state.
func For[S any]() (*Type[S], error) {
	b := builder{shapes: map[reflect.Type]*Shape{}}
	root, err := b.build(reflect.TypeFor[S](), rootName[S]())
	if err != nil {
		return nil, err
	}
	b.propagate()
	for _, key := range b.keys {
		if key.Effects || !key.Flat {
			return nil, fmt.Errorf("%s has a key with a pointer or an effect in it, which has no lasting identity; use a plain value as the key", key.path)
		}
	}
	if b.shapes[timeZone] != nil {
		_ = time.Local.String() // loads the zone, or a copy of it would act as UTC
	}
	return &Type[S]{Root: root, recursive: b.recursive, pointers: b.pointers}, nil
}

var timeZone = reflect.TypeFor[time.Location]()

// Flat reports whether assignment copies an S: it has no slice, map or pointer.
func (t *Type[S]) Flat() bool { return t.Root.Flat }

// Comparable reports whether == agrees with [Type.Equal] on states whose effects
// are cleared: S is flat and has no floats outside its effects.
func (t *Type[S]) Comparable() bool { return t.Root.exact }

// HasPointers reports whether S can hold a pointer.
func (t *Type[S]) HasPointers() bool { return t.pointers }

// HasMaps reports whether S can hold a map.
func (t *Type[S]) HasMaps() bool { return t.Root.Maps }

// HasEffects reports whether S has a field tagged `model:"effect"` at any depth.
func (t *Type[S]) HasEffects() bool { return t.Root.Effects }

func rootName[S any]() string {
	if t := reflect.TypeFor[S](); t.PkgPath() != "" {
		return t.Name()
	}
	return "state"
}

type builder struct {
	shapes    map[reflect.Type]*Shape
	keys      []mapKey
	recursive bool
	pointers  bool
}

type mapKey struct {
	*Shape
	path string
}

func (b *builder) build(t reflect.Type, path string) (sh *Shape, err error) {
	if sh, ok := b.shapes[t]; ok {
		b.recursive = b.recursive || sh.open
		return sh, nil
	}
	if what := unsupported(t); what != "" {
		return nil, fmt.Errorf("%s is %s", path, what)
	}
	sh = &Shape{Type: t, open: true}
	b.shapes[t] = sh
	switch t.Kind() {
	case reflect.Struct:
		err = b.buildFields(sh, path)
	case reflect.Array:
		sh.Elem, err = b.build(t.Elem(), path+"[]")
		if err == nil {
			sh.Flat, sh.exact = sh.Elem.Flat, sh.Elem.exact
		}
	case reflect.Slice:
		sh.Elem, err = b.build(t.Elem(), path+"[]")
	case reflect.Pointer:
		b.pointers = b.pointers || t.Elem() != timeZone
		sh.Elem, err = b.build(t.Elem(), path)
	case reflect.Map:
		sh.Maps = true
		sh.Key, err = b.build(t.Key(), path+"[key]")
		if err == nil {
			b.keys = append(b.keys, mapKey{sh.Key, path})
			sh.Elem, err = b.build(t.Elem(), path+"[]")
		}
	case reflect.Float32, reflect.Float64:
		sh.Flat = true
	default:
		sh.Flat, sh.exact = true, true
	}
	sh.open = false
	return sh, err
}

func (b *builder) buildFields(sh *Shape, path string) error {
	flat, exact := true, sh.Type.Comparable()
	for i := range sh.Type.NumField() {
		f := sh.Type.Field(i)
		if f.Name == "_" {
			continue
		}
		tag, tagged := f.Tag.Lookup("model")
		if tagged && tag != "effect" {
			return fmt.Errorf("%s.%s has the tag model:%q; the only one is model:\"effect\"", path, f.Name, tag)
		}
		inner, err := b.build(f.Type, path+"."+f.Name)
		if err != nil {
			return err
		}
		sh.Fields = append(sh.Fields, Field{inner, f.Name, "." + f.Name, i, tagged, f.Anonymous, f.Tag.Get("lasting") == "no"})
		sh.Effects = sh.Effects || tagged
		flat, exact = flat && inner.Flat, exact && (inner.exact || tagged && inner.Flat)
	}
	sh.Flat, sh.exact = flat, exact
	return nil
}

// propagate marks each shape that holds an effect or a map. It runs to a fixed
// point because types may refer to each other.
func (b *builder) propagate() {
	for changed := true; changed; {
		changed = false
		inherit := func(outer, inner *Shape) {
			changed = changed || inner.Effects && !outer.Effects || inner.Maps && !outer.Maps
			outer.Effects, outer.Maps = outer.Effects || inner.Effects, outer.Maps || inner.Maps
		}
		for _, sh := range b.shapes {
			if sh.Elem != nil {
				inherit(sh, sh.Elem)
			}
			for _, f := range sh.Fields {
				inherit(sh, f.Shape)
			}
		}
	}
}

// unsupported says what t is and what to use instead, or nothing if a state may hold it.
func unsupported(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Func:
		return "a func, which a state cannot hold; store a name or a number that selects it"
	case reflect.Chan:
		return "a channel, which a state cannot hold; use a slice of the messages in flight"
	case reflect.Interface:
		return "an interface, which a state cannot hold; use a struct with a field that tells the cases apart"
	case reflect.UnsafePointer:
		return "an unsafe.Pointer, which a state cannot hold; use a typed pointer or an index"
	case reflect.Complex64, reflect.Complex128:
		return "a complex number, which a state cannot hold; use two floats"
	}
	if t.PkgPath() == "unique" {
		return "a unique.Handle, which means nothing once copied; store the value itself"
	}
	return ""
}

// Of returns the field of the addressable struct v, settable even if unexported.
func (f Field) Of(v reflect.Value) reflect.Value {
	inner := v.Field(f.index)
	if inner.CanSet() {
		return inner
	}
	return reflect.NewAt(f.Type, inner.Addr().UnsafePointer()).Elem()
}

// Addressable returns a shallow copy of v that can be edited.
func Addressable(v reflect.Value) reflect.Value {
	held := reflect.New(v.Type()).Elem()
	held.Set(v)
	return held
}
