package policy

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
	description string
	extends     *Text
	entries     []Entry
}

var topKeys = []string{"format", "description", "extends", LatchTable}

// freeTables gives the kind of value in each table whose keys a policy chooses.
var freeTables = map[string]tomldoc.Kind{
	GateTable: tomldoc.String, HandlerTable: tomldoc.List, InvariantTable: tomldoc.String, WaiverTable: tomldoc.String,
}

func parse(src Source) (file, error) {
	entries, err := tomldoc.Parse(src.Name, src.Text)
	if err != nil {
		return file{}, cmp.Or(crowdedTable(entries), err)
	}
	// A newer format explains whatever else is wrong, so it comes first.
	for _, e := range entries {
		if len(e.Path) == 1 && e.Path[0].String() == "format" && (e.Value.Kind != tomldoc.Number || e.Value.Number != Format) {
			return file{}, tomldoc.ErrorAt(e.Value.At, "this modelcheck reads policy format %d: write format = %[1]d, or upgrade modelcheck for a newer one", Format)
		}
	}
	var f file
	var faults faultList
	for _, e := range entries {
		if faults.full() {
			break
		}
		if len(e.Path) == 1 {
			faults.add(f.top(e))
		} else {
			faults.add(f.inTable(e))
		}
	}
	return f, faults.err()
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
		return wantKind(name, v, tomldoc.String)
	case name == "extends":
		f.extends = &v.Text
		return wantKind(name, v, tomldoc.String)
	case name == LatchTable:
		return f.latches(v)
	case slices.Contains(tables(), name):
		return wantKind(name, v, tomldoc.Table)
	case v.Kind == tomldoc.Table:
		return unknownTable(key)
	default:
		return misplaced(key, "", append(tables(), topKeys...))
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
	if !slices.Contains(tables(), table) {
		return unknownTable(e.Path[0])
	}
	if len(e.Path) > 2 {
		return tomldoc.ErrorAt(name.Span(), "[%s] holds no tables: a key with a dot in it needs quotes around it", table)
	}
	key := table + "." + name.String()
	f.entries = append(f.entries, Entry{key, name.Span(), v})
	if kind, free := freeTables[table]; free {
		return checkFree(table, name, v, kind)
	}
	if key == checksKey {
		return errors.Join(wantTexts(name.String(), v), listedOnce(v))
	}
	if setting, ok := findSetting(key); ok {
		return setting.check(v)
	}
	return misplaced(name, table, keysOf(table))
}

func checkFree(table string, name Text, v Value, kind tomldoc.Kind) error {
	if slices.Contains(topKeys, name.String()) {
		return misplaced(name, table, nil)
	}
	switch table {
	case HandlerTable:
		return errors.Join(wantName("handler", name, identifier), wantTexts(name.String(), v))
	case GateTable:
		if v.Kind == tomldoc.Bool {
			return tomldoc.ErrorAt(v.At, "a gate is an expression in quotes: write %s = \"%t\"", name, v.Bool)
		}
		return errors.Join(wantName("gate", name, identifier), wantKind(name.String(), v, kind))
	case InvariantTable:
		return errors.Join(wantName("invariant", name, propertyName), wantKind(name.String(), v, kind))
	}
	if v.Kind == kind && strings.TrimSpace(v.Text.String()) == "" {
		return tomldoc.ErrorAt(v.At, "a waiver needs a reason: say why the game does not promise what this mutant changes")
	}
	return wantKind(name.String(), v, kind)
}

func unknownTable(name Text) error {
	return tomldoc.ErrorAt(name.Span(), "unknown table [%s]; %s", name, suggest.Hint(name.String(), tables()))
}

// misplaced reports a key that its table does not have, and where it belongs.
func misplaced(key Text, table string, valid []string) error {
	name, where := key.String(), ""
	if table != "" {
		where = " in [" + table + "]"
	}
	if slices.Contains(topKeys, name) {
		return tomldoc.ErrorAt(key.Span(), "%s does not belong%s: move it above the first table", name, where)
	}
	for _, home := range tables() {
		if slices.Contains(keysOf(home), name) {
			return tomldoc.ErrorAt(key.Span(), "unknown key %q%s; it belongs under [%s]", name, where, home)
		}
	}
	return tomldoc.ErrorAt(key.Span(), "unknown key %q%s; %s", name, where, suggest.Hint(name, valid))
}

// A nameRule is the form that one kind of name must have.
type nameRule struct {
	form  *regexp.Regexp
	words string
}

var (
	identifier = nameRule{regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,63}$`), "up to 64 letters, digits and _, with no digit first"}
	// An invariant's name becomes a file name.
	propertyName = nameRule{regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_-]{0,63}$`), "up to 64 letters, digits, - and _"}
)

func wantName(what string, name Text, rule nameRule) error {
	if !rule.form.MatchString(name.String()) {
		return tomldoc.ErrorAt(name.Span(), "%q cannot name this %s: use %s", name, what, rule.words)
	}
	return nil
}

func wantTexts(name string, list Value) error {
	if list.Kind == tomldoc.String {
		return tomldoc.ErrorAt(list.At, "%s must be a list: write [%q]", name, list.Text)
	}
	for _, item := range list.Items {
		if err := wantKind("each item of "+name, item, tomldoc.String); err != nil {
			return err
		}
	}
	return wantKind(name, list, tomldoc.List)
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

func tables() []string {
	var names []string
	for _, s := range settings {
		if table, _, _ := strings.Cut(s.Key, "."); !slices.Contains(names, table) {
			names = append(names, table)
		}
	}
	return append(names, GateTable, HandlerTable, InvariantTable, WaiverTable)
}

// keysOf returns the fixed keys of a table.
func keysOf(table string) []string {
	var names []string
	for _, key := range append(namesOf(settings, func(s Setting) string { return s.Key }), checksKey) {
		if name, ok := strings.CutPrefix(key, table+"."); ok {
			names = append(names, name)
		}
	}
	switch table {
	case GateTable:
		return termNames(outputs[:])
	case HandlerTable:
		return termNames(events[:])
	}
	return names
}

func findSetting(key string) (Setting, bool) {
	i := slices.IndexFunc(settings, func(s Setting) bool { return s.Key == key })
	if i < 0 {
		return Setting{}, false
	}
	return settings[i], true
}

// A faultList gathers the first few distinct errors, so that one run shows
// several slips without burying the first.
type faultList []error

const maxFaults = 10

func (l *faultList) add(err error) {
	if err != nil && !l.full() && !slices.ContainsFunc(*l, func(e error) bool { return e.Error() == err.Error() }) {
		*l = append(*l, err)
	}
}

// full reports that further errors would be dropped, so their hints need not be worked out.
func (l faultList) full() bool { return len(l) == maxFaults }

func (l faultList) err() error { return errors.Join(l...) }
