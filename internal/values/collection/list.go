// Package collection is the inside of model.Set, Bag, Queue and Map.
//
// Each of those is a [List]: an array of pointers to elements, which is never edited.
// Elements are interned, so two lists have equal contents exactly if they hold the same
// pointers. A List views its array as a string, and so gets from Go what a value needs:
// a zero that is empty, assignment that shares nothing editable, and an == and a hash
// that go by content. The collector sees the array's real type, and keeps the elements
// for as long as a List points at it. So a List's bytes must never be copied as text.
//
// An element is identified, and ordered, by its key (key.go). The table of elements
// holds them weakly (intern.go), so nothing outlives the values that use it.
package collection

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"
	"weak"
)

// A List is a sequence of interned elements of type T.
type List[T comparable] string

// An Element is the part of an interned value that does not depend on its type.
type Element struct {
	// Key is the same in every process, and no key of one type begins with another.
	Key   string
	table *table
	self  *weak.Pointer[Element]
	hash  uint64 // if the table is exact
}

// An Entry is an element of a map.
type Entry[K, V comparable] struct {
	Key   K
	Value V
}

const pointerSize = int(unsafe.Sizeof(uintptr(0)))

// Elements returns the array behind a List of any type. It must not be edited.
func Elements(list string) []*Element {
	return unsafe.Slice((**Element)(unsafe.Pointer(unsafe.StringData(list))), len(list)/pointerSize)
}

// Of is the reverse of [Elements]. The caller gives up its array.
func Of(elements []*Element) string {
	if len(elements) == 0 {
		return ""
	}
	return unsafe.String((*byte)(unsafe.Pointer(&elements[0])), len(elements)*pointerSize)
}

// Len returns the number of elements.
func (l List[T]) Len() int { return len(l) / pointerSize }

// A Box is an interned value, which must not be edited.
type Box[T comparable] struct {
	Element
	Value T
}

// Boxes returns the elements, which must not be edited.
func (l List[T]) Boxes() []*Box[T] {
	return unsafe.Slice((**Box[T])(unsafe.Pointer(unsafe.StringData(string(l)))), len(l)/pointerSize)
}

// Run returns how many elements from the i-th on are equal to it.
func (l List[T]) Run(i int) int {
	rest, n := Elements(string(l))[i:], 1
	for n < len(rest) && rest[n] == rest[0] {
		n++
	}
	return n
}

// table is quicker than [tableOf] unless l is empty.
func (l List[T]) table() *table {
	if l == "" {
		return tableOf(reflect.TypeFor[T]())
	}
	return Elements(string(l))[0].table
}

// keyRoom holds most keys without an allocation.
const keyRoom = 96

// Index returns where v first is in the sorted l, or -1.
func (l List[T]) Index(v *T) int {
	if l == "" {
		return -1
	}
	elements := Elements(string(l))
	if t := elements[0].table; t.exact && len(elements) <= longestScan {
		return scan(elements, t.plan.hash(unsafe.Pointer(v)), v)
	}
	var room [keyRoom]byte
	if i, found := search(elements, l.table().plan.appendKey(room[:0], unsafe.Pointer(v))); found {
		return i
	}
	return -1
}

// Insert returns the sorted l with v in its place. If once is set and v is there, that is l.
func (l List[T]) Insert(v *T, once bool) List[T] {
	t, elements := l.table(), Elements(string(l))
	hash := t.hash(unsafe.Pointer(v))
	if once && t.exact && len(elements) <= longestScan && scan(elements, hash, v) >= 0 {
		return l
	}
	e := internHashed(t, v, hash)
	i, found := search(elements, unsafe.Slice(unsafe.StringData(e.Key), len(e.Key)))
	if once && found {
		return l
	}
	return l.with(i, i, e)
}

// FindEntry returns where the entry with a key is in the sorted l, or else where it belongs.
func FindEntry[K, V comparable](l List[Entry[K, V]], key *K) (i int, found bool) {
	var room [keyRoom]byte
	return search(Elements(string(l)), l.table().first.appendKey(room[:0], unsafe.Pointer(key)))
}

// search returns the first of the sorted elements whose key is not less than prefix, and whether it begins with that.
func search(elements []*Element, prefix []byte) (int, bool) {
	low, high := 0, len(elements)
	for low < high {
		if middle := (low + high) / 2; elements[middle].Key < string(prefix) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, low < len(elements) && len(elements[low].Key) >= len(prefix) && elements[low].Key[:len(prefix)] == string(prefix)
}

// Replace returns l with v in place of the elements from i up to j.
func (l List[T]) Replace(i, j int, v *T) List[T] { return l.with(i, j, intern(l.table(), v)) }

func (l List[T]) with(i, j int, e *Element) List[T] {
	old := Elements(string(l))
	elements := make([]*Element, len(old)-(j-i)+1)
	copy(elements, old[:i])
	copy(elements[i+1:], old[j:])
	elements[i] = e
	return List[T](Of(elements))
}

// Delete returns l without its i-th element.
func (l List[T]) Delete(i int) List[T] {
	old := Elements(string(l))
	if i == 0 {
		return List[T](Of(old[1:]))
	}
	return List[T](Of(slices.Concat(old[:i], old[i+1:])))
}

// From returns values as a List, in their order.
func From[T comparable](values []T) List[T] {
	elements, t := make([]*Element, len(values)), tableOf(reflect.TypeFor[T]())
	for i := range values {
		elements[i] = intern(t, &values[i])
	}
	return List[T](Of(elements))
}

// Map returns what f makes of each element.
func (l List[T]) Map(f func(T) T) List[T] {
	elements := make([]*Element, l.Len())
	for i := range elements {
		v := f(l.Boxes()[i].Value)
		elements[i] = intern(l.table(), &v)
	}
	return List[T](Of(elements))
}

// Sorted returns l in the order of its keys.
func (l List[T]) Sorted() List[T] {
	elements := slices.Clone(Elements(string(l)))
	slices.SortFunc(elements, func(a, b *Element) int { return strings.Compare(a.Key, b.Key) })
	return List[T](Of(elements))
}

// Distinct returns the sorted l without its repeats.
func (l List[T]) Distinct() List[T] {
	return List[T](Of(slices.Compact(slices.Clone(Elements(string(l))))))
}

// A Type describes the elements of one type of List to code that works by reflection.
type Type struct {
	Elem   reflect.Type
	offset uintptr // of the value in a Box
}

func (List[T]) describe() Type { return Type{reflect.TypeFor[T](), unsafe.Offsetof(Box[T]{}.Value)} }

type anyList interface{ describe() Type }

// TypeOf describes t, if that is a List.
func TypeOf(t reflect.Type) (Type, bool) {
	if t == nil || t.Kind() != reflect.String || !t.Implements(reflect.TypeFor[anyList]()) {
		return Type{}, false
	}
	return reflect.Zero(t).Interface().(anyList).describe(), true
}

// Value returns what e holds, which must not be edited.
func (t Type) Value(e *Element) reflect.Value {
	return reflect.NewAt(t.Elem, unsafe.Add(unsafe.Pointer(e), t.offset)).Elem()
}

// Bytes estimates the memory that e takes, with its share of the table.
func (t Type) Bytes(e *Element) int64 {
	const bookkeeping = 240
	return int64(t.offset+t.Elem.Size()) + 2*int64(len(e.Key)) + bookkeeping
}

// Lookup returns a function that gives the element with a key, which the caller must be keeping alive.
func (t Type) Lookup() func(key string) *Element { return tableOf(t.Elem).find }
