package model

// Fairness says which endless runs are too unfair to count against a liveness
// property. The zero value assumes nothing.
//
// Actions that name the same group are fair together: the group is enabled
// where one of them can change the state, and is taken when one of them does.
type Fairness struct {
	group    string
	strength uint8
}

const (
	weak = iota + 1
	strong
)

// Weak assumes that a group which stays enabled is eventually taken.
func Weak(group string) Fairness { return Fairness{group, weak} }

// Strong assumes that a group which is enabled again and again is eventually taken.
func Strong(group string) Fairness { return Fairness{group, strong} }

// Group returns the group's name, and false for the zero Fairness.
func (f Fairness) Group() (string, bool) { return f.group, f.strength != 0 }

// IsStrong reports whether f was made by [Strong].
func (f Fairness) IsStrong() bool { return f.strength == strong }
