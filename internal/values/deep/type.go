// Package deep treats a state as a value: it validates, copies, compares and
// shows any supported Go type by reflection, unexported fields included.
//
// Supported are booleans, integers, floats, strings, and structs, arrays, slices, maps,
// pointers, interfaces and the collections of package model, made of those. Map order, capacity, nil against
// empty, and whether two pointers share a target make no difference. Every NaN
// equals every other; 0.0 and -0.0 differ, because a model can tell them apart.
// Blank fields count as padding.
package deep

import (
	"reflect"
	"time"

	"github.com/latebrake-tools/modelcheck/internal/values/collection"
)

// A Type does the package's work for states of type S. It is safe for
// concurrent use.
type Type[S any] struct {
	Root *Shape
}

// A Shape is what the package needs to know of one Go type.
type Shape struct {
	Type      reflect.Type
	Fields    []Field // of a struct, without blank ones
	Key, Elem *Shape
	Flat      bool // assignment copies it
	exact     bool // flat, and == compares it by value once its effects are cleared
	Effects   bool // a field somewhere inside is tagged as an effect
	// Each of these says that it is one, or that its type has one somewhere inside. What an
	// interface holds is known only from a value; see [Shape.Held].
	Maps, Pointers, Interfaces bool
	editable                   bool // a slice, a map or a pointer
	collections                bool
	recursive                  bool // a type that contains itself

	list    *list  // if it is the inside of a collection
	name    string // if an interface has held it; see [collection.TypeName]
	open    bool   // still being built
	builder *builder
}

// A list is a [collection.List].
type list struct {
	collection.Type
	item *Shape
}

// A Field is one field of a struct.
type Field struct {
	*Shape
	Name     string
	step     string // "." + Name
	index    int
	Effect   bool
	embedded bool
	show     string // for a collection's only field: "set", "bag", "list" or "map"; for any other, "quiet"
	fleeting bool   // see [Type.AppendLasting]
}

// For returns the Type of S, or an error that names the path to a part of S
// that cannot be in a state.
func For[S any]() (*Type[S], error) {
	root, err := newShape(reflect.TypeFor[S](), rootName[S]())
	if err != nil {
		return nil, err
	}
	return &Type[S]{Root: root}, nil
}

var timeZone = reflect.TypeFor[time.Location]()

// Flat reports whether assignment copies an S: it has no slice, map, pointer or interface.
func (t *Type[S]) Flat() bool { return t.Root.Flat }

// Comparable reports whether == agrees with [Type.Equal] on states whose effects
// are cleared: S is flat and has no floats outside its effects.
func (t *Type[S]) Comparable() bool { return t.Root.exact }

// HasPointers reports whether S can hold a pointer.
func (t *Type[S]) HasPointers() bool { return t.Root.Pointers || t.Root.Interfaces }

// HasMaps reports whether S has a map, or t has seen an interface in it hold a type that has.
func (t *Type[S]) HasMaps() bool { return t.Root.Maps || t.Root.builder.heldMaps.Load() }

// HasEffects reports whether S has a field tagged `model:"effect"` at any depth.
func (t *Type[S]) HasEffects() bool { return t.Root.Effects }

func rootName[S any]() string {
	if t := reflect.TypeFor[S](); t.PkgPath() != "" {
		return t.Name()
	}
	return "state"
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
