package race

import (
	"reflect"
	"testing"
	"unsafe"
)

// A field that the key left out would let one situation's reaction stand for another's.
func TestTheMemoKeyTellsEveryFieldApart(t *testing.T) {
	// How many of a field's bits can be in use, where that is not all.
	widths := map[string]int{"Possessed": 3, "sample.pawn": 4, "Guard": 2, "result.time": 2, "result.fees": 3, "Gates": 0}
	var e encounter
	owners := map[uint64]string{e.key(e.news): "nothing"}
	var vary func(t reflect.Type, name string, p unsafe.Pointer)
	vary = func(typ reflect.Type, name string, p unsafe.Pointer) {
		if typ.Kind() == reflect.Struct {
			for f := range typ.Fields() {
				path := f.Name
				if name == "sample" || name == "result" {
					path = name + "." + path
				}
				vary(f.Type, path, unsafe.Add(p, f.Offset))
			}
			return
		}
		width, narrow := widths[name]
		if typ.Kind() == reflect.Bool {
			width = 1
		} else if !narrow {
			width = 8 * int(typ.Size())
		}
		for bit := range width {
			*(*byte)(unsafe.Add(p, bit/8)) = 1 << (bit % 8)
			key := e.key(e.news)
			if other, taken := owners[key]; taken {
				t.Errorf("bit %d of %s has the same key as %s", bit, name, other)
			}
			owners[key], e = name, encounter{}
		}
	}
	vary(reflect.TypeFor[encounter](), "", unsafe.Pointer(&e))
}
