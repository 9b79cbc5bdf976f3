package collection

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"reflect"
	"sync"
	"unsafe"
)

// A key is a value as bytes. Keys sort as people expect values to: numbers by size, text
// by its bytes, structs field by field, and interfaces by the name of the type that they
// hold. As in a search, all NaNs are one, and 0.0 is not -0.0.

// A plan lists the parts of a type, with nested structs and arrays laid out flat.
type plan []part

type part struct {
	offset, size uintptr
	kind         reflect.Kind
}

// Kinds of part beside those of package reflect, whose Interface here is one with no methods.
const (
	list = reflect.UnsafePointer + 1 + iota
	interfaceWithMethods
)

// Cure ends the message for a type that cannot be an element.
const Cure = "use numbers, strings, arrays, structs, other collections, and interfaces that hold those"

func planOf(t reflect.Type) plan { return plan(nil).add(t, 0, t) }

func (p plan) add(t reflect.Type, offset uintptr, whole reflect.Type) plan {
	kind := t.Kind()
	switch _, isList := TypeOf(t); {
	case isList:
		kind = list
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if field.Name != "_" {
				p = p.add(field.Type, offset+field.Offset, whole)
			}
		}
		return p
	case kind == reflect.Array:
		for i := range uintptr(t.Len()) {
			p = p.add(t.Elem(), offset+i*t.Elem().Size(), whole)
		}
		return p
	case kind == reflect.Interface && t.NumMethod() > 0:
		kind = interfaceWithMethods
	case kind > reflect.Float64 && kind != reflect.String && kind != reflect.Interface:
		panic(fmt.Sprintf("a %v cannot be in a Set, Bag, Queue or Map, because of the %v; %s", whole, t, Cure))
	}
	return append(p, part{offset, t.Size(), kind})
}

func (p plan) appendKey(key []byte, value unsafe.Pointer) []byte {
	for _, part := range p {
		at, n := unsafe.Add(value, part.offset), int64(0)
		switch part.kind {
		case reflect.String:
			key = appendText(key, *(*string)(at))
			continue
		case reflect.Int:
			n = int64(*(*int)(at))
		case reflect.Int8:
			n = int64(*(*int8)(at))
		case reflect.Int16:
			n = int64(*(*int16)(at))
		case reflect.Int32:
			n = int64(*(*int32)(at))
		case reflect.Int64:
			n = *(*int64)(at)
		case reflect.Bool, reflect.Uint8:
			n = int64(*(*uint8)(at))
		case reflect.Uint16:
			n = int64(*(*uint16)(at))
		case reflect.Uint32:
			n = int64(*(*uint32)(at))
		case reflect.Uint, reflect.Uintptr:
			key = appendUnsigned(key, uint64(*(*uint)(at)))
			continue
		case reflect.Uint64:
			key = appendUnsigned(key, *(*uint64)(at))
			continue
		case reflect.Float32:
			key = appendFloat(key, float64(*(*float32)(at)))
			continue
		case reflect.Float64:
			key = appendFloat(key, *(*float64)(at))
			continue
		case list:
			for _, e := range Elements(*(*string)(at)) {
				key = append(append(key, 1), e.Key...)
			}
			key = append(key, 0)
			continue
		default:
			held := Held(at, part.kind == interfaceWithMethods)
			if held == nil {
				key = append(key, 0)
			} else {
				v := variantOf(reflect.TypeOf(held))
				key = v.plan.appendKey(append(key, v.name...), (*[2]unsafe.Pointer)(at)[1])
			}
			continue
		}
		key = appendSigned(key, n)
	}
	return key
}

// Held returns what the interface variable at p holds.
func Held(p unsafe.Pointer, hasMethods bool) any {
	if hasMethods {
		return *(*interface{ method() })(p) // the conversion reads only the type
	}
	return *(*any)(p)
}

// appendSigned takes one byte for a small number.
func appendSigned(key []byte, n int64) []byte {
	if uint64(n+127) < 254 {
		return append(key, byte(n+128))
	}
	return binary.BigEndian.AppendUint64(append(key, ^byte(n>>63)), uint64(n))
}

func appendUnsigned(key []byte, n uint64) []byte {
	if n < 255 {
		return append(key, byte(n))
	}
	return binary.BigEndian.AppendUint64(append(key, 255), n)
}

func appendFloat(key []byte, f float64) []byte {
	if math.IsNaN(f) {
		f = math.NaN()
	}
	bits := math.Float64bits(f)
	return binary.BigEndian.AppendUint64(key, bits^(uint64(int64(bits)>>63)|1<<63))
}

// appendText ends the text with a 0, and so writes a 0 or a 1 in it as two bytes.
func appendText(key []byte, text string) []byte {
	for i := range len(text) {
		if c := text[i]; c > 1 {
			key = append(key, c)
		} else {
			key = append(key, 1, c+1)
		}
	}
	return append(key, 0)
}

// A variant is a type that an interface in an element has held.
type variant struct {
	name string
	plan plan
}

var variants sync.Map // of reflect.Type to *variant

func variantOf(t reflect.Type) *variant {
	found, known := variants.Load(t)
	if !known {
		found, _ = variants.LoadOrStore(t, &variant{TypeName(t), planOf(t)})
	}
	return found.(*variant)
}

var typeNames struct {
	sync.Mutex
	of    map[reflect.Type]string
	taken map[string]uint64
}

// TypeName returns a key that no other type has. It is the same in every process,
// unless functions of one package declare several types of one name.
func TypeName(t reflect.Type) string {
	n := &typeNames
	n.Lock()
	defer n.Unlock()
	if n.of == nil {
		n.of, n.taken = map[reflect.Type]string{}, map[string]uint64{}
	}
	if n.of[t] == "" {
		name := binary.BigEndian.AppendUint32(appendText(nil, t.String()), crc32.ChecksumIEEE([]byte(t.PkgPath())))
		n.of[t] = string(appendUnsigned(name, n.taken[string(name)]))
		n.taken[string(name)]++
	}
	return n.of[t]
}
