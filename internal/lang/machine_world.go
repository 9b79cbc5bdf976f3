package lang

// This file checks a machine's events, calls, watches and promises.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/model"
)

// MaxArguments is the most that an event or a call can have.
const MaxArguments = 8

// declareWorld names the events, calls and handlers, and gives arguments and outcomes their types.
func (c *machineChecker) declareWorld(top model.Span) {
	for _, e := range c.byTable[CallTable] {
		call := &Call{Declaration: c.declareHappening(e)}
		c.Calls, c.calls[call.Name] = append(c.Calls, call), call
		c.claim(call.Name+ResultSuffix, call.At)
	}
	for i, e := range c.byTable[CallTable] {
		call := c.Calls[i]
		call.Args, call.Fair = c.arguments(e), c.fairness(e)
		call.Outcomes = c.enumeration("outcomes", c.required(e, "outcomes", `["done", "failed"]`))
		late, stated := e.Value.Get("late")
		if stated && late.Kind != tomldoc.Faulty {
			c.note(WantKind("late", late, tomldoc.Bool))
		}
		call.Late = late.Bool
		if fair, _ := e.Value.Get("fair"); call.Fair != "" && !call.Late && (!stated || late.Kind == tomldoc.Bool) {
			c.failf(fair.At, "fair assumes that a late result comes in the end, but %s is never late; add late = true, or remove fair", call.Name)
		}
	}
	for _, e := range c.byTable[EventTable] {
		actor, _ := c.option(e, "actor")
		c.Events = append(c.Events, &Event{Declaration: c.declareHappening(e), Args: c.arguments(e), Fair: c.fairness(e), Actor: actor.String()})
	}
	for _, e := range c.byTable[HandlerTable] {
		c.handlers[c.declare(e, identifier).Name] = e
	}
	if c.Events == nil && c.host == nil && c.byTable[unknownTable] == nil {
		c.failf(top, "the machine has no events, so nothing can happen; add a table such as [events.tick]")
	}
}

func (c *machineChecker) declareHappening(e Entry) Declaration {
	d := c.declare(e, identifier)
	if e.Value.Kind != tomldoc.Table && e.Value.Kind != tomldoc.Faulty {
		c.failf(e.At, "%s must be a table; write [%[1]s] on a line of its own, and keys such as do below it", e.Key)
	}
	c.claim(d.Name, d.At)
	return d
}

func (c *machineChecker) claim(name string, at model.Span) {
	if c.isHostName(name) {
		c.failf(at, "the game already has an event called %s: give this another name", name)
	} else if c.happenings[name] {
		c.failf(at, "%q already names a call or its result: give this another name", name)
	}
	c.happenings[name] = true
}

func (c *machineChecker) arguments(e Entry) (args []Local) {
	list, stated := e.Value.Get("args")
	if !stated {
		return nil
	}
	for i, text := range c.texts("args", list) {
		name, rest := firstWord(text.Trim())
		switch {
		case i == MaxArguments:
			c.failf(text.Span(), "%s can have up to %d arguments; split it", e.Key, MaxArguments)
			return args
		case !strings.HasPrefix(rest.String(), ":"):
			kind := strings.TrimPrefix(rest.String(), "in ")
			c.failf(text.Span(), "an argument is a name, a colon and a type; write \"%s: %s\"", cmp.Or(name.String(), "x"), cmp.Or(kind, "TYPE"))
			args = append(args, Local{Name: name.String()})
		case slices.ContainsFunc(args, func(l Local) bool { return l.Name == name.String() }):
			c.failf(name.Span(), "%s has two arguments called %s; rename one", e.Key, name)
		default:
			args = append(args, c.local(name, rest.Slice(1, rest.Len())))
		}
	}
	return args
}

func (c *machineChecker) fairness(e Entry) Fairness {
	v, stated := e.Value.Get("fair")
	if s := v.Text.String(); s == "weak" || s == "strong" {
		return Fairness(s)
	}
	if stated && v.Kind != tomldoc.Faulty {
		c.failf(v.At, "this is no kind of fairness; write fair = \"weak\" or fair = \"strong\", or leave it out to assume none")
	}
	return ""
}

// stateCondition checks a condition that is about one state.
func (c *machineChecker) stateCondition(key string, v Value, r reader, words string) *Expr {
	e := c.mustBe(c.value(key, v, r, boolean), Boolean)
	c.mustRead(e, inState, words)
	return e
}

func (c *machineChecker) defineWorld() {
	for i, e := range c.byTable[EventTable] {
		event := c.Events[i]
		r := reader{locals: event.Args}
		if when, stated := e.Value.Get("when"); stated {
			event.When = c.stateCondition("when", when, r, "when")
		}
		event.Do, event.Handler = c.procedure(e, "do", eventList, r), c.handler(event.Name, r)
	}
	for i, e := range c.byTable[CallTable] {
		call := c.Calls[i]
		r := reader{locals: call.Args}.with(Local{OutcomeName, call.Outcomes})
		call.Do = c.procedure(e, "do", callList, r)
		r = r.with(Local{CurrentName, boolean})
		call.Delivered = c.procedure(e, "delivered", callList, r.with(Local{LatestName, boolean}))
		call.Handler = c.handler(call.Name+ResultSuffix, r)
	}
	for _, e := range c.byTable[WatchTable] {
		c.declare(e, propertyName)
		c.Watches = append(c.Watches, c.procedure(e, "", watchList, reader{}))
	}
}

func (c *machineChecker) definePromises() {
	for _, e := range slices.Concat(c.byTable[InvariantTable], c.byTable[WitnessTable], c.byTable[PossibleTable], c.byTable[LeadsToTable], c.byTable[NoDeadlockTable]) {
		p := &Promise{Declaration: c.declare(e, propertyName)}
		c.addPromise(p)
		holds := e.Value
		if p.Table != LeadsToTable && holds.Kind == tomldoc.Table {
			holds = c.required(e, "holds", `"EXPR"`)
		}
		switch p.Table {
		case InvariantTable, WitnessTable:
			p.Holds = c.mustBe(c.value(e.Key, holds, reader{}, boolean), Boolean)
			c.mustRead(p.Holds, Invariants, "a promise")
		case LeadsToTable:
			c.defineLeadsTo(p, e)
		default:
			p.Holds = c.stateCondition(e.Key, holds, reader{}, p.Table)
		}
	}
}

func (c *machineChecker) addPromise(p *Promise) {
	if other := c.promised[strings.ToLower(p.Name)]; other != nil {
		c.failf(p.At, "[%s] already has a promise called %s; rename one", other.Table, p.Name)
	}
	c.promised[strings.ToLower(p.Name)], c.Promises = p, append(c.Promises, p)
}

func (c *machineChecker) defineLeadsTo(p *Promise, e Entry) {
	if e.Value.Kind != tomldoc.Table && e.Value.Kind != tomldoc.Faulty {
		c.failf(e.Value.At, "%s has two parts; write %s = { from = \"EXPR\", to = \"EXPR\" }", e.Key, p.Name)
	}
	if each, stated := c.option(e, "for"); stated {
		p.Each = []Local{c.binding(each)}
	}
	r := reader{locals: p.Each}
	p.Holds = c.stateCondition("from", c.required(e, "from", `"EXPR"`), r, p.Table)
	p.To = c.stateCondition("to", c.required(e, "to", `"EXPR"`), r, p.Table)
}
