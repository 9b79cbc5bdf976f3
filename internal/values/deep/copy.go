package deep

import "reflect"

// Copy returns a copy of s that shares nothing with it, in a normal form: maps
// are never nil, empty slices are nil, and no slice has spare capacity. The
// only error is that of [Type.Validate].
func (t *Type[S]) Copy(s *S) (S, error) {
	if t.Root.Flat {
		return *s, nil
	}
	dup := new(S)
	if err := t.Validate(s); err != nil {
		return *dup, err
	}
	*dup = *s
	t.Root.Detach(reflect.ValueOf(dup).Elem())
	return *dup, nil
}

// Detach replaces everything that v refers to by a copy.
func (sh *Shape) Detach(v reflect.Value) {
	if !sh.Flat {
		sh.EachRef(v, func(sh *Shape, ref reflect.Value) { sh.copyRef(ref, (*Shape).Detach) }, (*Shape).Detach)
	}
}

// Clone is [Shape.Detach] that leaves what is nil or empty as it is.
func (sh *Shape) Clone(v reflect.Value) {
	if sh.Flat {
		return
	}
	sh.EachRef(v, func(sh *Shape, ref reflect.Value) {
		if ref.Kind() == reflect.Slice && ref.Len() == 0 {
			ref.SetCap(0)
		} else if !ref.IsNil() {
			sh.copyRef(ref, (*Shape).Clone)
		}
	}, (*Shape).Clone)
}

// copyRef points ref at a copy of its items, each passed through edit unless it is
// flat and has no effect.
func (sh *Shape) copyRef(ref reflect.Value, edit func(*Shape, reflect.Value)) {
	switch {
	case ref.Kind() == reflect.Map:
		dup, item := reflect.MakeMapWithSize(sh.Type, ref.Len()), reflect.New(sh.Elem.Type).Elem()
		for it := ref.MapRange(); it.Next(); {
			item.SetIterValue(it)
			edit(sh.Elem, item)
			dup.SetMapIndex(it.Key(), item)
		}
		ref.Set(dup)
	case ref.IsNil():
	case ref.Kind() == reflect.Pointer:
		dup := Addressable(ref.Elem())
		edit(sh.Elem, dup)
		ref.Set(dup.Addr())
	case ref.Len() == 0:
		ref.SetZero()
	default:
		dup := reflect.MakeSlice(sh.Type, ref.Len(), ref.Len())
		reflect.Copy(dup, ref)
		for i := 0; i < dup.Len() && (!sh.Elem.Flat || sh.Elem.Effects); i++ {
			edit(sh.Elem, dup.Index(i))
		}
		ref.Set(dup)
	}
}

// ClearEffects zeroes every field of s that is tagged `model:"effect"`, at any
// depth; a map in one becomes empty, not nil. s must not be cyclic.
func (t *Type[S]) ClearEffects(s *S) {
	if t.Root.Effects {
		t.Root.clear(reflect.ValueOf(s).Elem())
	}
}

func (sh *Shape) clear(v reflect.Value) {
	sh.EachRef(v, func(sh *Shape, ref reflect.Value) {
		if sh.Effects {
			sh.copyRef(ref, (*Shape).clear)
		}
	}, (*Shape).Zero)
}

// Zero sets v to the zero value in normal form: with empty maps.
func (sh *Shape) Zero(v reflect.Value) {
	v.SetZero()
	sh.Detach(v)
}

// Stored returns s as a search stores it: a copy with its effects cleared.
func (t *Type[S]) Stored(s *S) (S, error) {
	dup, err := t.Copy(s)
	if err == nil {
		t.ClearEffects(&dup)
	}
	return dup, err
}
