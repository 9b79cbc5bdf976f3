package narrate

// This file says why an expression has its value.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/model"
)

// A read is a variable, an element or a local, with the value that it had.
type read struct {
	name     string         // with its indexes worked out: "seen[2]"
	variable *lang.Variable // nil for a local, and for did
	before   bool
	value    model.Value
	index    bool // a local that shows in the name of another read
}

func (r read) label() string {
	if r.before {
		return "before(" + r.name + ")"
	}
	return r.name
}

// overlaps reports whether one of two names is the other, or an element of it.
func overlaps(a, b string) bool {
	return a == b || strings.HasPrefix(a, b+"[") || strings.HasPrefix(b, a+"[")
}

// maxParts bounds the parts of one expression that are looked at.
const maxParts = 400

// A walk gathers the reads of an expression.
type walk struct {
	reads []read
	parts int
	// all: also those that the value did not depend on.
	all   bool
	bound []string // by the quantifiers around
}

// grounds returns the reads that settle the value of e, which may be nil.
func grounds(v packed.View, e *lang.Expr) []read {
	var w walk
	if e != nil {
		w.visit(v, e)
	}
	return w.reads
}

// Reads gives the value of each variable that e names: "guard = rejected, tries = 2".
func Reads(v packed.View, e *lang.Expr) string {
	w := walk{all: true}
	w.visit(v, e)
	var parts []string
	for _, r := range w.reads {
		parts = append(parts, r.label()+" = "+r.value.String())
	}
	return strings.Join(parts, ", ")
}

func holds(v packed.View, e *lang.Expr) bool {
	value, _ := v.Value(e) // a part with a fault was not evaluated, or ended the run
	return value.Bool
}

// settling returns the one operand that gives a connective its value, or nil if all do.
func settling(v packed.View, e *lang.Expr) *lang.Expr {
	if e.HostFunction() != nil {
		return pivot(v, e)
	}
	isImplication := e.Kind == lang.CallExpr && e.Name == "implies"
	if e.Kind != lang.AndExpr && e.Kind != lang.OrExpr && !isImplication {
		return nil
	}
	switch settles := e.Kind != lang.AndExpr; {
	case holds(v, e.Args[0]) == (e.Kind == lang.OrExpr):
		return e.Args[0]
	case holds(v, e.Args[1]) == settles:
		return e.Args[1]
	}
	return nil
}

func (w *walk) visit(v packed.View, e *lang.Expr) {
	if w.parts++; w.parts > maxParts {
		return
	}
	switch one := settling(v, e); {
	case one != nil && !w.all:
		w.visit(v, one)
	case e.Root() != nil:
		w.add(v, e, read{name: placeName(v, e), variable: e.Root(), before: v.IsBefore()})
		w.indexes(v, e)
	case e.Kind == lang.LocalExpr && !slices.Contains(w.bound, e.Name), e.Kind == lang.CallExpr && e.Name == "did":
		w.add(v, e, read{name: e.Written()})
	case e.Kind == lang.GateExpr:
		w.visit(v, e.Gate.Expr)
	case e.Kind == lang.CallExpr && e.Name == "before":
		w.visit(v.Before(), e.Args[0])
	case e.Kind == lang.ChoiceExpr && !w.all:
		w.visit(v, e.Args[0])
		w.visit(v, branch(v, e))
	case e.Kind == lang.QuantifierExpr:
		w.quantifier(v, e)
	default:
		for _, arg := range e.Args {
			w.visit(v, arg)
		}
	}
}

func branch(v packed.View, choice *lang.Expr) *lang.Expr {
	if holds(v, choice.Args[0]) {
		return choice.Args[1]
	}
	return choice.Args[2]
}

// indexes visits those of a place.
func (w *walk) indexes(v packed.View, e *lang.Expr) {
	for ; e.Kind == lang.IndexExpr; e = e.Args[0] {
		n := len(w.reads)
		if w.visit(v, e.Args[1]); e.Args[1].Kind == lang.LocalExpr && len(w.reads) > n {
			w.reads[n].index = true
		}
	}
}

// quantifier visits the first value that settles all or any, those that count counts, or
// else every one.
func (w *walk) quantifier(v packed.View, e *lang.Expr) {
	body, views := e.Args[0], v.Each(e.Bound)
	if telling := slices.DeleteFunc(slices.Clone(views), func(v packed.View) bool { return holds(v, body) == (e.Name == "all") }); len(telling) > 0 && !w.all {
		if views = telling; e.Name != "count" {
			views = telling[:1]
		}
	}
	w.bound = append(w.bound, e.Bound.Name)
	for _, inner := range views {
		w.visit(inner, body)
	}
	w.bound = w.bound[:len(w.bound)-1]
}

func (w *walk) add(v packed.View, e *lang.Expr, r read) {
	var err error
	if r.value, err = v.Value(e); err == nil && !slices.ContainsFunc(w.reads, func(known read) bool { return known.label() == r.label() }) {
		w.reads = append(w.reads, r)
	}
}

func placeName(v packed.View, e *lang.Expr) string {
	if e.Kind != lang.IndexExpr {
		return e.Name
	}
	index, _ := v.Value(e.Args[1]) // a fault shows as nil
	return placeName(v, e.Args[0]) + "[" + index.String() + "]"
}

// decider descends, through gates too, for as long as one operand settles a condition.
func decider(v packed.View, e *lang.Expr) *lang.Expr {
	for {
		switch one := settling(v, e); {
		case one != nil:
			e = one
		case e.Kind == lang.GateExpr:
			e = e.Gate.Expr
		case e.Kind == lang.NotExpr:
			e = e.Args[0]
		case e.Kind == lang.ChoiceExpr:
			e = branch(v, e)
		default:
			return e
		}
	}
}

// reason names the smallest part of a condition that settles it, and what that read:
// "tries < 3 is false (tries is 3)".
func reason(v packed.View, condition *lang.Expr) string {
	e := decider(v, condition)
	reads := grounds(v, e)
	switch {
	case e.Kind == lang.ConstExpr:
		return "it is written as " + e.Name
	case len(reads) > mostListed && whole(e) != "":
		return whole(e)
	case len(reads) == 0, e.HostFunction() != nil:
	case e.Kind != lang.OrderExpr && e.Kind != lang.QuantifierExpr && !comparesNumbers(e):
		return list(reads)
	default:
		return fmt.Sprintf("%s is %t (%s)", e.Written(), holds(v, e), list(reads))
	}
	return fmt.Sprintf("%s is %t", e.Written(), holds(v, e))
}

// whole is the reason for a connective that no one operand settles. It is empty for anything else.
func whole(e *lang.Expr) string {
	switch text := bracketedName.ReplaceAllString(e.Written(), "$1$2"); e.Kind {
	case lang.AndExpr:
		return "all of " + text + " holds"
	case lang.OrExpr:
		return "none of " + text + " holds"
	}
	return ""
}

// bracketedName matches what the word inherited leaves of a single name.
var bracketedName = regexp.MustCompile(`(^|[ !(])\((\w+)\)`)

func comparesNumbers(e *lang.Expr) bool {
	return (e.Kind == lang.EqualExpr || e.Kind == lang.UnequalExpr) && e.Args[0].Type.Kind == lang.Range && e.Args[1].Type.Kind == lang.Range
}

const mostListed = 6

// list puts reads into words: "a is 1, b is 2 and c is 3".
func list(reads []read) string {
	reads = slices.DeleteFunc(slices.Clone(reads), func(r read) bool { return r.index })
	var parts []string
	for _, r := range reads[:min(len(reads), mostListed)] {
		if r.before {
			parts = append(parts, r.name+" was "+r.value.String()+" before")
		} else {
			parts = append(parts, r.name+" is "+r.value.String())
		}
	}
	if len(reads) > mostListed {
		parts = append(parts, "so on")
	}
	if n := len(parts) - 1; n > 0 {
		return strings.Join(parts[:n], ", ") + " and " + parts[n]
	}
	return strings.Join(parts, "")
}
