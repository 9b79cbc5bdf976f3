package invariants

import (
	"reflect"

	"github.com/latebrake-tools/modelcheck/internal/each/family"
	"github.com/latebrake-tools/modelcheck/internal/hidden"
)

// StepWith is [Step] for the steps of those actions that model.Each made with arguments of
// type A. action is the name that Each was given. It is an error if there is no such action.
func StepWith[S, A any](name string, holds func(before *S, action string, arg A, after *S) bool) Property[S] {
	return withArgument(Info{Name: name, Kind: KindStep}, holds)
}

// SometimesStepWith is [StepWith] for [SometimesStep].
func SometimesStepWith[S, A any](name string, goal func(before *S, action string, arg A, after *S) bool) Property[S] {
	return withArgument(Info{Name: name, Kind: KindSometimesStep}, goal)
}

func withArgument[S, A any](info Info, test func(*S, string, A, *S) bool) Property[S] {
	p := Property[S]{info: info}
	if test == nil {
		return p
	}
	p.step = func(*S, string, *S) bool { panic("it needs the step's argument, which this checker does not give") }
	hidden.Put(&p, family.Property[S]{
		Type: reflect.TypeFor[A](), Otherwise: !info.Kind.IsWitness(),
		Holds: func(before *S, action string, arg any, after *S) bool { return test(before, action, *arg.(*A), after) },
	})
	return p
}

type typed[S any] = hidden.Slot[family.Property[S]]
