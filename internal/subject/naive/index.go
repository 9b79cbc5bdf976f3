package naive

import "github.com/latebrake-tools/modelcheck/internal/values/deep"

// An index gives each state its number. Where == is right for S, the state
// itself is the key.
type index[S any] struct {
	typ     *deep.Type[S]
	byValue map[any]int
	byKey   map[string]int
	key     []byte
}

func newIndex[S any](typ *deep.Type[S]) index[S] {
	return index[S]{typ: typ, byValue: map[any]int{}, byKey: map[string]int{}}
}

func (x *index[S]) find(s *S) (id int, known bool) {
	if x.typ.Comparable() {
		id, known = x.byValue[*s]
		return id, known
	}
	x.key, _ = x.typ.AppendKey(x.key[:0], s)
	id, known = x.byKey[string(x.key)]
	return id, known
}

// add must follow a find of the same state.
func (x *index[S]) add(s *S, id int) {
	if x.typ.Comparable() {
		x.byValue[*s] = id
	} else {
		x.byKey[string(x.key)] = id
	}
}
