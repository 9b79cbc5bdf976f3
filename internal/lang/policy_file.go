package lang

// This file reads a policy file of format 2, and joins files of both formats. The settings
// and latches are read as in format 1, and the other tables as in a machine.

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
)

// A Dialect says how the merged entries of a policy are to be read.
type Dialect struct {
	// Format is the newest that one of the files states, or 0 for format 1.
	Format int
	// Older has the keys of the latches, gates and handlers that files of format 1 declared.
	// Those names hide any that format 2 would give a meaning.
	Older []string
	// Typed: the policy is compiled as one with features, even if it has none.
	Typed bool
}

// Hides reports whether a file of format 1 has taken the name in one of the tables.
func (d Dialect) Hides(name string, tables ...string) bool {
	return slices.ContainsFunc(tables, func(table string) bool { return slices.Contains(d.Older, table+"."+name) })
}

// policyTables are those that a policy of format 2 has beside the settings.
var policyTables = slices.Concat(MachineTables, []MachineTable{
	{DenialTable, "denial", []string{"denies", "must", "may", "means"}, ""},
	{ExcusedTable, "excuse", nil, "excuses"},
})

// PolicyTables lists those.
func PolicyTables() []MachineTable { return slices.Clone(policyTables) }

// statedFormat returns the format of a policy file.
func statedFormat(entries []tomldoc.Entry) (int, error) {
	for _, e := range entries {
		switch v := e.Value; {
		case len(e.Path) != 1 || e.Path[0].String() != "format":
		case v.Kind == tomldoc.Number && (v.Number == 1 || v.Number == MachineFormat):
			return int(v.Number), nil
		case v.Kind == tomldoc.Number && v.Number > MachineFormat:
			return 0, newerFormat(v)
		default:
			return 0, tomldoc.ErrorAt(v.At, "the format is 1 or %d, with no quotes: write format = %[1]d", MachineFormat)
		}
	}
	return 1, nil
}

func newerFormat(v Value) error {
	return tomldoc.ErrorAt(v.At, "this modelcheck reads formats up to %d: write format = %[1]d, or upgrade modelcheck for a newer one", MachineFormat)
}

// readFormat2 fills in f, whose file states format 2.
func (f *file) readFormat2(entries []tomldoc.Entry) error {
	settings := slices.DeleteFunc(f.tables(), func(table string) bool { return machineTable(table).Name == table })
	rest := newMachineFile(policyTables, nil, entries)
	rest.noun, rest.otherTables = "policy", settings
	for _, e := range entries {
		name := e.Path[0].String()
		isHeading := len(e.Path) > 1 || e.Value.Kind == tomldoc.Table
		switch {
		case len(e.Path) > 1 && slices.Contains(settings, name):
			rest.note(f.inTable(e))
		case slices.Contains(settings, name), !isHeading && machineTable(name).Name != name:
			rest.note(f.top(e))
		default:
			rest.read(e)
		}
	}
	for _, e := range rest.Entries {
		if table, name := e.Split(); table == StateTable && slices.ContainsFunc(f.entries, func(latch Entry) bool { return latch.Key == LatchTable+"."+name }) {
			rest.failf(e.At, "%s is declared twice: it is among the latches too; keep one of the two", name)
		}
	}
	f.entries = append(f.entries, rest.Entries...)
	slices.SortStableFunc(f.entries, func(a, b Entry) int { return a.At.Line - b.At.Line })
	return errors.Join(rest.mistakes[:min(len(rest.mistakes), maxMistakes)]...)
}

// chain returns one parsed file as a chain of its own.
func (f *file) chain() Chain {
	c := Chain{Description: f.description, Entries: f.entries}
	if f.format == MachineFormat {
		c.Dialect.Format = f.format
		return c
	}
	for _, e := range f.entries {
		if table, _ := e.Split(); table == LatchTable || table == GateTable || table == HandlerTable {
			c.Dialect.Older = append(c.Dialect.Older, e.Key)
		}
	}
	return c
}

// extend merges the policy c into base.
func (v *Vocabulary) extend(base, c Chain) Chain {
	for i, e := range c.Entries {
		table, name := e.Split()
		_, replaces := Find(base.Entries, e.Key)
		isHook := table == HandlerTable && slices.Contains(v.Hooks, name) && !base.Dialect.Hides(name, table)
		switch {
		case isHook && replaces && c.Dialect.Format == 0:
			c.mistakes = append(c.mistakes, tomldoc.ErrorAt(e.At,
				"the game calls the %s of the policy that this one extends: write format = %d on the first line to replace it, or give this handler another name", name, MachineFormat))
		case isHook && !replaces && c.Dialect.Format != 0: // it replaces a hook that does nothing
			c.Entries[i].Value = inherit(table, "", e.Value, Value{})
		case c.Dialect.Format == 0 && (table == LatchTable || table == GateTable) && v.readsEffect(base, name):
			c.mistakes = append(c.mistakes, tomldoc.ErrorAt(e.At,
				"the policy that this one extends reads the game's %s, which this name would hide: give it another name", name))
		case table == LatchTable || table == StateTable: // these are two ways to declare one variable
			base.Entries = slices.Clone(base.Entries)
			for k, old := range base.Entries {
				if old.Key == LatchTable+"."+name || old.Key == StateTable+"."+name {
					base.Entries[k].Key = e.Key
				}
			}
		}
	}
	dialect := Dialect{Format: max(base.Dialect.Format, c.Dialect.Format), Older: slices.Concat(base.Dialect.Older, c.Dialect.Older)}
	if c.Dialect.Format != 0 && base.Dialect.Hides(inheritedWord, GateTable, LatchTable) {
		c.mistakes = append(c.mistakes, ambiguous(base, c)...)
	}
	c = merge(base, c, c.Dialect.Format != 0)
	c.Dialect = dialect
	return c
}

// ambiguous has a mistake for each expression of c in which inherited could be what it replaces, or the
// latch or gate to which a file of format 1 in base has given that name.
func ambiguous(base, c Chain) (mistakes []error) {
	noun := "latch"
	own, isLatch := Find(base.Entries, LatchTable+"."+inheritedWord)
	if !isLatch {
		noun = "gate"
		own, _ = Find(base.Entries, GateTable+"."+inheritedWord)
	}
	for _, e := range c.Entries {
		table, _ := e.Split()
		replaced, replaces := Find(base.Entries, e.Key)
		if replaces && table != HandlerTable && (Entry{Value: inherit(table, "", e.Value, replaced.Value)}).Written() != e.Written() {
			mistakes = append(mistakes, tomldoc.ErrorAt(e.At,
				"inherited could be what this replaces, or the %s of that name at %s:%d: give that %[1]s another name", noun, own.At.File, own.At.Line))
		}
	}
	return mistakes
}

// readsEffect reports whether name is the effect of one of the host's steps, and c uses it as that.
func (v *Vocabulary) readsEffect(c Chain, name string) bool {
	if c.Dialect.Hides(name, LatchTable, GateTable) || !slices.ContainsFunc(v.Steps, func(kind StepKind) bool { return kind.Effect == name }) {
		return false
	}
	word := regexp.MustCompile(`\b` + name + `\b`)
	var uses func(value Value) bool
	uses = func(value Value) bool {
		return word.MatchString(value.Text.String()) || slices.ContainsFunc(value.Items, uses)
	}
	return c.Dialect.Format != 0 && slices.ContainsFunc(c.Entries, func(e Entry) bool { return uses(e.Value) })
}

// needsFormat2 returns advice for a format 1 file that has a name of format 2, or "".
func (v *Vocabulary) needsFormat2(name string) string {
	isStep := slices.ContainsFunc(v.Steps, func(kind StepKind) bool {
		return kind.Format == MachineFormat && (kind.Name == name || kind.Effect == name)
	})
	if name == "" || !isStep && !slices.Contains(v.Hooks, name) && !slices.Contains(strings.Fields("inherited call new_tag implies did"), name) {
		return ""
	}
	return name + " belongs to format 2: write format = 2 on the first line"
}
