package lang

// This file checks a policy of format 2: a machine that finds the names of a [Vocabulary]
// declared, and runs inside that host.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/model"
)

// The tables that a policy has and a machine lacks, beside the settings.
const (
	DenialTable  = "denials"
	ExcusedTable = "excused"
)

// A Host is how a [Machine] is tied to the program that it runs in. A fact is a [Variable]
// with a Fact, which is not among the machine's Variables. A latch is a variable of its state.
type Host struct {
	*Vocabulary
	Machine   *Machine
	Variables []*Variable // one for each fact
	Requests  []*Call     // by which the world is asked about a step: see [StepKind.Effect]
	// Handlers has that of each event and then of each hook, in the order of the vocabulary.
	// A hook that the policy lacks is nil.
	Handlers []*Procedure
	Gates    []*Gate // those that the host reads, likewise
	Denials  []*Denial
	Excused  []Entry // the value of each is its reason

	dialect Dialect
}

// A Denial is a reason of the policy's own for which the host may withhold something.
type Denial struct {
	Declaration
	// Denies has a bit for each of [Vocabulary.Deniable].
	Denies    uint32
	Must, May *Expr
	// Promise is among the machine's: none of those happens in a step before which Must holds.
	Promise *Promise
}

// IsHostStep reports whether the host carries the step out.
func (s *Step[O]) IsHostStep() bool { return s.Op > Clear && s.Op < Assign }

// CheckPolicy is [CheckMachine] for a policy. An entry that is missing is reported at the top of file.
func CheckPolicy(v *Vocabulary, file string, chain Chain, lint bool) (*Machine, error) {
	c := newMachineChecker(chain)
	c.Host = &Host{Vocabulary: v, Machine: c.Machine, dialect: chain.Dialect}
	c.host = c.Host
	entries := slices.Clone(chain.Entries)
	for i, e := range entries {
		if table, name := e.Split(); table == LatchTable {
			entries[i] = latchEntry(name, e.At)
		}
	}
	c.check(entries, chain.Sources, model.Span{File: file, Line: 1, Column: 1}, lint)
	if c.mistakes != nil {
		return nil, inOrder(c.mistakes, chain.Sources)
	}
	return c.Machine, nil
}

func latchEntry(name string, at model.Span) Entry {
	return Entry{StateTable + "." + name, at, Value{Kind: tomldoc.String, At: at, Text: tomldoc.Placed("bool", at)}}
}

// isOlder reports whether a file of format 1 has given the name to a latch or a gate.
func (n *namespace) isOlder(name string) bool {
	return n.host != nil && n.host.dialect.Hides(name, LatchTable, GateTable)
}

// declareHost names the facts, the effects of the host's steps, and what did can ask of it.
func (c *machineChecker) declareHost() {
	for i, f := range c.host.Facts {
		v := &Variable{Declaration: Declaration{Table: StateTable, Name: f.Name}, Type: boolean, Fact: &c.host.Facts[i]}
		if f.Effect {
			v.Table = EffectTable
		} else if f.Scope == Invariants {
			v.Table = TruthTable
		}
		c.values[f.Name], c.host.Variables = &definition{name: f.Name, variable: v}, append(c.host.Variables, v)
	}
	for _, kind := range c.host.Steps {
		if kind.Effect == "" {
			continue
		}
		v := &Variable{Declaration: Declaration{Table: EffectTable, Name: kind.Effect, Means: kind.EffectMeans, Named: true}, Type: boolean, Builtin: true}
		if c.isOlder(v.Name) {
			v.Name = "(" + v.Name + ")"
		} else {
			c.values[v.Name] = &definition{name: v.Name, variable: v}
		}
		c.refusable[kind.Name] = &Call{Declaration: Declaration{Name: kind.Name}, Outcomes: enumeration("accepted", "refused"), Effect: v}
		c.happenings[kind.Name] = true
	}
	for _, name := range slices.Concat(c.host.Events, c.host.Hooks, c.host.Happenings) {
		c.happenings[name] = true
	}
}

// isHostName reports whether the host uses the name for something that happens.
func (n *namespace) isHostName(name string) bool {
	return n.host != nil && slices.Contains(slices.Concat(n.host.Events, n.host.Hooks, n.host.Happenings, n.host.ReservedEvents), name)
}

// defineHost finds what the host calls and reads. Only a hook may be missing.
func (c *machineChecker) defineHost(entries []Entry, top model.Span) {
	c.note(c.host.lacks(entries, top))
	for _, name := range slices.Concat(c.host.Events, c.host.Hooks) {
		var h *Procedure
		if !slices.Contains(c.host.Hooks, name) || !c.host.dialect.Hides(name, HandlerTable) {
			h = c.handler(name, reader{})
		}
		c.host.Handlers = append(c.host.Handlers, h)
	}
	for _, output := range c.host.Outputs {
		if d := c.values[output.Name]; d != nil && d.gate != nil {
			words := "the " + output.Name + " gate"
			c.mustBe(d.gate.Expr, Boolean)
			c.mustRead(d.gate.Expr, inDesign, words)
			c.mustRead(d.gate.Expr, inState, words)
			d.gate.Read, c.host.Gates = true, append(c.host.Gates, d.gate)
		}
	}
	for _, kind := range c.host.Steps {
		if r, has := c.refusable[kind.Name]; has {
			c.Variables, c.host.Requests = append(c.Variables, r.Effect), append(c.host.Requests, r)
		}
	}
	for _, h := range c.Handlers {
		for i := range h.Steps {
			if step := &h.Steps[i]; step.IsHostStep() {
				if event := slices.Index(c.host.Events, c.host.Steps[step.Op].Enters(step.Key)); event >= 0 {
					step.Target = c.host.Handlers[event]
				}
			}
		}
	}
}

// hostStep checks a step if the host has one of that name.
func (s stepChecker) hostStep(word, rest Text) bool {
	op := slices.IndexFunc(s.host.Steps, func(kind StepKind) bool { return kind.Name == word.String() })
	if op <= Clear {
		return false
	}
	kind := s.host.Steps[op]
	switch s.step.Op, s.step.Key = MachineOp(op), rest.String(); {
	case s.list != handlerList:
		s.failf(word.Span(), "%s cannot have %s, which is the game's to do; move it to a handler", s.list.words, word)
	case kind.Keys != nil && !slices.Contains(kind.Keys, s.step.Key):
		s.failf(s.step.Text.Span(), "%s takes one of %s; %s", word, strings.Join(kind.Keys, ", "),
			suggest.HintOr(s.step.Key, kind.Keys, fmt.Sprintf("write \"%s %s\", say", word, kind.Keys[0])))
	case kind.Keys == nil && rest.Len() > 0:
		s.failf(rest.Span(), "unexpected %q after %s: only \"if EXPR\" may follow, and each step needs its own quotes", rest, word)
	case kind.CanFail && s.step.Each != nil:
		s.failf(word.Span(), "%s cannot have a for, since a refusal would end the list half way; put it in a handler, and run that for each value", word)
	case kind.Effect != "":
		r := s.refusable[kind.Name]
		s.step.Call, s.step.Operator = r, "="
		s.step.Place = &Expr{Kind: FactExpr, Name: r.Effect.Name, Text: word, Variable: r.Effect, Type: boolean}
		s.step.Value = s.read(tomldoc.Placed("true", word.Span()), nil)
		s.step.Args = []*Expr{s.read(tomldoc.Placed(kind.RefusedWhile, word.Span()), nil)}
	}
	return true
}

// hostFunction returns the host's function of that name, or nil.
func (n *namespace) hostFunction(name string) *Function {
	if n.host != nil {
		if i := slices.IndexFunc(n.host.Functions, func(f Function) bool { return f.Name == name }); i >= 0 {
			return &n.host.Functions[i]
		}
	}
	return nil
}

// hostCall checks a call of one. The facts that it reads become further arguments.
func (t typer) hostCall(n ast.Node, f *Function, nodes []ast.Node) *Expr {
	if len(nodes) != len(f.Parameters) {
		return t.faulty(n, "%s needs all of its %d arguments and has %d: write %s", f.Name, len(f.Parameters), len(nodes), f.Signature())
	}
	e := t.node(n, CallExpr, f.Name, boolean, mapped(nodes, t.condition)...)
	var parameters []bdd.Cond
	places := map[bdd.Var]bdd.Var{}
	for i := range bdd.Var(len(nodes)) {
		parameters, places[bdd.Before+i] = append(parameters, bdd.Is(bdd.Before+i)), i
	}
	meaning, _ := f.Compile(parameters) // only the language's own before can fail
	for _, fact := range t.host.Facts {
		if support := meaning.Support(); support.Has(fact.Var) {
			places[fact.Var] = bdd.Var(len(e.Args))
			e.Args = append(e.Args, &Expr{Kind: FactExpr, Name: fact.Name, Text: e.Text, Type: boolean, Variable: t.values[fact.Name].variable, scope: Anywhere})
		}
	}
	e.function, e.Cond = f, bdd.Rename(meaning, func(v bdd.Var) bdd.Var { return places[v] })
	return e
}

// HostFunction returns the function that a [CallExpr] in a machine calls, if that is the host's.
// Variable i of e.Cond then stands for e.Args[i]. The written arguments come first.
func (e *Expr) HostFunction() *Function { return e.function }

func (c *machineChecker) defineDenials() {
	names := mapped(c.host.Deniable, func(d Deniable) string { return d.Name })
	for _, e := range c.byTable[DenialTable] {
		d := &Denial{Declaration: c.declare(e, propertyName)}
		switch {
		case e.Value.Kind == tomldoc.Table, e.Value.Kind == tomldoc.Faulty:
		case slices.Contains([]string{"denies", "must", "may", "means"}, d.Name):
			c.failf(e.At, "%s belongs to one denial, which needs a name: write [%s.NAME] above it", d.Name, DenialTable)
		default:
			c.failf(e.At, "%s must be a table; write [%[1]s] on a line of its own, and denies and must below it", e.Key)
		}
		list := c.required(e, "denies", fmt.Sprintf("[%q]", names[0]))
		if c.note(listedOnce(list)); list.Kind == tomldoc.List && len(list.Items) == 0 {
			c.failf(list.At, "denies is empty; list some of %s", strings.Join(names, ", "))
		}
		for _, word := range c.texts("denies", list) {
			if i := slices.Index(names, word.String()); i >= 0 {
				d.Denies |= 1 << i
			} else {
				c.failf(word.Span(), "%q cannot be denied; %s", word, suggest.HintOr(word.String(), names, "list some of "+strings.Join(names, ", ")))
			}
		}
		d.Must = c.stateCondition("must", c.required(e, "must", `"EXPR"`), reader{}, "must")
		d.May = d.Must
		if may, stated := e.Value.Get("may"); stated {
			d.May = c.stateCondition("may", may, reader{}, "may")
		}
		c.host.Denials = append(c.host.Denials, d)
		if d.Must.Type != nil && d.Denies != 0 {
			c.addPromise(c.promiseOf(d))
		}
	}
	for _, e := range c.byTable[ExcusedTable] {
		if reason, ok := c.text(e.Key, e.Value); ok && reason.Trim().Len() == 0 {
			c.failf(e.Value.At, "an excuse needs a reason: say why the game need not keep this promise")
		}
	}
	c.host.Excused = c.byTable[ExcusedTable]
}

// promiseOf returns implies(before(MUST), nothing that d denies is done).
func (c *machineChecker) promiseOf(d *Denial) *Promise {
	var denied, undone []string
	for i, thing := range c.host.Deniable {
		if d.Denies>>i&1 != 0 {
			denied, undone = append(denied, thing.Name), append(undone, thing.Undone)
		}
	}
	written := func(format string, args ...any) Text {
		return tomldoc.Placed(fmt.Sprintf(format, args...), d.Must.Text.Span())
	}
	premise := &Expr{Kind: CallExpr, Name: "before", Args: []*Expr{d.Must}, Text: written("before(%s)", d.Must.Written()), Type: boolean, scope: Invariants}
	conclusion := c.expression(written("%s", strings.Join(undone, " && ")), reader{}, boolean)
	d.Promise = &Promise{Declaration: d.Declaration, Holds: &Expr{
		Kind: CallExpr, Name: "implies", Args: []*Expr{premise, conclusion}, Text: written("implies(%s, %s)", premise.Text, conclusion.Text), Type: boolean, scope: Invariants,
	}}
	if d.Promise.Means == "" {
		d.Promise.Means = fmt.Sprintf("While %s, the game denies: %s.", d.Must.Written(), strings.Join(denied, ", "))
	}
	return d.Promise
}
