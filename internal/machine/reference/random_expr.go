package reference

import "slices"

// An access is a set of rights to read.
type access int

const (
	inSpec    access = 1 << iota // truth, and effects that the spec writes
	inStep                       // effects
	afterStep                    // before and did

	onStep = inStep | afterStep
)

// A source is something that an expression can read, or index and read.
type source struct {
	expr  *Expr
	typ   *Type
	needs access
}

// A scope is what can be written at one place in a file.
type scope struct {
	sources []source
	may     access

	// For steps:
	targets []source
	args    []Parameter
	runs    int     // how deep handlers may still run handlers
	calls   []*Call // those that can be made or tagged
	budget  *int    // how many more calls may be made
}

func (s scope) canRead(from source) bool { return from.needs&^s.may == 0 }

func (s scope) reading(sources ...source) scope {
	s.sources = slices.Concat(s.sources, sources, sources) // twice, to be read often
	return s
}

func (s scope) with(parameters ...Parameter) scope {
	return s.reading(each(parameters, func(p Parameter) source { return source{name(p.Name), p.Type, 0} })...)
}

func (s scope) without(unwanted func(source) bool) scope {
	s.sources = slices.DeleteFunc(slices.Clone(s.sources), unwanted)
	return s
}

func (g *generator) parameter() Parameter { return Parameter{g.fresh("i"), pick(g, g.small...)} }

// read returns a variable, an element, an argument or a gate of a type that is wanted.
// Here and below, depth says how large an expression may be.
func (g *generator) read(s scope, depth int, wanted func(*Type) bool) (source, bool) {
	if s.may&afterStep != 0 && g.chance(25) {
		s.may &^= onStep
		earlier, ok := g.read(s, depth, wanted)
		if ok {
			earlier.expr = apply("before", earlier.expr)
		}
		return earlier, ok
	}
	for _, from := range shuffled(g, s.sources) {
		if !s.canRead(from) {
			continue
		}
		for {
			if from.typ.Kind == Optional && !wanted(from.typ) && g.slips() {
				from.typ = from.typ.Element
			}
			if wanted(from.typ) {
				return from, true
			}
			if from.typ.Kind != ArrayOf || depth < 0 {
				break
			}
			index := g.value(s, from.typ.Index, depth-1)
			if index == nil {
				break
			}
			from.expr, from.typ = apply("index", from.expr, index), from.typ.Element
		}
	}
	return source{}, false
}

func ofKind(kinds ...Kind) func(*Type) bool {
	return func(t *Type) bool { return slices.Contains(kinds, t.Kind) }
}

// guarded returns a test that some optional is not none, and a scope in which it is plain.
func (g *generator) guarded(s scope, depth int) (*Expr, scope, bool) {
	optional, ok := g.read(s, depth, ofKind(Optional))
	if !ok {
		return nil, s, false
	}
	return apply("!=", optional.expr, literal(None{})), s.reading(source{optional.expr, optional.typ.Element, s.may}), true
}

// fits reports whether every value of one type is a value of another.
func fits(from, to *Type) bool {
	switch {
	case to.Kind == Optional:
		return fits(from.plain(), to.Element)
	case from.Kind != to.Kind:
		return false
	case to.Kind == Range:
		return to.Low <= from.Low && from.High <= to.High
	case to.Kind == Enumeration:
		return !slices.ContainsFunc(from.Symbols, func(s Symbol) bool { return !to.has(s) })
	}
	return from == to
}

// constant returns a literal of a type that is no array, or nil if it has none.
func (g *generator) constant(t *Type) *Expr {
	switch {
	case t.Kind == Interchangeable:
		return nil
	case t.Kind == Optional && (t.Element.Kind == Interchangeable || g.chance(30)):
		return literal(None{})
	case t.Kind == Optional:
		return g.constant(t.Element)
	case isWide(t):
		return number(pick(g, t.Low, t.High, t.High-1, t.Low+t.size()/3))
	case t.Kind == Enumeration && g.chance(15):
		return &Expr{Op: "quoted", Value: pick(g, t.values()...)}
	}
	return literal(pick(g, t.values()...))
}

// value returns an expression that can be assigned to a type, or nil if the scope has none.
func (g *generator) value(s scope, t *Type, depth int) *Expr {
	switch {
	case t.Kind == Boolean && g.chance(75):
		return g.condition(s, depth)
	case t.Kind == Range && g.chance(75):
		if isWide(t) { // a wide variable that counts would have too many values
			s = s.without(func(from source) bool { return isWide(from.typ.leaf()) })
			n := g.number(s, depth)
			return g.confine(n.times(quantity{number(1_000_003), 1_000_003, 1_000_003}), t)
		}
		return g.confine(g.number(s, depth), t)
	case t.Kind == Optional && g.chance(55):
		if e := g.value(s, t.Element, depth); e != nil {
			return e
		}
	case depth > 0 && g.chance(25):
		condition, then := g.branch(s, depth)
		if a, b := g.value(then, t, depth-1), g.value(s, t, depth-1); a != nil && b != nil {
			return apply("?:", condition, a, b)
		}
	}
	if t.Kind != ArrayOf && t.Kind != Interchangeable && g.chance(45) {
		return g.constant(t)
	}
	if from, ok := g.read(s, depth, func(from *Type) bool { return fits(from, t) }); ok || t.Kind == ArrayOf {
		return from.expr
	}
	return g.constant(t)
}

// branch returns a condition, and the scope where it holds.
func (g *generator) branch(s scope, depth int) (*Expr, scope) {
	if test, known, ok := g.guarded(s, depth-1); ok && g.chance(40) {
		return test, known
	}
	return g.condition(s, depth-1), s
}

func (g *generator) condition(s scope, depth int) *Expr {
	if depth <= 0 || g.chance(25) {
		return g.atom(s, depth)
	}
	switch g.IntN(12) {
	case 0:
		return apply("!", g.condition(s, depth-1))
	case 1, 2, 3:
		first, then := g.branch(s, depth)
		return apply(pick(g, "&&", "&&", "implies"), first, g.condition(then, depth-1))
	case 4, 5:
		return apply("||", g.condition(s, depth-1), g.condition(s, depth-1))
	case 6:
		first, then := g.branch(s, depth)
		return apply("?:", first, g.condition(then, depth-1), g.condition(s, depth-1))
	case 7:
		return apply(pick(g, "==", "!="), g.condition(s, depth-1), g.condition(s, depth-1))
	case 8:
		if s.may&afterStep != 0 {
			s.may &^= onStep
			return apply("before", g.condition(s, depth))
		}
	case 9:
		return g.comparison(g.number(s, depth), g.number(s, depth-1))
	}
	p := g.parameter()
	return quantify(pick(g, "all", "any"), p, g.condition(s.with(p), depth-1))
}

func (g *generator) comparison(a, b quantity) *Expr {
	if max(a.low, b.low) > min(a.high, b.high) { // the types would settle it
		b.expr = g.constant(span(a.low, a.high))
	}
	return apply(pick(g, "==", "!=", "<", "<=", ">", ">="), a.expr, b.expr)
}

// atom returns a condition about one thing that can be read.
func (g *generator) atom(s scope, depth int) *Expr {
	if s.may&afterStep != 0 && g.chance(25) {
		happenings := each(g.m.Events, func(e *Event) string { return e.Name })
		for _, c := range g.m.Calls {
			happenings = append(happenings, c.Name, c.result())
		}
		return &Expr{Op: "did", Name: pick(g, happenings...)}
	}
	arrays := g.chance(20)
	left, ok := g.read(s, depth, func(t *Type) bool { return arrays || t.Kind != ArrayOf })
	if !ok {
		return g.constant(boolean)
	}
	others := s.without(func(from source) bool { return from.expr == left.expr })
	if like, ok := g.read(others, depth, func(t *Type) bool { return t == left.typ }); ok && g.chance(15) {
		return apply(pick(g, "==", "!="), left.expr, like.expr)
	}
	switch t := left.typ; {
	case t.Kind == Boolean && g.chance(40):
		return apply("!", left.expr)
	case t.Kind == Boolean:
		return left.expr
	case (t.plain().Kind == Range || t.plain().Kind == Enumeration) && g.chance(15):
		return apply("in list", left.expr, g.constant(t), g.constant(t))
	case t.Kind == Range && g.chance(15):
		a, b := g.constant(t), g.constant(t)
		if a.Value.(Number) > b.Value.(Number) {
			a, b = b, a
		}
		if bound, ok := g.read(s, -1, ofKind(Range)); ok && g.chance(30) {
			b = bound.expr
		}
		return apply("in range", left.expr, a, b)
	case t.Kind == Range:
		return g.comparison(quantity{left.expr, t.Low, t.High}, g.number(s, depth-1))
	}
	right := g.value(others, left.typ, depth-1)
	if right == nil {
		right = left.expr
	}
	return apply(pick(g, "==", "!="), shuffled(g, []*Expr{left.expr, right})...)
}

// A quantity is an expression for a number, with bounds on its value.
type quantity struct {
	expr      *Expr
	low, high int64
}

func exactly(n int64) quantity { return quantity{number(n), n, n} }

func (a quantity) magnitude() int64 { return max(-a.low, a.high, 1) }

// times returns the product, or a alone if that could pass the language's limit.
func (a quantity) times(b quantity) quantity {
	if a.magnitude() > 1<<46/b.magnitude() {
		return a
	}
	corners := []int64{a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high}
	return quantity{apply("*", a.expr, b.expr), slices.Min(corners), slices.Max(corners)}
}

func (g *generator) number(s scope, depth int) quantity {
	if depth <= 0 || g.chance(20) {
		if from, ok := g.read(s, depth, ofKind(Range)); ok && g.chance(70) {
			return quantity{from.expr, from.typ.Low, from.typ.High}
		}
		if c := pick(g, g.m.Constants...); g.chance(25) {
			return quantity{name(c.Name), c.Value, c.Value}
		}
		return exactly(int64(g.between(-2, 3)))
	}
	a, b := g.number(s, depth-1), g.number(s, depth-1)
	switch g.IntN(11) {
	case 0, 1:
		return quantity{apply("+", a.expr, b.expr), a.low + b.low, a.high + b.high}
	case 2, 3:
		return quantity{apply("-", a.expr, b.expr), a.low - b.high, a.high - b.low}
	case 4:
		return a.times(b)
	case 5:
		if b.low <= 0 && 0 <= b.high && (b.low == b.high || g.style != Reckless) {
			b = exactly(pick[int64](g, 2, 3, 4, -2, -3))
		}
		most := b.magnitude() - 1
		return quantity{apply("%", a.expr, b.expr), max(min(a.low, 0), -most), min(max(a.high, 0), most)}
	case 6:
		return quantity{apply("min", a.expr, b.expr), min(a.low, b.low), min(a.high, b.high)}
	case 7:
		return quantity{apply("max", a.expr, b.expr), max(a.low, b.low), max(a.high, b.high)}
	case 8:
		return quantity{apply("negate", a.expr), -a.high, -a.low}
	case 9:
		condition, then := g.branch(s, depth)
		a = g.number(then, depth-1)
		return quantity{apply("?:", condition, a.expr, b.expr), min(a.low, b.low), max(a.high, b.high)}
	}
	p := g.parameter()
	return quantity{quantify("count", p, g.condition(s.with(p), depth-1)), 0, p.Type.size()}
}

// confine brings a number into a range, by clamping or wrapping it.
func (g *generator) confine(n quantity, t *Type) *Expr {
	overlaps, e := n.low <= t.High && t.Low <= n.high, n.expr
	switch {
	case fits(span(n.low, n.high), t), overlaps && g.slips():
		return e
	case n.low == n.high:
		return g.constant(t)
	case overlaps && g.chance(50):
		if n.low < t.Low {
			e = apply("max", e, number(t.Low))
		}
		if n.high > t.High {
			e = apply("min", number(t.High), e)
		}
		return e
	}
	size := number(t.size())
	if e = apply("%", e, size); n.low < 0 {
		e = apply("%", apply("+", e, size), size)
	}
	if t.Low != 0 {
		e = apply("+", e, number(t.Low))
	}
	return e
}
