package collection

import (
	"math/bits"
	"reflect"
	"unsafe"
)

// Most values are looked for in short lists, where a hash finds them sooner than their key could be
// written. That is only for exact types, whose == is the same as comparing keys.

// longestScan is the length of the longest list that is searched by hash.
const longestScan = 64

// exact reports whether p has no float, and no interface, which could hold one.
func (p plan) exact() bool {
	for _, part := range p {
		if part.kind != list && part.kind != reflect.String && part.kind > reflect.Uintptr {
			return false
		}
	}
	return true
}

// hash is the same for equal values of an exact type. Of a string it reads only the length and three bytes.
func (p plan) hash(value unsafe.Pointer) (h uint64) {
	for _, part := range p {
		var word uint64
		switch at := unsafe.Add(value, part.offset); {
		case part.kind == reflect.String || part.kind == list:
			if text := *(*string)(at); text != "" {
				word = uint64(len(text))<<24 | uint64(text[0])<<16 | uint64(text[len(text)/2])<<8 | uint64(text[len(text)-1])
			}
		case part.size == 8:
			word = *(*uint64)(at)
		case part.size == 4:
			word = uint64(*(*uint32)(at))
		case part.size == 2:
			word = uint64(*(*uint16)(at))
		default:
			word = uint64(*(*uint8)(at))
		}
		h = bits.RotateLeft64(h, 23) + word*0x9e3779b97f4a7c15
	}
	return h
}

// scan returns the position of the first of elements that is v, or -1.
func scan[T comparable](elements []*Element, hash uint64, v *T) int {
	for i, e := range elements {
		if e.hash == hash && (*Box[T])(unsafe.Pointer(e)).Value == *v {
			return i
		}
	}
	return -1
}
