package deep

import (
	"fmt"
	"maps"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/latebrake-tools/modelcheck/internal/values/collection"
)

func newShape(t reflect.Type, name string) (*Shape, error) {
	return (&builder{shapes: map[reflect.Type]*Shape{}}).add(t, name)
}

var shared sync.Map // of reflect.Type to *Shape

// ShapeOf returns the shape of t, or an error with the path to a part that is not supported. It is quick the second time.
func ShapeOf(t reflect.Type) (*Shape, error) {
	if found, known := shared.Load(t); known {
		return found.(*Shape), nil
	}
	sh, err := newShape(t, t.String())
	if err == nil {
		shared.Store(t, sh)
	}
	return sh, err
}

// Held returns the shape of t, which an interface under sh holds.
func (sh *Shape) Held(t reflect.Type) (*Shape, error) {
	b := sh.builder
	if found, known := b.held.Load(t); known {
		return found.(*Shape), nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	held, err := b.add(t, t.String())
	if err == nil && held.Effects {
		err = fmt.Errorf("%v has an effect in it, which only a field outside any interface can be", t)
	}
	if err != nil {
		return nil, err
	}
	if held.Maps {
		b.heldMaps.Store(true)
	}
	if held.name == "" {
		held.name = collection.TypeName(t)
	}
	b.held.Store(t, held)
	return held, nil
}

// Admit returns why an interface in a state cannot hold a value of the given type.
func (t *Type[S]) Admit(held reflect.Type) error {
	_, err := t.Root.Held(held)
	return err
}

// held is [Shape.Held] for the interface v, which is not nil and has passed [Type.Validate].
func (sh *Shape) held(v reflect.Value) *Shape {
	held, err := sh.Held(v.Elem().Type())
	if err != nil {
		panic(err)
	}
	return held
}

// A builder makes one shape for each type under a root. It edits none that it has handed out.
type builder struct {
	mu     sync.Mutex
	shapes map[reflect.Type]*Shape
	// keys and lists are those of the types that are being added.
	keys, lists []named

	held     sync.Map // of reflect.Type to *Shape
	heldMaps atomic.Bool
}

type named struct {
	*Shape
	path string
}

// add builds t and all that it has inside, or nothing.
func (b *builder) add(t reflect.Type, path string) (sh *Shape, err error) {
	before := maps.Clone(b.shapes)
	defer func() {
		if b.keys, b.lists = nil, nil; err != nil {
			b.shapes = before
		}
	}()
	sh, err = b.build(t, path)
	for i := 0; i < len(b.lists) && err == nil; i++ { // last, since an element may hold the type around it
		l := b.lists[i].list
		l.item, err = b.build(l.Elem, b.lists[i].path+"[]")
	}
	if err != nil {
		return nil, err
	}
	b.propagate()
	for _, key := range b.keys {
		if key.Effects || key.editable {
			return nil, fmt.Errorf("%s has a key with a pointer or an effect in it, which has no lasting identity; use a plain value as the key", key.path)
		}
	}
	for _, l := range b.lists {
		if l.list.item.Effects || l.list.item.editable {
			return nil, fmt.Errorf("%s has elements with a pointer or an effect in them; %s", l.path, collection.Cure)
		}
	}
	if b.shapes[timeZone] != nil {
		_ = time.Local.String() // loads the zone, or a copy of it would act as UTC
	}
	return sh, nil
}

func (b *builder) build(t reflect.Type, path string) (sh *Shape, err error) {
	if sh, ok := b.shapes[t]; ok {
		if sh.open {
			sh.recursive = true
		}
		return sh, nil
	}
	if what := unsupported(t); what != "" {
		return nil, fmt.Errorf("%s is %s", path, what)
	}
	sh = &Shape{Type: t, open: true, builder: b}
	b.shapes[t] = sh
	if described, isList := collection.TypeOf(t); isList {
		sh.collections = true
		sh.list, b.lists = &list{Type: described}, append(b.lists, named{sh, path})
	}
	switch t.Kind() {
	case reflect.Struct:
		err = b.buildFields(sh, path)
	case reflect.Array:
		sh.Elem, err = b.build(t.Elem(), path+"[]")
		if err == nil {
			sh.Flat, sh.exact = sh.Elem.Flat, sh.Elem.exact
		}
	case reflect.Interface:
		sh.Interfaces = true
	case reflect.Slice:
		sh.editable = true
		sh.Elem, err = b.build(t.Elem(), path+"[]")
	case reflect.Pointer:
		sh.editable, sh.Pointers = true, t.Elem() != timeZone
		sh.Elem, err = b.build(t.Elem(), path)
	case reflect.Map:
		sh.editable, sh.Maps = true, true
		sh.Key, err = b.build(t.Key(), path+"[key]")
		if err == nil {
			b.keys = append(b.keys, named{sh.Key, path})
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
		show, innerPath := f.Tag.Get("show"), path+"."+f.Name
		if _, isList := collection.TypeOf(f.Type); isList {
			innerPath = path
		}
		inner, err := b.build(f.Type, innerPath)
		if err != nil {
			return err
		}
		sh.Fields = append(sh.Fields, Field{inner, f.Name, "." + f.Name, i, tagged, f.Anonymous, show, f.Tag.Get("lasting") == "no"})
		sh.Effects = sh.Effects || tagged
		flat, exact = flat && inner.Flat, exact && (inner.exact || tagged && inner.Flat)
	}
	sh.Flat, sh.exact = flat, exact
	return nil
}

// propagate gives each shape the marks of those inside it. It runs to a fixed
// point because types may refer to each other.
func (b *builder) propagate() {
	marks := func(sh *Shape) [7]*bool {
		return [...]*bool{&sh.Effects, &sh.Maps, &sh.Pointers, &sh.Interfaces, &sh.editable, &sh.recursive, &sh.collections}
	}
	for changed := true; changed; {
		changed = false
		inherit := func(outer, inner *Shape) {
			for i := 0; inner != nil && i < len(marks(inner)); i++ {
				if *marks(inner)[i] && !*marks(outer)[i] {
					changed, *marks(outer)[i] = true, true
				}
			}
		}
		for _, sh := range b.shapes {
			inherit(sh, sh.Elem)
			inherit(sh, sh.Key)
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
		return "a channel, which a state cannot hold; use a model.Queue of the messages in flight"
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
