package bdd

// A Var is a boolean variable.
type Var uint8

// Before, added to a variable, gives the one for its value before a step. The two
// are neighbours in the order, so that conditions which compare them stay small.
const Before = 128

// Vars is a set of variables, or the values of all of them.
type Vars [4]uint64

// Has reports whether v is in the set.
func (s *Vars) Has(v Var) bool { return s[v>>6]>>(v&63)&1 != 0 }

// Add puts v in the set if on is true.
func (s *Vars) Add(v Var, on bool) {
	if on {
		s[v>>6] |= 1 << (v & 63)
	}
}

// Before returns the part of s that is about the state before a step, as plain variables.
func (s Vars) Before() Vars { return Vars{s[2], s[3]} }

// WithBefore returns s with earlier as the state before the step.
func (s Vars) WithBefore(earlier Vars) Vars { return Vars{s[0], s[1], earlier[0], earlier[1]} }

// Twins is [Vars.Before].
//
// Deprecated: Use Before.
func (s Vars) Twins() Vars { return s.Before() }

// WithTwins is [Vars.WithBefore].
//
// Deprecated: Use WithBefore.
func (s Vars) WithTwins(t Vars) Vars { return s.WithBefore(t) }
