package lang

// This file parses and checks a machine's steps: ACTION [for x in TYPE]... [if EXPR].

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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

// outsideBrackets returns the offsets of the characters in no bracket or quote.
func outsideBrackets(runes []rune) (offsets []int) {
	depth, quote := 0, rune(0)
	for i, r := range runes {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '"' || r == '\'':
			quote = r
		case r == '(' || r == '[':
			depth++
		case r == ')' || r == ']':
			depth = max(0, depth-1)
		case depth == 0:
			offsets = append(offsets, i)
		}
	}
	return offsets
}

// clauses cuts a step before each "for" and "if".
func clauses(text Text) (parts []Text) {
	runes, from := []rune(text.String()), 0
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (runes[i] == '_' || unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for _, i := range outsideBrackets(runes) {
		for _, word := range []string{"for", "if"} {
			if end := min(i+len(word), len(runes)); string(runes[i:end]) == word && !inWord(i-1) && !inWord(end) {
				parts, from = append(parts, text.Slice(from, i).Trim()), i
			}
		}
	}
	return append(parts, text.Slice(from, len(runes)).Trim())
}

// maxLoops is the most "for" clauses in one step.
const maxLoops = 8

func (s stepChecker) parse() {
	parts := clauses(s.step.Text)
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
	s.step.Action = strings.Join(strings.Fields(action.String()), " ")
	s.action(action)
}

func (s stepChecker) read(text Text, hint *Type) *Expr {
	e := s.check(text, s.r, hint)
	s.mustRead(e, s.list.place, s.list.words)
	return e
}

func (s stepChecker) test(text Text) *Expr { return s.mustBe(s.read(text, boolean), Boolean) }

var machineSteps = map[string]MachineOp{
	"require": Require, "run": Run, "switch_to": SwitchTo, "set": Set, "clear": Clear, "call": MakeCall, "new_tag": NewTag,
}

var (
	// assignsFirst matches what follows a variable that is named as a step is.
	assignsFirst = regexp.MustCompile(`^(\[|[-+:]?=)`)
	assignment   = regexp.MustCompile(`^(\+\+|--|<-|[-+*/%:|&]?=+)`)
)

func (s stepChecker) action(text Text) {
	word, rest := firstWord(text)
	op, named := machineSteps[word.String()]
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

// splitArguments cuts "(A, B)" at its commas. No text has no arguments.
func splitArguments(text Text) (args []Text, ok bool) {
	if s := text.String(); !strings.HasPrefix(s, "(") || !strings.HasSuffix(s, ")") {
		return nil, s == ""
	}
	inner, from := text.Slice(1, text.Len()-1).Trim(), 0
	if inner.Len() == 0 {
		return nil, true
	}
	runes := []rune(inner.String())
	for _, i := range outsideBrackets(runes) {
		if runes[i] == ',' {
			args, from = append(args, inner.Slice(from, i).Trim()), i+1
		}
	}
	return append(args, inner.Slice(from, len(runes)).Trim()), true
}

// operator finds the first sign of an assignment, or of a slip for one.
func operator(text Text) (from, to int) {
	runes := []rune(text.String())
	for _, i := range outsideBrackets(runes) {
		if i > 0 && strings.ContainsRune("<>!", runes[i-1]) {
			continue
		}
		if sign := assignment.FindString(string(runes[i:min(i+4, len(runes))])); sign != "" {
			return i, i + utf8.RuneCountInString(sign)
		}
	}
	return -1, -1
}

func (s stepChecker) assign(text Text) {
	from, to := operator(text)
	if from < 0 {
		s.unknownStep(text)
		return
	}
	place, sign, value := text.Slice(0, from).Trim(), text.Slice(from, to), text.Slice(to, text.Len()).Trim()
	op := sign.String()
	if word, rest := firstWord(place); rest.Len() > 0 && !strings.HasPrefix(rest.String(), "[") && s.values[word.String()] == nil {
		s.unknownStep(text)
		return
	}
	switch {
	case op == "++" || op == "--":
		s.failf(sign.Span(), "%s is not a step; write \"%s %c= 1\"", op, place.String()+value.String(), op[0])
	case op == ":=" || op == "<-":
		s.failf(sign.Span(), "%s is not an operator; write \"%s = %s\"", op, place, value)
		s.store(place, "=", value)
	case strings.HasPrefix(op, "=="):
		s.failf(sign.Span(), "%s compares, and a step must do something; write \"%s = %s\" to assign, or \"require %s\" to test", op, place, value, text)
	case op != "=" && op != "+=" && op != "-=":
		s.failf(sign.Span(), "%s is not an operator; there are =, += and -=", op)
	case place.Len() == 0 || value.Len() == 0:
		s.failf(sign.Span(), "%s needs a variable before it and a value after it; write \"x %[1]s 1\"", op)
	default:
		s.store(place, op, value)
	}
}

func (s stepChecker) unknownStep(text Text) {
	word, _ := firstWord(text)
	name := word.String()
	switch _, isHandler := s.handlers[name]; {
	case name == inheritedWord && s.step.Text.String() == name:
		s.failf(word.Span(), "there is nothing to inherit: no file that this one extends has this entry; remove the step")
	case name == inheritedWord:
		s.failf(word.Span(), "inherited stands alone; to skip it, put a require before it")
	case s.calls[name] != nil:
		s.failf(word.Span(), "%q is a call, not a step; write \"call %s\"", name, text)
	case isHandler:
		s.failf(word.Span(), "%q is a handler, not a step; write \"run %[1]s\"", name)
	case s.values[name] != nil || name == "":
		s.failf(text.Span(), "this step does nothing; assign, as in \"x = true\", or test, as in \"require %s\"", text)
	default:
		steps := slices.Sorted(maps.Keys(machineSteps))
		s.failf(word.Span(), "unknown step %q; %s", name, suggest.HintOr(name, steps, "a step is an assignment, or starts with "+strings.Join(steps, ", ")))
	}
}

// Root returns the variable of which e is all or an element, or nil.
func (e *Expr) Root() *Variable {
	for e.Kind == IndexExpr {
		e = e.Args[0]
	}
	return e.Variable
}

// secondStep matches what joins two steps in other languages.
var secondStep = regexp.MustCompile(`(;|,|&&|\band\b)\s*\w+(\[[^=]*\])?\s*[-+]?=[^=]`)

func (s stepChecker) store(placeText Text, op string, valueText Text) {
	place := s.check(placeText, s.r, nil)
	switch v := place.Root(); {
	case v == nil && place.Type != nil:
		s.failf(placeText.Span(), "%s is no variable, so it cannot be assigned; use one from [state]", place.quote())
		place.Type = nil
	case v == nil:
	case s.list == handlerList && v.Table == TruthTable:
		s.failf(placeText.Span(), "the design cannot write %s, which is truth: the code under test would vouch for itself; set it in an event, a call or a watch", v.Name)
	default:
		s.mustRead(place, s.list.place, s.list.words)
		if s.list == handlerList && v.ByDesign == nil {
			v.ByDesign = s.step
		} else if s.list != handlerList && v.BySpec == nil {
			v.BySpec = s.step
		}
	}
	if second := secondStep.FindStringIndex(valueText.String()); second != nil {
		at := utf8.RuneCountInString(valueText.String()[:second[0]])
		s.failf(valueText.Slice(at, at+1).Span(), "a step assigns one variable; give each assignment its own quotes, or write == to compare")
		return
	}
	value := s.read(valueText, place.Type)
	if op == "=" {
		s.mustFit(value, place.Type, place.quote())
	} else {
		s.mustBe(place, Range)
		s.mustBe(value, Range)
	}
	s.step.Place, s.step.Operator, s.step.Value = place, op, value
}
