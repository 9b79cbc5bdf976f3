package raw

import (
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/latebrake-tools/modelcheck/internal/values/collection"
)

// A layout lists the parts of a Go type that matter, with nested structs and
// arrays laid out flat. Padding and blank fields are in none of the lists.
type layout struct {
	typ             reflect.Type
	size            uintptr
	number          int // among the layouts of one state type
	stored, effects scalars
	refs            []ref
	// dense: every byte is a stored boolean or integer, so equal values are
	// equal memory.
	dense bool
	// shallow: assignment copies it, since its refs are strings and collections.
	// editable: one of them is a slice, a map or a pointer.
	shallow, editable bool
	signed            []span // the stored integers of several bytes that can be negative
}

type scalars struct {
	exact  []span // booleans and integers, joined where they touch
	floats []span
}

type span struct{ offset, size uintptr }

// A ref is a string, a collection, a slice, a map, a pointer or an interface inside a layout.
type ref struct {
	offset   uintptr
	effect   bool
	distinct bool // a set or a map of package model
	*refType
}

// A refType describes the type of a ref.
type refType struct {
	typ       reflect.Type
	kind      reflect.Kind
	number    int // among the refTypes of one state type
	key, elem *layout
	roster    *roster             // of a collection, whose kind is String
	variants  map[string]*variant // of an interface, by either name
}

// A catalog holds the layouts of a state type and of all that it refers to. The
// type must have passed deep.For. More are added as interfaces are seen to hold them.
type catalog struct {
	admit func(held reflect.Type) error
	bytes atomic.Int64 // of the dictionaries and the rosters

	mu       sync.Mutex
	layouts  map[reflect.Type]*layout
	refTypes map[reflect.Type]*refType
}

func (c *catalog) layoutOf(t reflect.Type) *layout {
	f := c.layouts[t]
	if f == nil {
		f = &layout{typ: t, size: t.Size(), number: len(c.layouts), shallow: true}
		c.layouts[t] = f
		c.addParts(f, t, 0, false)
		f.dense = f.size == 0 || len(f.stored.exact) == 1 && f.stored.exact[0].size == f.size
	}
	return f
}

func (c *catalog) addParts(f *layout, t reflect.Type, offset uintptr, effect bool) {
	switch kind := t.Kind(); {
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if field.Name != "_" {
				c.addParts(f, field.Type, offset+field.Offset, effect || field.Tag.Get("model") == "effect")
			}
			if _, isList := collection.TypeOf(field.Type); isList {
				f.refs[len(f.refs)-1].distinct = field.Tag.Get("show") == "set" || field.Tag.Get("show") == "map"
			}
		}
	case kind == reflect.Array:
		for i := range uintptr(t.Len()) {
			c.addParts(f, t.Elem(), offset+i*t.Elem().Size(), effect)
		}
	case kind == reflect.String || kind == reflect.Slice || kind == reflect.Map || kind == reflect.Pointer || kind == reflect.Interface:
		r := ref{offset: offset, effect: effect, refType: c.refTypeOf(t)}
		f.refs, f.shallow = append(f.refs, r), f.shallow && kind == reflect.String
		f.editable = f.editable || kind != reflect.String && kind != reflect.Interface
	case effect:
		f.effects.add(kind, span{offset, t.Size()})
	default:
		f.stored.add(kind, span{offset, t.Size()})
		if kind >= reflect.Int && kind <= reflect.Int64 && t.Size() > 1 {
			f.signed = append(f.signed, span{offset, t.Size()})
		}
	}
}

func (s *scalars) add(kind reflect.Kind, at span) {
	last := len(s.exact) - 1
	switch {
	case kind == reflect.Float32 || kind == reflect.Float64:
		s.floats = append(s.floats, at)
	case last >= 0 && s.exact[last].offset+s.exact[last].size == at.offset:
		s.exact[last].size += at.size
	default:
		s.exact = append(s.exact, at)
	}
}

// each calls visit for every span, exact or not.
func (s *scalars) each(visit func(span)) {
	for _, at := range s.exact {
		visit(at)
	}
	for _, at := range s.floats {
		visit(at)
	}
}

func (s span) bytes(base unsafe.Pointer) []byte { return bytesAt(unsafe.Add(base, s.offset), s.size) }

func bytesAt(p unsafe.Pointer, size uintptr) []byte { return unsafe.Slice((*byte)(p), size) }

func (c *catalog) refTypeOf(t reflect.Type) *refType {
	tg := c.refTypes[t]
	if tg != nil {
		return tg
	}
	tg = &refType{typ: t, kind: t.Kind(), number: len(c.refTypes)}
	c.refTypes[t] = tg
	switch list, isList := collection.TypeOf(t); {
	case isList:
		tg.roster = &roster{Type: list, withKey: list.Lookup(), numbers: map[*collection.Element]uint32{}}
	case tg.kind == reflect.Interface:
		tg.variants = map[string]*variant{}
	case tg.kind == reflect.Map:
		tg.elem, tg.key = c.layoutOf(t.Elem()), c.layoutOf(t.Key())
	case tg.kind != reflect.String:
		tg.elem = c.layoutOf(t.Elem())
	}
	return tg
}
