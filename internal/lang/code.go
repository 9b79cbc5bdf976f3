package lang

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/model"
)

// A Handler is a named list of steps.
type Handler[O Op] struct {
	Name  string
	At    model.Span // of the name
	Steps []Step[O]
	Key   string // in a machine: that of its entry

	code Code[O]
}

// A Step is one line of a [Handler].
type Step[O Op] struct {
	Op O
	// When is the step's condition, or the expression of a [Require]; nil for none.
	When   *Expr
	Latch  bdd.Var     // of [Set] and [Clear]
	Target *Handler[O] // of [Run] and [SwitchTo]
	Text   Text
	// Action is Text without the condition: "clear focus".
	Action string
	Index  int // among all the steps of the file, as written

	// Only a machine's steps have the rest.
	Each []Local // of each "for", outermost first; When is asked anew for each value
	// Place and Value are those of [Assign], and also of [Set] and [Clear].
	Place, Value *Expr
	Operator     string  // "=", "+=" or "-="
	Call         *Call   // of [MakeCall] and [NewTag]
	Args         []*Expr // of [MakeCall]

	// A step of a [Host] has the Target that it can enter, if any, and its argument as Key.
	// One with a [StepKind.Effect] has that as its Place, the Call by which the world is
	// asked, and as its Args the fact that refuses it.
	Key string
}

// Reaches reports whether h, or a handler that it runs, has a step with one of ops.
func (h *Handler[O]) Reaches(ops ...O) bool {
	return slices.ContainsFunc(h.Steps, func(step Step[O]) bool {
		return slices.Contains(ops, step.Op) || step.Target != nil && step.Target.Reaches(ops...)
	})
}

// Code is a handler's control-flow graph: its steps in order, each followed by those of
// the handler that it runs, if any. It begins at index 0 and ends at its length.
//
// Every jump goes forward. So one pass from the start meets an instruction after all
// that can lead to it, and one pass from the end after all that can follow it.
type Code[O Op] []Instruction[O]

// An Instruction is a step, with the index of the one that comes next.
type Instruction[O Op] struct {
	*Step[O]
	Then int // after the step has run
	// Else is taken if the condition is false. A step with no condition has one too,
	// for an analysis that takes any step as optional.
	Else int
	// Failed is taken if the host refuses the step. It is Then for one that cannot fail.
	Failed int
}

// Steers reports whether the step does nothing but choose the next.
func (in *Instruction[O]) Steers() bool { return in.Op <= SwitchTo }

// CodeOf returns the code of a handler that [Compile] made.
func CodeOf[O Op](h *Handler[O]) Code[O] { return h.code }

// generate gives h and the handlers that it runs their code. They must have no cycle.
func generate[O Op](h *Handler[O], kinds []StepKind) Code[O] {
	if h == nil {
		return nil
	}
	if h.code != nil {
		return h.code
	}
	end := len(h.Steps)
	for _, step := range h.Steps {
		end += len(generate(step.Target, kinds))
	}
	h.code = make(Code[O], 0, end)
	for i := range h.Steps {
		step := &h.Steps[i]
		body, start := generate(step.Target, kinds), len(h.code)+1
		next := start + len(body)
		afterBody := next
		if step.Op == SwitchTo {
			afterBody = end
		}
		relocate := func(target int) int {
			if target == len(body) {
				return afterBody
			}
			return start + target
		}

		in := Instruction[O]{Step: step, Then: relocate(0), Else: next, Failed: relocate(0)}
		if step.Op == Require {
			in.Else = end
		}
		if kinds[step.Op].CanFail {
			in.Failed = end
		}
		h.code = append(h.code, in)
		for _, inner := range body {
			h.code = append(h.code, Instruction[O]{inner.Step, relocate(inner.Then), relocate(inner.Else), relocate(inner.Failed)})
		}
	}
	return h.code
}
