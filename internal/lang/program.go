package lang

import (
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/model"
)

// MaxDefinitions is the most gates that a policy can have, and likewise the most
// handlers, invariants and waivers.
const MaxDefinitions = 1000

// A Program is a compiled policy.
type Program[O Op] struct {
	Latches    []string // sorted
	Gates      []*Gate  // in the order of the file, as are the next two
	Handlers   []*Handler[O]
	Invariants []*Gate
	StepCount  int // in all handlers

	Outputs []*Gate       // in the order of the vocabulary
	Events  []*Handler[O] // likewise
}

// A compiler takes a policy's entries through the stages.
type compiler[O Op] struct {
	Program[O]
	*environment
	vocabulary *Vocabulary
	entries    []Entry
	byTable    map[string][]Entry
	handlers   map[string]*Handler[O]
	file       string
}

// Compile checks and compiles the merged entries of a policy. An entry that is missing
// is reported at the top of file. With lint, it also refuses a definition that looks
// like a misspelling of another.
func Compile[O Op](v *Vocabulary, file string, entries []Entry, lint bool) (*Program[O], error) {
	c := compiler[O]{
		vocabulary: v, entries: entries, file: file, byTable: map[string][]Entry{}, handlers: map[string]*Handler[O]{},
		environment: &environment{
			boolean: true, variables: map[string]*variable{}, gates: map[string]*gateDefinition{},
			needsFormat2: v.needsFormat2, functions: v.AllFunctions(), effects: v.effects(), errorAt: tomldoc.ErrorAt,
		},
	}
	stages := []func(){c.countEntries, c.checkSettings, c.declareAll, c.defineAll}
	if lint {
		stages = append(stages, c.lint)
	}
	for _, stage := range append(stages, c.findRequired, c.checkFlow) {
		stage()
		if c.errors != nil {
			return nil, c.errors.err()
		}
	}
	for _, h := range c.Handlers {
		generate(h, v.Steps)
	}
	return new(c.Program), nil
}

func (c *compiler[O]) countEntries() {
	for _, e := range c.entries {
		table, _ := e.Split()
		c.byTable[table] = append(c.byTable[table], e)
		most := MaxDefinitions
		if table == LatchTable {
			most = c.vocabulary.MaxLatches
		}
		if len(c.byTable[table]) == most+1 {
			c.errors.add(tooMany(e.At, most, table))
		}
	}
}

func (c *compiler[O]) checkSettings() {
	for _, s := range c.vocabulary.Settings {
		e, stated := Find(c.entries, s.Key)
		if stated && s.Choices == nil {
			c.errors.add(s.Check(e.Value))
			continue
		}
		for _, item := range e.Value.Items {
			if name := item.Text.String(); !slices.Contains(s.Choices, name) && !c.errors.full() {
				c.failf(item.Text.Span(), "unknown %s %q; %s", s.Item, name, suggest.Hint(name, s.Choices))
			}
		}
	}
}

// declareAll gives every fact, latch, gate and handler its name.
func (c *compiler[O]) declareAll() {
	for _, f := range c.vocabulary.Facts {
		c.variables[f.Name] = &variable{index: int(f.Var), sample: someBool, scope: f.Scope}
	}
	latches := slices.SortedFunc(slices.Values(c.byTable[LatchTable]), func(a, b Entry) int { return strings.Compare(a.Key, b.Key) })
	for i, e := range latches {
		name := c.freshName(e, "latch")
		c.variables[name] = &variable{index: int(c.vocabulary.FirstLatch + bdd.Var(i)), sample: someBool, scope: Anywhere}
		c.Latches = append(c.Latches, name)
	}
	for _, e := range c.byTable[GateTable] {
		gate := &Gate{Name: c.freshName(e, "gate"), At: e.At}
		c.gates[gate.Name] = &gateDefinition{gate, e.Value.Text}
		c.Gates = append(c.Gates, gate)
	}
	for _, e := range c.byTable[HandlerTable] {
		_, name := e.Split()
		c.handlers[name] = &Handler[O]{Name: name, At: e.At}
		c.Handlers = append(c.Handlers, c.handlers[name])
	}
}

// keywords are the words that an expression's grammar takes.
var keywords = strings.Fields("true false nil and or not if else in let matches contains startsWith endsWith")

func (c *compiler[O]) freshName(e Entry, what string) string {
	_, name := e.Split()
	switch {
	case c.variables[name] != nil:
		c.failf(e.At, "%q is already a fact or a latch: give this %s another name", name, what)
	case slices.Contains(keywords, name), slices.Contains(c.vocabulary.Reserved, name), c.function(name) != nil:
		c.failf(e.At, "%q is a word of the language: give this %s another name", name, what)
	}
	return name
}

func (c *compiler[O]) defineAll() {
	for _, gate := range c.Gates {
		c.define(c.gates[gate.Name], gate.At)
	}
	for i, e := range c.byTable[HandlerTable] {
		for _, item := range e.Value.Items {
			if c.errors.full() {
				return
			}
			step := c.step(item.Text)
			step.Index = c.StepCount
			c.StepCount++
			c.Handlers[i].Steps = append(c.Handlers[i].Steps, step)
		}
	}
	for _, e := range c.byTable[InvariantTable] {
		_, name := e.Split()
		c.Invariants = append(c.Invariants, &Gate{Name: name, At: e.At, Expr: c.condition(e.Value.Text), Read: true})
	}
}

// findRequired finds what the host reads and calls.
func (c *compiler[O]) findRequired() {
	if c.errors.add(c.vocabulary.lacks(c.entries, model.Span{File: c.file, Line: 1, Column: 1})); c.errors != nil {
		return
	}
	for _, output := range c.vocabulary.Outputs {
		c.Outputs = append(c.Outputs, c.gates[output.Name].Gate)
	}
	for _, event := range c.vocabulary.Events {
		c.Events = append(c.Events, c.handlers[event])
	}
}

// lacks returns an error if the entries leave out something that the host needs. Nothing has
// a silent default: a forgotten gate or handler must not pass for an intended one.
func (v *Vocabulary) lacks(entries []Entry, top model.Span) error {
	var required []string
	for _, s := range v.Settings {
		if s.Required {
			required = append(required, s.Key)
		}
	}
	for _, table := range []string{GateTable, HandlerTable} {
		required = append(required, mapped(v.KeysOf(table), func(name string) string { return table + "." + name })...)
	}
	missing := slices.DeleteFunc(required, func(key string) bool {
		_, stated := Find(entries, key)
		return stated
	})
	if len(missing) == 0 {
		return nil
	}
	const shown = 6
	list := strings.Join(missing[:min(len(missing), shown)], ", ")
	if len(missing) > shown {
		list += " and more"
	}
	return tomldoc.ErrorAt(top, "the policy lacks %s: define each, or put extends = %q on the first line", list, v.defaultPolicy().Name)
}
