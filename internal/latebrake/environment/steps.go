package environment

import "github.com/latebrake-tools/modelcheck/policy"

// SameStep reports whether two steps of format 1 mean the same, the handlers that they run aside.
func SameStep(a, b policy.Step) bool {
	return a.Op == b.Op && a.Latch == b.Latch && (a.When == nil) == (b.When == nil) && (a.When == nil || a.When.Cond.Equal(b.When.Cond))
}
