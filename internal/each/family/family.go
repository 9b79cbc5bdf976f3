// Package family is the inside of model.Each: one action that stands for a family of them,
// one for each argument. It keeps the argument's type out of the machine's, and its own
// names out of the public API. Checkers use it through package instance.
package family

import (
	"fmt"
	"iter"
	"reflect"

	"github.com/latebrake-tools/modelcheck/internal/panics"
)

// An Action is hidden in a model.Action that Each made, and in each of its instances.
type Action[S any] struct {
	Type reflect.Type // of the argument

	// NewBatch is set in a family.
	NewBatch func() Batch[S]
	// Watch, if set, makes each call of a function of the family's.
	Watch func(function string, call func())

	// Arg, in an instance, returns a pointer to a copy of its argument. Key is the same for equal arguments only.
	Arg func() any
	Key string
}

// A Property is hidden in a property that is about the steps with one type of argument.
type Property[S any] struct {
	Type  reflect.Type
	Holds func(before *S, action string, arg any, after *S) bool // arg is a pointer
	// Otherwise is the answer for any other step.
	Otherwise bool
}

// A Batch is a list of arguments, each of which it gives out as a pointer.
type Batch[S any] interface {
	// Collect appends those that s offers. If keep is not nil, it gets each as it comes.
	Collect(s *S, keep func(arg any))
	Len() int
	Reset()
	Swap(i, j int)
	Arg(i int) any
	// Do takes the step with an argument, which need not be in the batch.
	Do(s *S, arg any)
}

// MostArguments is the most that one action can offer in one state.
const MostArguments = 1 << 16

// New returns the family of the given functions.
func New[S, A any](args func(*S) iter.Seq[A], do func(*S, A)) Action[S] {
	return Action[S]{Type: reflect.TypeFor[A](), NewBatch: func() Batch[S] {
		b := &batch[S, A]{args: args, do: do}
		b.yield = b.add
		return b
	}}
}

type batch[S, A any] struct {
	args  func(*S) iter.Seq[A]
	do    func(*S, A)
	yield func(A) bool // add, made once
	keep  func(any)
	all   []A
	limit int
}

func (b *batch[S, A]) Collect(s *S, keep func(any)) {
	b.keep, b.limit = keep, len(b.all)+MostArguments
	if offered := b.args(s); offered != nil {
		offered(b.yield)
	}
}

func (b *batch[S, A]) add(arg A) bool {
	if len(b.all) == b.limit {
		panic(panics.Misuse(fmt.Sprintf("offers more than %d arguments in one state; does its sequence end?", MostArguments)))
	}
	if b.all = append(b.all, arg); b.keep != nil {
		b.keep(&b.all[len(b.all)-1])
	}
	return true
}

func (b *batch[S, A]) Len() int         { return len(b.all) }
func (b *batch[S, A]) Reset()           { b.all = b.all[:0] }
func (b *batch[S, A]) Swap(i, j int)    { b.all[i], b.all[j] = b.all[j], b.all[i] }
func (b *batch[S, A]) Arg(i int) any    { return &b.all[i] }
func (b *batch[S, A]) Do(s *S, arg any) { b.do(s, *arg.(*A)) }
