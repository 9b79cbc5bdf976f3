package snapshot

import (
	"cmp"
	"reflect"
	"slices"
	"unsafe"

	"github.com/latebrake-tools/modelcheck/internal/values/deep"
)

// A cloner copies a value so that plain Go cannot tell the copy from it, except by
// comparing addresses with the outside: what is shared, nil or has spare capacity
// still is. It lists the memory that the value can reach, joins the parts that
// overlap, copies each block once, and points every reference into the copies.
type cloner struct {
	spans  []span
	listed map[span]bool
	copies []unsafe.Pointer // of spans, once they are joined
	maps   map[unsafe.Pointer]reflect.Value
	// moved is told of each reference before and after it is pointed at the copy.
	moved func(from deep.Reference, to reflect.Value)
}

// clone returns a copy of the addressable v without its effects, or nil if parts
// of it overlap as different types.
func clone(sh *deep.Shape, v reflect.Value, moved func(deep.Reference, reflect.Value)) unsafe.Pointer {
	c := cloner{listed: map[span]bool{}, maps: map[unsafe.Pointer]reflect.Value{}, moved: moved}
	root := span{v.Addr().UnsafePointer(), sh, 1}
	c.list(root)
	if joined := c.join(); !joined {
		return nil
	}
	blocks := make([]reflect.Value, len(c.spans))
	for i, s := range c.spans {
		values := s.values()
		blocks[i] = reflect.MakeSlice(values.Type(), s.n, s.n)
		reflect.Copy(blocks[i], values)
		c.copies = append(c.copies, blocks[i].UnsafePointer())
	}
	for i, s := range c.spans {
		for j := 0; j < s.n && (!s.elem.Flat || s.elem.Effects); j++ {
			s.elem.EachRef(blocks[i].Index(j), c.redirect, (*deep.Shape).Zero)
		}
	}
	return c.copyOf(root.base)
}

func (c *cloner) list(s span) {
	if c.listed[s] {
		return
	}
	c.listed[s], c.spans = true, append(c.spans, s)
	for i, values := 0, s.values(); i < s.n && !s.elem.Flat; i++ {
		walkRefs(s.elem, values.Index(i), c.listRef)
	}
}

// listRef lists the memory of ref, or reports that it is a map which is new.
func (c *cloner) listRef(sh *deep.Shape, ref reflect.Value) (newMap bool) {
	s, hasMemory := spanOf(sh, ref)
	if hasMemory {
		c.list(s)
	}
	if _, listed := c.maps[s.base]; listed || ref.Kind() != reflect.Map {
		return false
	}
	c.maps[s.base] = reflect.Value{}
	return true
}

// join leaves spans in order and apart, and reports whether it could.
func (c *cloner) join() bool {
	slices.SortFunc(c.spans, func(a, b span) int { return cmp.Or(cmp.Compare(a.start(), b.start()), cmp.Compare(b.end(), a.end())) })
	joined := c.spans[:1]
	for _, s := range c.spans[1:] {
		switch last := &joined[len(joined)-1]; {
		case s.start() >= last.end():
			joined = append(joined, s)
		case s.end() <= last.end():
		case s.elem == last.elem:
			last.n = int((s.end() - last.start()) / s.elem.Type.Size())
		default:
			return false
		}
	}
	c.spans = joined
	return true
}

func (c *cloner) copyOf(p unsafe.Pointer) unsafe.Pointer {
	i, exact := slices.BinarySearchFunc(c.spans, uintptr(p), func(s span, p uintptr) int { return cmp.Compare(s.start(), p) })
	if !exact {
		i--
	}
	return unsafe.Add(c.copies[i], uintptr(p)-c.spans[i].start())
}

// redirect points the variable ref at the copy of what it refers to.
func (c *cloner) redirect(sh *deep.Shape, ref reflect.Value) {
	from := sh.ReferenceTo(ref)
	s, hasMemory := spanOf(sh, ref)
	switch {
	case ref.Kind() == reflect.Map && !ref.IsNil():
		ref.Set(c.copyMap(sh, ref).Convert(sh.Type))
	case !hasMemory:
		return
	case ref.Kind() == reflect.Pointer:
		ref.Set(reflect.NewAt(sh.Elem.Type, c.copyOf(s.base)))
	default:
		s.base = c.copyOf(s.base)
		ref.Set(s.values().Slice(0, ref.Len()))
	}
	c.moved(from, ref)
}

func (c *cloner) copyMap(sh *deep.Shape, m reflect.Value) reflect.Value {
	if dup := c.maps[m.UnsafePointer()]; dup.IsValid() {
		return dup
	}
	dup, item := reflect.MakeMapWithSize(sh.Type, m.Len()), reflect.New(sh.Elem.Type).Elem()
	c.maps[m.UnsafePointer()] = dup
	for it := m.MapRange(); it.Next(); {
		item.SetIterValue(it)
		sh.Elem.EachRef(item, c.redirect, (*deep.Shape).Zero)
		dup.SetMapIndex(it.Key(), item)
	}
	return dup
}
