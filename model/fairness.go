package model

// Fairness says which endless runs are too unfair to count against a liveness
// property. The zero value assumes nothing.
//
// Actions that name the same group are fair together: the group is enabled
// where one of them can change the state, and is taken when one of them does.
type Fairness struct {
	group       string
	strength    uint8
	perArgument bool
}

const (
	weak = iota + 1
	strong
)

// Weak assumes that a group which stays enabled is eventually taken.
func Weak(group string) Fairness { return Fairness{group: group, strength: weak} }

// Strong assumes that a group which is enabled again and again is eventually taken.
func Strong(group string) Fairness { return Fairness{group: group, strength: strong} }

// Group returns the group's name, and false for the zero Fairness.
func (f Fairness) Group() (string, bool) { return f.group, f.strength != 0 }

// IsStrong reports whether f was made by [Strong].
func (f Fairness) IsStrong() bool { return f.strength == strong }

// PerArgument returns f for an action that [Each] made, as one group for each argument. So every
// message is delivered in the end, where f alone says only that some are.
func (f Fairness) PerArgument() Fairness {
	f.perArgument = f.strength != 0
	return f
}

// IsPerArgument reports whether f was made by [Fairness.PerArgument].
func (f Fairness) IsPerArgument() bool { return f.perArgument }
