package diff

// This file keeps format 1's hold on the invariants of a policy with features. It writes both
// policies in format 1, as far as one invariant and the game's decisions need them, and compares
// those shadows.
//
// Boolean state of the design's stays a latch. Any other condition that format 1 lacks becomes a
// latch too, with one name in both shadows, and each step that may change it sets that. A hook, or
// the handler of an event of the policy's own, is compared in the place of one of the game's.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/machine/meaning"
	"github.com/latebrake-tools/modelcheck/policy"
)

// standIn is the event in whose place another handler is compared.
const standIn = policy.OnFocusGained

func isLatch(v *lang.Variable) bool {
	return v.Fact == nil && v.Table == lang.StateTable && v.Type.Kind == lang.Boolean && v.BySpec == nil
}

// isAtom reports whether format 1 lacks the operator or the name at the top of a condition.
func isAtom(e *lang.Expr) bool {
	switch e.Kind {
	case lang.ConstExpr, lang.GateExpr, lang.NotExpr, lang.AndExpr, lang.OrExpr, lang.ChoiceExpr, lang.EqualExpr, lang.UnequalExpr:
	case lang.FactExpr:
		return e.Variable.Fact == nil && !isLatch(e.Variable)
	case lang.CallExpr:
		if e.HostFunction() == nil && e.Name != "implies" && e.Name != "before" {
			return true
		}
	default:
		return true
	}
	return e.Type.Kind != lang.Boolean || slices.ContainsFunc(e.Args, func(arg *lang.Expr) bool { return arg.Type.Kind != lang.Boolean })
}

// inspectOwn visits the parts of e and of its helper gates, but not of the gates that the game reads.
func inspectOwn(e *lang.Expr, seen map[*lang.Gate]bool, visit func(*lang.Expr)) {
	lang.Inspect(e, func(part *lang.Expr) {
		if visit(part); part.Gate != nil && !seen[part.Gate] && !(&side{}).isOutput(part.Name) {
			seen[part.Gate] = true
			inspectOwn(part.Gate.Expr, seen, visit)
		}
	})
}

// isPlain reports whether format 1 could express a promise.
func isPlain(p *lang.Promise) bool {
	plain := p.Table == policy.InvariantTable
	inspectOwn(p.Holds, map[*lang.Gate]bool{}, func(e *lang.Expr) { plain = plain && !isAtom(e) })
	return plain
}

// Plain returns a comparison of two policies of format 1 that have the named invariant, and decide
// as these do. That is c itself if neither has features. It is nil if format 1 cannot express the
// invariant on both sides.
func (c *Comparison) Plain(invariant string) *Comparison {
	if c.features == nil {
		return c
	} else if c.features.fault != nil {
		return nil
	}
	key := policy.InvariantTable + "." + invariant
	old, new := promiseOf(c.old.Policy, key), promiseOf(c.new.Policy, key)
	if old == nil || new == nil || !isPlain(old) || !isPlain(new) {
		return nil
	}
	plain, _, _ := c.shadows(old, new, "")
	return plain
}

// shadowed returns an Edit if an invariant has lost its hold on the game. For one that format 1
// could express, that is all of format 1's verdict.
func (c *Comparison) shadowed(old, new *lang.Promise) (Edit, bool) {
	plain, hasProxy := isPlain(old) && isPlain(new), false
	var latches []string
	inspectOwn(old.Holds, map[*lang.Gate]bool{}, func(e *lang.Expr) {
		if v := e.Variable; v != nil && isLatch(v) {
			latches = append(latches, v.Name)
		}
		hasProxy = hasProxy || e.Gate != nil || e.Variable != nil && e.Variable.Table == lang.StateTable && e.Variable.BySpec == nil
	})
	part := meaning.Part{Key: old.Key()}
	switch same := c.features.SamePart(part); {
	case same && (!hasProxy || c.features.SameBehaviour()), !same && !plain:
		return Edit{}, false
	case plain && c.writtenOtherwise(latches):
		return c.edit("invariant", old.Key(), "Invariant %s depends on %s, which is now written otherwise.", old.Name, strings.Join(slices.Compact(slices.Sorted(slices.Values(latches))), " or ")), true
	}
	handlers := ownHandlers(c.old.Policy)
	maps.Copy(handlers, ownHandlers(c.new.Policy))
	for _, handler := range append([]string{""}, slices.Sorted(maps.Keys(handlers))...) {
		if handler != "" && c.features.SamePart(meaning.Part{Key: policy.HandlerTable + "." + handler}) {
			continue
		}
		shadows, words, err := c.shadows(old, new, handler)
		if err != nil {
			return c.edit("invariant", old.Key(), "Invariant %s may have lost its hold on the game: the design has more conditions than can be followed.", old.Name), true
		}
		e, lost := shadows.bypassed(shadows.old.Invariants[0], shadows.new.Invariants[0])
		if weakenings := shadows.invariantWeakenings(); plain && weakenings != nil {
			e, lost = weakenings[0], true
		}
		if lost {
			e.Message = words.Replace(e.Message)
			for i, line := range e.Details {
				e.Details[i] = words.Replace(line)
			}
			return e, true
		}
	}
	return Edit{}, false
}

// writtenOtherwise is for latches whose steps depend on more than latches and facts. A shadow does
// not say what values such variables get.
func (c *Comparison) writtenOtherwise(latches []string) bool {
	var sums []meaning.Sum
	beyond := false
	for _, s := range []*side{c.old, c.new} {
		m := s.Features.Machine
		roots := meaning.Roots{Variables: slices.DeleteFunc(slices.Clone(m.Variables), func(v *lang.Variable) bool { return !slices.Contains(latches, v.Name) })}
		slice := meaning.NewSlicer(m, func(string) meaning.Roots { return meaning.Roots{} }).Of(roots)
		form := slice.Form()
		beyond = beyond || slices.ContainsFunc(slice.Variables(), func(v *lang.Variable) bool { return !isLatch(v) }) ||
			slices.ContainsFunc(slices.Collect(maps.Keys(form.Entries)), func(key string) bool { return tableOf(key) == lang.EventTable || tableOf(key) == lang.CallTable })
		sums = append(sums, form.Behaviour)
	}
	return beyond && sums[0] != sums[1]
}

// ownHandlers returns the hooks, and the handlers of the policy's own events and results.
func ownHandlers(p *policy.Policy) map[string]*lang.Procedure {
	m := p.Features.Machine
	all := slices.Clone(m.Host.Handlers[len(m.Host.Events):])
	for _, e := range m.Events {
		all = append(all, e.Handler)
	}
	for _, call := range m.Calls {
		all = append(all, call.Handler)
	}
	byName := map[string]*lang.Procedure{}
	for _, h := range all {
		if h != nil {
			byName[h.Name] = h
		}
	}
	return byName
}

// shadows compares those of two invariants, with the named handler, if any, in the place of standIn.
// words turns a message about them into one about the policies.
func (c *Comparison) shadows(old, new *lang.Promise, handler string) (_ *Comparison, words *strings.Replacer, _ error) {
	shared := &shadowLatches{reads: map[string][]string{}, atoms: map[meaning.Sum]string{}}
	for _, e := range slices.Concat(c.old.Entries, c.new.Entries) {
		if table, name := e.Split(); table == policy.LatchTable {
			shared.reads[name] = []string{name}
		}
	}
	var written [2][]policy.Entry
	for size := -1; size != len(shared.reads); { // a step counts once something reads its latch
		size = len(shared.reads)
		written = [2][]policy.Entry{shadowOf(c.old.Policy, old, handler, shared), shadowOf(c.new.Policy, new, handler, shared)}
	}
	var sides [2]*policy.Policy
	for i, entries := range written {
		for _, name := range slices.Sorted(maps.Keys(shared.reads)) {
			entries = append(entries, policy.Entry{Key: policy.LatchTable + "." + name, Value: text(name, policy.Entry{})})
		}
		var err error
		if sides[i], err = policy.Compile(policy.Document{Name: c.new.Name, Entries: entries}); err != nil {
			return nil, nil, err
		}
	}
	if handler != "" {
		shared.words = append(shared.words, standIn.String(), handler)
	}
	return Compare(sides[0], sides[1]), strings.NewReplacer(shared.words...), nil
}

// shadowLatches are those of both shadows.
type shadowLatches struct {
	reads map[string][]string    // the variables that each stands for
	atoms map[meaning.Sum]string // a latch, or its negation
	words []string               // each name that is made up, and then what it stands for
}

// A shadow is one while it is written.
type shadow struct {
	*shadowLatches
	conditions meaning.Conditions
	entries    []policy.Entry
	done       map[string]bool // by key: whether the entry has been written, and does something
}

func shadowOf(p *policy.Policy, invariant *lang.Promise, handler string, latches *shadowLatches) []policy.Entry {
	m := p.Features.Machine
	s := &shadow{shadowLatches: latches, conditions: meaning.ConditionsOf(m), done: map[string]bool{}}
	s.entries = slices.DeleteFunc(slices.Clone(p.Entries), func(e policy.Entry) bool {
		return e.Key != checksKey && !slices.ContainsFunc(words.Settings, func(s policy.Setting) bool { return s.Key == e.Key })
	})
	s.define(policy.Entry{Key: invariant.Key(), At: invariant.At}, invariant.Holds)
	for _, g := range m.Host.Gates {
		s.gate(g)
	}
	for i, event := range m.Host.Events {
		h := m.Host.Handlers[i]
		if handler != "" && policy.Event(i) == standIn {
			h = cmp.Or(ownHandlers(p)[handler], &lang.Procedure{Name: handler})
		}
		e := policy.Entry{Key: policy.HandlerTable + "." + event, At: h.At, Value: policy.Value{Kind: tomldoc.List}}
		if s.handler(h) {
			e.Value.Items = append(e.Value.Items, text("run _"+h.Name, e))
		}
		s.entries = append(s.entries, e)
	}
	return s.entries
}

func (s *shadow) define(e policy.Entry, value *lang.Expr) {
	e.Value = text(s.condition(value).String(), e)
	s.entries = append(s.entries, e)
}

func (s *shadow) gate(g *lang.Gate) {
	if key := policy.GateTable + "." + g.Name; !s.done[key] {
		s.done[key] = true
		s.define(policy.Entry{Key: key, At: g.At}, g.Expr)
	}
}

// condition returns an expression of which only the String means anything.
func (s *shadow) condition(e *lang.Expr) *lang.Expr {
	plain := &lang.Expr{Kind: e.Kind, Name: e.Name}
	args := e.Args
	switch {
	case isAtom(e):
		return &lang.Expr{Kind: lang.FactExpr, Name: s.atom(e)}
	case e.Gate != nil:
		s.gate(e.Gate)
	case e.Variable != nil && e.Variable.Fact == nil:
		s.reads[e.Name] = []string{e.Name}
	case e.HostFunction() != nil:
		args = args[:len(e.HostFunction().Parameters)]
	case e.Kind == lang.CallExpr && e.Name == "implies":
		return &lang.Expr{Kind: lang.OrExpr, Args: []*lang.Expr{{Kind: lang.NotExpr, Args: []*lang.Expr{s.condition(args[0])}}, s.condition(args[1])}}
	}
	for _, arg := range args {
		plain.Args = append(plain.Args, s.condition(arg))
	}
	return plain
}

func (s *shadow) atom(e *lang.Expr) string {
	sum, opposite := s.conditions.Sums(e)
	if s.atoms[sum] == "" {
		name := fmt.Sprintf("_%d_", len(s.atoms))
		s.atoms[sum], s.atoms[opposite], s.reads[name] = name, "(!"+name+")", nil
		if s.words = append(s.words, name, e.Written()); len(e.Args) > 0 {
			s.words[len(s.words)-1] = "(" + e.Written() + ")"
		}
		lang.InspectReads(func(read *lang.Expr) { s.reads[name] = append(s.reads[name], read.Name) }, e)
	}
	return s.atoms[sum]
}

// handler writes h under its name with an underscore, and reports whether it does anything. One that
// a retry enters again does not.
func (s *shadow) handler(h *lang.Procedure) bool {
	if h == nil {
		return false
	}
	e := policy.Entry{Key: policy.HandlerTable + "._" + h.Name, At: h.At, Value: policy.Value{Kind: tomldoc.List}}
	if acts, known := s.done[e.Key]; known {
		return acts
	}
	s.done[e.Key] = false
	for i := range slices.Backward(h.Steps) {
		step := &h.Steps[i]
		var items []policy.Value
		for _, written := range s.steps(step, e.Value.Items != nil) {
			items = append(items, text(written, policy.Entry{At: step.Text.Span()}))
		}
		e.Value.Items = append(items, e.Value.Items...)
	}
	s.done[e.Key], s.entries = e.Value.Items != nil, append(s.entries, e)
	return s.done[e.Key]
}

// steps returns what stands for one step, after which others may follow.
func (s *shadow) steps(step *lang.Statement, followed bool) (all []string) {
	add := func(action string, conditions ...string) {
		if step.When != nil {
			conditions = append(conditions, s.condition(step.When).String())
		}
		switch joined := "(" + strings.Join(conditions, ") && (") + ")"; {
		case step.Op == lang.Require:
			action += " " + joined
		case conditions != nil:
			action += " if " + joined
		}
		all = append(all, action)
	}
	if step.Place != nil {
		v := step.Place.Root()
		for _, latch := range slices.Sorted(maps.Keys(s.reads)) {
			switch {
			case !slices.Contains(s.reads[latch], v.Name):
			case latch != v.Name, step.Value.Name == "true":
				add("set " + latch)
			case step.Value.Name == "false":
				add("clear " + latch)
			default:
				value := s.condition(step.Value).String()
				add("set "+latch, value)
				add("clear "+latch, "!("+value+")")
			}
		}
	}
	switch op := policy.Op(step.Op); {
	case op == policy.AddPenalty:
		add(policy.ChargeFee.String())
	case op == policy.Press: // the key's handler decides for itself
	case step.IsHostStep():
		add(op.String())
	case op == policy.Require && followed:
		add(op.String())
	case op == policy.Run && s.handler(step.Target), op == policy.SwitchTo && (s.handler(step.Target) || followed):
		add(op.String() + " _" + step.Target.Name)
	case step.Op == lang.MakeCall && s.handler(step.Call.Handler):
		add("run _" + step.Call.Handler.Name)
	}
	return all
}
