// Package reference is a second meaning for machine files, for tests only. It is
// written to be obviously right, and shares no code with the checker, the compiler or
// the search.
//
// A [Machine] is a syntax tree that prints itself as a file, so there is no parser and
// no type checker here. [Random] makes one. [Search] walks the tree for every step,
// with variables in a map and late results in a list, and [Graph.Judge] decides the
// promises. The tests load the printed file as a user's, and compare.
package reference

import "slices"

// A Machine is one file. Every list is in the order written.
type Machine struct {
	Name      string
	Constants []Constant
	Types     []*Type // those with a name
	Variables []*Variable
	Events    []*Event
	Calls     []*Call
	Gates     []*Gate
	Handlers  []*List
	Watches   []*List
	Promises  []*Promise
}

// A Constant is a whole number. The file spells it as Written, if that is set.
type Constant struct {
	Name    string
	Value   int64
	Written string
}

// A Table is where in the file a name is declared.
type Table string

// The tables of variables, and those of promises.
const (
	Latches Table = "latches"
	State   Table = "state"
	Truth   Table = "truth"
	Effects Table = "effects"

	Invariants     Table = "invariants"
	Witnesses      Table = "witnesses"
	AlwaysPossible Table = "always_possible"
	LeadsTo        Table = "leads_to"
	NoDeadlock     Table = "no_deadlock"
)

// A Variable is state, truth or an effect.
type Variable struct {
	Name  string
	Table Table
	Type  *Type
	Start Start
}

// A Start has at most one field set. With none, a variable starts as its type does.
type Start struct {
	Any      bool
	Value    *Expr   // of an array: a whole one, or every element
	Elements []Start // of an array
}

// A Parameter is an argument, or the variable of a loop or a quantifier.
type Parameter struct {
	Name string
	Type *Type
}

// Fairness is empty, Weak or Strong.
type Fairness string

// The kinds of Fairness.
const (
	Weak   Fairness = "weak"
	Strong Fairness = "strong"
)

// An Event is something that the world may do.
type Event struct {
	Name string
	Args []Parameter
	When *Expr // nil: always
	Do   []*Step
	Fair Fairness
}

// A Call is something that the world is asked for.
type Call struct {
	Name          string
	Args          []Parameter
	Outcomes      []Symbol
	Do, Delivered []*Step
	Late          bool
	Fair          Fairness
}

// result is the name of the call's handler, and of its late deliveries.
func (c *Call) result() string { return c.Name + "_result" }

// A Gate is a named expression.
type Gate struct {
	Name  string
	Value *Expr
}

// A List is a handler or a watch.
type List struct {
	Name  string
	Steps []*Step
}

// A Promise is an entry of one of the five tables. From and For are for [LeadsTo], whose
// "to" is Holds.
type Promise struct {
	Name        string
	Table       Table
	Holds, From *Expr
	For         []Parameter // at most one
}

// A Step is one of these, by its Verb:
//
//	=  +=  -=  set  clear    Target, and Value for the first three
//	require                  Value
//	run  switch_to  new_tag  Name
//	call                     Name and Args
type Step struct {
	Verb          string
	Target, Value *Expr
	Name          string
	Args          []*Expr
	For           []Parameter
	If            *Expr
}

// An Expr is an operator or a function, as a file spells it, with its operands. These have
// no such spelling:
//
//	literal   Value
//	quoted    Value, a symbol that is written in quotes
//	name      Name
//	index     Args[0][Args[1]]
//	negate    -Args[0]
//	?:        Args[0] ? Args[1] : Args[2]
//	in list   Args[0] in [Args[1], ...]
//	in range  Args[0] in Args[1]..Args[2]
//
// A quantifier binds Name to each value of Over, and did asks about Name.
type Expr struct {
	Op    string
	Args  []*Expr
	Name  string
	Value Value
	Over  *Type
}

func literal(v Value) *Expr                { return &Expr{Op: "literal", Value: v} }
func number(n int64) *Expr                 { return literal(Number(n)) }
func name(name string) *Expr               { return &Expr{Op: "name", Name: name} }
func apply(op string, args ...*Expr) *Expr { return &Expr{Op: op, Args: args} }

func quantify(op string, p Parameter, body *Expr) *Expr {
	return &Expr{Op: op, Name: p.Name, Over: p.Type, Args: []*Expr{body}}
}

// root returns the name of the variable that a target is part of.
func (e *Expr) root() string {
	if e.Op == "index" {
		return e.Args[0].root()
	}
	return e.Name
}

// expressions returns all of the step's, some of which may be nil.
func (s *Step) expressions() []*Expr { return append([]*Expr{s.Target, s.Value, s.If}, s.Args...) }

// find returns the first item that matches, or nil.
func find[T any](items []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return nil
}

func (m *Machine) variable(name string) *Variable {
	return find(m.Variables, func(v *Variable) bool { return v.Name == name })
}

func (m *Machine) gate(name string) *Gate {
	return find(m.Gates, func(g *Gate) bool { return g.Name == name })
}

func (m *Machine) call(name string) *Call {
	return find(m.Calls, func(c *Call) bool { return c.Name == name })
}

// handler returns the steps of a handler, and none if there is no such handler.
func (m *Machine) handler(name string) []*Step {
	if h := find(m.Handlers, func(h *List) bool { return h.Name == name }); h != nil {
		return h.Steps
	}
	return nil
}

// contains reports whether a part of e, or of a gate that it reads, matches.
func (m *Machine) contains(e *Expr, matches func(*Expr) bool) bool {
	if e == nil {
		return false
	}
	if g := m.gate(e.Name); e.Op == "name" && g != nil {
		return m.contains(g.Value, matches)
	}
	return matches(e) || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return m.contains(arg, matches) })
}

func (m *Machine) reads(e *Expr, name string) bool {
	return m.contains(e, func(part *Expr) bool { return part.Op == "name" && part.Name == name })
}

// isAboutSteps reports whether e reads an effect, before or did.
func (m *Machine) isAboutSteps(e *Expr) bool {
	return m.contains(e, func(part *Expr) bool {
		v := m.variable(part.Name)
		return part.Op == "before" || part.Op == "did" || part.Op == "name" && v != nil && v.Table == Effects
	})
}

// lists returns where the machine keeps each of its lists of steps.
func (m *Machine) lists() (lists []*[]*Step) {
	for _, e := range m.Events {
		lists = append(lists, &e.Do)
	}
	for _, c := range m.Calls {
		lists = append(lists, &c.Do, &c.Delivered)
	}
	for _, l := range slices.Concat(m.Handlers, m.Watches) {
		lists = append(lists, &l.Steps)
	}
	return lists
}

func (m *Machine) steps() (steps []*Step) {
	for _, list := range m.lists() {
		steps = append(steps, *list...)
	}
	return steps
}

// eachExpr visits every part of every expression, other than those of starts.
func (m *Machine) eachExpr(visit func(*Expr)) {
	var walk func(...*Expr)
	walk = func(expressions ...*Expr) {
		for _, e := range expressions {
			if e != nil {
				visit(e)
				walk(e.Args...)
			}
		}
	}
	for _, s := range m.steps() {
		walk(s.expressions()...)
	}
	for _, e := range m.Events {
		walk(e.When)
	}
	for _, g := range m.Gates {
		walk(g.Value)
	}
	for _, p := range m.Promises {
		walk(p.Holds, p.From)
	}
}
