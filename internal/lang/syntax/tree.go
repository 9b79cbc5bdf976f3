package syntax

import (
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
)

var symbols = map[string]string{"and": "&&", "or": "||", "not": "!"}

// finisher gives a parsed tree the form that Parse promises.
type finisher struct {
	brackets []file.Location
	// budget is the nodes left to visit. The parser shares the middle of
	// a < b < c between two comparisons, so nesting those doubles a walk each time.
	budget int
}

func (f *finisher) finish(node ast.Node) *Error {
	f.budget--
	if f.budget < 0 {
		return errorAt(0, "the expression nests too many chained comparisons; write a < b < c as a < b && b < c")
	}
	span := node.Location()
	switch n := node.(type) {
	case *ast.UnaryNode:
		respell(&n.Operator)
	case *ast.BinaryNode:
		respell(&n.Operator)
	case *ast.CallNode, *ast.BuiltinNode:
		span = f.withArguments(span)
	case *ast.ConditionalNode, *ast.PredicateNode:
		span = file.Location{From: MaxLength} // the parser's location is not within these
	}
	for _, child := range children(node) {
		if err := f.finish(child); err != nil {
			return err
		}
		span = union(span, child.Location())
	}
	node.SetLocation(f.balanced(span))
	return nil
}

func respell(operator *string) {
	if symbol, ok := symbols[*operator]; ok {
		*operator = symbol
	}
}

// withArguments extends the span of a function's name over the brackets after it.
func (f *finisher) withArguments(name file.Location) file.Location {
	for _, pair := range f.brackets {
		if pair.From >= name.From {
			return union(name, pair)
		}
	}
	return name
}

// balanced extends a span to the partner of every bracket within it.
func (f *finisher) balanced(span file.Location) file.Location {
	inside := func(offset int) bool { return span.From <= offset && offset < span.To }
	for _, pair := range f.brackets {
		if inside(pair.From) || inside(pair.To-1) {
			span = union(span, pair)
		}
	}
	return span
}

func union(a, b file.Location) file.Location {
	return file.Location{From: min(a.From, b.From), To: max(a.To, b.To)}
}

// children lists a node's operands. The kinds of node that are missing here
// have none, or begin with a token that scan refuses.
func children(node ast.Node) []ast.Node {
	switch n := node.(type) {
	case *ast.UnaryNode:
		return []ast.Node{n.Node}
	case *ast.BinaryNode:
		return []ast.Node{n.Left, n.Right}
	case *ast.ConditionalNode:
		return []ast.Node{n.Cond, n.Exp1, n.Exp2}
	case *ast.MemberNode:
		return []ast.Node{n.Node, n.Property}
	case *ast.SliceNode:
		return slices.DeleteFunc([]ast.Node{n.Node, n.From, n.To}, func(n ast.Node) bool { return n == nil })
	case *ast.ChainNode:
		return []ast.Node{n.Node}
	case *ast.CallNode:
		return append([]ast.Node{n.Callee}, n.Arguments...)
	case *ast.BuiltinNode:
		return n.Arguments
	case *ast.PredicateNode:
		return []ast.Node{n.Node}
	case *ast.ArrayNode:
		return n.Nodes
	}
	return nil
}
