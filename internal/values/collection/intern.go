package collection

import (
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"
)

// A table has the live elements of one type.
type table struct {
	plan  plan
	first plan // of a struct's first field, which in an [Entry] is the key
	exact bool
	// recent is direct-mapped by hash, and quicker than byKey.
	recent [1 << recentBits]atomic.Pointer[weak.Pointer[Element]]
	byKey  sync.Map // of string to weak.Pointer[Element]
}

const recentBits = 10

var tables sync.Map // of reflect.Type to *table

// tableOf panics if t cannot be an element.
func tableOf(t reflect.Type) *table {
	found, known := tables.Load(t)
	if !known {
		made := &table{plan: planOf(t)}
		made.exact = made.plan.exact()
		if t.Kind() == reflect.Struct && t.NumField() > 0 {
			made.first = planOf(t.Field(0).Type)
		}
		found, _ = tables.LoadOrStore(t, made)
	}
	return found.(*table)
}

func (t *table) find(key string) *Element {
	if found, known := t.byKey.Load(key); known {
		return found.(weak.Pointer[Element]).Value()
	}
	return nil
}

// intern returns the one live element that equals v.
func intern[T comparable](t *table, v *T) *Element {
	return internHashed(t, v, t.hash(unsafe.Pointer(v)))
}

// hash is 0 unless t is exact.
func (t *table) hash(value unsafe.Pointer) uint64 {
	if !t.exact {
		return 0
	}
	return t.plan.hash(value)
}

func internHashed[T comparable](t *table, v *T, hash uint64) *Element {
	if !t.exact {
		return internByKey(t, v, hash)
	}
	slot := &t.recent[hash*0x9e3779b97f4a7c15>>(64-recentBits)]
	if recent := slot.Load(); recent != nil {
		if e := recent.Value(); e != nil && e.hash == hash && (*Box[T])(unsafe.Pointer(e)).Value == *v {
			return e
		}
	}
	e := internByKey(t, v, hash)
	slot.Store(e.self)
	return e
}

func internByKey[T comparable](t *table, v *T, hash uint64) *Element {
	var room [keyRoom]byte
	key := t.plan.appendKey(room[:0], unsafe.Pointer(v))
	if e := t.find(unsafe.String(unsafe.SliceData(key), len(key))); e != nil {
		return e
	}
	made := &Box[T]{Element{Key: string(key), table: t, hash: hash}, *v}
	return t.add(&made.Element)
}

// add returns e, or an equal element that another goroutine added first.
func (t *table) add(e *Element) *Element {
	key, pointer := e.Key, weak.Make(e)
	e.self = &pointer
	for {
		found, taken := t.byKey.LoadOrStore(key, pointer)
		if !taken {
			runtime.AddCleanup(e, func(pointer weak.Pointer[Element]) { t.byKey.CompareAndDelete(key, pointer) }, pointer)
			return e
		}
		if live := found.(weak.Pointer[Element]).Value(); live != nil {
			return live
		}
		t.byKey.CompareAndDelete(key, found)
	}
}
