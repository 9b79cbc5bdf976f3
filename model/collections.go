package model

import (
	"fmt"
	"iter"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/values/collection"
)

// A Set holds each of its elements once.
//
// Set, [Bag], [Queue] and [Map] are values, as a string is: the zero value is empty,
// assignment makes an independent copy, and == compares the contents. So they can be in a
// state, in each other, and be the keys of a map. Copying one costs two words; an edit
// takes time in proportion to its length.
//
// Elements are made of booleans, numbers, strings, arrays, structs, other collections, and
// interfaces that hold those. A pointer is an error. All yields what was there when it
// was called, and except for a Queue in ascending order, structs field by field.
type Set[T comparable] struct {
	set collection.List[T] `show:"set"`
}

// SetOf returns the set of the given elements.
func SetOf[T comparable](elements ...T) Set[T] {
	return Set[T]{collection.From(elements).Sorted().Distinct()}
}

// Add puts v in s, unless it is there.
func (s *Set[T]) Add(v T) { s.set = s.set.Insert(&v, true) }

// Remove takes v out of s, if it is there.
func (s *Set[T]) Remove(v T) {
	if i := s.set.Index(&v); i >= 0 {
		s.set = s.set.Delete(i)
	}
}

// Has reports whether v is in s.
func (s Set[T]) Has(v T) bool { return s.set.Index(&v) >= 0 }

// Len returns the number of elements.
func (s Set[T]) Len() int { return s.set.Len() }

// All yields each element.
func (s Set[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, e := range s.set.Boxes() {
			if !yield(e.Value) {
				return
			}
		}
	}
}

// Rename replaces each element by what to makes of it, as a symmetry must.
func (s *Set[T]) Rename(to func(T) T) { s.set = s.set.Map(to).Sorted().Distinct() }

// String returns s as {a, b}.
func (s Set[T]) String() string { return "{" + joined(s.set) + "}" }

// A Bag is a [Set] that holds an element as often as it was added.
type Bag[T comparable] struct {
	bag collection.List[T] `show:"bag"`
}

// Add puts one more v in b.
func (b *Bag[T]) Add(v T) { b.bag = b.bag.Insert(&v, false) }

// Remove takes one v out of b, if there is any.
func (b *Bag[T]) Remove(v T) {
	if i := b.bag.Index(&v); i >= 0 {
		b.bag = b.bag.Delete(i)
	}
}

// Count returns how often v is in b.
func (b Bag[T]) Count(v T) int {
	if i := b.bag.Index(&v); i >= 0 {
		return b.bag.Run(i)
	}
	return 0
}

// Len returns the sum of all counts.
func (b Bag[T]) Len() int { return b.bag.Len() }

// All yields each distinct element once.
func (b Bag[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		for i := 0; i < b.bag.Len() && yield(b.bag.Boxes()[i].Value); i += b.bag.Run(i) {
		}
	}
}

// Rename is as for a [Set].
func (b *Bag[T]) Rename(to func(T) T) { b.bag = b.bag.Map(to).Sorted() }

// String returns b as {a, a, b}.
func (b Bag[T]) String() string { return "{" + joined(b.bag) + "}" }

// A Queue gives its elements back in the order in which they came. It is a value, as a [Set] is.
type Queue[T comparable] struct {
	queue collection.List[T] `show:"list"`
}

// Push puts v at the end of q.
func (q *Queue[T]) Push(v T) { q.queue = q.queue.Replace(q.Len(), q.Len(), &v) }

// Pop takes the oldest element out of q. It panics if there is none.
func (q *Queue[T]) Pop() T {
	if q.Len() == 0 {
		panic("Pop of an empty Queue; test its Len first")
	}
	oldest := q.queue.Boxes()[0].Value
	q.queue = q.queue.Delete(0)
	return oldest
}

// Len returns the number of elements.
func (q Queue[T]) Len() int { return q.queue.Len() }

// All yields the elements, the oldest first.
func (q Queue[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, e := range q.queue.Boxes() {
			if !yield(e.Value) {
				return
			}
		}
	}
}

// Rename is as for a [Set].
func (q *Queue[T]) Rename(to func(T) T) { q.queue = q.queue.Map(to) }

// String returns q as [a, b].
func (q Queue[T]) String() string { return "[" + joined(q.queue) + "]" }

// A Map gives some keys a value each. It is a value itself, as a [Set] is.
type Map[K, V comparable] struct {
	entries collection.List[collection.Entry[K, V]] `show:"map"`
}

// Set gives key a value.
func (m *Map[K, V]) Set(key K, value V) {
	i, found := collection.FindEntry(m.entries, &key)
	end := i
	if found {
		end++
	}
	m.entries = m.entries.Replace(i, end, &collection.Entry[K, V]{Key: key, Value: value})
}

// Get returns the value of key, or else zero and false.
func (m Map[K, V]) Get(key K) (value V, found bool) {
	i, found := collection.FindEntry(m.entries, &key)
	if found {
		value = m.entries.Boxes()[i].Value.Value
	}
	return value, found
}

// Delete takes key out of m, if it is there.
func (m *Map[K, V]) Delete(key K) {
	if i, found := collection.FindEntry(m.entries, &key); found {
		m.entries = m.entries.Delete(i)
	}
}

// Len returns the number of keys.
func (m Map[K, V]) Len() int { return m.entries.Len() }

// All yields each key with its value.
func (m Map[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for _, e := range m.entries.Boxes() {
			if !yield(e.Value.Key, e.Value.Value) {
				return
			}
		}
	}
}

// Rename replaces each entry by what to makes of it, as a symmetry must. It panics if two get one key.
func (m *Map[K, V]) Rename(to func(K, V) (K, V)) {
	renamed := m.entries.Map(func(e collection.Entry[K, V]) collection.Entry[K, V] {
		e.Key, e.Value = to(e.Key, e.Value)
		return e
	}).Sorted()
	for i, e := range renamed.Boxes() {
		if first, _ := collection.FindEntry(renamed, &e.Value.Key); first != i {
			panic(fmt.Sprintf("Rename gave two entries of a Map the key %v", e.Value.Key))
		}
	}
	m.entries = renamed
}

// String returns m as {a: 1, b: 2}.
func (m Map[K, V]) String() string {
	var texts []string
	for key, value := range m.All() {
		texts = append(texts, fmt.Sprintf("%v: %v", key, value))
	}
	return "{" + strings.Join(texts, ", ") + "}"
}

func joined[T comparable](l collection.List[T]) string {
	var texts []string
	for _, e := range l.Boxes() {
		texts = append(texts, fmt.Sprint(e.Value))
	}
	return strings.Join(texts, ", ")
}
