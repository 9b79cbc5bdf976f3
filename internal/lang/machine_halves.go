package lang

// This file keeps a machine's two halves apart.

import "slices"

// The places in a machine, beside [Invariants], which stands for watches too.
const (
	inDesign Scope = 1 << iota
	inWorld        // the steps of an event or a call
	inState        // what is about one state, and so knows no step
)

// tableScopes says where the variables of each table can be read.
var tableScopes = map[string]Scope{StateTable: Anywhere, TruthTable: Anywhere &^ inDesign, EffectTable: Anywhere &^ inState}

// OnStep reports whether a machine's expression reads an effect, before or did.
func (e *Expr) OnStep() bool { return e.scope&inState == 0 }

// mustRead checks that e can be evaluated at a place, and marks the gates under it as read.
func (c *machineChecker) mustRead(e *Expr, place Scope, reader string) {
	if !c.inQuery() {
		markRead(e)
	}
	c.checkPlace(e, place, reader, "")
}

func (c *machineChecker) checkPlace(e *Expr, place Scope, reader, through string) {
	const knowsNoStep = "%s cannot read %s%s: it is about a state, and that is about a step; keep what you need in a [truth] variable, which a watch sets"
	switch at := e.Text.Span(); {
	case e.scope&place != 0:
	case e.Kind == GateExpr:
		if visit := reader + " " + e.Name; !c.reported[visit] {
			c.reported[visit] = true
			c.checkPlace(e.Gate.Expr, place, reader, " (through the gate "+e.Name+")")
		}
	case e.Kind == FactExpr && e.Variable.Table == TruthTable:
		c.failf(at, "the design cannot read %s%s: it is truth, which real code cannot see, so the proof would not hold for that code; "+
			"keep what the design believes in [state], and tell it through an event or a call's result", e.Name, through)
	case e.Kind == FactExpr:
		c.failf(at, knowsNoStep, reader, "the effect "+e.Name, through)
	case e.Kind != CallExpr || e.Name != "before" && e.Name != "did":
		for _, arg := range e.Args {
			c.checkPlace(arg, place, reader, through)
		}
	case place == inState:
		c.failf(at, knowsNoStep, reader, e.Name+"()", through)
	default:
		c.failf(at, "%s cannot read %s()%s, which only a watch, an invariant or a witness knows; keep what you need in a variable", reader, e.Name, through)
	}
}

// InspectReads calls visit for each variable that e names, which may be nil. It looks
// into each gate once.
func InspectReads(e *Expr, visit func(read *Expr)) { inspectReads(e, map[*Gate]bool{}, visit) }

func inspectReads(e *Expr, seen map[*Gate]bool, visit func(read *Expr)) {
	Inspect(e, func(part *Expr) {
		if part.Variable != nil {
			visit(part)
		} else if part.Gate != nil && !seen[part.Gate] {
			seen[part.Gate] = true
			inspectReads(part.Gate.Expr, seen, visit)
		}
	})
}

// Operands returns the expressions that a machine's step reads. Of its Place, those are
// the indexes, or all of it for += and -=.
func (s *Step[O]) Operands() []*Expr {
	all := append([]*Expr{s.When, s.Value}, s.Args...)
	if s.Operator == "=" {
		for e := s.Place; e.Kind == IndexExpr; e = e.Args[0] {
			all = append(all, e.Args[1])
		}
	} else {
		all = append(all, s.Place)
	}
	return slices.DeleteFunc(all, func(e *Expr) bool { return e == nil })
}

func (c *machineChecker) checkHalves() {
	for _, v := range c.Variables {
		if v.Table == StateTable && v.ByDesign != nil && v.BySpec != nil {
			at := v.BySpec.Text.Span()
			c.failf(v.ByDesign.Text.Span(), "the design writes %s here, and the spec at %s:%d, but state is either the design's memory or the world's input; "+
				"move one of the two steps, or use two variables", v.Name, at.File, at.Line)
		}
	}
	seen := map[*Gate]bool{}
	for _, h := range c.Handlers {
		for i := range h.Steps {
			for _, e := range h.Steps[i].Operands() {
				inspectReads(e, seen, func(read *Expr) {
					if v := read.Variable; v.Table == EffectTable && v.BySpec != nil {
						c.failf(read.Text.Span(), "the design cannot read %s: the spec writes that effect, so it could give truth away; "+
							"make it an input in [state], or an argument", v.Name)
					}
				})
			}
		}
	}
	// What only the spec reads is part of the spec. A gate that nothing reads is not.
	for _, g := range c.Gates {
		if !g.Read && c.mistakes == nil {
			c.checkPlace(g.Expr, inDesign, "a gate that no promise reads", "")
		}
	}
}
