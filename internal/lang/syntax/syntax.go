// Package syntax parses the expressions of policies and queries. The grammar is
// expr-lang's; this package adds limits, ranges, and messages for people. What
// the names and operators mean is for the caller to say.
package syntax

import (
	"fmt"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
)

const (
	// MaxLength is the most characters in an expression.
	MaxLength = 8192
	// MaxDepth is the most brackets that may be open at once.
	MaxDepth = 64
)

// Error is a fault in an expression.
type Error struct {
	Offset  int // characters, not bytes, before the fault
	Message string
	// Symbol is the operator or word that cannot stand there, if that is the fault. A
	// language with more to offer can then give better advice.
	Symbol string
}

func (e *Error) about(symbol string) *Error {
	e.Symbol = symbol
	return e
}

// Error returns the message alone: only the caller knows where the text came from.
func (e *Error) Error() string { return e.Message }

func errorAt(offset int, format string, args ...any) *Error {
	return &Error{Offset: offset, Message: fmt.Sprintf(format, args...)}
}

// Parse returns the tree of one expression, or an *Error.
//
// In the tree, and, or and not are always spelt &&, || and !, and each node's
// Location is its whole Range. Walking the tree visits no more than 2*MaxLength nodes.
func Parse(text string) (ast.Node, error) {
	if length := utf8.RuneCountInString(text); length > MaxLength {
		return nil, errorAt(0, "the expression has %d characters, and the limit is %d", length, MaxLength)
	}
	source, problem := scan(text)
	if problem != nil {
		return nil, problem
	}
	tree, err := parser.Parse(text)
	if err != nil {
		return nil, source.explain(err)
	}
	finisher := finisher{brackets: source.brackets, budget: 2 * MaxLength}
	if problem := finisher.finish(tree.Node); problem != nil {
		return nil, problem
	}
	return tree.Node, nil
}

// Range returns the character offsets of the start of a node and of the first
// character after it. Parentheses round the node itself are outside the range.
func Range(node ast.Node) (from, to int) {
	return node.Location().From, node.Location().To
}
