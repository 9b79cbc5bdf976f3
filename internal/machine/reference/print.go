package reference

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// String returns the machine's file.
func (m *Machine) String() string {
	f := &file{}
	f.set("format", "2")
	f.set("machine", strconv.Quote(m.Name))
	m.printDeclarations(f)
	m.printBehaviour(f)
	return f.String()
}

// A file is TOML that is being written.
type file struct {
	strings.Builder
	table string
}

func (f *file) set(key, value string) { fmt.Fprintf(f, "%s = %s\n", key, value) }

// in opens a table, unless it is open.
func (f *file) in(table string) *file {
	if f.table != table {
		fmt.Fprintf(f, "\n[%s]\n", table)
	}
	f.table = table
	return f
}

// text sets a key to a string, unless that is empty.
func (f *file) text(key, value string) {
	if value != "" {
		f.set(key, strconv.Quote(value))
	}
}

// list sets a key to a list of strings, unless that is empty.
func (f *file) list(key string, items []string) {
	if len(items) > 0 {
		f.set(key, quotedList(items))
	}
}

func bracketed(items []string) string  { return "[" + strings.Join(items, ", ") + "]" }
func quotedList(items []string) string { return bracketed(each(items, strconv.Quote)) }

func (m *Machine) printDeclarations(f *file) {
	var latches []string
	for _, v := range m.Variables {
		if v.Table == Latches {
			latches = append(latches, v.Name)
		}
	}
	f.list("latches", latches)
	for _, c := range m.Constants {
		if c.Written != "" {
			f.in("constants").text(c.Name, c.Written)
		} else {
			f.in("constants").set(c.Name, Number(c.Value).String())
		}
	}
	for _, t := range m.Types {
		f.in("types").set(t.Name, t.definition())
	}
	for _, v := range m.Variables {
		if v.Table != Latches {
			f.in(string(v.Table)).set(v.Name, v.declaration())
		}
	}
}

func (m *Machine) printBehaviour(f *file) {
	argument := func(p Parameter) string { return p.Name + ": " + p.Type.String() }
	for _, e := range m.Events {
		f.in("events."+e.Name).list("args", each(e.Args, argument))
		f.text("when", e.When.String())
		f.list("do", each(e.Do, (*Step).String))
		f.text("fair", string(e.Fair))
	}
	for _, c := range m.Calls {
		f.in("calls."+c.Name).list("args", each(c.Args, argument))
		f.list("outcomes", each(c.Outcomes, Symbol.String))
		f.list("do", each(c.Do, (*Step).String))
		f.list("delivered", each(c.Delivered, (*Step).String))
		f.text("fair", string(c.Fair))
		if c.Late {
			f.set("late", "true")
		}
	}
	for _, g := range m.Gates {
		f.in("gates").text(g.Name, g.Value.String())
	}
	for _, h := range m.Handlers {
		f.in("on").set(h.Name, quotedList(each(h.Steps, (*Step).String)))
	}
	for _, w := range m.Watches {
		f.in("watch").set(w.Name, quotedList(each(w.Steps, (*Step).String)))
	}
	for _, p := range m.Promises {
		f.in(string(p.Table)).set(p.Name, p.entry())
	}
}

func (p *Promise) entry() string {
	switch {
	case p.Table != LeadsTo:
		return strconv.Quote(p.Holds.String())
	case len(p.For) > 0:
		return fmt.Sprintf("{ for = %q, from = %q, to = %q }", p.For[0], p.From, p.Holds)
	}
	return fmt.Sprintf("{ from = %q, to = %q }", p.From, p.Holds)
}

func (v *Variable) declaration() string {
	typ := strconv.Quote(v.Type.Name)
	if v.Type.Name == "" {
		typ = v.Type.definition()
	}
	if start := v.Start.String(); start != "" {
		return fmt.Sprintf("{ type = %s, start = %s }", typ, start)
	}
	return typ
}

// String returns the start as a TOML value, or "" if it is the type's own.
func (s Start) String() string {
	switch {
	case s.Any:
		return `"any"`
	case s.Elements != nil:
		return bracketed(each(s.Elements, Start.String))
	case s.Value == nil:
		return ""
	}
	switch s.Value.Value.(type) {
	case Bool, Number:
		return s.Value.String()
	}
	return strconv.Quote(s.Value.String())
}

// definition returns the type as a TOML value, without its name.
func (t *Type) definition() string {
	switch t.Kind {
	case Enumeration:
		return quotedList(each(t.Symbols, Symbol.String))
	case Interchangeable:
		return fmt.Sprintf("{ interchangeable = %q }", cmp.Or(t.Written, Number(t.size()).String()))
	}
	unnamed := *t
	unnamed.Name = ""
	return strconv.Quote(unnamed.String())
}

// String returns the type as it is written inside a string.
func (t *Type) String() string {
	switch {
	case t.Name != "":
		return t.Name
	case t.Kind == Range:
		return cmp.Or(t.Written, fmt.Sprintf("%d..%d", t.Low, t.High))
	case t.Kind == Optional:
		return t.Element.String() + "?"
	case t.Kind == ArrayOf:
		return "[" + t.Index.String() + "]" + t.Element.String()
	}
	return "bool"
}

func (p Parameter) String() string { return p.Name + " in " + p.Type.String() }

func (s *Step) String() string {
	var text string
	switch s.Verb {
	case "=", "+=", "-=":
		text = fmt.Sprint(s.Target, " ", s.Verb, " ", s.Value)
	case "set", "clear":
		text = s.Verb + " " + s.Target.String()
	case "require":
		text = "require " + s.Value.String()
	default:
		text = strings.TrimSpace(s.Verb + " " + s.Name)
	}
	if len(s.Args) > 0 {
		text += "(" + strings.Join(each(s.Args, (*Expr).String), ", ") + ")"
	}
	for _, p := range s.For {
		text += " for " + p.String()
	}
	if s.If != nil {
		text += " if " + s.If.String()
	}
	return text
}

// How tightly operators bind, from the loosest.
const (
	choices = iota
	disjunctions
	conjunctions
	comparisons
	sums
	products
	prefixes
	atoms
)

func (e *Expr) precedence() int {
	switch e.Op {
	case "?:":
		return choices
	case "||":
		return disjunctions
	case "&&":
		return conjunctions
	case "==", "!=", "<", "<=", ">", ">=", "in list", "in range":
		return comparisons
	case "+", "-":
		return sums
	case "*", "%":
		return products
	case "!", "negate":
		return prefixes
	}
	if n, ok := e.Value.(Number); ok && n < 0 {
		return prefixes
	}
	return atoms
}

// String returns the expression with only the brackets that it needs, and "" for nil.
func (e *Expr) String() string {
	if e == nil {
		return ""
	}
	own := e.precedence()
	operand := func(i, least int) string {
		if e.Args[i].precedence() < least {
			return "(" + e.Args[i].String() + ")"
		}
		return e.Args[i].String()
	}
	switch e.Op {
	case "literal":
		return e.Value.String()
	case "quoted":
		return "'" + e.Value.String() + "'"
	case "name":
		return e.Name
	case "did":
		return "did(" + e.Name + ")"
	case "index":
		return operand(0, atoms) + "[" + e.Args[1].String() + "]"
	case "!":
		return "!" + operand(0, atoms)
	case "negate":
		return "-" + operand(0, atoms)
	case "?:":
		return operand(0, own+1) + " ? " + operand(1, own+1) + " : " + operand(2, own)
	case "in list":
		return operand(0, sums) + " in " + bracketed(each(e.Args[1:], (*Expr).String))
	case "in range":
		return operand(0, sums) + " in " + operand(1, sums) + ".." + operand(2, sums)
	case "all", "any", "count":
		return fmt.Sprintf("%s(%s, %s)", e.Op, Parameter{e.Name, e.Over}, e.Args[0])
	}
	switch own {
	case atoms:
		return e.Op + "(" + strings.Join(each(e.Args, (*Expr).String), ", ") + ")"
	case comparisons:
		return operand(0, own+1) + " " + e.Op + " " + operand(1, own+1)
	}
	return operand(0, own) + " " + e.Op + " " + operand(1, own+1)
}
