package cone

// This file works out what can be told of a blank step: one that changes nothing, has no
// effects, and is no event or call that anything asks about.

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

// A truth is a value of three-valued logic. And is min, and or is max.
type truth int8

const (
	never truth = iota - 1
	unknown
	always
)

// noticesBlank reports whether a blank step might settle p.
func noticesBlank(p *lang.Promise) bool {
	harmless := always
	if p.Table == lang.WitnessTable {
		harmless = never
	}
	return p.Holds.OnStep() && (blank{}).value(p.Holds) != harmless
}

// actsOnBlank reports whether the cone's steps of a watch might write something in a blank step.
func (c *Cone) actsOnBlank(watch *lang.Procedure) bool {
	for i := range watch.Steps {
		step := &watch.Steps[i]
		switch skipped := step.When != nil && (blank{}).value(step.When) == never; {
		case step.Op == lang.Require && skipped:
			return false
		case step.Op != lang.Require && !skipped && c.steps[step]:
			return true
		}
	}
	return false
}

// A blank has the values of the gates so far.
type blank map[*lang.Gate]truth

func (b blank) value(e *lang.Expr) truth {
	switch isCall := e.Kind == lang.CallExpr; {
	case e.Type.Kind != lang.Boolean:
	case e.Kind == lang.ConstExpr && e.Name == "true":
		return always
	case e.Kind == lang.ConstExpr, isCall && e.Name == "did":
		return never
	case e.Root() != nil && e.Root().Table == lang.EffectTable && e.Root().Start.Value == nil:
		return never
	case e.Kind == lang.GateExpr:
		if _, known := b[e.Gate]; !known {
			b[e.Gate] = b.value(e.Gate.Expr)
		}
		return b[e.Gate]
	case e.Kind == lang.NotExpr:
		return -b.value(e.Args[0])
	case e.Kind == lang.AndExpr:
		return min(b.value(e.Args[0]), b.value(e.Args[1]))
	case e.Kind == lang.OrExpr:
		return max(b.value(e.Args[0]), b.value(e.Args[1]))
	case isCall && e.Name == "implies":
		return max(-b.value(e.Args[0]), b.value(e.Args[1]))
	case e.Kind == lang.QuantifierExpr:
		return b.value(e.Args[0])
	case e.Kind == lang.EqualExpr || e.Kind == lang.UnequalExpr || e.Kind == lang.OrderExpr:
		return b.comparison(e)
	}
	return unknown
}

func (b blank) comparison(e *lang.Expr) truth {
	equal := always
	if !alike(e.Args[0], e.Args[1]) {
		equal = b.value(e.Args[0]) * b.value(e.Args[1])
	}
	if e.Kind == lang.UnequalExpr || e.Name == "<" || e.Name == ">" {
		return -equal
	}
	return equal
}

// alike reports whether two expressions differ at most in where they say before.
func alike(a, b *lang.Expr) bool {
	switch {
	case a.Kind == lang.CallExpr && a.Name == "before":
		return alike(a.Args[0], b)
	case b.Kind == lang.CallExpr && b.Name == "before":
		return alike(a, b.Args[0])
	}
	return a.Kind == b.Kind && a.Kind != lang.QuantifierExpr && a.Name == b.Name && slices.EqualFunc(a.Args, b.Args, alike)
}
