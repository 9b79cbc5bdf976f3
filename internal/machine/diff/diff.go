// Package diff compares two machine files, or two policies with features, without a search: what changed in meaning, where
// the spec may now ask for less, and the edits into which the change can be cut.
package diff

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/machine/meaning"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
)

// A File is a machine's merged entries, and what the checker made of them.
type File struct {
	Entries []lang.Entry
	Machine *lang.Machine
	// Check, which a policy needs, makes the machine of other entries.
	Check func([]lang.Entry) (*lang.Machine, error)
}

// A side is one of the two files.
type side struct {
	File
	form  *meaning.Form
	byKey map[string]*lang.Entry
}

func newSide(f File) side {
	s := side{f, meaning.Of(f.Machine), map[string]*lang.Entry{}}
	for i, e := range f.Entries {
		s.byKey[e.Key] = &f.Entries[i]
	}
	return s
}

// with returns the side that other entries make, if they are valid.
func (s side) with(entries []lang.Entry) (side, bool) {
	check := s.Check
	if check == nil {
		check = func(entries []lang.Entry) (*lang.Machine, error) {
			return lang.CheckMachine(lang.Chain{Sources: []lang.Source{{}}, Entries: entries}, false)
		}
	}
	m, err := check(entries)
	if err != nil {
		return side{}, false
	}
	return newSide(File{entries, m, s.Check}), true
}

// A Comparison is of a base with a candidate.
type Comparison struct {
	old, new side // the base has the candidate's name for each variable that was only renamed
	renames  []report.Finding
}

// Compare compares two files.
func Compare(base, candidate File) *Comparison {
	c := &Comparison{old: newSide(base), new: newSide(candidate)}
	c.followRenames()
	return c
}

// Base returns the base's entries, with the candidate's name for each variable that was
// only renamed. It returns nil if there is no such variable.
func (c *Comparison) Base() []lang.Entry {
	if c.renames == nil {
		return nil
	}
	return c.old.Entries
}

// SameBehaviour reports whether the two differ in nothing but their promises.
func (c *Comparison) SameBehaviour() bool {
	_, old := meaning.Outputs(c.old.Machine)
	_, new := meaning.Outputs(c.new.Machine)
	return c.old.form.Behaviour == c.new.form.Behaviour && c.changedGates(slices.Concat(old, new)) == nil && c.LostGates() == nil
}

// SamePart reports whether a part means the same in both, or is in neither.
func (c *Comparison) SamePart(part meaning.Part) bool {
	return c.old.form.Parts[part] == c.new.form.Parts[part]
}

// LostGates returns the keys of the base's unread gates that the candidate lacks, under any name.
func (c *Comparison) LostGates() (keys []string) {
	sum := func(s side, g *lang.Gate) meaning.Sum {
		return s.form.Parts[meaning.Part{Key: lang.GateTable + "." + g.Name}]
	}
	for _, g := range c.old.Machine.Gates {
		kept := func(other *lang.Gate) bool { return other.Name == g.Name || sum(c.new, other) == sum(c.old, g) }
		if !g.Read && !slices.ContainsFunc(c.new.Machine.Gates, kept) {
			keys = append(keys, lang.GateTable+"."+g.Name)
		}
	}
	return keys
}

// changedGates returns the keys of those that both files have, with different meanings.
func (c *Comparison) changedGates(gates []*lang.Gate) (keys []string) {
	for _, g := range gates {
		part := meaning.Part{Key: lang.GateTable + "." + g.Name}
		if c.old.byKey[part.Key] != nil && c.new.byKey[part.Key] != nil && c.old.form.Parts[part] != c.new.form.Parts[part] {
			keys = append(keys, part.Key)
		}
	}
	return keys
}

// Edits returns the edits that bear on a difference in meaning. A refactoring has none. A
// policy's settings are left out.
func (c *Comparison) Edits() []report.Finding {
	// A gate that nothing reads is there for whoever runs the machine.
	changed := c.changedGates(slices.DeleteFunc(slices.Clone(c.new.Machine.Gates), func(g *lang.Gate) bool { return g.Read }))
	var lost []report.Finding
	for _, key := range c.LostGates() {
		lost = append(lost, c.finding(key, "%s, which nothing read, is removed.", key))
	}
	if c.old.form.Whole == c.new.form.Whole && changed == nil {
		return lost
	}
	changed = append(changed, differing(c.old.form, c.new.form)...)
	relevant := c.old.mentioned(changed, readByDesign)
	maps.Copy(relevant, c.new.mentioned(changed, readByDesign))
	edits := slices.DeleteFunc(c.cut(true).Edits, func(e report.Finding) bool { return !relevant[e.Subject] && e.Kind != orderKind })
	if len(edits) == 0 {
		edits = slices.DeleteFunc(c.Patch().Edits, func(e report.Finding) bool { return isSetting(e.Subject) })
	}
	if len(edits) == 0 { // a word has another meaning, or the names of helpers were swapped
		for _, key := range changed {
			edits = append(edits, c.finding(key, "%s is written as it was, but means something else.", key))
		}
	}
	lost = slices.DeleteFunc(lost, func(f report.Finding) bool {
		return slices.ContainsFunc(edits, func(e report.Finding) bool { return e.Subject == f.Subject })
	})
	return slices.Concat(c.renames, edits, lost)
}

// differing returns the keys of the entries that mean something else, or that one lacks.
func differing(old, new *meaning.Form) []string {
	both := maps.Clone(old.Entries)
	maps.Copy(both, new.Entries)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(key string) bool {
		return old.Entries[key] == new.Entries[key] || tableOf(key) == lang.WatchTable && old.Watch == new.Watch
	})
}

func tableOf(key string) string {
	table, _ := lang.Entry{Key: key}.Split()
	return table
}

// tables has those of a machine and of a policy.
var tables = lang.PolicyTables()

// keysOf returns those that an entry of the table can have.
func keysOf(table string) []string {
	if i := slices.IndexFunc(tables, func(t lang.MachineTable) bool { return t.Name == table }); i >= 0 {
		return tables[i].Keys
	}
	return nil
}

func isSetting(key string) bool {
	return key != lang.NameKey && !slices.ContainsFunc(tables, func(t lang.MachineTable) bool { return t.Name == tableOf(key) })
}

var (
	variableTables = []string{lang.StateTable, lang.TruthTable, lang.EffectTable}
	// valueTables share their names.
	valueTables = append([]string{lang.ConstantTable, lang.GateTable}, variableTables...)
	// readBySpec have what the spec can refer to, and readByDesign what the design can.
	readBySpec   = append([]string{lang.TypeTable}, valueTables...)
	readByDesign = append([]string{lang.HandlerTable}, readBySpec...)
)

var word = regexp.MustCompile(`\w+`)

// mentioned returns keys, and those of the entries in tables that they name, directly or
// not. It goes by spelling, and so may return too many.
func (s side) mentioned(keys, tables []string) map[string]bool {
	found := map[string]bool{}
	for keys = slices.Clone(keys); len(keys) > 0; keys = keys[1:] {
		e := s.byKey[keys[0]]
		if e == nil || found[e.Key] {
			continue
		}
		found[e.Key] = true
		for _, name := range word.FindAllString(e.Written(), -1) {
			for _, table := range tables {
				keys = append(keys, table+"."+name)
			}
		}
	}
	return found
}

// kinds has the Kind of a finding about each table that is no promise.
var kinds = map[string]string{
	lang.ConstantTable: "number", lang.TypeTable: "type", lang.StateTable: "variable", lang.TruthTable: "variable",
	lang.EffectTable: "variable", lang.EventTable: "event", lang.CallTable: "call", lang.GateTable: "gate",
	lang.HandlerTable: "step", lang.WatchTable: "step", lang.WaiverTable: "waiver", lang.ExcusedTable: "excuse",
}

// finding returns one that points at the key in the candidate, or else in the base.
func (c *Comparison) finding(key, format string, args ...any) report.Finding {
	f := report.Finding{Kind: kinds[tableOf(key)], Subject: key, Message: fmt.Sprintf(format, args...)}
	if isSetting(key) {
		f.Kind = "number"
	} else if f.Kind == "" {
		f.Kind = "invariant"
	}
	for _, e := range []*lang.Entry{c.old.byKey[key], c.new.byKey[key]} {
		if e != nil {
			f = at(f, e.At)
		}
	}
	return f
}

// at moves a finding, unless the span is of nothing that stands in a file.
func at(f report.Finding, span model.Span) report.Finding {
	if span.File != "" {
		f.At = &span
	}
	return f
}
