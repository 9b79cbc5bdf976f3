package diff

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/policy"
)

// An invariant often judges the game through a proxy. With sample = may_sample,
// "!(may_sample && in_menu)" keeps sample false in the menu without naming it. A
// change to sample = "may_sample || chassis_ready" leaves the invariant true, and
// takes that away.
//
// So the base is read with the proxy as a free variable. That gives the cases in
// which the invariant forbids one value of the proxy, and the decisions to which
// that value can lead. In those cases, the candidate may make such a decision only
// where the base could with the allowed value. Only the candidate's truth tables
// count, so its spelling neither saves a change nor refuses one.

// A proxy is a gate, a latch or a fact written by steps, which an invariant reads
// and on which the base's decisions depend.
type proxy struct {
	name     string
	gate     *policy.Gate // nil for a latch or a fact
	variable policy.Fact
}

// bypassed returns an Edit if the candidate makes a decision that the invariant
// ruled out through a proxy, and no longer does.
func (c *Comparison) bypassed(old, new *policy.Gate) (Edit, bool) {
	if len(c.outputs)+len(c.events) == 0 {
		return Edit{}, false
	}
	if c.decided == nil {
		c.decided, c.decisionsByProxy = c.new.plainDecisions(), map[string]decisions{"": c.old.plainDecisions()}
	}
	named := nameSet{}.expr(old.Expr, c.old.isHelper)
	allowed, judged := c.allowedBy(new, named), judgedDirectly(named)
	for _, p := range c.proxies(old.Expr, nameSet{}) {
		if d, cases, lost := c.loss(old, p, named, allowed, judged); lost {
			e := c.invariant(new, "speaks of %s, but now %s in cases that the invariant ruled out.", p.name, d)
			if at := c.edit("", d.key, "").At; at != nil {
				e.At = at
			}
			e.Details = c.cases("no longer covered: ", bdd.Exists(cases, judged))[:1]
			return e, true
		}
	}
	return Edit{}, false
}

// allowedBy returns the cases that the candidate's invariant lets pass, with the
// variable of each named gate of the game tied to that gate's meaning.
func (c *Comparison) allowedBy(invariant *policy.Gate, named nameSet) policy.Cond {
	allowed := c.new.claim(invariant)
	for o, term := range words.Outputs {
		if g := c.new.Output(policy.Output(o)); named[term.Name] {
			tie := bdd.Iff(c.new.expansions[g], g.Expr.Cond)
			allowed = allowed.And(tie).And(tie.Before())
		}
	}
	return allowed
}

// judgedDirectly returns the variables of what an invariant can judge with no proxy: the
// game's own effects, and the named ones among its gates.
func judgedDirectly(named nameSet) policy.Facts {
	var judged policy.Facts
	for _, f := range words.Facts {
		judged.Add(f.Fact, f.Kind == policy.Effect && !f.Trigger)
	}
	for o, term := range words.Outputs {
		judged.Add(firstOutput+policy.Fact(o), named[term.Name])
	}
	return judged
}

// proxies returns those in e. It looks into a helper gate only if no decision
// depends on that gate as a whole.
func (c *Comparison) proxies(e *policy.Expr, seen nameSet) []proxy {
	if e.Kind != policy.FactExpr && e.Kind != policy.GateExpr {
		var all []proxy
		for _, arg := range e.Args {
			all = append(all, c.proxies(arg, seen)...)
		}
		return all
	}
	if seen[e.Name] {
		return nil
	}
	seen[e.Name] = true
	if e.Kind == policy.FactExpr {
		fact, _, _, _ := e.Cond.Split()
		if v := c.old.variable(fact); slices.Contains(written, v) || c.old.latchName(v) != "" {
			return []proxy{{e.Name, nil, v}}
		}
		return nil
	}
	if p := (proxy{e.Name, e.Gate, proxyVar}); c.old.isOutput(e.Name) || e.OfView() && c.decisionsThrough(p).dependOn(proxyVar) {
		return []proxy{p}
	}
	return c.proxies(e.Gate.Expr, seen)
}

// loss returns a decision that the invariant ruled out through p, and the cases
// among allowed in which the candidate makes it.
func (c *Comparison) loss(invariant *policy.Gate, p proxy, named nameSet, allowed policy.Cond, judged policy.Facts) (_ decision, cases policy.Cond, lost bool) {
	through := c.decisionsThrough(p)
	for _, b := range c.restrictions(invariant, p) {
		// Where the invariant forbids a value only while the game acts, it judges that act,
		// and the proxy just describes the situation. It then holds no decision open.
		idle := b.cases.And(noneOf(judged, c.old.expansions[p.gate]))
		for _, d := range through.sorted() {
			_, name := (policy.Entry{Key: d.key}).Split()
			if !c.changed(d) || d.action == "" && named[name] || !c.old.restsOn(d, p) {
				continue
			}
			within := idle
			if d.taken && !slices.Contains(written, p.variable) {
				within = b.cases
			}
			banned, left := bdd.Restrict(through[d], p.variable, b.value), bdd.Restrict(through[d], p.variable, !b.value)
			leads, made := banned.And(left.Not()), c.decided.when(d).And(left.Not())
			if b.before {
				leads, made = leads.Before(), made.Before()
			}
			cases = within.And(allowed).And(made)
			if !within.And(leads).And(possibleStep).Never() && !cases.Never() {
				return d, cases, true
			}
		}
	}
	return decision{}, cases, false
}

// restsOn reports whether a decision rests on p. Nearly every step lies behind a gate
// of the game that reads the written facts, so for one of those an event must read
// it by itself.
func (s *side) restsOn(d decision, p proxy) bool {
	if d.action == "" || !slices.Contains(written, p.variable) {
		return true
	}
	_, event := (policy.Entry{Key: d.key}).Split()
	h, read := findHandler(s.Policy, event), nameSet{}
	if h == nil {
		return false
	}
	for _, step := range flatten(h) {
		read.expr(step.When, s.isHelper)
	}
	return read[p.name]
}

func (s *side) isHelper(g *policy.Gate) bool { return !s.isOutput(g.Name) }

// changed reports whether the gate or the event behind d differs in meaning.
func (c *Comparison) changed(d decision) bool {
	if d.key == "" {
		return len(c.events) > 0
	}
	return slices.ContainsFunc(c.outputs, func(o policy.Output) bool { return d.key == policy.GateTable+"."+o.String() }) ||
		slices.ContainsFunc(c.events, func(e policy.Event) bool { return d.key == policy.HandlerTable+"."+e.String() })
}

// noneOf returns the condition that facts, but for those of except, are all false.
func noneOf(facts policy.Facts, except policy.Cond) policy.Cond {
	none, spared := bdd.Const(true), except.Support()
	for v := range policy.Fact(bdd.Before) {
		if facts.Has(v) && !spared.Has(v) {
			none = none.And(bdd.Is(v).Not())
		}
	}
	return none
}

// A restriction has the cases in which an invariant forbids one value of a proxy and allows
// the other: after the step, or before it.
type restriction struct {
	cases         policy.Cond
	value, before bool
}

func (c *Comparison) restrictions(invariant *policy.Gate, p proxy) []restriction {
	claim, meaning := c.old.cond(invariant.Expr.CondWith(c.old.expandedWith(p.gate))), policy.Cond{}
	if p.gate != nil {
		meaning = c.old.cond(c.old.expanded(p.gate))
	}
	var all []restriction
	for _, before := range []bool{false, true} {
		free, other, otherMeaning := p.variable, p.variable+bdd.Before, meaning.Before()
		if before {
			free, other, otherMeaning = other, free, meaning
		}
		holds := claim
		if p.gate != nil {
			holds = bdd.If(otherMeaning, bdd.Restrict(claim, other, true), bdd.Restrict(claim, other, false))
		}
		for _, value := range []bool{true, false} {
			if cases := bdd.Restrict(holds, free, !value).And(bdd.Restrict(holds, free, value).Not()); !cases.Never() {
				all = append(all, restriction{cases, value, before})
			}
		}
	}
	return all
}

// expandedWith is [side.expanded] with proxyVar for one gate, which may be nil.
func (s *side) expandedWith(at *policy.Gate) func(*policy.Gate) policy.Cond {
	known := map[*policy.Gate]policy.Cond{at: bdd.Is(proxyVar)}
	var meaning func(*policy.Gate) policy.Cond
	meaning = func(g *policy.Gate) policy.Cond {
		if _, done := known[g]; !done && s.isOutput(g.Name) {
			known[g] = s.expansions[g]
		} else if !done {
			known[g] = g.Expr.CondWith(meaning)
		}
		return known[g]
	}
	return meaning
}
