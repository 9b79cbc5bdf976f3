package reference

import "slices"

// A helper is a handler that makes no call, so that any other with its arguments can run it.
type helper struct {
	name string
	args []Parameter
}

func (g *generator) specScope(may access) scope {
	return scope{sources: g.globals, may: may | inSpec, targets: g.specs}
}

func (g *generator) designScope(args []Parameter) scope {
	return scope{sources: g.globals, may: inStep, targets: g.designs, args: args, runs: 2}.with(args...)
}

func (s scope) calling(calls []*Call, budget *int) scope {
	s.calls, s.budget = calls, budget
	return s
}

func (g *generator) addHandler(name string, steps []*Step) {
	if len(steps) > 0 {
		g.m.Handlers = append(g.m.Handlers, &List{name, steps})
	}
}

func (g *generator) defineEvents() {
	fickle := g.chance(30) // every event has a "when", so the machine may stop
	for _, e := range g.m.Events {
		if fickle || g.chance(25) {
			e.When = g.condition(g.specScope(0).with(e.Args...), 1)
		}
		budget := new(2)
		if g.retries { // two such calls in a step pass the limit on operations
			*budget = 1
		}
		e.Do = g.steps(g.specScope(inStep).with(e.Args...).calling(g.m.Calls, budget), 0, 2)
		g.addHandler(e.Name, g.steps(g.designScope(e.Args).calling(g.m.Calls, budget), 2-len(e.Do), 3))
	}
	for _, c := range g.m.Calls {
		if slices.ContainsFunc(g.m.steps(), func(s *Step) bool { return s.Verb == "call" && s.Name == c.Name }) {
			continue
		}
		e := &Event{Name: g.fresh("event"), Args: c.Args, Fair: g.fairness()}
		steps := []*Step{{Verb: "new_tag", Name: c.Name}, callOf(c)}[g.IntN(2):]
		if g.m.Events = append(g.m.Events, e); g.chance(30) {
			e.Do = steps
		} else {
			g.addHandler(e.Name, append(g.steps(g.designScope(e.Args), 0, 1), steps...))
		}
	}
}

// callOf returns a call that passes on arguments with the names of its own.
func callOf(c *Call) *Step {
	return &Step{Verb: "call", Name: c.Name, Args: each(c.Args, func(p Parameter) *Expr { return name(p.Name) })}
}

func (g *generator) defineCalls() {
	for i, c := range g.m.Calls {
		args := append(slices.Clone(c.Args), Parameter{"outcome", &Type{Kind: Enumeration, Symbols: c.Outcomes}})
		c.Do = g.steps(g.specScope(inStep).with(args...), 0, 2)
		args = append(args, Parameter{"current_attempt", boolean})
		if c.Late {
			c.Delivered = g.steps(g.specScope(inStep).with(args...).with(Parameter{"latest", boolean}), 0, 2)
		}
		var steps []*Step
		if c.Late && g.chance(30) {
			steps = []*Step{{Verb: "require", Value: name("current_attempt")}}
		}
		if g.retries {
			steps = append(steps, g.retry(c, args)...)
		} else {
			steps = append(steps, g.steps(g.designScope(args).calling(g.m.Calls[i+1:], new(1)), 1, 2)...)
		}
		g.addHandler(c.result(), steps)
	}
}

// retry returns a result handler that calls again. It tests only small variables, since
// the largest says how many answers an action has.
func (g *generator) retry(c *Call, args []Parameter) []*Step {
	s := g.designScope(args).without(func(from source) bool {
		return from.typ.leaf().size() > 4 || g.m.gate(from.expr.Name) != nil
	})
	s.runs = 0
	most := int64(g.between(1, 2))
	tries := &Variable{Name: g.fresh("tries"), Table: State, Type: span(0, most)}
	g.m.Variables = slices.Insert(g.m.Variables, 0, tries)
	g.globals = append(g.globals, source{name(tries.Name), tries.Type, 0})

	failed := apply("==", name("outcome"), literal(c.Outcomes[0]))
	steps := append(g.steps(s, 0, 1), &Step{Verb: "=", Target: name(tries.Name), Value: number(0), If: apply("!", failed)})
	steps = append(steps, &Step{Verb: "require", Value: apply("&&", failed, apply("<", name(tries.Name), number(most)))})
	if g.style != Reckless || g.chance(50) {
		steps = append(steps, &Step{Verb: "+=", Target: name(tries.Name), Value: number(1)})
	}
	if g.chance(30) {
		steps = append(steps, &Step{Verb: "new_tag", Name: c.Name})
	}
	return slices.Concat(steps, []*Step{callOf(c)}, g.steps(s, 0, 1))
}

// steps returns a list, which is shorter than asked if the scope allows too little.
func (g *generator) steps(s scope, least, most int) (steps []*Step) {
	for range max(g.between(least, most), g.between(least, most)) {
		var step *Step
		if g.chance(20) {
			step = g.loop(s)
		} else {
			step = g.conditional(s, g.step)
		}
		if step != nil {
			steps = append(steps, step)
		}
	}
	return steps
}

// conditional makes a step, and may give it an "if".
func (g *generator) conditional(s scope, makeStep func(scope) *Step) *Step {
	if g.chance(65) {
		return makeStep(s)
	}
	condition, then := g.branch(s, g.between(1, 2))
	step := makeStep(then)
	switch {
	case step == nil:
	case step.Verb == "require": // which takes no "if"
		step.Value = apply("implies", condition, step.Value)
	default:
		step.If = both(condition, step.If)
	}
	return step
}

func (g *generator) step(s scope) *Step {
	switch {
	case g.chance(7):
		return &Step{Verb: "require", Value: g.condition(s, 1)}
	case s.runs > 0 && g.chance(8):
		return &Step{Verb: "switch_to", Name: g.helper(s), If: g.condition(s, 0)}
	}
	return g.repeatable(s)
}

// repeatable returns a step that can take a "for".
func (g *generator) repeatable(s scope) *Step {
	switch {
	case s.runs > 0 && g.chance(12):
		return &Step{Verb: "run", Name: g.helper(s)}
	case len(s.calls) > 0 && g.chance(10):
		return &Step{Verb: "new_tag", Name: pick(g, s.calls...).Name}
	case len(s.calls) > 0 && *s.budget > 0 && g.chance(25):
		return g.callStep(s)
	case len(s.targets) == 0:
		return nil
	}
	return g.assignment(s, pick(g, s.targets...))
}

func (g *generator) callStep(s scope) *Step {
	c := pick(g, s.calls...)
	args := each(c.Args, func(p Parameter) *Expr {
		if p.Type.Kind == Range && g.slips() {
			return g.value(s, span(p.Type.Low, p.Type.High+1), 1)
		}
		return g.value(s, p.Type, 1)
	})
	if slices.Contains(args, nil) {
		return nil
	}
	*s.budget--
	return &Step{Verb: "call", Name: c.Name, Args: args}
}

// helper returns the name of a handler that can run in s.
func (g *generator) helper(s scope) string {
	usable := only(g.helpers, func(h helper) bool {
		return !slices.ContainsFunc(h.args, func(p Parameter) bool { return !slices.Contains(s.args, p) })
	})
	if len(usable) > 0 && g.chance(50) {
		return pick(g, usable...).name
	}
	h := helper{g.fresh("helper"), only(s.args, func(Parameter) bool { return g.chance(70) })}
	inner, shared := g.designScope(h.args), g.chance(70)
	if inner.runs = s.runs - 1; !shared {
		inner = inner.calling(s.calls, s.budget)
	}
	steps := g.steps(inner, 1, 3)
	g.m.Handlers = append(g.m.Handlers, &List{h.name, steps})
	if shared {
		g.helpers = append(g.helpers, h)
	}
	return h.name
}

// assignment writes to the target or to a part of it.
func (g *generator) assignment(s scope, target source) *Step {
	for target.typ.Kind == ArrayOf {
		others := s.without(func(from source) bool { return from.expr.String() == target.expr.String() })
		if whole := g.value(others, target.typ, 1); whole != nil && g.chance(40) {
			return &Step{Verb: "=", Target: target.expr, Value: whole}
		}
		index := g.value(s, target.typ.Index, 1)
		if index == nil {
			return nil
		}
		target.expr, target.typ = apply("index", target.expr, index), target.typ.Element
	}
	switch t := target.typ; {
	case t.Kind == Boolean && target.expr.Op == "name" && g.chance(25):
		return &Step{Verb: pick(g, "set", "clear"), Target: target.expr}
	case t.Kind == Boolean && s.canRead(target) && g.chance(25):
		return &Step{Verb: "=", Target: target.expr, Value: apply("!", target.expr)}
	case t.Kind == Range && t.Low <= 0 && t.High > 0 && !isWide(t) && s.canRead(target) && g.chance(20):
		sum := apply("+", target.expr, number(int64(g.between(int(t.Low), 5))-2*t.Low))
		return &Step{Verb: "=", Target: target.expr, Value: apply("%", sum, number(pick(g, t.High+1, t.High+1, t.High)))}
	case t.Kind == Range && t.size() > 1 && !isWide(t) && s.canRead(target) && g.chance(45):
		by := 1 + g.Int64N(min(2, t.size()-1))
		step := pick(g,
			&Step{Verb: "+=", If: apply("<=", target.expr, number(t.High-by))},
			&Step{Verb: "+=", If: apply("<=", apply("+", target.expr, number(by)), number(t.High))},
			&Step{Verb: "-=", If: apply(">=", target.expr, number(t.Low+by))})
		if step.Target, step.Value = target.expr, number(by); g.slips() {
			step.If = nil
		}
		return step
	}
	if value := g.value(s, target.typ, g.between(0, 2)); value != nil {
		return &Step{Verb: "=", Target: target.expr, Value: value}
	}
	return nil
}

// loop returns a step with a "for" that does not tell members apart.
func (g *generator) loop(s scope) *Step {
	if len(s.targets) == 0 {
		return nil
	}
	whole := pick(g, s.targets...)
	target, over := whole, []Parameter{}
	for target.typ.Kind == ArrayOf && (len(over) == 0 || g.chance(70)) {
		p := Parameter{g.fresh("i"), target.typ.Index}
		over, target.expr, target.typ = append(over, p), apply("index", target.expr, name(p.Name)), target.typ.Element
	}
	if len(over) == 0 {
		over = append(over, g.parameter())
	}
	s = s.with(over...)
	body := func(s scope) *Step { return g.assignment(s, target) }
	if slices.ContainsFunc(over, func(p Parameter) bool { return p.Type.plain().Kind == Interchangeable }) {
		s = s.without(func(from source) bool { return g.m.reads(from.expr, whole.expr.Name) })
		if whole.typ.Kind == ArrayOf {
			s = s.reading(target)
		} else {
			body = func(scope) *Step { return g.constantAssignment(target) }
		}
	} else if g.chance(35) {
		if body = g.repeatable; len(over) > 1 || over[0].Type.size() > 2 || s.budget == nil || *s.budget < 2 {
			s.calls = nil
		} else {
			*s.budget--
		}
	}
	step := g.conditional(s, body)
	if step != nil {
		step.For = shuffled(g, over)
	}
	return step
}

func (g *generator) constantAssignment(target source) *Step {
	if value := g.constant(target.typ); value != nil {
		return &Step{Verb: "=", Target: target.expr, Value: value}
	}
	return nil
}

// addDisorder adds an event with a loop over members, and takes no care that its order
// does not matter.
func (g *generator) addDisorder() {
	e := &Event{Name: "disorder", Args: g.arguments()}
	over := []Parameter{{g.fresh("i"), g.worker()}}
	if g.chance(25) {
		over = shuffled(g, append(over, g.parameter()))
	}
	design := g.chance(60)
	s := g.specScope(inStep).with(e.Args...)
	if design {
		s = g.designScope(e.Args)
	}
	var step *Step
	if len(over) == 1 {
		s.calls = only(g.m.Calls, func(c *Call) bool { // a retry in a loop has too many answers
			return !slices.ContainsFunc(g.m.reach(g.m.stepsOf(c)), func(s *Step) bool { return s.Verb == "call" })
		})
	}
	s = s.with(over...).with(over...)
	for tries := 0; step == nil && tries < 10; tries++ {
		s.budget = new(1)
		step = g.conditional(s, g.disorderly)
	}
	if step == nil {
		return
	}
	if step.For, g.m.Events = over, append(g.m.Events, e); design {
		g.addHandler(e.Name, []*Step{step})
	} else {
		e.Do = []*Step{step}
	}
}

// disorderly favours the steps whose order is hard to judge: calls, sums, and writes that
// read what they write.
func (g *generator) disorderly(s scope) *Step {
	if len(s.calls) > 0 && g.chance(40) {
		return g.callStep(s)
	}
	if len(s.targets) == 0 || g.chance(25) {
		return g.repeatable(s)
	}
	target := pick(g, s.targets...)
	if target.typ.Kind == Range && !isWide(target.typ) && s.canRead(target) && g.chance(60) {
		return &Step{Verb: pick(g, "+=", "-="), Target: target.expr, Value: g.value(s, span(int64(g.between(-1, 0)), 1), 1)}
	}
	return g.assignment(s.reading(target, target), target)
}

// addRelation adds an event that links two members, and lets the others happen only once, so that
// a search gets as far as rings and pairs, whose members look alike but cannot be swapped.
func (g *generator) addRelation() {
	a, b := Parameter{"a", g.worker()}, Parameter{"b", g.worker()}
	links := &Variable{Name: "links", Table: Truth, Type: &Type{Kind: ArrayOf, Index: a.Type, Element: &Type{Kind: Optional, Element: b.Type}}}
	from := apply("index", name(links.Name), name(a.Name))
	link := &Event{Name: "link", Args: []Parameter{a, b}, When: apply("==", from, literal(None{})), Do: []*Step{{Verb: "=", Target: from, Value: name(b.Name)}}}
	if g.chance(50) {
		links.Type.Element = &Type{Kind: ArrayOf, Index: b.Type, Element: boolean}
		cell := apply("index", from, name(b.Name))
		link.When, link.Do[0] = apply("!", cell), &Step{Verb: "=", Target: cell, Value: literal(Bool(true))}
	}
	g.m.addTruth(links)
	g.globals = append(g.globals, source{name(links.Name), links.Type, inSpec})
	g.m.ration(g.m.Events, 1)
	link.Do = append(link.Do, g.steps(g.specScope(inStep).with(a, b), 0, 1)...)
	g.m.Events = append(g.m.Events, link)
}
