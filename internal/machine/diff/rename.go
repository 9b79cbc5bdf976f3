package diff

import (
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/machine/meaning"
)

// followRenames gives the base's variables the candidate's names, if that brings the two
// closer. It pairs those that only one has in their order, where they are declared alike.
// A wrong pairing can only add differences, since the renamed base is checked to mean
// what the base does.
func (c *Comparison) followRenames() {
	names := map[string]string{}
	added := onlyIn(c.new.Machine, c.old.Machine)
	var pairs [][2]*lang.Variable
	for _, old := range onlyIn(c.old.Machine, c.new.Machine) {
		typeOf := func(s side, v *lang.Variable) meaning.Sum {
			return s.form.Parts[meaning.Part{Key: v.Key(), Field: "type"}]
		}
		if i := slices.IndexFunc(added, func(v *lang.Variable) bool { return v.Table == old.Table && typeOf(c.new, v) == typeOf(c.old, old) }); i >= 0 {
			names[old.Name], pairs = added[i].Name, append(pairs, [2]*lang.Variable{old, added[i]})
			added = slices.Delete(added, i, i+1)
		}
	}
	if len(pairs) == 0 {
		return
	}
	entries := slices.Clone(c.old.Entries)
	for i, e := range entries {
		if table, name := e.Split(); slices.Contains(variableTables, table) && names[name] != "" {
			entries[i].Key = table + "." + names[name]
		}
		if e.Key != lang.NameKey && !isSetting(e.Key) {
			entries[i].Value = respelt(e.Value, names)
		}
	}
	renamed, valid := c.old.with(entries)
	if !valid || renamed.form.Whole != (meaning.Options{Names: names}).Of(c.old.Machine).Whole {
		return
	}
	// The pairs' own declarations do not count as evidence.
	before, after := len(differing(c.old.form, c.new.form))-2*len(pairs), len(differing(renamed.form, c.new.form))
	if after > 0 && after >= before {
		return
	}
	c.old = renamed
	for _, pair := range pairs {
		c.renames = append(c.renames, c.finding(pair[1].Key(), "%s is renamed to %s.", pair[0].Key(), pair[1].Name))
	}
}

func variablesByName(m *lang.Machine) map[string]*lang.Variable {
	byName := map[string]*lang.Variable{}
	for _, v := range m.Variables {
		byName[v.Name] = v
	}
	return byName
}

// onlyIn returns m's variables whose names the other machine lacks.
func onlyIn(m, other *lang.Machine) []*lang.Variable {
	known := variablesByName(other)
	return slices.DeleteFunc(slices.Clone(m.Variables), func(v *lang.Variable) bool { return known[v.Name] != nil })
}

// beforeHandler matches the start of a step up to the name of a handler, which may be a variable's too.
var beforeHandler = regexp.MustCompile(`^\s*(run|switch_to)\s+$`)

// respelt returns v with other words in the place of some.
func respelt(v lang.Value, words map[string]string) lang.Value {
	text := v.Text.String()
	for _, match := range slices.Backward(word.FindAllStringIndex(text, -1)) {
		if with := words[text[match[0]:match[1]]]; with != "" && !beforeHandler.MatchString(text[:match[0]]) {
			from := utf8.RuneCountInString(text[:match[0]])
			to := from + match[1] - match[0]
			v.Text = v.Text.Replace(from, to, tomldoc.Placed(with, v.Text.Slice(from, to).Span()))
		}
	}
	v.Items = slices.Clone(v.Items)
	for i, item := range v.Items {
		v.Items[i] = respelt(item, words)
	}
	return v
}
