package policy

import (
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/model"
)

// MaxDefinitions is the most gates that a policy can have, and likewise the most
// handlers, invariants and waivers.
const MaxDefinitions = 1000

// Compile turns a document, such as an edited copy of a loaded one, into a policy.
func Compile(d Document) (*Policy, error) { return compile(d, false) }

type compiler struct {
	p        *Policy
	byTable  map[string][]Entry
	facts    map[string]FactInfo // latches too
	gates    map[string]*gateSource
	handlers map[string]*Handler
	open     []string // the gates being compiled, outermost first
	work     int      // the size of all conditions so far
	faults   faultList
}

// compile runs each stage only if those before it found nothing, since a later
// error is then often a consequence. With lint, it also refuses definitions
// that look like a misspelling of another.
func compile(d Document, lint bool) (*Policy, error) {
	c := compiler{p: &Policy{Document: d}, byTable: map[string][]Entry{}}
	stages := []func(){c.sort, c.numbers, c.declare, c.define, c.require, c.checkFlow}
	if lint {
		stages = slices.Insert(stages, 4, c.lint)
	}
	for _, stage := range stages {
		if stage(); c.faults != nil {
			return nil, c.faults.err()
		}
	}
	return c.p, nil
}

func (c *compiler) failf(at model.Span, format string, args ...any) {
	c.faults.add(tomldoc.ErrorAt(at, format, args...))
}

func (c *compiler) sort() {
	for _, e := range c.p.Entries {
		table, _ := e.Split()
		c.byTable[table] = append(c.byTable[table], e)
		most := MaxDefinitions
		if table == LatchTable {
			most = MaxLatches
		}
		if len(c.byTable[table]) == most+1 {
			c.faults.add(tooMany(e.At, most, table))
		}
	}
}

func (c *compiler) numbers() {
	for _, s := range settings {
		if e, ok := c.p.Find(s.Key); ok {
			c.faults.add(s.check(e.Value))
			s.store(c.p, e.Value)
		} else if s.Default != nil {
			s.store(c.p, Value{Number: *s.Default})
		}
	}
	checks, listed := c.p.Find(checksKey)
	if !listed {
		return
	}
	names := termNames(Vocabulary().Checks)
	for _, check := range teleportChecks {
		c.p.verifier.Skip |= check.bit
	}
	for _, item := range checks.Value.Items {
		if i := slices.Index(names, item.Text.String()); i >= 0 {
			c.p.verifier.Skip &^= teleportChecks[i].bit
		} else if !c.faults.full() {
			c.failf(item.Text.Span(), "unknown check %q; %s", item.Text, suggest.Hint(item.Text.String(), names))
		}
	}
}

// declare gives every latch, gate and handler its name, so that definitions can
// come in any order.
func (c *compiler) declare() {
	c.facts, c.gates, c.handlers = map[string]FactInfo{}, map[string]*gateSource{}, map[string]*Handler{}
	for _, f := range facts {
		c.facts[f.Name] = f
	}
	latches := slices.SortedFunc(slices.Values(c.byTable[LatchTable]), func(a, b Entry) int { return strings.Compare(a.Key, b.Key) })
	for i, e := range latches {
		name := c.freshName(e, "latch")
		c.facts[name] = observed(FirstLatch+Fact(i), name, "")
		c.p.Latches = append(c.p.Latches, name)
	}
	for _, e := range c.byTable[GateTable] {
		gate := &Gate{Name: c.freshName(e, "gate"), At: e.At}
		c.gates[gate.Name] = &gateSource{gate: gate, text: e.Value.Text}
		c.p.Gates = append(c.p.Gates, gate)
	}
	for _, e := range c.byTable[HandlerTable] {
		_, name := e.Split()
		c.handlers[name] = &Handler{Name: name, At: e.At}
		c.p.Handlers = append(c.p.Handlers, c.handlers[name])
	}
}

func (c *compiler) freshName(e Entry, what string) string {
	_, name := e.Split()
	if _, taken := c.facts[name]; taken {
		c.failf(e.At, "%q is already a fact or a latch: give this %s another name", name, what)
	} else if reserved(name) {
		c.failf(e.At, "%q is a word of the language: give this %s another name", name, what)
	}
	return name
}

func (c *compiler) define() {
	for _, gate := range c.p.Gates {
		c.gate(c.gates[gate.Name], gate.At)
	}
	for i, e := range c.byTable[HandlerTable] {
		for _, item := range e.Value.Items {
			if c.faults.full() {
				return
			}
			step := c.step(item.Text)
			step.Index = c.p.StepCount
			c.p.StepCount++
			c.p.Handlers[i].Steps = append(c.p.Handlers[i].Steps, step)
		}
	}
	for _, e := range c.byTable[InvariantTable] {
		_, name := e.Split()
		c.p.Invariants = append(c.p.Invariants, &Gate{Name: name, At: e.At, Expr: c.expression(e.Value.Text), Read: true})
	}
	for _, e := range c.byTable[WaiverTable] {
		_, name := e.Split()
		c.p.Waivers = append(c.p.Waivers, Waiver{name, e.Value.Text.String(), e.At})
	}
}

// require finds what the game reads and calls. Nothing has a silent default: a
// forgotten gate or handler must not pass for an intended one.
func (c *compiler) require() {
	var missing []string
	for _, s := range settings {
		if _, ok := c.p.Find(s.Key); !ok && s.Default == nil {
			missing = append(missing, s.Key)
		}
	}
	for o, term := range outputs {
		if src, ok := c.gates[term.Name]; ok {
			c.p.outputs[o] = src.gate
		} else {
			missing = append(missing, GateTable+"."+term.Name)
		}
	}
	for e, term := range events {
		if c.p.events[e] = c.handlers[term.Name]; c.p.events[e] == nil {
			missing = append(missing, HandlerTable+"."+term.Name)
		}
	}
	if len(missing) == 0 {
		return
	}
	const shown = 6
	list := strings.Join(missing[:min(len(missing), shown)], ", ")
	if len(missing) > shown {
		list += " and more"
	}
	top := model.Span{File: c.p.Name, Line: 1, Column: 1}
	if n := len(c.p.Sources); n > 0 {
		top.File = c.p.Sources[n-1].Name
	}
	c.failf(top, "the policy lacks %s: define each, or put extends = %q on the first line", list, Default)
}
