package model

import (
	"iter"

	"github.com/latebrake-tools/modelcheck/internal/each/family"
	"github.com/latebrake-tools/modelcheck/internal/hidden"
)

// Each returns an action that stands for several: one for each argument that args yields in a
// state. A trace names such a step name(argument), and can replay it.
//
//	deliver := model.Each("deliver",
//		func(s *State) iter.Seq[Msg] { return s.Net.All() },
//		func(s *State, m Msg) { s.Net.Remove(m); s.receive(m) })
//
// args must not edit s, and do edits a private copy. An argument is a value, as a state
// is, has no pointer in it, and must not be edited. It prints by its String method if it has one, which must then tell
// apart those of one state. If it has a method Actor() string, that says who acts.
//
// The action's Fair, Actor and Description may be set afterwards, and so may a When, without
// which it offers nothing. Its Do stays nil.
func Each[S, A any](name string, args func(s *S) iter.Seq[A], do func(s *S, a A)) Action[S] {
	a, inside := Action[S]{Name: name}, family.New(args, do)
	if args == nil || do == nil {
		inside.NewBatch = nil
	}
	hidden.Put(&a.each, inside)
	return a
}

// Arg returns the argument of a step of an action that [Each] made, if that is an A.
// The step's Event.Name is then the name that Each was given.
func Arg[A, S any](step Action[S]) (arg A, ok bool) {
	if inside := hidden.In(&step); inside != nil && inside.Arg != nil {
		if pointer, is := inside.Arg().(*A); is {
			return *pointer, true
		}
	}
	return arg, false
}

type each[S any] = hidden.Slot[family.Action[S]]
