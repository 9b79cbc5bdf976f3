package deep

import "reflect"

// Copy returns a copy of s that shares nothing with it, in a normal form: maps
// are never nil, empty slices are nil, and no slice has spare capacity. The
// only error is a cycle in s.
func (t *Type[S]) Copy(s *S) (S, error) {
	if t.Root.Flat {
		return *s, nil
	}
	dup := new(S)
	if err := t.Acyclic(s); err != nil {
		return *dup, err
	}
	*dup = *s
	t.Root.Detach(reflect.ValueOf(dup).Elem())
	return *dup, nil
}

// Detach replaces everything that v refers to by a copy.
func (sh *Shape) Detach(v reflect.Value) {
	if !sh.Flat {
		sh.EachRef(v, (*Shape).detachRef, (*Shape).Detach)
	}
}

func (sh *Shape) detachRef(v reflect.Value) {
	switch v.Kind() {
	case reflect.Slice:
		if v.Len() == 0 {
			v.SetZero()
			return
		}
		dup := reflect.MakeSlice(sh.Type, v.Len(), v.Len())
		reflect.Copy(dup, v)
		for i := 0; i < dup.Len() && !sh.Elem.Flat; i++ {
			sh.Elem.Detach(dup.Index(i))
		}
		v.Set(dup)
	case reflect.Pointer:
		if !v.IsNil() {
			dup := Addressable(v.Elem())
			sh.Elem.Detach(dup)
			v.Set(dup.Addr())
		}
	case reflect.Map:
		v.Set(sh.rebuildMap(v, sh.Elem.Detach))
	}
}

// rebuildMap returns a new map with the entries of v, each item passed through
// edit. Writing back in place would duplicate an entry whose key is NaN.
func (sh *Shape) rebuildMap(v reflect.Value, edit func(reflect.Value)) reflect.Value {
	dup := reflect.MakeMapWithSize(sh.Type, v.Len())
	item := reflect.New(sh.Elem.Type).Elem()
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
	if t.Root.Effects {
		t.Root.clear(reflect.ValueOf(s).Elem())
	}
}

func (sh *Shape) clear(v reflect.Value) { sh.EachRef(v, (*Shape).clearRef, (*Shape).Zero) }

func (sh *Shape) clearRef(v reflect.Value) {
	if !sh.Effects {
		return
	}
	switch v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			sh.Elem.clear(v.Index(i))
		}
	case reflect.Pointer:
		if !v.IsNil() {
			sh.Elem.clear(v.Elem())
		}
	case reflect.Map:
		v.Set(sh.rebuildMap(v, sh.Elem.clear))
	}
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
