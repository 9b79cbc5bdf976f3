package policy

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/latebrake-tools/modelcheck/internal/lang/logic"
	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/model"
)

// maxWork bounds the decisions in all the conditions of one policy together.
const maxWork = 1 << 21

// A gateSource is a gate that may not be compiled yet.
type gateSource struct {
	gate *Gate
	text Text
}

// gate compiles a gate once, however often it is used.
func (c *compiler) gate(src *gateSource, usedAt model.Span) *Expr {
	name := src.gate.Name
	if src.gate.Expr != nil {
		return src.gate.Expr
	}
	if i := slices.Index(c.open, name); i >= 0 {
		c.failf(usedAt, "gates depend on each other in a cycle: %s -> %s; write one of them in terms of facts", strings.Join(c.open[i:], " -> "), name)
		return &Expr{}
	}
	c.open = append(c.open, name)
	src.gate.Expr = c.expression(src.text)
	c.open = c.open[:len(c.open)-1]
	return src.gate.Expr
}

// expression compiles text. After an error it returns a placeholder.
func (c *compiler) expression(text Text) *Expr {
	if c.faults.full() {
		return &Expr{}
	}
	tree, err := syntax.Parse(text.String())
	if err != nil {
		at := text
		if fault, ok := errors.AsType[*syntax.Error](err); ok {
			at, err = text.Slice(fault.Offset, fault.Offset+1), errors.New(fault.Message)
		}
		c.failf(at.Span(), "%v", err)
		return &Expr{}
	}
	return c.resolve(tree, text)
}

var binaryKinds = map[string]ExprKind{"&&": AndExpr, "||": OrExpr, "==": EqualExpr, "!=": UnequalExpr}

func (c *compiler) resolve(node ast.Node, whole Text) *Expr {
	e := &Expr{Text: whole.Slice(syntax.Range(node)), scope: anywhere}
	operands := func(kind ExprKind, nodes ...ast.Node) {
		e.Kind = kind
		for _, n := range nodes {
			arg := c.resolve(n, whole)
			e.Args = append(e.Args, arg)
			e.scope &= arg.scope
		}
	}
	understood := true
	switch n := node.(type) {
	case *ast.BoolNode:
		e.Name, e.Cond = strconv.FormatBool(n.Value), logic.Const(n.Value)
	case *ast.IdentifierNode:
		c.name(e, n.Value)
	case *ast.UnaryNode:
		if understood = n.Operator == "!"; understood {
			operands(NotExpr, n.Node)
		}
	case *ast.BinaryNode:
		var kind ExprKind
		if kind, understood = binaryKinds[n.Operator]; understood {
			operands(kind, n.Left, n.Right)
		}
	case *ast.ConditionalNode:
		operands(ChoiceExpr, n.Cond, n.Exp1, n.Exp2)
	case *ast.CallNode:
		var callee *ast.IdentifierNode
		if callee, understood = n.Callee.(*ast.IdentifierNode); understood {
			e.Name = callee.Value
			operands(CallExpr, n.Arguments...)
		}
	default:
		understood = false
	}
	if !understood {
		c.failf(e.Text.Span(), "%q is not true or false: an expression has only facts, latches, gates, true, false, !, &&, ||, ==, != and ? :", e.Text)
	} else if e.Kind >= CallExpr {
		c.combine(e)
	}
	return e
}

func (c *compiler) name(e *Expr, name string) {
	e.Name = name
	if fact, ok := c.facts[name]; ok {
		e.Kind, e.Cond, e.scope = FactExpr, logic.Is(fact.Fact), fact.scope
	} else if src, ok := c.gates[name]; ok {
		body := c.gate(src, e.Text.Span())
		e.Kind, e.Gate, e.Cond, e.scope = GateExpr, src.gate, body.Cond, body.scope
	} else if f, ok := findFunction(name); ok {
		c.failf(e.Text.Span(), "%s is a function: write %s", name, f.signature())
	} else if !c.faults.full() {
		known := slices.Concat(slices.Sorted(maps.Keys(c.facts)), slices.Sorted(maps.Keys(c.gates)), []string{"true", "false"})
		c.failf(e.Text.Span(), "unknown fact or gate %q; %s", name, suggest.Hint(name, known))
	}
}

// combine works out the meaning of an operator or a call from that of its arguments.
func (c *compiler) combine(e *Expr) {
	if c.work > maxWork {
		return
	}
	args := make([]Cond, len(e.Args))
	for i, arg := range e.Args {
		args[i] = arg.Cond
	}
	switch e.Kind {
	case NotExpr:
		e.Cond = args[0].Not()
	case AndExpr:
		e.Cond = args[0].And(args[1])
	case OrExpr:
		e.Cond = args[0].Or(args[1])
	case EqualExpr:
		e.Cond = logic.If(args[0], args[1], args[1].Not())
	case UnequalExpr:
		e.Cond = logic.If(args[0], args[1].Not(), args[1])
	case ChoiceExpr:
		e.Cond = logic.If(args[0], args[1], args[2])
	case CallExpr:
		c.call(e, args)
	}
	if c.work += e.Cond.Size(); e.Cond.TooLarge() || c.work > maxWork {
		c.work = maxWork + 1
		c.failf(e.Text.Span(), "this expression has too many distinct cases to work out (the limit is %d): make it depend on fewer facts", logic.MaxSize)
	}
}

func (c *compiler) call(e *Expr, args []Cond) {
	f, ok := findFunction(e.Name)
	switch {
	case !ok:
		known := namesOf(functions, func(f function) string { return f.name })
		c.failf(e.Text.Span(), "unknown function %q; %s", e.Name, suggest.Hint(e.Name, known))
	case len(args) != len(f.parameters):
		c.failf(e.Text.Span(), "%s needs all of its %d arguments and has %d: write %s", f.name, len(f.parameters), len(args), f.signature())
	case f.name == beforeFunction && readsStep(args[0]):
		c.failf(e.Text.Span(), "before() reads the earlier state, which has no effects and no before() of its own: move those outside it")
	default:
		e.Cond, e.scope = f.compile(args), e.scope&f.scope
	}
}

func findFunction(name string) (function, bool) {
	i := slices.IndexFunc(functions, func(f function) bool { return f.name == name })
	if i < 0 {
		return function{}, false
	}
	return functions[i], true
}
