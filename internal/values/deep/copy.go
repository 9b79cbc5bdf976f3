package deep

import "reflect"

// Copy returns a copy of s that shares nothing with it, in a normal form: maps
// are never nil, empty slices are nil, and no slice has spare capacity. The
// only error is a cycle in s.
func (t *Type[S]) Copy(s *S) (S, error) {
	if t.root.flat {
		return *s, nil
	}
	dup := new(S)
	if err := t.Acyclic(s); err != nil {
		return *dup, err
	}
	*dup = *s
	t.root.detach(reflect.ValueOf(dup).Elem())
	return *dup, nil
}

// detach replaces everything that v refers to by a copy.
func (sh *shape) detach(v reflect.Value) {
	if sh.flat {
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for _, f := range sh.fields {
			if !f.flat {
				f.detach(f.of(v))
			}
		}
	case reflect.Array:
		sh.detachItems(v)
	case reflect.Slice:
		if v.Len() == 0 {
			v.SetZero()
			return
		}
		dup := reflect.MakeSlice(sh.typ, v.Len(), v.Len())
		reflect.Copy(dup, v)
		sh.detachItems(dup)
		v.Set(dup)
	case reflect.Pointer:
		if !v.IsNil() {
			dup := addressable(v.Elem())
			sh.elem.detach(dup)
			v.Set(dup.Addr())
		}
	case reflect.Map:
		v.Set(sh.rebuildMap(v, sh.elem.detach))
	}
}

func (sh *shape) detachItems(v reflect.Value) {
	if !sh.elem.flat {
		for i := range v.Len() {
			sh.elem.detach(v.Index(i))
		}
	}
}

// rebuildMap returns a new map with the entries of v, each item passed through
// edit. Writing back in place would duplicate an entry whose key is NaN.
func (sh *shape) rebuildMap(v reflect.Value, edit func(reflect.Value)) reflect.Value {
	dup := reflect.MakeMapWithSize(sh.typ, v.Len())
	item := reflect.New(sh.elem.typ).Elem()
	for it := v.MapRange(); it.Next(); {
		item.SetIterValue(it)
		edit(item)
		dup.SetMapIndex(it.Key(), item)
	}
	return dup
}

// ClearEffects zeroes every field of s that is tagged `model:"effect"`, at any
// depth; a map in one becomes empty, not nil. It edits what s refers to, so s
// should come from [Type.Copy].
func (t *Type[S]) ClearEffects(s *S) {
	if t.root.effects {
		t.root.clear(reflect.ValueOf(s).Elem())
	}
}

func (sh *shape) clear(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for _, f := range sh.fields {
			if f.effect {
				inner := f.of(v)
				inner.SetZero()
				f.detach(inner)
			} else if f.effects {
				f.clear(f.of(v))
			}
		}
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			sh.elem.clear(v.Index(i))
		}
	case reflect.Pointer:
		if !v.IsNil() {
			sh.elem.clear(v.Elem())
		}
	case reflect.Map:
		v.Set(sh.rebuildMap(v, sh.elem.clear))
	}
}

// Stored returns s as a search stores it: a copy with its effects cleared.
func (t *Type[S]) Stored(s *S) (S, error) {
	dup, err := t.Copy(s)
	if err == nil {
		t.ClearEffects(&dup)
	}
	return dup, err
}
