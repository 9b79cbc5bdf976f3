package mutant

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

var (
	opposites = map[string]string{
		"set": "clear", "clear": "set", "+=": "-=", "-=": "+=", "+": "-", "-": "+", "min": "max", "max": "min",
		"all": "any", "any": "all", "true": "false", "false": "true", "<": ">", ">": "<", "<=": ">=", ">=": "<=",
	}
	offByOne = map[string]string{"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
)

// maxWrongValues is how many other values of an enumeration are tried in the place of one.
const maxWrongValues = 4

func replace(part lang.Text, with string) edit {
	return edit{name: "change " + part.Collapsed() + " to " + with, part: part, with: with}
}

// changeOperator replaces the operator that follows an operand in a text.
func changeOperator(text lang.Text, left *lang.Expr, operator, with string) edit {
	from, _ := text.Offset(left.Text)
	from += left.Text.Len()
	between, _, _ := strings.Cut(text.Slice(from, text.Len()).String(), operator)
	from += utf8.RuneCountInString(between)
	return replace(text.Slice(from, from+len(operator)), with)
}

// ofWhole returns the edits of a gate or of a condition.
func ofWhole(e *lang.Expr) []edit {
	if e.Type.Kind != lang.Boolean || e.Kind == lang.ConstExpr {
		return ofExpr(e, e.Type)
	}
	return append([]edit{{name: "drop " + e.Written(), part: e.Text, with: "true"}}, ofExpr(e, nil)...)
}

// ofExpr returns the edits of e and its parts. Its context, if known, is the type of what
// it is compared with or assigned to.
func ofExpr(e *lang.Expr, context *lang.Type) (all []edit) {
	text := e.Written()
	add := func(name, with string) { all = append(all, edit{name: name, part: e.Text, with: with}) }
	switch {
	case e.Kind == lang.ConstExpr:
		return ofLiteral(e, context)
	case e.Kind == lang.AndExpr, e.Kind == lang.OrExpr:
		for i, arg := range e.Args {
			if arg.Kind != e.Kind { // otherwise it is the rest of the same chain
				rest := e.Args[1-i]
				if rest.Kind == lang.OrExpr && e.Kind == lang.AndExpr || rest.Kind == lang.ChoiceExpr {
					add("drop "+label(arg), bracketed(rest))
				} else {
					add("drop "+label(arg), rest.Written())
				}
			}
		}
	case e.Kind == lang.NotExpr:
		add("negate "+text, bracketed(e.Args[0]))
	case e.Type.Kind == lang.Boolean:
		add("negate "+label(e), "!"+bracketed(e))
	}
	if f := e.HostFunction(); f != nil {
		return append(all, ofConditions(e.Args[:len(f.Parameters)])...)
	}
	var others []edit
	switch {
	case e.Kind == lang.OrderExpr:
		others = []edit{changeOperator(e.Text, e.Args[0], e.Name, offByOne[e.Name]), changeOperator(e.Text, e.Args[0], e.Name, opposites[e.Name])}
	case opposites[e.Name] == "":
	case e.Kind == lang.ArithmeticExpr && len(e.Args) == 2:
		others = []edit{changeOperator(e.Text, e.Args[0], e.Name, opposites[e.Name])}
	case e.Kind == lang.CallExpr, e.Kind == lang.QuantifierExpr:
		others = []edit{replace(e.Text.Slice(0, len(e.Name)), opposites[e.Name])}
	}
	for _, other := range others {
		other.name += " of " + text
		all = append(all, other)
	}
	return append(all, ofOperands(e, context)...)
}

// ofConditions returns the edits of the arguments of a function of the game's, which cannot be dropped.
func ofConditions(args []*lang.Expr) (all []edit) {
	for _, arg := range args {
		if arg.Kind == lang.ConstExpr {
			all = append(all, edit{name: "negate " + arg.Name, part: arg.Text, with: opposites[arg.Name]})
			continue
		}
		for _, value := range []string{"true", "false"} {
			all = append(all, edit{name: "fix " + label(arg) + " at " + value, part: arg.Text, with: value})
		}
		all = append(all, ofExpr(arg, nil)...)
	}
	return all
}

// label names a condition as a policy with no features does, so that its waivers go on working.
func label(e *lang.Expr) string {
	if e.HostFunction() != nil {
		return e.Name + "()"
	}
	return e.Written()
}

func bracketed(e *lang.Expr) string {
	if len(e.Args) == 0 || slices.Contains([]lang.ExprKind{lang.IndexExpr, lang.CallExpr, lang.QuantifierExpr}, e.Kind) {
		return e.Written()
	}
	return "(" + e.Written() + ")"
}

func ofOperands(e *lang.Expr, context *lang.Type) (all []edit) {
	for i, arg := range e.Args {
		switch e.Kind {
		case lang.EqualExpr, lang.UnequalExpr:
			all = append(all, ofExpr(arg, e.Args[1-i].Type)...)
		case lang.IndexExpr:
			all = append(all, ofExpr(arg, e.Args[0].Type.Index)...)
		case lang.InExpr:
			if i == 0 {
				all = ofExpr(arg, nil)
			} else {
				all = append(all, ofOperands(arg, e.Args[0].Type)...)
			}
		case lang.ChoiceExpr, lang.ListExpr:
			all = append(all, ofExpr(arg, context)...)
		default:
			all = append(all, ofExpr(arg, nil)...)
		}
	}
	return all
}

func ofLiteral(e *lang.Expr, context *lang.Type) (all []edit) {
	switch {
	case e.Type.Kind == lang.Boolean:
		return []edit{replace(e.Text, opposites[e.Name])}
	case e.Type.Kind == lang.Range && e.Constant == nil:
		return []edit{replace(e.Text, fmt.Sprint(e.Type.Lo+1)), replace(e.Text, fmt.Sprint(e.Type.Lo-1))}
	case e.Type.Kind == lang.Range:
		for _, by := range []string{" + 1", " - 1"} {
			nudged := replace(e.Text, e.Name+by)
			nudged.with = "(" + nudged.with + ")"
			all = append(all, nudged)
		}
	case context != nil: // the values that follow it, round the end
		values := context.Plain().Values
		at := slices.Index(values, e.Name)
		for i := 1; i <= min(len(values), maxWrongValues) && (at < 0 || i < len(values)); i++ {
			all = append(all, replace(e.Text, values[(at+i)%len(values)]))
		}
	}
	return all
}
