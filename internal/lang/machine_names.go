package lang

// This file binds the names and the functions in a machine's expression.

import (
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
)

func (r reader) find(name string) (Local, bool) {
	for _, l := range slices.Backward(r.locals) {
		if l.Name == name {
			return l, true
		}
	}
	return Local{}, false
}

// certainty ranks a node by how little its meaning depends on what is expected of it.
func (t typer) certainty(node ast.Node) int {
	switch n := node.(type) {
	case *ast.StringNode:
		return 0
	case *ast.IntegerNode:
		if t.inQuery() {
			return 0
		}
	case *ast.ConditionalNode:
		return (t.certainty(n.Exp1) + t.certainty(n.Exp2)) / 2
	case *ast.IdentifierNode:
		if _, isLocal := t.find(n.Value); !isLocal && t.values[n.Value] == nil {
			return 0
		} else if t.words[n.Value] {
			return 512
		}
	}
	return 1024
}

func offers(hint *Type, word string) bool {
	return hint != nil && slices.Contains(hint.Plain().Values, word)
}

// word returns the value of an enumeration.
func (t typer) word(n ast.Node, word string, hint *Type) *Expr {
	if hint.Plain().is(Enumeration) && !offers(hint, word) && !(t.inBranch && t.words[word]) {
		values := hint.Plain().Values
		return t.faulty(n, "%q is not one of %s; %s", word, strings.Join(values, ", "), suggest.HintOr(word, values, "use one of those, or add it to the type"))
	}
	return t.node(n, ConstExpr, word, enumeration(word))
}

func (t typer) quoted(n *ast.StringNode, hint *Type) *Expr {
	switch {
	case n.Value == "none" && hint.is(Optional):
		return t.node(n, ConstExpr, n.Value, noneType)
	case t.words[n.Value] || hint.Plain().is(Enumeration):
		return t.word(n, n.Value, hint)
	}
	return t.faulty(n, "%q is no value of an enumeration; %s", n.Value, suggest.HintOr(n.Value, slices.Sorted(maps.Keys(t.words)), "a machine has no other text, so remove the quotes"))
}

func (t typer) name(n *ast.IdentifierNode, hint *Type) *Expr {
	name := n.Value
	_, isLocal := t.find(name)
	isDeclared := isLocal || t.values[name] != nil
	switch {
	case isDeclared && offers(hint, name):
		if d := t.values[name]; !isLocal && slices.Contains(t.open, d) { // a gate named as the value that it tests for
			return t.word(n, name, hint)
		}
		if e := t.declared(n); e.Type != nil && (hint.accepts(e.Type) || e.Type.accepts(hint)) {
			return t.faulty(n, "%s is both a variable and a value; write '%[1]s' in quotes for the value, or rename one of them", name)
		}
		return t.word(n, name, hint)
	case isDeclared:
		return t.declared(n)
	case name == "none" && !offers(hint, name):
		return t.node(n, ConstExpr, name, noneType)
	case t.words[name] && !t.constantsOnly:
		return t.word(n, name, hint)
	case t.unplaced[name] || t.full():
		return t.node(n, ConstExpr, "", nil)
	}
	return t.unknown(n, hint)
}

// declared binds a local, a constant, a variable or a gate.
func (t typer) declared(n *ast.IdentifierNode) *Expr {
	l, isLocal := t.find(n.Value)
	d := t.values[n.Value]
	switch {
	case isLocal:
		return t.node(n, LocalExpr, l.Name, l.Type)
	case t.constantsOnly && d.constant == nil:
		return t.faulty(n, "%s is %s, but only constants can stand here; use a number, or a name from [constants]", n.Value, d.words())
	}
	e := t.node(n, ConstExpr, n.Value, nil)
	switch {
	case !t.resolve(d, e.Text.Span()):
	case d.gate != nil:
		e.Kind, e.Gate, e.Type, e.scope = GateExpr, d.gate, d.gate.Expr.Type, d.gate.Expr.scope
	case d.variable != nil:
		t.use(&d.variable.Declaration)
		e.Kind, e.Variable, e.Type, e.scope = FactExpr, d.variable, d.variable.Type, tableScopes[d.variable.Table]
		if d.variable.Fact != nil && d.variable.Fact.Effect {
			e.scope = Invariants
		}
	case !t.unplaced[n.Value]:
		t.use(&d.constant.Declaration)
		e.Constant, e.Type = d.constant, between(d.constant.Value, d.constant.Value)
	}
	return e
}

func (t typer) unknown(n *ast.IdentifierNode, hint *Type) *Expr {
	name := n.Value
	known := mapped(t.locals, func(l Local) string { return l.Name })
	known = slices.Concat(known, slices.Sorted(maps.Keys(t.values)), slices.Sorted(maps.Keys(t.words)), []string{"true", "false", "none"})
	advice := "declare it in [state]"
	switch {
	case name == inheritedWord:
		return t.faulty(n, "there is nothing to inherit: no file that this one extends has this entry; write the expression out%s", t.orFormat())
	case name == LatestName && len(t.calls) > 0:
		return t.faulty(n, "latest is truth, which only a call's delivered can read; the design knows current_attempt, and must earn it with new_tag")
	case name == OutcomeName && len(t.calls) > 0, name == CurrentName && len(t.calls) > 0:
		return t.faulty(n, "%s is known only when a call's result comes; read it in the handler CALL_result, and keep it in a variable if you need it later", name)
	case t.hostFunction(name) != nil:
		return t.faulty(n, "%s is a function: write %s", name, t.hostFunction(name).Signature())
	case t.types[name] != nil:
		return t.faulty(n, "%s is a type, not a value; take a value of it with an argument, a for, or all(x in %[1]s, ...)", name)
	case t.happenings[name] && !t.constantsOnly:
		return t.faulty(n, "%s is an event, not a value; a watch or a promise can ask did(%[1]s)", name)
	case name == "any":
		return t.faulty(n, "any can only be a whole start, or any(x in TYPE, ...); for a choice within a step, give the event an argument")
	case name == "null" || name == "nullptr" || name == "NULL":
		return t.faulty(n, "%s is not a value; write none", name)
	case t.constantsOnly:
		advice = "declare it in [constants]"
	case hint.Plain().is(Enumeration):
		advice = suggest.HintOr(name, known, "the values are "+strings.Join(hint.Plain().Values, ", "))
		known = hint.Plain().Values
	case t.inGate:
		advice += ", since a gate reads no arguments"
	case len(t.running) > 1:
		advice += ", or make it an argument of each event that runs " + t.running[0]
	case t.locals != nil || len(t.running) > 0:
		advice += ", or add it to the event's args"
	}
	return t.faulty(n, "unknown name %q; %s", name, suggest.HintOr(name, known, advice))
}

// MachineFunctions lists the functions of a machine, each as it is written.
var MachineFunctions = []string{
	"all(x in TYPE, EXPR)", "any(x in TYPE, EXPR)", "count(x in TYPE, EXPR)",
	"implies(A, B)", "min(A, B)", "max(A, B)", "before(EXPR)", "did(EVENT)",
}

var functionSynonyms = map[string]string{"forall": "all", "every": "all", "exists": "any", "some": "any", "old": "before", "prev": "before", "sum": "count"}

func (t typer) call(n ast.Node, name string, args []ast.Node, hint *Type) *Expr {
	names := mapped(MachineFunctions, func(f string) string { return f[:strings.Index(f, "(")] })
	i := slices.Index(names, name)
	if t.host != nil {
		names = append(names, mapped(t.host.Functions, func(f Function) string { return f.Name })...)
	}
	switch {
	case t.hostFunction(name) != nil:
		return t.hostCall(n, t.hostFunction(name), args)
	case i < 0 && t.values[name] != nil:
		return t.faulty(n, "%s is %s, not a function; a gate takes no arguments, and an element of an array is a[i]", name, t.values[name].words())
	case i < 0 && functionSynonyms[name] != "":
		return t.faulty(n, "unknown function %q; write %s", name, MachineFunctions[slices.Index(names, functionSynonyms[name])])
	case i < 0:
		return t.faulty(n, "unknown function %q; %s", name, suggest.HintOr(name, names, "there are "+strings.Join(names, ", ")))
	case (name == "min" || name == "max") && len(args) > 1:
		return t.extreme(n, name, mapped(args, t.number))
	case len(args) != strings.Count(MachineFunctions[i], ",")+1:
	case name == "implies":
		return t.node(n, CallExpr, name, boolean, t.condition(args[0]), t.condition(args[1]))
	case name == "before":
		arg := t.expr(args[0], hint)
		t.mustRead(arg, inState, "before()")
		e := t.node(n, CallExpr, name, arg.Type, arg)
		e.scope = Invariants
		return e
	case name == "did":
		return t.did(n, args[0])
	default:
		bound, isBinding := args[0].(*ast.BinaryNode)
		if body, ok := args[1].(*ast.PredicateNode); ok && isBinding && bound.Operator == "in" {
			return t.quantifier(n, name, bound, body.Node)
		}
	}
	return t.faulty(n, "this is not how %s is used; write %s", name, MachineFunctions[i])
}

// extreme checks min or max.
func (t typer) extreme(n ast.Node, name string, args []*Expr) *Expr {
	e := t.node(n, CallExpr, name, someRange, args...)
	if e.Type != nil {
		e.Type = args[0].Type.Plain()
		for _, arg := range args[1:] {
			e.Type = interval(name, e.Type, arg.Type.Plain())
		}
	}
	return e
}

func (t typer) did(n, arg ast.Node) *Expr {
	name := strings.Trim(t.text.Slice(syntax.Range(arg)).String(), `"'`)
	switch event, _, hasArgs := strings.Cut(name, "("); {
	case t.unplaced[name]:
		return t.node(n, ConstExpr, "", nil)
	case t.host != nil && t.host.Unseen[event] != "":
		return t.faulty(arg, "did cannot ask about %s: %s", event, t.host.Unseen[event])
	case hasArgs && t.happenings[event]:
		return t.faulty(arg, "did takes an event's name alone; to see an argument, have its do put that in an effect")
	case !t.happenings[name]:
		return t.faulty(arg, "unknown event %q; %s", name, suggest.HintOr(name, slices.Sorted(maps.Keys(t.happenings)), "did takes an event, a call or CALL_result"))
	}
	if !t.inQuery() && !slices.Contains(t.Asked, name) {
		t.Asked = append(t.Asked, name)
	}
	e := t.node(n, CallExpr, "did", boolean, t.node(arg, ConstExpr, name, enumeration(name)))
	e.scope = Invariants
	return e
}

func (t typer) quantifier(n ast.Node, name string, bound *ast.BinaryNode, body ast.Node) *Expr {
	l := t.local(t.text.Slice(syntax.Range(bound.Left)), t.text.Slice(syntax.Range(bound.Right)))
	t.reader = t.with(l)
	e := t.node(n, QuantifierExpr, name, boolean, t.condition(body))
	switch e.Bound = l; {
	case l.Type == nil:
		e.Type = nil
	case name == "count" && e.Type != nil:
		e.Type = between(0, l.Type.Size())
	}
	return e
}
