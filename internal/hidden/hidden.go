// Package hidden lets a public type carry something for other packages of this module, and keeps it out of the public API.
package hidden

// A Slot is embedded in a public type, under a lower-case alias.
type Slot[T any] struct{ inside *T }

func (s *Slot[T]) slot() **T { return &s.inside }

// A Holder is a pointer to such a type.
type Holder[T any] interface{ slot() **T }

// In returns what h carries, or nil. Copies of h share it, so it must not be edited.
func In[T any](h Holder[T]) *T { return *h.slot() }

// Put gives h something to carry.
func Put[T any](h Holder[T], inside T) { *h.slot() = &inside }

// Audited is carried by the options of a search whose Go functions another search has already tested, on
// a machine that differs only in its data. This one does not test again that they are pure, and read no effect.
type Audited struct{}
