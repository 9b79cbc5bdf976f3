package invariants

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/each/instance"
	"github.com/latebrake-tools/modelcheck/internal/panics"
	"github.com/latebrake-tools/modelcheck/internal/values/deep"
	"github.com/latebrake-tools/modelcheck/model"
)

// Refines claims that the machine, seen through view, does only what abstract can: each initial
// state maps to one of abstract's, and each step to one of its steps or to none. So every invariant
// of abstract holds of the view. That is safety only: abstract's fairness and Constraint play no part.
//
// view sees no effects, and those of abstract are not compared. An abstract state has no pointer in it.
func Refines[S, A any](name string, abstract model.Machine[A], view func(s *S) A) Property[S] {
	about := cmp.Or(abstract.Name, "the abstract machine")
	p := Property[S]{info: Info{Name: name, Kind: KindRefines, Promise: "Each run, seen through the view, is one of " + about + "."}}
	if view == nil {
		return p
	}
	r := refinement[S, A]{Machine: abstract, view: view}
	r.own, r.ownErr = deep.For[S]()
	r.typ, r.err = deep.For[A]()
	r.err = cmp.Or(r.err, instance.Validate(abstract.Actions))
	p.state = func(s *S) bool {
		seen := r.see(s)
		return slices.ContainsFunc(abstract.Init, func(init A) bool { return r.same(r.stored(&init), seen) })
	}
	p.step = func(before *S, _ string, after *S) bool {
		from, to := r.see(before), r.see(after)
		return r.same(from, to) || slices.ContainsFunc(abstract.Actions, func(a model.Action[A]) bool { return r.leads(a, from, to) })
	}
	p.explain = func(before, after *S) string {
		if before == nil {
			return fmt.Sprintf("The view of this initial state has %s, which no initial state of %s does.", r.describe(nil, r.see(after)), about)
		}
		return fmt.Sprintf("In the view, the last step changes %s. No action of %s does that there.", r.describe(r.see(before), r.see(after)), about)
	}
	return p
}

// A refinement panics at a state that is no plain value, which a checker reports as an error in the property.
type refinement[S, A any] struct {
	model.Machine[A]
	view        func(*S) A
	own         *deep.Type[S]
	typ         *deep.Type[A]
	ownErr, err error
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// see returns the view of a state as abstract would store it.
func (r *refinement[S, A]) see(s *S) *A {
	if must(r.own, r.ownErr).HasEffects() {
		s = new(must(r.own.Stored(s)))
	}
	return r.stored(new(r.view(s)))
}

func (r *refinement[S, A]) stored(a *A) *A {
	dup := new(must(must(r.typ, r.err).Stored(a)))
	if r.typ.HasPointers() && r.typ.Root.HoldsPointer(reflect.ValueOf(dup).Elem()) {
		panic(panics.Misuse("has an abstract state with a pointer in it, whose address a copy would lose; use a value or a name"))
	}
	return dup
}

func (r *refinement[S, A]) same(a, b *A) bool { return must(r.typ.Equal(a, b)) }

func (r *refinement[S, A]) leads(a model.Action[A], from, to *A) bool {
	asked, offered, args := r.stored(from), 1, instance.NewList(&a)
	if args == nil && a.Do == nil {
		panic(panics.Misuse(fmt.Sprintf("has an abstract action, %q, that has no Do", a.Name)))
	} else if a.When != nil && !a.When(asked) {
		offered = 0
	} else if args != nil {
		offered = args.Add(asked)
	}
	if !r.same(asked, from) {
		panic(panics.Misuse(fmt.Sprintf("has an abstract action, %q, whose When or args edited its state; only Do may", a.Name)))
	}
	arrives := func(do func(*A)) bool {
		next := r.stored(from)
		do(next)
		r.typ.ClearEffects(next)
		return r.same(next, to)
	}
	if args == nil {
		return offered > 0 && arrives(a.Do)
	}
	for i := range offered {
		if arrives(func(next *A) { args.Take(next, i) }) {
			return true
		}
	}
	return false
}

// describe lists the fields of after, or those in which it differs from before.
func (r *refinement[S, A]) describe(before, after *A) string {
	var parts []string
	for _, f := range r.typ.Fields() {
		switch {
		case f.Effect:
		case before == nil:
			parts = append(parts, fmt.Sprintf("%s = %v", f.Name, f.Get(after)))
		case !f.Get(before).Equal(f.Get(after)):
			parts = append(parts, fmt.Sprintf("%s from %v to %v", f.Name, f.Get(before), f.Get(after)))
		}
	}
	return strings.Join(parts, ", and ")
}
