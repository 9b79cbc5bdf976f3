package lang

// This file checks the first values of variables.

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
)

func (c *machineChecker) defineStart(index int, e Entry) {
	v := c.Variables[index]
	written, stated := e.Value.Get("start")
	switch _, misspelt := e.Value.Get(unknownTable); {
	case v.Type == nil:
	case stated:
		v.Start = c.start(index, v.Type, written)
	case !v.Type.Scalar().is(Interchangeable) || misspelt:
	case v.Table == EffectTable:
		c.failf(v.At, "%s needs a value for a step that does not write it, and no %s comes first; make it optional, as in \"%[2]s?\"", v.Name, v.Type.Scalar())
	default:
		c.failf(v.At, "%s needs a start, since no %s comes first; add start = \"any\", or make it optional, as in \"%[2]s?\"", v.Name, v.Type.Scalar())
	}
}

// start checks that of a variable, or of a part of it that has type t.
func (c *machineChecker) start(index int, t *Type, written Value) Start {
	v := c.Variables[index]
	switch isEffect := v.Table == EffectTable; {
	case isEffect && (written.Kind == tomldoc.List || written.Text.Trim().String() == "any"):
		c.failf(written.At, "an effect starts each step with the same value; write one constant")
		return Start{}
	case written.Text.Trim().String() == "any":
		return Start{Any: true}
	case written.Kind == tomldoc.List:
		return c.startList(index, t, written)
	}
	e := c.value("start", written, reader{}, t.Scalar())
	if !e.Type.is(Array) {
		t = t.Scalar()
	}
	c.mustFit(e, t, v.Name)
	c.mustRead(e, inState, "a start")
	InspectReads(func(read *Expr) {
		switch other := read.Variable; {
		case other.Fact != nil:
			c.failf(read.Text.Span(), "a start cannot read %s, which is a fact of the game; write a constant, or read the fact where you need it", other.Name)
		case v.Table == EffectTable:
			c.failf(read.Text.Span(), "an effect starts each step with the same value, so its start cannot read %s; write a constant", other.Name)
		case v.Table == StateTable && other.Table == TruthTable:
			c.failf(read.Text.Span(), "the start of state cannot read %s, which is truth; give %[1]s a start that reads %s instead", other.Name, v.Name)
		case other.Table != EffectTable && !slices.Contains(c.Variables[:index], other):
			c.failf(read.Text.Span(), "%s has no value yet when %s gets its start; declare it first", other.Name, v.Name)
		}
	}, e)
	return Start{Value: e}
}

func (c *machineChecker) startList(index int, t *Type, list Value) (s Start) {
	switch {
	case t.Kind != Array:
		c.failf(list.At, "a list gives the elements of an array, and this is %s; write one value, or \"any\"", t.words())
	case t.Index.Kind == Interchangeable:
		c.failf(list.At, "a list would tell the values of %s apart; write one value for all, or \"any\"", t.Index)
	case int64(len(list.Items)) != t.Index.Size():
		c.failf(list.At, "the array has %d elements and this list %d; give each a value, or write one for all", t.Index.Size(), len(list.Items))
	default:
		s.Items = mapped(list.Items, func(item Value) Start { return c.start(index, t.Elem, item) })
	}
	return s
}
