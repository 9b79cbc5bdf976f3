package lang

// This file parses and checks a machine's steps: ACTION [for x in TYPE]... [if EXPR].

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
)

// A listKind is a kind of list of steps, and says what those may do.
type listKind struct {
	words   string
	place   Scope
	mayCall bool
}

var (
	handlerList = listKind{"a handler", inDesign, true}
	eventList   = listKind{"an event's do", inWorld, true}
	callList    = listKind{"a call's own steps", inWorld, false}
	watchList   = listKind{"a watch", Invariants, false}
)

// MaxInlinedSteps is the most in one list, with those of the handlers that it runs.
const MaxInlinedSteps = 100_000

// procedure checks the list of steps under a key of an entry, or that is the whole entry.
func (c *machineChecker) procedure(e Entry, key string, kind listKind, r reader) *Procedure {
	_, name := e.Split()
	p, list := &Procedure{Name: name, At: e.At, Key: e.Key}, e.Value
	if key != "" {
		var stated bool
		if list, stated = e.Value.Get(key); !stated {
			return p
		}
	}
	texts := c.texts(strings.TrimSuffix(e.Key+"."+key, "."), list)
	if len(texts) > MaxEventSteps {
		c.failf(e.At, "%s has more than %d steps; shorten it with for", e.Key, MaxEventSteps)
		return p
	}
	first, numbered := c.indexes[e.Key+"."+key]
	if !numbered {
		first = c.StepCount
		c.indexes[e.Key+"."+key], c.StepCount = first, first+len(texts)
	}
	p.Steps = make([]Statement, len(texts))
	for i, text := range texts {
		if p.Steps[i] = (Statement{Op: Assign, Text: text.Trim(), Index: first + i}); c.afford(text) {
			stepChecker{c, kind, r, &p.Steps[i]}.parse()
		}
		if c.inlined[p] += 1 + c.inlined[p.Steps[i].Target]; c.inlined[p] > MaxInlinedSteps && c.work <= maxChecked {
			c.failf(text.Span(), "%s goes through more than %d steps, counting the handlers that it runs; use for, or run fewer", e.Key, MaxInlinedSteps)
			c.work = maxChecked + 1 // whatever runs this list is too long as well
		}
	}
	return p
}

// handler returns the named one as it is under r, or nil if there is none.
func (c *machineChecker) handler(name string, r reader) *Procedure {
	e, found := c.handlers[name]
	if !found {
		return nil
	}
	key := name
	for _, l := range r.locals {
		key += fmt.Sprintf(";%s:%v", l.Name, l.Type)
	}
	if c.instances[key] == nil {
		c.work += len(key)
		c.running = append(c.running, name)
		c.instances[key] = c.procedure(e, "", handlerList, r)
		c.running = c.running[:len(c.running)-1]
		c.Handlers = append(c.Handlers, c.instances[key])
	}
	return c.instances[key]
}

// A stepChecker fills in one step from its text.
type stepChecker struct {
	*machineChecker
	list listKind
	r    reader
	step *Statement
}

// maxLoops is the most "for" clauses in one step.
const maxLoops = 8

func (s stepChecker) parse() {
	parts := clauses(s.step.Text, s.host != nil && s.host.dialect.Hides("for", LatchTable, GateTable, HandlerTable))
	action := parts[0]
	switch {
	case s.step.Text.Len() == 0:
		s.failf(s.step.Text.Span(), "this step is empty; write one such as \"x = 1\", or remove it")
		return
	case action.Len() == 0:
		s.failf(s.step.Text.Span(), "the step comes first; write \"STEP if EXPR\" or \"STEP for x in TYPE\"")
		return
	case len(parts) > maxLoops+2:
		s.failf(s.step.Text.Span(), "a step can have up to %d for clauses and one if; split it", maxLoops)
		return
	}
	var condition *Text
	for _, part := range parts[1:] {
		if rest := part.Slice(len("if"), part.Len()).Trim(); strings.HasPrefix(part.String(), "for") {
			if condition != nil {
				s.failf(part.Span(), "for comes before if; write \"STEP for x in TYPE if EXPR\"")
			}
			s.step.Each = append(s.step.Each, s.binding(part.Slice(len("for"), part.Len())))
		} else if condition != nil {
			s.failf(part.Span(), "a step has one if; join the conditions with &&")
		} else {
			condition = &rest
		}
	}
	s.r = s.r.with(s.step.Each...)
	if condition != nil {
		s.step.When = s.test(*condition)
	}
	s.step.Action = action.Collapsed()
	s.action(action)
}

func (s stepChecker) read(text Text, hint *Type) *Expr {
	e := s.expression(text, s.r, hint)
	s.mustRead(e, s.list.place, s.list.words)
	return e
}

func (s stepChecker) test(text Text) *Expr { return s.mustBe(s.read(text, boolean), Boolean) }

var machineSteps = map[string]MachineOp{
	"require": Require, "run": Run, "switch_to": SwitchTo, "set": Set, "clear": Clear, "call": MakeCall, "new_tag": NewTag,
}

// assignsFirst matches what follows a variable that is named as a step is.
var assignsFirst = regexp.MustCompile(`^(\[|[-+:]?=)`)

func (s stepChecker) action(text Text) {
	word, rest := firstWord(text)
	op, named := machineSteps[word.String()]
	if s.host != nil && !named && !assignsFirst.MatchString(rest.String()) && s.hostStep(word, rest) {
		return
	}
	if !named || assignsFirst.MatchString(rest.String()) {
		s.assign(text)
		return
	}
	if op == Require {
		if s.step.When != nil {
			s.failf(word.Span(), "require takes no if; write \"require implies(CONDITION, EXPR)\"")
		}
		s.step.Action, s.step.When = word.String(), s.test(rest)
	}
	switch s.step.Op = op; {
	case (op == Require || op == SwitchTo) && s.step.Each != nil:
		s.failf(word.Span(), "%s cannot have a for, since it would end the list half way; use all or any in its condition", word)
	case op == Require:
	case rest.Len() == 0:
		s.failf(word.Span(), "%s needs a name after it; write \"%[1]s NAME\"", word)
	case op == Set || op == Clear:
		s.store(rest, "=", tomldoc.Placed(fmt.Sprint(op == Set), word.Span()))
	case (op == Run || op == SwitchTo) && s.list != handlerList:
		s.failf(word.Span(), "%s cannot run a handler, which belongs to the design; the handler named as an event runs by itself, after its do", s.list.words)
	case op == Run || op == SwitchTo:
		s.run(rest)
	case !s.list.mayCall:
		s.failf(word.Span(), "%s cannot have %s; move it to a handler, or to an event's do", s.list.words, word)
	default:
		s.call(rest)
	}
}

func (s stepChecker) run(name Text) {
	if i := slices.Index(s.running, name.String()); i >= 0 {
		s.failf(s.step.Text.Span(), "handlers run each other in a cycle: %s -> %s; remove one of these steps", strings.Join(s.running[i:], " -> "), name)
		return
	}
	switch s.step.Target = s.handler(name.String(), s.r); {
	case s.step.Target != nil || s.unplaced[name.String()]:
	case strings.Contains(name.String(), "("):
		s.failf(name.Span(), "a handler takes no arguments of its own, and reads those of whatever runs it; remove the brackets")
	case s.calls[name.String()] != nil:
		s.failf(name.Span(), "%s is a call, not a handler; write \"call %[1]s\"", name)
	default:
		s.failf(name.Span(), "unknown handler %q; %s", name, suggest.HintOr(name.String(), slices.Sorted(maps.Keys(s.handlers)), "declare it in [on]"))
	}
}

// call checks "NAME" or "NAME(EXPR, ...)".
func (s stepChecker) call(text Text) {
	name, rest := firstWord(text)
	call := s.calls[name.String()]
	_, isHandler := s.handlers[name.String()]
	switch {
	case call == nil && s.unplaced[name.String()]:
		return
	case call == nil && isHandler:
		s.failf(name.Span(), "%s is a handler, not a call; write \"run %[1]s\"", name)
		return
	case call == nil:
		s.failf(name.Span(), "unknown call %q; %s", name, suggest.HintOr(name.String(), slices.Sorted(maps.Keys(s.calls)), "declare it as [calls."+name.String()+"]"))
		return
	}
	s.use(&call.Declaration)
	if s.step.Call = call; s.step.Op == NewTag {
		if call.Tagged = true; rest.Len() > 0 {
			s.failf(rest.Span(), "new_tag takes a call's name alone, since a call has one tag for all arguments; remove the rest")
		}
		return
	}
	args, bracketed := splitArguments(rest)
	if !bracketed || len(args) != len(call.Args) {
		usage := call.Name
		if call.Args != nil {
			usage += "(" + strings.Join(mapped(call.Args, func(l Local) string { return l.Name }), ", ") + ")"
		}
		s.failf(text.Span(), "this does not match the args of %s; write \"call %s\"", call.Key(), usage)
		return
	}
	for i, arg := range args {
		e := s.read(arg, call.Args[i].Type)
		s.mustFit(e, call.Args[i].Type, "the argument "+call.Args[i].Name)
		s.step.Args = append(s.step.Args, e)
	}
}
