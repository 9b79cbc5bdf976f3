package lang

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/model"
)

// A file is one parsed source, with each key known and each value of the right type.
type file struct {
	*Vocabulary
	format      int
	description string
	extends     *Text
	entries     []Entry
}

var topKeys = []string{"format", "description", "extends", LatchTable}

// freeTables gives the kind of value in each table whose keys a policy chooses.
var freeTables = map[string]tomldoc.Kind{
	GateTable: tomldoc.String, HandlerTable: tomldoc.List, InvariantTable: tomldoc.String, WaiverTable: tomldoc.String,
}

func (v *Vocabulary) parse(src Source) (file, error) {
	entries, err := tomldoc.Parse(src.Name, src.Text)
	if err != nil {
		return file{}, cmp.Or(crowdedTable(entries), err)
	}
	// A newer format explains whatever else is wrong, so it comes first.
	f := file{Vocabulary: v}
	if f.format, err = statedFormat(entries); err != nil {
		return f, err
	}
	if f.format == MachineFormat {
		err = f.readFormat2(entries)
		return f, err
	}
	var problems errorList
	for _, e := range entries {
		if problems.full() {
			break
		}
		if len(e.Path) == 1 {
			problems.add(f.top(e))
		} else {
			problems.add(f.inTable(e))
		}
	}
	return f, problems.err()
}

// crowdedTable returns the error for the first entry that is one too many for its table.
func crowdedTable(entries []tomldoc.Entry) error {
	counts := map[string]int{}
	for _, e := range entries {
		table := e.Path[0].String()
		if _, free := freeTables[table]; !free || len(e.Path) != 2 {
			continue
		}
		counts[table]++
		if counts[table] > MaxDefinitions {
			return tooMany(e.Path[1].Span(), MaxDefinitions, table)
		}
	}
	return nil
}

func tooMany(at model.Span, most int, table string) error {
	return tomldoc.ErrorAt(at, "a policy can have up to %d entries in %s, counting those that it extends", most, table)
}

func (f *file) top(e tomldoc.Entry) error {
	key, v := e.Path[0], e.Value
	switch name := key.String(); {
	case name == "format":
	case name == "description":
		f.description = v.Text.String()
		return WantKind(name, v, tomldoc.String)
	case name == "extends":
		f.extends = &v.Text
		return WantKind(name, v, tomldoc.String)
	case name == LatchTable:
		return f.latches(v)
	case slices.Contains(f.tables(), name):
		return WantKind(name, v, tomldoc.Table)
	case v.Kind == tomldoc.Table:
		return f.unknownTable(key)
	default:
		return f.misplaced(key, "", append(f.tables(), topKeys...))
	}
	return nil
}

func (f *file) latches(list Value) error {
	if err := wantTexts(LatchTable, list); err != nil {
		return err
	}
	for _, item := range list.Items {
		if err := wantName("latch", item.Text, identifier); err != nil {
			return err
		}
		f.entries = append(f.entries, Entry{LatchTable + "." + item.Text.String(), item.Text.Span(), item})
	}
	return listedOnce(list)
}

func (f *file) inTable(e tomldoc.Entry) error {
	table, name, v := e.Path[0].String(), e.Path[1], e.Value
	if !slices.Contains(f.tables(), table) {
		return f.unknownTable(e.Path[0])
	}
	if len(e.Path) == 3 && table == InvariantTable && slices.Contains(promiseKeys, e.Path[2].String()) {
		return tomldoc.ErrorAt(e.Path[2].Span(), "%s belongs to format %d: write format = %[2]d on the first line", e.Path[2], MachineFormat)
	}
	if len(e.Path) > 2 {
		return tomldoc.ErrorAt(name.Span(), "[%s] holds no tables: a key with a dot in it needs quotes around it", table)
	}
	key := table + "." + name.String()
	f.entries = append(f.entries, Entry{key, name.Span(), v})
	if kind, free := freeTables[table]; free {
		return f.checkFree(table, name, v, kind)
	}
	i := slices.IndexFunc(f.Settings, func(s Setting) bool { return s.Key == key })
	switch {
	case i < 0:
		return f.misplaced(name, table, f.KeysOf(table))
	case f.Settings[i].Choices != nil:
		return errors.Join(wantTexts(name.String(), v), listedOnce(v))
	}
	return f.Settings[i].Check(v)
}

func (f *file) checkFree(table string, name Text, v Value, kind tomldoc.Kind) error {
	if slices.Contains(topKeys, name.String()) {
		return f.misplaced(name, table, nil)
	}
	switch table {
	case HandlerTable:
		return errors.Join(wantName("handler", name, identifier), wantTexts(name.String(), v))
	case GateTable:
		if v.Kind == tomldoc.Bool {
			return tomldoc.ErrorAt(v.At, "a gate is an expression in quotes: write %s = \"%t\"", name, v.Bool)
		}
		return errors.Join(wantName("gate", name, identifier), WantKind(name.String(), v, kind))
	case InvariantTable:
		return errors.Join(wantName("invariant", name, propertyName), WantKind(name.String(), v, kind))
	}
	if v.Kind == kind && strings.TrimSpace(v.Text.String()) == "" {
		return tomldoc.ErrorAt(v.At, "a waiver needs a reason: say why the game does not promise what this mutant changes")
	}
	return WantKind(name.String(), v, kind)
}

func (f *file) unknownTable(name Text) error {
	if machineTable(name.String()).Name != unknownTable {
		return tomldoc.ErrorAt(name.Span(), "[%s] belongs to format %d: write format = %[2]d on the first line", name, MachineFormat)
	}
	return tomldoc.ErrorAt(name.Span(), "unknown table [%s]; %s", name, suggest.Hint(name.String(), f.tables()))
}

// misplaced reports a key that its table does not have, and where it belongs.
func (f *file) misplaced(key Text, table string, valid []string) error {
	name, where := key.String(), ""
	if table != "" {
		where = " in [" + table + "]"
	}
	if slices.Contains(topKeys, name) {
		return tomldoc.ErrorAt(key.Span(), "%s does not belong%s: move it above the first table", name, where)
	}
	if name == NameKey && table == "" {
		return tomldoc.ErrorAt(key.Span(), "a machine cannot extend a policy: remove this line to add to the policy, or remove extends")
	}
	for _, home := range f.tables() {
		if slices.Contains(f.KeysOf(home), name) {
			return tomldoc.ErrorAt(key.Span(), "unknown key %q%s; it belongs under [%s]", name, where, home)
		}
	}
	return tomldoc.ErrorAt(key.Span(), "unknown key %q%s; %s", name, where, suggest.ListOr(name, valid, "`modelcheck list settings` names the keys"))
}

// A nameRule is the form that one kind of name must have.
type nameRule struct {
	form  *regexp.Regexp
	words string
}

var (
	identifier = nameRule{regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`), "up to 64 letters, digits and _, with no digit first"}
	// An invariant's name becomes a file name.
	propertyName = nameRule{regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_-]*$`), "up to 64 letters, digits, - and _"}
)

func wantName(what string, name Text, rule nameRule) error {
	if name.Len() > 64 || !rule.form.MatchString(name.String()) {
		return tomldoc.ErrorAt(name.Span(), "%q cannot name this %s: use %s", name, what, rule.words)
	}
	return nil
}

func wantTexts(name string, list Value) error {
	if list.Kind == tomldoc.String {
		return tomldoc.ErrorAt(list.At, "%s must be a list: write [%q]", name, list.Text)
	}
	for _, item := range list.Items {
		if err := WantKind("each item of "+name, item, tomldoc.String); err != nil {
			return err
		}
	}
	return WantKind(name, list, tomldoc.List)
}

func listedOnce(list Value) error {
	seen := map[string]bool{}
	for _, item := range list.Items {
		if seen[item.Text.String()] {
			return tomldoc.ErrorAt(item.At, "%q is listed twice: keep one", item.Text)
		}
		seen[item.Text.String()] = true
	}
	return nil
}

func (v *Vocabulary) tables() []string {
	var tables []string
	for _, s := range v.Settings {
		if table, _, _ := strings.Cut(s.Key, "."); !slices.Contains(tables, table) {
			tables = append(tables, table)
		}
	}
	return append(tables, GateTable, HandlerTable, InvariantTable, WaiverTable)
}

// KeysOf returns the fixed keys of a table.
func (v *Vocabulary) KeysOf(table string) []string {
	switch table {
	case GateTable:
		return mapped(v.Outputs, func(o Output) string { return o.Name })
	case HandlerTable:
		return slices.Clone(v.Events)
	}
	var keys []string
	for _, s := range v.Settings {
		if name, ok := strings.CutPrefix(s.Key, table+"."); ok {
			keys = append(keys, name)
		}
	}
	return keys
}

// WantKind returns an error unless v, the value of the named key, is of the given kind.
func WantKind(name string, v Value, kind tomldoc.Kind) error {
	switch {
	case v.Kind == kind:
		return nil
	case v.Kind == tomldoc.String && kind != tomldoc.List:
		return tomldoc.ErrorAt(v.At, "%s must be %s, without quotes", name, kind)
	}
	return tomldoc.ErrorAt(v.At, "%s must be %s, not %s", name, kind, v.Kind)
}
