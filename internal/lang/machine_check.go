package lang

// This file drives the check of a machine, and declares its names.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/model"
)

// maxMistakes is the most that one run reports of a machine.
const maxMistakes = 100

// A namespace is what the names of one machine mean. It does not change once the
// machine has been checked.
type namespace struct {
	values map[string]*definition // constants, variables and gates
	types  map[string]*definition
	words  map[string]bool // the values of every enumeration
	// happenings are what did can ask about: events, calls and results.
	happenings map[string]bool
	// unplaced has the names whose mistake has been reported: faulty constants, and those
	// in a table that was not recognised.
	unplaced map[string]bool
	host     *Host // nil unless it is a policy
}

// A definition is an entry that is worked out when it is first needed, so that entries
// can come in any order. One of its last four fields is set.
type definition struct {
	name   string
	define func() // nil once it has run

	constant *Constant
	named    *NamedType
	variable *Variable
	gate     *Gate
}

// A machineChecker turns entries into a [Machine]. It goes on after a mistake: what is
// faulty gets no type, and so causes no further ones.
type machineChecker struct {
	*Machine
	*namespace
	mistakes []error
	reported map[string]bool
	errorAt  func(at model.Span, format string, args ...any) error

	byTable  map[string][]Entry
	replaced []Entry
	open     []*definition // being worked out, outermost first

	calls     map[string]*Call
	refusable map[string]*Call // by the name of a host's step
	handlers  map[string]Entry
	promised  map[string]*Promise   // by their names in lower case
	instances map[string]*Procedure // by a handler's name and the locals that it can read
	running   []string              // the handlers being checked, outermost first
	indexes   map[string]int        // that of the first step of each list
	inlined   map[*Procedure]int    // the steps of each, with those of the handlers that it runs
	work      int                   // characters checked
}

// CheckMachine checks a loaded machine, and reports all of its mistakes in the order of
// their lines. With lint, so is a definition that nothing uses and that looks misspelt.
func CheckMachine(chain Chain, lint bool) (*Machine, error) {
	c := newMachineChecker(chain)
	c.check(chain.Entries, chain.Sources, model.Span{File: chain.Sources[0].Name, Line: 1, Column: 1}, lint)
	if c.mistakes != nil {
		return nil, inOrder(c.mistakes, chain.Sources)
	}
	return c.Machine, nil
}

func newMachineChecker(chain Chain) *machineChecker {
	c := &machineChecker{
		Machine: &Machine{Description: chain.Description},
		namespace: &namespace{
			values: map[string]*definition{}, types: map[string]*definition{},
			words: map[string]bool{}, happenings: map[string]bool{}, unplaced: map[string]bool{},
		},
		mistakes: slices.Clone(chain.mistakes), reported: map[string]bool{}, errorAt: tomldoc.ErrorAt,
		replaced: chain.replaced, byTable: map[string][]Entry{}, calls: map[string]*Call{}, handlers: map[string]Entry{},
		promised: map[string]*Promise{}, refusable: map[string]*Call{}, instances: map[string]*Procedure{}, indexes: map[string]int{}, inlined: map[*Procedure]int{},
	}
	c.names = c.namespace
	return c
}

func (c *machineChecker) check(entries []Entry, sources []Source, top model.Span, lint bool) {
	if !c.sortEntries(entries, top) {
		return
	}
	if c.host != nil {
		c.declareHost()
	}
	c.declareValues()
	c.declareWorld(top)
	c.defineValues()
	c.defineWorld()
	c.definePromises()
	if c.host != nil {
		c.defineHost(entries, top)
		c.defineDenials()
	}
	c.findUnreached(lint)
	if lint {
		c.findMisspelt(sources)
	}
	c.checkHalves()
	c.checkCalls()
	c.checkOrder()
}

func (c *machineChecker) failf(at model.Span, format string, args ...any) {
	c.note(c.errorAt(at, format, args...))
}

// note records a mistake, unless it is nil or known.
func (c *machineChecker) note(err error) {
	if err != nil && !c.full() && !c.reported[err.Error()] {
		c.reported[err.Error()] = true
		c.mistakes = append(c.mistakes, err)
	}
}

// full reports that further mistakes would be dropped.
func (c *machineChecker) full() bool { return len(c.mistakes) > maxMistakes }

func inOrder(mistakes []error, sources []Source) error {
	position := func(err error) []int {
		at, _ := errors.AsType[*textfile.Error](err)
		return []int{slices.IndexFunc(sources, func(s Source) bool { return s.Name == at.File }), at.Line, at.Column}
	}
	slices.SortStableFunc(mistakes, func(a, b error) int { return slices.Compare(position(a), position(b)) })
	if len(mistakes) > maxMistakes {
		first, _ := errors.AsType[*textfile.Error](mistakes[0])
		mistakes = append(mistakes[:maxMistakes], textfile.Errorf(first.File, 0, 0, "these are %d of its mistakes: mend them to see the rest", maxMistakes))
	}
	return errors.Join(mistakes...)
}

// sortEntries fills byTable and names the machine. It returns false if a table is too large.
func (c *machineChecker) sortEntries(entries []Entry, top model.Span) bool {
	for _, e := range entries {
		table, name := e.Split()
		if c.byTable[table] = append(c.byTable[table], e); len(c.byTable[table]) > MaxDefinitions {
			c.failf(e.At, "a file can have up to %d entries in %s, counting those that it extends; use arrays and arguments", MaxDefinitions, table)
			return false
		}
		if table == unknownTable {
			c.unplaced[name] = true
		}
	}
	if named := c.byTable[NameKey]; named == nil {
		if c.host == nil {
			c.failf(top, "the machine has no name: write machine = \"NAME\" above the first table, or extends if this adds to a policy or another machine")
		}
	} else if name, ok := c.text(NameKey, named[0].Value); ok {
		c.note(wantName("machine", name, propertyName))
		c.Name = name.String()
	}
	for _, e := range c.byTable[WaiverTable] {
		if reason, ok := c.text(e.Key, e.Value); ok && reason.Trim().Len() == 0 {
			c.failf(e.Value.At, "a waiver needs a reason: say why nothing promises what this mutant changes")
		}
	}
	c.Waivers = c.byTable[WaiverTable]
	return true
}

// text returns a value that must be a string.
func (c *machineChecker) text(key string, v Value) (Text, bool) {
	if v.Kind != tomldoc.String && v.Kind != tomldoc.Faulty {
		c.note(WantKind(key, v, tomldoc.String))
	}
	return v.Text, v.Kind == tomldoc.String
}

// texts returns the strings of a value that must be a list of those.
func (c *machineChecker) texts(key string, list Value) (texts []Text) {
	if list.Kind != tomldoc.Faulty {
		c.note(wantTexts(key, list))
	}
	for _, item := range append([]Value{list}, list.Items...) {
		if item.Kind == tomldoc.String {
			texts = append(texts, item.Text)
		}
	}
	return texts
}

// option returns the string under a key that an entry may lack.
func (c *machineChecker) option(e Entry, key string) (Text, bool) {
	if v, stated := e.Value.Get(key); stated {
		return c.text(key, v)
	}
	return Text{}, false
}

// required returns the value under a key that an entry must have.
func (c *machineChecker) required(e Entry, key, example string) Value {
	v, stated := e.Value.Get(key)
	if stated {
		return v
	}
	if _, misspelt := e.Value.Get(unknownTable); !misspelt && e.Value.Kind == tomldoc.Table {
		c.failf(e.At, "%s lacks %s: add %[2]s = %s", e.Key, key, example)
	}
	return Value{Kind: tomldoc.Faulty}
}

// machineWords are those that a machine cannot declare, beside the [keywords].
var machineWords = []string{"none", "any", "for", "bool", inheritedWord}

func isReserved(name string) bool {
	lower := strings.ToLower(name)
	return slices.Contains(keywords, name) || slices.Contains(machineWords, name) || slices.Contains([]string{"true", "false", "and", "or", "not"}, lower)
}

// declare checks the name and the meaning of an entry.
func (c *machineChecker) declare(e Entry, rule nameRule) Declaration {
	table, name := e.Split()
	c.note(wantName(machineTable(table).Noun, tomldoc.Placed(name, e.At), rule))
	means, _ := c.option(e, "means")
	return Declaration{Table: table, Name: name, At: e.At, Means: means.Collapsed()}
}

// bind gives a declaration its place among names.
func (c *machineChecker) bind(names map[string]*definition, d Declaration, def *definition) {
	noun := machineTable(d.Table).Noun
	switch def.name = d.Name; {
	case c.isOlder(d.Name) && names[d.Name] == nil:
	case isReserved(d.Name), c.host != nil && d.Table != TypeTable && (slices.Contains(c.host.Reserved, d.Name) || c.hostFunction(d.Name) != nil):
		c.failf(d.At, "%q is a word of the language: give this %s another name", d.Name, noun)
	case names[d.Name] != nil:
		c.failf(d.At, "%q is already %s: give this %s another name", d.Name, names[d.Name].words(), noun)
		c.values["?"+d.Key()] = def // so that it is still checked
		return
	case d.Table != TypeTable && c.byTable[CallTable] != nil && slices.Contains([]string{OutcomeName, CurrentName, LatestName}, d.Name):
		c.failf(d.At, "%q is a name that calls give to their steps: give this %s another name", d.Name, noun)
	}
	names[d.Name] = def
}

func (d *definition) words() string {
	switch {
	case d.constant != nil:
		return "a constant"
	case d.named != nil:
		return "a type"
	case d.gate != nil:
		return "a gate"
	case d.variable.Fact != nil || d.variable.Builtin:
		return "a fact of the game"
	}
	return fmt.Sprintf("a variable in [%s]", d.variable.Table)
}

// resolve works out d, unless that has been done. It returns false for a cycle.
func (c *machineChecker) resolve(d *definition, usedAt model.Span) bool {
	if d.define == nil {
		return true
	}
	if i := slices.Index(c.open, d); i >= 0 {
		cycle := mapped(c.open[i:], func(d *definition) string { return d.name })
		c.failf(usedAt, "%s is defined by itself: %s -> %[1]s; write one of these without the next", d.name, strings.Join(cycle, " -> "))
		return false
	}
	c.open = append(c.open, d)
	d.define()
	c.open, d.define = c.open[:len(c.open)-1], nil
	return true
}

// declareValues names the constants, types, variables and gates, and gives all but the
// gates their types.
func (c *machineChecker) declareValues() {
	var all []*definition
	for _, e := range c.byTable[ConstantTable] {
		k := &Constant{Declaration: c.declare(e, identifier)}
		d := &definition{constant: k}
		d.define = func() {
			var known bool
			if k.Value, known = c.constantValue(e.Key, e.Value); !known {
				c.unplaced[k.Name] = true
			}
		}
		c.bind(c.values, k.Declaration, d)
		c.Constants, all = append(c.Constants, k), append(all, d)
	}
	for _, e := range c.byTable[TypeTable] {
		t := &NamedType{Declaration: c.declare(e, identifier)}
		d := &definition{named: t, define: func() { t.Type = c.namedType(t.Name, e) }}
		c.bind(c.types, t.Declaration, d)
		c.Types, all = append(c.Types, t), append(all, d)
	}
	for _, e := range slices.Concat(c.byTable[StateTable], c.byTable[TruthTable], c.byTable[EffectTable]) {
		v := &Variable{Declaration: c.declare(e, identifier)}
		d := &definition{variable: v, define: func() { v.Type = c.variableType(v.Name, e) }}
		c.bind(c.values, v.Declaration, d)
		c.Variables, all = append(c.Variables, v), append(all, d)
	}
	for _, e := range c.byTable[GateTable] {
		declared := c.declare(e, identifier)
		g := &Gate{Name: declared.Name, At: declared.At}
		c.bind(c.values, declared, &definition{gate: g, define: func() { c.defineGate(g, e) }})
		c.Gates = append(c.Gates, g)
	}
	for _, d := range all {
		c.resolve(d, model.Span{})
	}
}

// defineValues checks the gates and the starts, which may name any enumeration's values.
func (c *machineChecker) defineValues() {
	for _, g := range c.Gates {
		c.resolve(cmp.Or(c.values["?"+GateTable+"."+g.Name], c.values[g.Name]), g.At)
	}
	for i, e := range slices.Concat(c.byTable[StateTable], c.byTable[TruthTable], c.byTable[EffectTable]) {
		c.defineStart(i, e)
	}
}
