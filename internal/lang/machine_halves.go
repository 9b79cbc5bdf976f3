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
	c.checkPlace(e, place, reader)
}

// defineGate checks a gate as part of the design, whoever reads it. Otherwise a promise on
// a gate could be kept by having the gate look the truth up. In a policy, as in format 1,
// a gate that only the spec reads can read what that can.
func (c *machineChecker) defineGate(g *Gate, e Entry) {
	g.Expr = c.value(e.Key, e.Value, reader{inGate: true}, nil)
	if c.host != nil {
		return
	}
	if c.checkPlace(g.Expr, inDesign, "a gate"); g.Expr.scope&inDesign == 0 {
		g.Expr.scope = Anywhere // so that its readers have no error too
	}
}

func (c *machineChecker) checkPlace(e *Expr, place Scope, reader string) {
	const knowsNoStep = "%s cannot read %s: it is about a state, and that is about a step; keep what you need in a [truth] variable, which a watch sets"
	switch at := e.Text.Span(); {
	case e.scope&place != 0:
	case e.Kind == GateExpr && c.host != nil:
		if c.afford(e.Gate.Expr.Text) {
			c.checkPlace(e.Gate.Expr, place, reader)
		}
	case e.Kind == GateExpr:
		c.failf(at, knowsNoStep, reader, "the gate "+e.Name+", which reads an effect")
	case e.Kind == FactExpr && e.Variable.Table == TruthTable:
		advice := "keep what the design believes in [state], and tell it through an event or a call's result"
		if reader == "a gate" {
			advice = "a gate is part of the design, so read " + e.Name + " in the promise itself, or " + advice
		}
		c.failf(at, "the design cannot read %s: it is truth, which real code cannot see, so the proof would not hold for that code; %s", e.Name, advice)
	case e.Kind == FactExpr && e.Variable.Fact != nil && place != inState:
		c.failf(at, "%s cannot read %s, which only a watch, an invariant or a witness knows; read the gate that decides it", reader, e.Name)
	case e.Kind == FactExpr:
		c.failf(at, knowsNoStep, reader, "the effect "+e.Name)
	case e.Kind != CallExpr || e.Name != "before" && e.Name != "did":
		for _, arg := range e.Args {
			c.checkPlace(arg, place, reader)
		}
	case place == inState:
		c.failf(at, knowsNoStep, reader, e.Name+"()")
	default:
		c.failf(at, "%s cannot read %s(), which only a watch, an invariant or a witness knows; keep what you need in a variable", reader, e.Name)
	}
}

// InspectThrough is [Inspect] for several expressions, and looks into each gate once.
func InspectThrough(visit func(*Expr), expressions ...*Expr) {
	seen := map[*Gate]bool{}
	for queue := slices.Clone(expressions); len(queue) > 0; queue = queue[1:] {
		Inspect(queue[0], func(e *Expr) {
			if visit(e); e.Gate != nil && !seen[e.Gate] {
				seen[e.Gate], queue = true, append(queue, e.Gate.Expr)
			}
		})
	}
}

// InspectReads is [InspectThrough] for the variables alone.
func InspectReads(visit func(read *Expr), expressions ...*Expr) {
	InspectThrough(func(e *Expr) {
		if e.Variable != nil {
			visit(e)
		}
	}, expressions...)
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
	gates := c.Gates
	if c.host != nil {
		gates = c.host.Gates
	}
	design := mapped(gates, func(g *Gate) *Expr { return g.Expr })
	for _, h := range c.Handlers {
		for i := range h.Steps {
			design = append(design, h.Steps[i].Operands()...)
		}
	}
	InspectReads(func(read *Expr) {
		if v := read.Variable; v.Table == EffectTable && v.BySpec != nil {
			c.failf(read.Text.Span(), "the design cannot read %s: the spec writes that effect, so it could give truth away; "+
				"make it an input in [state], or an argument", v.Name)
		}
	}, design...)
}
