package diff

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/machine/meaning"
	"github.com/latebrake-tools/modelcheck/internal/values/align"
	"github.com/latebrake-tools/modelcheck/report"
)

// A Patch is a change as it was written, cut into edits that can be made one without
// another: an entry, one of its keys, or one step.
//
// A constant, type, variable, gate or helper handler that only one of the files has is
// no edit. It does nothing until an edit refers to it.
type Patch struct {
	Edits []report.Finding

	c *Comparison
	// byMeaning leaves out what means the same, and lists new definitions. Such a patch
	// is for reading, and cannot be applied.
	byMeaning   bool
	entries     []mix[*lang.Entry]
	definitions []lang.Entry // that only one file has
	reorder     int          // the edit that puts the watch lists in another order
}

// A mix returns a piece of the file under the chosen edits.
type mix[T any] func(chosen []int) T

// either returns the piece that one edit replaces.
func either[T any](edit int, old, new T) mix[T] {
	return func(chosen []int) T {
		if slices.Contains(chosen, edit) {
			return new
		}
		return old
	}
}

const (
	noEdit    = -1
	orderKind = "order"
)

// Patch cuts the change into its edits.
func (c *Comparison) Patch() *Patch { return c.cut(false) }

// identity is the same for two entries of which one replaces the other.
func identity(e lang.Entry) string {
	if table, name := e.Split(); slices.Contains(valueTables, table) {
		return "value." + name
	}
	return e.Key
}

func (c *Comparison) cut(byMeaning bool) *Patch {
	p := &Patch{c: c, byMeaning: byMeaning, reorder: noEdit}
	olds, news := map[string]*lang.Entry{}, map[string]bool{}
	for i, e := range c.old.Entries {
		olds[identity(e)] = &c.old.Entries[i]
	}
	for i, e := range c.new.Entries {
		news[identity(e)] = true
		p.entry(olds[identity(e)], &c.new.Entries[i])
	}
	for i, e := range c.old.Entries {
		if !news[identity(e)] {
			p.entry(&c.old.Entries[i], nil)
		}
	}
	if moved := c.movedWatches(); moved != nil && (!byMeaning || c.old.form.Watch != c.new.form.Watch) {
		f := c.finding(moved[0], "%s %s at another place among the watch lists.", english.WordSeries(moved, "and"), english.PluralWord(len(moved), "runs", "run"))
		f.Kind = orderKind
		p.reorder = p.add(f)
	}
	return p
}

// movedWatches returns the key of each watch list of both files that has got ahead of another.
func (c *Comparison) movedWatches() (keys []string) {
	places := map[string]int{}
	for i, w := range c.old.Machine.Watches {
		places[w.Key] = i
	}
	earliest := len(places) // in the base, of those that now come later
	for _, w := range slices.Backward(c.new.Machine.Watches) {
		if place, shared := places[w.Key]; shared && place > earliest {
			keys = append(keys, w.Key)
		} else if shared {
			earliest = place
		}
	}
	slices.Reverse(keys)
	return keys
}

func (p *Patch) add(edit report.Finding) int {
	p.Edits = append(p.Edits, edit)
	return len(p.Edits) - 1
}

// same reports whether a part of both files can be left alone.
func (p *Patch) same(old, new *lang.Value, oldPart, newPart meaning.Part) bool {
	if old != nil && new != nil && written(*old) == written(*new) {
		return true
	}
	sum, known := p.c.old.form.Parts[oldPart]
	return p.byMeaning && known && sum == p.c.new.form.Parts[newPart]
}

func written(v lang.Value) string { return lang.Entry{Value: v}.Written() }

// isDefinition reports whether an entry does nothing unless another refers to it.
func (c *Comparison) isDefinition(e *lang.Entry) bool {
	table, name := e.Split()
	if table != lang.HandlerTable {
		return slices.Contains(readBySpec, table)
	}
	call, isResult := strings.CutSuffix(name, lang.ResultSuffix)
	return !slices.ContainsFunc([]side{c.old, c.new}, func(s side) bool {
		return s.byKey[lang.EventTable+"."+name] != nil || isResult && s.byKey[lang.CallTable+"."+call] != nil ||
			s.Machine.Host != nil && slices.ContainsFunc(s.Machine.Host.Handlers, func(h *lang.Procedure) bool { return h != nil && h.Name == name })
	})
}

// entry adds the edits from old to new, of which one may be nil.
func (p *Patch) entry(old, new *lang.Entry) {
	e, edit := cmp.Or(new, old), noEdit
	table, part := tableOf(e.Key), meaning.Part{Key: e.Key}
	switch oneSided := old == nil || new == nil; {
	case table == lang.NameKey, table == lang.WaiverTable:
		old = new
	case oneSided && p.c.isDefinition(e) && !p.byMeaning:
		p.definitions = append(p.definitions, *e)
		return
	case oneSided && p.c.isDefinition(e) && !slices.Contains(variableTables, table) && (new == nil || p.c.wasRenamed(e.Key)):
	case old == nil:
		edit = p.add(p.c.finding(e.Key, "%s is added%s.", e.Key, summary(e)))
	case new == nil:
		edit = p.add(p.c.finding(e.Key, "%s is removed%s.", e.Key, summary(e)))
	case old.Key != new.Key:
		edit = p.add(p.c.finding(e.Key, "%s becomes %s%s.", old.Key, e.Key, summary(e)))
	case p.same(&old.Value, &new.Value, part, part):
	default:
		value := p.inner(old.Value, new.Value, part)
		p.entries = append(p.entries, func(chosen []int) *lang.Entry { return &lang.Entry{Key: e.Key, At: e.At, Value: *value(chosen)} })
		return
	}
	p.entries = append(p.entries, either(edit, old, new))
}

// summary returns an entry's value to follow its key, unless that is a table with no keys.
func summary(e *lang.Entry) string {
	if e.Value.Kind == tomldoc.Table && len(e.Value.Keys) == 0 {
		return ""
	}
	return ": " + e.Written()
}

// wasRenamed reports whether a new definition means what one that is gone did.
func (c *Comparison) wasRenamed(key string) bool {
	sum := c.new.form.Parts[meaning.Part{Key: key}]
	return slices.ContainsFunc(c.old.Entries, func(e lang.Entry) bool {
		return c.new.byKey[e.Key] == nil && c.old.form.Parts[meaning.Part{Key: e.Key}] == sum
	})
}

// inner cuts an entry that both files have.
func (p *Patch) inner(old, new lang.Value, part meaning.Part) mix[*lang.Value] {
	table := tableOf(part.Key)
	keys := keysOf(table)
	if keys == nil || table == lang.TypeTable {
		return p.value(&old, &new, part)
	}
	field := func(v lang.Value, key string) *lang.Value {
		if v.Kind != tomldoc.Table && key == keys[0] { // the short form
			return &v
		} else if item, stated := v.Get(key); stated {
			return &item
		}
		return nil
	}
	values := make([]mix[*lang.Value], len(keys))
	for i, key := range keys {
		part.Field = key
		if values[i] = either(noEdit, field(new, key), nil); key != "means" && key != "actor" {
			values[i] = p.value(field(old, key), field(new, key), part)
		}
	}
	return func(chosen []int) *lang.Value {
		mixed := &lang.Value{Kind: tomldoc.Table, At: new.At}
		for i, key := range keys {
			if v := values[i](chosen); v != nil {
				mixed.Keys, mixed.Items = append(mixed.Keys, tomldoc.Placed(key, v.At)), append(mixed.Items, *v)
			}
		}
		return mixed
	}
}

// nameOf returns "events.frame.do". Most promises are written with no key.
func nameOf(part meaning.Part) string {
	if part.Field == "" || part.Field == "holds" {
		return part.Key
	}
	return part.Key + "." + part.Field
}

// value cuts one value, which a file may lack.
func (p *Patch) value(old, new *lang.Value, part meaning.Part) mix[*lang.Value] {
	table, name := tableOf(part.Key), nameOf(part)
	var f report.Finding
	switch {
	case old == nil && new == nil, p.same(old, new, part, part):
		return either(noEdit, old, new)
	case (table == lang.HandlerTable || table == lang.WatchTable || part.Field == "do" || part.Field == "delivered") &&
		// Half of a refactoring can break anything, so it stays one edit.
		p.c.old.form.Parts[part] != p.c.new.form.Parts[part]:
		return p.steps(cmp.Or(old, &lang.Value{}).Items, cmp.Or(new, &lang.Value{}).Items, part)
	case old == nil:
		f = at(p.c.finding(part.Key, "%s = %s is added.", name, written(*new)), new.At)
	case new == nil:
		f = p.c.finding(part.Key, "%s = %s is removed.", name, written(*old))
	default:
		f = at(p.c.finding(part.Key, "%s is %s in place of %s.", name, written(*new), written(*old)), new.At)
	}
	return either(p.add(f), old, new)
}

// head matches what two steps share if one is likely an edit of the other.
var head = regexp.MustCompile(`require\b|(?:(?:run|switch_to|set|clear)\s+)?((?:(?:call|new_tag)\s+)?\w+)`)

func heads(steps []lang.Value) []string {
	all := make([]string, len(steps))
	for i, step := range steps {
		if match := head.FindStringSubmatch(step.Text.String()); match != nil {
			all[i] = match[1]
		}
	}
	return all
}

// steps cuts a list of steps.
func (p *Patch) steps(old, new []lang.Value, part meaning.Part) mix[*lang.Value] {
	same := func(i, j int) bool {
		oldPart, newPart := part, part
		oldPart.Item, newPart.Item = i+1, j+1
		return p.same(&old[i], &new[j], oldPart, newPart)
	}
	oldHeads, newHeads := heads(old), heads(new)
	slots := align.Lists(len(old), len(new), func(i, j int) (bool, bool) {
		isSame := same(i, j)
		return isSame || oldHeads[i] == newHeads[j], isSame
	})
	edits := slices.Repeat([]int{noEdit}, len(slots))
	for i, s := range slots {
		var what string
		switch {
		case s.New == align.Absent && s.Other == align.Absent:
			what = "drops " + written(old[s.Old])
		case s.New == align.Absent:
			continue // its other slot speaks for it
		case s.Old == align.Absent && s.Other == align.Absent:
			what = "adds " + written(new[s.New]) + " " + place(new, s.New)
		case s.Old == align.Absent:
			from := slots[s.Other].Old
			what, edits[s.Other] = "moves "+written(old[from])+" to stand "+place(new, s.New), len(p.Edits)
			if !same(from, s.New) {
				what += ", as " + written(new[s.New])
			}
		case same(s.Old, s.New):
			continue
		default:
			what = "has " + written(new[s.New]) + " in place of " + written(old[s.Old])
		}
		f := p.c.finding(part.Key, "%s %s.", nameOf(part), what)
		if f.Kind = "step"; s.New != align.Absent {
			f = at(f, new[s.New].Text.Span())
		}
		edits[i] = p.add(f)
	}
	return func(chosen []int) *lang.Value {
		mixed := &lang.Value{Kind: tomldoc.List}
		for i, s := range slots {
			from, index := old, s.Old
			if slices.Contains(chosen, edits[i]) {
				from, index = new, s.New
			}
			if index != align.Absent {
				mixed.Items = append(mixed.Items, from[index])
			}
		}
		return mixed
	}
}

func place(steps []lang.Value, i int) string {
	if i == 0 {
		return "first"
	}
	return "after " + written(steps[i-1])
}

// Apply returns the base with only the chosen edits, given as indexes into p.Edits. The
// mixture may be no valid machine.
func (p *Patch) Apply(chosen []int) []lang.Entry {
	if len(chosen) == len(p.Edits) {
		return p.c.new.Entries
	}
	mixed := side{byKey: map[string]*lang.Entry{}}
	var keys []string
	for _, entry := range p.entries {
		if e := entry(chosen); e != nil {
			mixed.byKey[e.Key], keys = e, append(keys, e.Key)
		}
	}
	for i, e := range p.definitions {
		mixed.byKey[e.Key] = &p.definitions[i]
	}
	used := mixed.mentioned(keys, readByDesign)
	// Order matters among watch lists, and where a start reads another variable.
	order := slices.Concat(p.c.old.Entries, p.c.new.Entries)
	if slices.Contains(chosen, p.reorder) {
		order = slices.Concat(p.c.new.Entries, p.c.old.Entries)
	}
	var entries []lang.Entry
	for _, e := range order {
		if used[e.Key] {
			entries, used[e.Key] = append(entries, *mixed.byKey[e.Key]), false
		}
	}
	return entries
}
