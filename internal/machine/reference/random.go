package reference

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
)

// A Style says what kind of machine [Random] makes.
type Style int

const (
	// Careful machines are valid, and have no run-time error.
	Careful Style = iota
	// Reckless machines may have run-time errors. A few are certain to, and so are not valid.
	Reckless
	// Disorderly machines have a loop over an interchangeable type, whose order may matter.
	Disorderly
	// Relational machines are careful ones that relate three to five members to each other.
	Relational
)

// Random returns the machine of a seed.
func Random(seed uint64, style Style) *Machine {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, uint64(style))), style: style, m: &Machine{Name: "random"}}
	g.declareTypes()
	g.declareVariables()
	g.declareCalls()
	for i := range g.between(2, 5) {
		g.m.Events = append(g.m.Events, &Event{Name: fmt.Sprint("event", i), Args: g.arguments(), Fair: g.fairness()})
	}
	g.defineGates()
	g.defineEvents()
	g.defineCalls()
	switch style {
	case Disorderly:
		g.addDisorder()
	case Relational:
		g.addRelation()
	}
	for range g.between(0, 2) {
		g.m.Watches = append(g.m.Watches, &List{g.fresh("watch"), g.steps(g.specScope(onStep), 1, 2)})
	}
	g.definePromises(g.addClock())
	g.m.dropUnreadGates()
	return g.m
}

type generator struct {
	*rand.Rand
	style Style
	m     *Machine

	small   []*Type // for indexes, arguments and loops
	globals []source
	// What each half may write.
	designs, specs []source
	helpers        []helper
	names          int
	retries        bool // the only call is made again by its result handler
}

func (g *generator) chance(percent int) bool   { return g.IntN(100) < percent }
func (g *generator) between(low, high int) int { return low + g.IntN(high-low+1) }

// slips reports whether to leave out a guard against a run-time error.
func (g *generator) slips() bool { return g.style == Reckless && g.chance(25) }

func pick[T any](g *generator, items ...T) T { return items[g.IntN(len(items))] }

func shuffled[T any](g *generator, items []T) []T {
	return each(g.Perm(len(items)), func(i int) T { return items[i] })
}

// fresh returns a new name. Names do not sort in the order in which they are made.
func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprintf("%s_%c%d", prefix, 'a'+g.IntN(26), g.names)
}

func (g *generator) fairness() Fairness { return pick(g, "", Weak, Weak, Strong) }

func (g *generator) named(name string, t *Type) *Type {
	t.Name, g.m.Types = name, append(g.m.Types, t)
	return t
}

// shadowed is a value of every enumeration, and sometimes also the name of a boolean.
const shadowed = "held"

func (g *generator) declareTypes() {
	n := int64(g.between(2, 3))
	if g.style == Relational {
		n += int64(g.between(1, 2))
	}
	g.m.Constants = []Constant{{"N", n, ""}, {"LOW", 1 - n, "1 - N"}, {"TOP", n*2 - 3, "max(N * 2 - 3, LOW)"}}
	g.small = []*Type{boolean, pick(g,
		span(0, 1), span(1, 3), span(-2, -1), span(-1, 1), span(5, 5),
		&Type{Kind: Range, High: n - 1, Written: "0..N-1"},
		&Type{Kind: Range, Low: 1 - n, Written: "LOW..0"},
	)}
	if g.chance(50) {
		g.named("slot", g.small[1])
	}
	if g.chance(70) {
		symbols := shuffled(g, []Symbol{"idle", "busy", "done", "lost"})[:g.between(1, 4)]
		if g.chance(10) {
			symbols[len(symbols)-1] = "none"
		}
		symbols = append([]Symbol{shadowed}, symbols...)
		g.small = append(g.small, g.named("phase", &Type{Kind: Enumeration, Symbols: shuffled(g, symbols)}))
		if g.chance(50) {
			g.small = append(g.small, g.named("part", &Type{Kind: Enumeration, Symbols: shuffled(g, symbols[:2])}))
		}
	}
	if g.style == Disorderly || g.style == Relational || g.chance(50) {
		worker := g.named("worker", &Type{Kind: Interchangeable, High: n - 1, Written: "N"})
		g.small = append(g.small, worker, worker)
		if g.style == Relational {
			g.small = []*Type{boolean, worker, worker, worker}
		}
		if g.chance(25) {
			g.small = append(g.small, g.named("key", &Type{Kind: Interchangeable, High: 1}))
		}
	}
	if t := pick(g, g.small...); g.chance(30) && canBeOptional(t) {
		g.small = append(g.small, g.named("perhaps", &Type{Kind: Optional, Element: t}))
	}
}

func canBeOptional(t *Type) bool { return t.Kind != Optional && !slices.Contains(t.Symbols, "none") }

func (g *generator) indexType() *Type { return pick(g, g.small...).plain() }

// isWide reports whether a type is a range that no search could go through.
func isWide(t *Type) bool { return t.plain().Kind == Range && t.size() > 1000 }

func (g *generator) scalarType() *Type {
	t := pick(g, g.small...)
	switch g.IntN(10) {
	case 0, 1:
		t = boolean
	case 2, 3, 4:
		low := int64(g.between(-3, 2))
		t = span(low, low+int64(g.between(1, 4)))
	}
	if (g.chance(15) || t.Kind == Interchangeable && g.chance(75)) && canBeOptional(t) {
		return &Type{Kind: Optional, Element: t}
	}
	return t
}

func (g *generator) wideType() *Type {
	size := int64(1) << g.between(20, 44)
	t := pick(g, span(0, size-1), span(0, size), span(-size, size), span(-size-7, -7))
	switch g.IntN(5) {
	case 0:
		return &Type{Kind: Optional, Element: t}
	case 1, 2:
		return &Type{Kind: ArrayOf, Index: g.indexType(), Element: t}
	}
	return t
}

func (g *generator) variableType() *Type {
	modest := only(g.m.Variables, func(v *Variable) bool { return v.Type.Kind != ArrayOf || v.Type.Index.size() < 20 })
	if g.chance(20) && len(modest) > 0 {
		return pick(g, modest...).Type
	}
	t := g.scalarType()
	for _, percent := range []int{35, 25} {
		if !g.chance(percent) {
			break
		}
		t = &Type{Kind: ArrayOf, Index: g.indexType(), Element: t}
		if g.chance(15) {
			g.named(g.fresh("row"), t)
		}
	}
	return t
}

// declareBulk may fill whole words, so that the variables after it lie far into a large state.
func (g *generator) declareBulk(table Table) {
	if words := pick[int64](g, 2, 5, 14, 50); g.chance(6) {
		g.declare(g.fresh("bulk"), table, &Type{Kind: ArrayOf, Index: span(1, 2*words), Element: span(0, 1<<32-1)})
	}
}

func (g *generator) declareVariables() {
	g.declareBulk(State)
	for range g.between(2, 4) {
		g.declare(g.fresh("s"), State, g.variableType())
	}
	if g.chance(25) {
		for range g.between(1, 3) {
			g.declare(g.fresh("wide"), State, g.wideType())
		}
	}
	if g.style == Disorderly || g.style == Relational {
		for range 2 {
			row := &Type{Kind: ArrayOf, Index: g.worker(), Element: pick(g, boolean, g.scalarType())}
			g.declare(g.fresh("s"), State, pick(g, row, row, &Type{Kind: ArrayOf, Index: g.worker(), Element: row}))
		}
	}
	if g.chance(10) {
		g.declare(shadowed, State, boolean)
	}
	if g.chance(15) {
		g.declare(g.fresh("latch"), Latches, boolean)
	}
	for range g.between(0, 2) {
		g.declare(g.fresh("t"), Truth, g.variableType())
	}
	g.declareBulk(Effects)
	for range g.between(0, 2) {
		if t := g.variableType(); t.leaf().Kind != Interchangeable {
			g.declare(g.fresh("e"), Effects, t)
		}
	}
}

func (g *generator) worker() *Type {
	return find(g.m.Types, func(t *Type) bool { return t.Kind == Interchangeable })
}

// declare adds a variable, and gives it to the half that writes it.
func (g *generator) declare(called string, table Table, t *Type) {
	const mostStarts = 12
	v := &Variable{Name: called, Table: table, Type: t}
	room := mostStarts / float64(len(g.m.initial()))
	if t.leaf().Kind == Interchangeable && valuesIn(t) > room {
		v.Type = boolean
	}
	if table != Latches {
		v.Start = g.start(v.Type, table, room)
	}
	g.m.Variables = append(g.m.Variables, v)

	design, needs := table != Truth && g.chance(60), access(0)
	spec := !design || table == Effects && g.chance(30)
	switch {
	case table == Truth:
		needs = inSpec
	case table == Effects && spec:
		needs = inStep | inSpec
	case table == Effects:
		needs = inStep
	}
	whole := source{name(called), v.Type, needs}
	if design {
		g.designs = append(g.designs, whole)
	}
	if spec {
		g.specs = append(g.specs, whole)
	}
	g.globals = append(g.globals, whole)
}

func valuesIn(t *Type) float64 {
	if t.Kind != ArrayOf {
		return float64(t.size())
	}
	n := 1.0
	for range t.Index.size() {
		n *= valuesIn(t.Element)
	}
	return n
}

// start returns a start with no more values than there is room for.
func (g *generator) start(t *Type, table Table, room float64) Start {
	leaf := t.leaf()
	switch {
	case table != Effects && valuesIn(t) <= room && (leaf.Kind == Interchangeable || g.chance(20)):
		return Start{Any: true}
	case leaf.plain().Kind == Interchangeable && table == Effects, leaf.Kind != Interchangeable && g.chance(45):
		return Start{}
	case table == Effects:
		return Start{Value: g.constant(leaf)}
	case t.Kind == ArrayOf && g.chance(50):
		if listed, ok := g.listedStart(t); ok {
			if valuesIn(t.Element) <= room && g.chance(40) {
				listed.Elements[g.IntN(len(listed.Elements))] = Start{Any: true}
			}
			return listed
		}
	}
	earlier := only(g.globals, func(s source) bool { return g.m.variable(s.expr.Name).Table != Latches })
	if like := find(g.m.Variables, func(v *Variable) bool { return v.Type == t && v.Table != Latches }); like != nil && g.chance(50) {
		return Start{Value: name(like.Name)}
	}
	careful := *g
	careful.style = Careful
	value := careful.value(scope{sources: earlier, may: inSpec}, leaf, 1)
	g.names = careful.names
	return Start{Value: value}
}

// listedStart gives each element its own start, unless that would tell members apart.
func (g *generator) listedStart(t *Type) (s Start, ok bool) {
	if t.Kind != ArrayOf {
		s.Value = g.constant(t)
		return s, s.Value != nil
	}
	for range t.Index.size() {
		element, ok := g.listedStart(t.Element)
		if !ok || t.Index.Kind == Interchangeable {
			return s, false
		}
		s.Elements = append(s.Elements, element)
	}
	return s, true
}

// arguments are named after their types, so that several events can run one handler.
func (g *generator) arguments() (args []Parameter) {
	for range pick(g, 0, 0, 1, 1, 1, 2) {
		t := pick(g, g.small...)
		p := Parameter{fmt.Sprint("arg", slices.Index(g.small, t)), t}
		if slices.Contains(args, p) {
			p.Name += "b"
		}
		args = append(args, p)
	}
	return args
}

func (g *generator) declareCalls() {
	for range pick(g, 0, 0, 1, 1, 1, 2) {
		c := &Call{Name: g.fresh("ask"), Late: g.chance(60), Args: g.arguments()}
		c.Outcomes = shuffled(g, []Symbol{"ok", "failed", "refused"})[:pick(g, 1, 2, 2, 2, 3)]
		if c.Late { // each possible result doubles the states
			c.Fair, c.Outcomes = g.fairness(), c.Outcomes[:min(2, len(c.Outcomes))]
			if g.style != Relational {
				c.Args = only(c.Args[:min(1, len(c.Args))], func(p Parameter) bool { return p.Type.size() <= 3 && g.chance(60) })
			}
			if len(c.Args) > 0 && g.chance(60) {
				c.Outcomes = c.Outcomes[:1]
			}
		}
		g.m.Calls = append(g.m.Calls, c)
	}
	g.retries = len(g.m.Calls) == 1 && len(g.m.Calls[0].Outcomes) < 3 && g.chance(35)
}

func (g *generator) defineGates() {
	for range g.between(0, 3) {
		s := scope{sources: g.globals, may: pick(g, 0, 0, 0, inStep)}
		value, t := g.condition(s, 2), boolean
		switch g.IntN(4) {
		case 0:
			n := g.number(s, 2)
			value, t = n.expr, span(n.low, n.high)
		case 1:
			if read, ok := g.read(s, 1, func(*Type) bool { return true }); ok {
				value, t = read.expr, read.typ
			}
		}
		gate := &Gate{g.fresh("gate"), value}
		g.m.Gates, g.globals = append(g.m.Gates, gate), append(g.globals, source{name(gate.Name), t, s.may})
	}
}

// dropUnreadGates drops the gates that nothing reads, which no run would test.
func (m *Machine) dropUnreadGates() {
	for i := len(m.Gates) - 1; i >= 0; i-- {
		read := false
		m.eachExpr(func(e *Expr) { read = read || e.Op == "name" && e.Name == m.Gates[i].Name })
		if !read {
			m.Gates = slices.Delete(m.Gates, i, i+1)
		}
	}
}

// addClock may add a clock, and returns a condition that only a long run meets. Random
// conditions alone are mostly settled in a step or two, and random machines seldom stop.
func (g *generator) addClock() *Expr {
	switch g.IntN(4) {
	case 0:
		return g.m.ration(g.m.Events, int64(g.between(2, 4)))
	case 1:
		return g.m.ration(shuffled(g, g.m.Events)[:2], int64(g.between(2, 3)))
	}
	return nil
}

// ration lets some events happen only so many times in all. It returns the condition that
// they have.
func (m *Machine) ration(events []*Event, times int64) *Expr {
	left := &Variable{Name: fmt.Sprint("left", len(m.Variables)), Table: Truth, Type: span(0, times), Start: Start{Value: number(times)}}
	m.addTruth(left)
	for _, e := range events {
		e.When = both(apply(">", name(left.Name), number(0)), e.When)
		e.Do = slices.Insert(e.Do, 0, &Step{Verb: "-=", Target: name(left.Name), Value: number(1)})
	}
	return apply("==", name(left.Name), number(0))
}

// addTruth declares a variable after all but the effects.
func (m *Machine) addTruth(v *Variable) {
	stored := only(m.Variables, func(v *Variable) bool { return v.Table != Effects })
	m.Variables = slices.Insert(m.Variables, len(stored), v)
}

// both joins two conditions, either of which may be nil.
func both(a, b *Expr) *Expr {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return apply("&&", a, b)
}

func (g *generator) definePromises(late *Expr) {
	add := func(table Table, holds *Expr) *Promise {
		p := &Promise{Name: g.fresh("promise"), Table: table, Holds: holds}
		g.m.Promises = append(g.m.Promises, p)
		return p
	}
	state, step := g.specScope(0), g.specScope(onStep)
	rare := func(s scope) *Expr { return both(cmp.Or(late, g.condition(s, 1)), g.condition(s, 2)) }
	for _, s := range []scope{state, step} {
		add(Invariants, apply("!", rare(s)))
		add(Invariants, apply("implies", g.condition(s, 1), g.condition(s, 2)))
	}
	add(Witnesses, rare(state))
	add(Witnesses, rare(step))
	add(AlwaysPossible, g.condition(state, 2))
	if g.chance(40) && g.style != Relational { // a leads_to turns symmetry off
		for range 3 {
			var over []Parameter
			if g.chance(30) {
				over = []Parameter{g.parameter()}
			}
			p := add(LeadsTo, g.condition(state.with(over...), 1))
			p.For, p.From = over, pick(g, literal(Bool(true)), g.condition(state.with(over...), 1))
		}
	}
	add(NoDeadlock, pick(g, literal(Bool(false)), g.condition(state, 1)))
}
