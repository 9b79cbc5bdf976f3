// Package invariants has the kinds of property that a machine can be checked
// for, and the verdicts that a check can reach.
//
// A property's functions may be called from several goroutines at once and must
// not edit the states that they are given.
package invariants

// A Property is a claim about a machine with states of type S.
type Property[S any] struct {
	info    Info
	state   func(s *S) bool
	step    func(before *S, action string, after *S) bool
	goal    func(s *S) bool
	explain func(before, after *S) string
	typed[S]
}

// Info is what reports say of a [Property].
type Info struct {
	Name    string `json:"name"`
	Kind    Kind   `json:"kind"`
	Promise string `json:"promise,omitempty"` // see [Property.Means]
	Samples string `json:"samples,omitempty"` // see [Property.OnSamples]
	// NotPromised: see [Property.NotPromised].
	NotPromised bool `json:"not_promised,omitempty"`
	// Symptom: see [Property.Symptom].
	Symptom bool `json:"symptom,omitempty"`
	// Excuse: see [Property.Excused].
	Excuse string `json:"excuse,omitempty"`
}

// Kind names the function that made a [Property].
type Kind string

// The kinds of [Property].
const (
	KindAlways         Kind = "always"
	KindStep           Kind = "step"
	KindSometimes      Kind = "sometimes"
	KindSometimesStep  Kind = "sometimes-step"
	KindAlwaysPossible Kind = "always-possible"
	KindNoDeadlock     Kind = "no-deadlock"
	KindLeadsTo        Kind = "leads-to"

	KindEventually       Kind = "eventually"
	KindInfinitelyOften  Kind = "infinitely-often"
	KindEventuallyAlways Kind = "eventually-always"
	KindRefines          Kind = "refines"
)

// IsLiveness reports whether a property of this kind rests on fairness, and is broken by a lasso.
func (k Kind) IsLiveness() bool {
	return k == KindLeadsTo || k == KindEventually || k == KindInfinitelyOften || k == KindEventuallyAlways
}

// IsWitness reports whether a property of this kind is proved by a trace.
func (k Kind) IsWitness() bool { return k == KindSometimes || k == KindSometimesStep }

// Always claims that holds is true in every reachable state. It sees no effects.
func Always[S any](name string, holds func(s *S) bool) Property[S] {
	return Property[S]{info: Info{Name: name, Kind: KindAlways}, state: holds}
}

// Step claims that holds is true of every transition, self-loops included.
// The effects of the step are set in after and zero in before. For an action that
// model.Each made, action is name(argument), and it is an error if the bare name
// alone would change the answer; [StepWith] gives the two apart.
func Step[S any](name string, holds func(before *S, action string, after *S) bool) Property[S] {
	return Property[S]{info: Info{Name: name, Kind: KindStep}, step: holds}
}

// Sometimes claims that a state where goal is true can be reached. It is proved
// by a shortest trace to one, and keeps a proof from being empty.
func Sometimes[S any](name string, goal func(s *S) bool) Property[S] {
	return Property[S]{info: Info{Name: name, Kind: KindSometimes}, state: goal}
}

// SometimesStep is [Sometimes] for a transition.
func SometimesStep[S any](name string, goal func(before *S, action string, after *S) bool) Property[S] {
	return Property[S]{info: Info{Name: name, Kind: KindSometimesStep}, step: goal}
}

// AlwaysPossible claims that from every reachable state some path leads to a
// state where goal is true. Its counterexample ends in a state with no such path.
func AlwaysPossible[S any](name string, goal func(s *S) bool) Property[S] {
	return Property[S]{info: Info{Name: name, Kind: KindAlwaysPossible}, state: goal}
}

// NoDeadlock claims that some action is enabled in every reachable state, except
// where final is true. final may be nil.
func NoDeadlock[S any](name string, final func(s *S) bool) Property[S] {
	return Property[S]{info: Info{Name: name, Kind: KindNoDeadlock}, state: final}
}

// LeadsTo claims that whenever p is true, q is true then or later. As in TLA+,
// a run may stand still forever unless an action's fairness forbids it. Its
// counterexample is a lasso: a path that ends in a loop.
func LeadsTo[S any](name string, p, q func(s *S) bool) Property[S] {
	return Property[S]{info: Info{Name: name, Kind: KindLeadsTo}, state: p, goal: q}
}

// Eventually claims that every run comes to a state where p is true. Runs and counterexamples
// are as for [LeadsTo], here and in the next two.
func Eventually[S any](name string, p func(s *S) bool) Property[S] {
	return Property[S]{info: Info{Name: name, Kind: KindEventually}, state: p}
}

// InfinitelyOften claims that in every run, p is true again and again.
func InfinitelyOften[S any](name string, p func(s *S) bool) Property[S] {
	return Property[S]{info: Info{Name: name, Kind: KindInfinitelyOften}, state: p}
}

// EventuallyAlways claims that in every run, p is true from some state on.
func EventuallyAlways[S any](name string, p func(s *S) bool) Property[S] {
	return Property[S]{info: Info{Name: name, Kind: KindEventuallyAlways}, state: p}
}

// Means returns p with a sentence that reports print as its promise.
func (p Property[S]) Means(promise string) Property[S] {
	p.info.Promise = promise
	return p
}

// OnSamples returns p as a claim about a continuous range of which the machine
// holds only the described samples. Where it holds, its verdict is [Tested].
func (p Property[S]) OnSamples(description string) Property[S] {
	p.info.Samples = description
	return p
}

// NotPromised returns p as a remark: it is decided and reported with its trace,
// but only an [Error] in it counts towards the run's verdict.
func (p Property[S]) NotPromised() Property[S] {
	p.info.NotPromised = true
	return p
}

// Excused is [Property.NotPromised] for a promise that its owner has set aside. Reports give the reason.
func (p Property[S]) Excused(reason string) Property[S] {
	p.info.NotPromised, p.info.Excuse = true, reason
	return p
}

// Symptom returns p as a property that often breaks along with a more telling
// one. Reports lead with its trace only if nothing else is violated.
func (p Property[S]) Symptom() Property[S] {
	p.info.Symptom = true
	return p
}

// Info describes p.
func (p Property[S]) Info() Info { return p.info }

// Funcs returns the functions that p was made from, for checkers. state is the
// only or first function over a state, step the one over a transition, and goal
// the q of [LeadsTo]. Those that p's kind does not have are nil. The state of
// [Refines] is asked only of initial states.
func (p Property[S]) Funcs() (state func(*S) bool, step func(*S, string, *S) bool, goal func(*S) bool) {
	return p.state, p.step, p.goal
}

// WithFuncs returns p with other functions in place of those that [Property.Funcs]
// returns, for checkers that wrap them. It panics unless the same ones are nil.
func (p Property[S]) WithFuncs(state func(*S) bool, step func(*S, string, *S) bool, goal func(*S) bool) Property[S] {
	if (state == nil) != (p.state == nil) || (step == nil) != (p.step == nil) || (goal == nil) != (p.goal == nil) {
		panic("invariants: WithFuncs would change the kind of property " + p.info.Name)
	}
	p.state, p.step, p.goal, p.typed = state, step, goal, typed[S]{}
	return p
}

// Explain returns what p itself can say of the step that breaks it, or "", for checkers. before is nil
// if an initial state does.
func (p Property[S]) Explain(before, after *S) string {
	if p.explain == nil {
		return ""
	}
	return p.explain(before, after)
}
