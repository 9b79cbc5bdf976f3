package lang

// This file reads one machine file into entries, and checks their keys. The values are
// checked after the files have been merged.

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/model"
)

// A MachineTable describes one table of a machine file.
type MachineTable struct {
	Name string
	Noun string   // for one entry
	Keys []string // of an entry that is written as a table
	// synonyms are what other tools call the table.
	synonyms string
}

// InFormat1 reports whether a policy of format 1 has the table too.
func (t MachineTable) InFormat1() bool {
	_, has := freeTables[t.Name]
	return has
}

var (
	variableKeys = []string{"type", "start", "means"}
	promiseKeys  = []string{"holds", "means"}
	machineKeys  = []string{"format", NameKey, "description", "extends", LatchTable}
)

// MachineTables lists every table of a machine file.
var MachineTables = []MachineTable{
	{ConstantTable, "constant", nil, "const consts params parameters"},
	{TypeTable, "type", []string{"interchangeable", "means"}, "enums"},
	{StateTable, "variable", variableKeys, "var vars variables"},
	{TruthTable, "variable", variableKeys, "ghost"},
	{EffectTable, "effect", variableKeys, "outputs"},
	{EventTable, "event", []string{"args", "when", "do", "fair", "actor", "means"}, "action actions rules transitions"},
	{CallTable, "call", []string{"outcomes", "args", "do", "late", "delivered", "fair", "means"}, ""},
	{GateTable, "gate", nil, "define definitions"},
	{HandlerTable, "handler", nil, "handler handlers"},
	{WatchTable, "watch", nil, "monitors"},
	{InvariantTable, "invariant", promiseKeys, "always properties promises safety"},
	{WitnessTable, "witness", promiseKeys, "sometimes reachable"},
	{PossibleTable, "promise", promiseKeys, ""},
	{LeadsToTable, "promise", []string{"from", "to", "for", "means"}, "liveness eventually"},
	{NoDeadlockTable, "promise", promiseKeys, ""},
	{WaiverTable, "waiver", nil, ""},
}

// keySynonyms maps what other tools call a key to ours.
var keySynonyms = map[string]string{
	"init": "start", "initial": "start", "default": "start", "value": "start", "guard": "when", "if": "when",
	"then": "do", "steps": "do", "params": "args", "arguments": "args", "description": "means", "results": "outcomes", "name": NameKey,
}

// unknownTable holds the entries of a table that was not recognised, so that their
// names cause no further errors.
const unknownTable = "?"

func machineTable(name string) MachineTable {
	if i := slices.IndexFunc(policyTables, func(t MachineTable) bool { return t.Name == name }); i >= 0 {
		return policyTables[i]
	}
	return MachineTable{Name: unknownTable}
}

// A machineFile is one file while it is being read.
type machineFile struct {
	Chain
	noun        string
	known       []MachineTable
	otherTables []string // that another reader takes

	extends *Text
	top     map[string]Value
	places  map[string]int    // of each key in Entries
	tables  map[string]string // what each heading was taken for
}

func (f *machineFile) failf(at model.Span, format string, args ...any) {
	if len(f.mistakes) <= maxMistakes {
		f.mistakes = append(f.mistakes, tomldoc.ErrorAt(at, format, args...))
	}
}

func parseMachine(src Source) (Chain, *Text, error) {
	entries, mistakes, whole := tomldoc.ParseAll(src.Name, src.Text)
	if !whole {
		return Chain{}, nil, errors.Join(mistakes...)
	}
	f := newMachineFile(MachineTables, mistakes, entries)
	if format, stated := f.top["format"]; stated && format.Kind == tomldoc.Number && format.Number > MachineFormat {
		return Chain{}, nil, newerFormat(format)
	}
	f.checkFormat(entries)
	for _, e := range entries {
		f.read(e)
	}
	return f.Chain, f.extends, nil
}

func newMachineFile(known []MachineTable, mistakes []error, entries []tomldoc.Entry) *machineFile {
	f := &machineFile{Chain: Chain{mistakes: mistakes}, noun: "machine", known: known, top: map[string]Value{}, places: map[string]int{}, tables: map[string]string{}}
	for _, e := range entries {
		if len(e.Path) == 1 && e.Value.Kind != tomldoc.Table {
			f.top[e.Path[0].String()] = e.Value
		}
	}
	return f
}

func (f *machineFile) read(e tomldoc.Entry) {
	switch {
	case len(e.Path) > 1:
		f.inTable(e)
	case e.Value.Kind == tomldoc.Table:
		f.table(e.Path[0])
	default:
		f.topKey(e.Path[0], e.Value)
	}
}

// checkFormat wants format = 2 of a file that has anything which format 1 lacks.
func (f *machineFile) checkFormat(entries []tomldoc.Entry) {
	format, stated := f.top["format"]
	switch {
	case format.Kind == tomldoc.Faulty, format.Kind == tomldoc.Number && format.Number == MachineFormat:
		return
	case stated && (format.Kind != tomldoc.Number || format.Number != 1):
		f.failf(format.At, "the format is a whole number with no quotes: write format = %d", MachineFormat)
		return
	}
	for _, e := range entries {
		name := e.Path[0].String()
		if t := machineTable(name); name == NameKey || t.Name == name && !t.InFormat1() {
			f.failf(e.Path[0].Span(), "%s belongs to format %d: write format = %[2]d on the first line", name, MachineFormat)
			return
		}
	}
}

func (f *machineFile) topKey(key Text, v Value) {
	name := key.String()
	if !slices.Contains(machineKeys, name) {
		if machineTable(name).Name == name {
			f.failf(key.Span(), "%s is a table: write [%[1]s] on a line of its own, and its entries below", name)
			return
		}
		name = f.meantKey(key, machineKeys, "", "an entry stands under a heading such as [state]")
	}
	if name == NameKey {
		f.add(Entry{NameKey, key.Span(), v})
	}
	switch {
	case v.Kind == tomldoc.Faulty:
	case name == LatchTable:
		f.note(wantTexts(name, v))
		for _, item := range v.Items {
			f.add(latchEntry(item.Text.String(), item.Text.Span()))
		}
	case name == "description":
		f.note(WantKind(name, v, tomldoc.String))
		f.Description = v.Text.String()
	case name == "extends" && v.Kind == tomldoc.String:
		f.extends = &v.Text
	case name == "extends":
		f.note(WantKind(name, v, tomldoc.String))
	}
}

func (f *machineFile) note(err error) {
	if err != nil {
		f.mistakes = append(f.mistakes, err)
	}
}

// meantKey reports a key that is not among the valid ones, and returns the one that was
// meant, or "".
func (f *machineFile) meantKey(key Text, valid []string, where, advice string) string {
	meant := suggest.Close(key.String(), valid)
	if synonym := keySynonyms[key.String()]; slices.Contains(valid, synonym) {
		meant = synonym
	}
	if meant != "" {
		advice = suggest.Ask(key.String(), meant)
	}
	f.failf(key.Span(), "unknown key %q%s; %s", key, where, advice)
	return meant
}

// table returns the table that a heading names, or was meant to.
func (f *machineFile) table(heading Text) MachineTable {
	name := heading.String()
	if meant, met := f.tables[name]; met {
		return machineTable(meant)
	}
	names := append(mapped(f.known, func(t MachineTable) string { return t.Name }), f.otherTables...)
	meant := name
	if !slices.Contains(names, name) {
		meant = suggest.Close(name, names)
		if i := slices.IndexFunc(f.known, func(t MachineTable) bool { return slices.Contains(strings.Fields(t.synonyms), name) }); i >= 0 {
			meant = names[i]
		}
		advice := "a " + f.noun + " has " + strings.Join(names, ", ")
		switch {
		case slices.Contains(machineKeys, name):
			meant, advice = "", "write "+name+" = ... above the first table"
		case meant != "":
			advice = "did you mean [" + meant + "]?"
		}
		f.failf(heading.Span(), "unknown table [%s]; %s", name, advice)
	}
	f.tables[name] = meant
	return machineTable(meant)
}

func (f *machineFile) add(e Entry) {
	if i, twice := f.places[e.Key]; twice {
		f.failf(e.At, "%s is declared twice: line %d already has it; keep one of the two", e.Key, f.Entries[i].At.Line)
		return
	}
	f.places[e.Key] = len(f.Entries)
	f.Entries = append(f.Entries, e)
}

// misplaced reports a key that was meant for the top of the file.
func (f *machineFile) misplaced(key Text, v Value, table string) bool {
	name := key.String()
	if _, stated := f.top[name]; stated || !slices.Contains(machineKeys, name) || v.Kind == tomldoc.Table || name == NameKey && f.noun != NameKey {
		return false
	}
	f.failf(key.Span(), "%s does not belong in [%s]: move it above the first table", name, table)
	f.topKey(key, v)
	return true
}

func (f *machineFile) inTable(e tomldoc.Entry) {
	table, name := f.table(e.Path[0]), e.Path[1]
	key := table.Name + "." + name.String()
	if _, begun := f.places[key]; table.Name == unknownTable {
		if !begun {
			f.add(Entry{key, name.Span(), Value{Kind: tomldoc.Faulty}})
		}
		return
	} else if len(e.Path) == 2 {
		if !f.misplaced(name, e.Value, table.Name) {
			f.add(Entry{key, name.Span(), e.Value})
		}
		return
	} else if !begun {
		f.add(Entry{key, name.Span(), Value{Kind: tomldoc.Table, At: name.Span()}})
	}
	if whole := &f.Entries[f.places[key]].Value; len(e.Path) == 3 && table.Keys != nil && whole.Kind == tomldoc.Table {
		f.inEntry(table, key, whole, e.Path[2], e.Value)
	} else if len(e.Path) > 3 && !slices.ContainsFunc(whole.Keys, func(k Text) bool { return k.String() == e.Path[2].String() }) {
		f.failf(e.Path[2].Span(), "%s holds no tables: remove the part after it", key)
	}
}

func (f *machineFile) inEntry(table MachineTable, entry string, whole *Value, key Text, v Value) {
	if name := key.String(); !slices.Contains(table.Keys, name) {
		advice := "it can have " + strings.Join(table.Keys, ", ")
		if name == "interchangeable" {
			advice = "give the type a name in [types], and use that name here"
		}
		if name != "description" && f.misplaced(key, v, entry) {
			return
		}
		// An unknown key stays, so that one which is then missing is not reported too.
		meant := f.meantKey(key, table.Keys, " in "+entry, advice)
		key = tomldoc.Placed(cmp.Or(meant, unknownTable), key.Span())
	}
	whole.Keys, whole.Items = append(whole.Keys, key), append(whole.Items, v)
}
