package collection

import (
	"reflect"
	"runtime"
	"sync"
	"unsafe"
	"weak"
)

// A table has the live elements of one type.
type table struct {
	plan  plan
	first plan     // of a struct's first field, which in an [Entry] is the key
	byKey sync.Map // of string to weak.Pointer[Element]
}

var tables sync.Map // of reflect.Type to *table

// tableOf panics if t cannot be an element.
func tableOf(t reflect.Type) *table {
	found, known := tables.Load(t)
	if !known {
		made := &table{plan: planOf(t)}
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
	var room [keyRoom]byte
	key := t.plan.appendKey(room[:0], unsafe.Pointer(v))
	if e := t.find(unsafe.String(unsafe.SliceData(key), len(key))); e != nil {
		return e
	}
	made := &box[T]{Element{string(key), t}, *v}
	return t.add(&made.Element)
}

// add returns e, or an equal element that another goroutine added first.
func (t *table) add(e *Element) *Element {
	key, pointer := e.Key, weak.Make(e)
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
