package lang

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
)

// MachineFiles is [Vocabulary.Files] for machines, of which none is built in.
func MachineFiles(read func(path string) (string, error)) Opener {
	return files(func() []Builtin { return nil }, read)
}

// LoadMachine parses the named file and each that it extends. The error is for one that
// cannot be read to its end. [CheckMachine] reports all other mistakes.
func LoadMachine(name string, open Opener) (Chain, error) {
	return loader{
		noun: "machine", open: open, parse: parseMachine, extend: func(base, c Chain) Chain { return merge(base, c, true) },
		nameAParent: "give the path of the file that this one adds to", endACycle: "remove extends from one of them",
	}.first(name)
}

const inheritedWord = "inherited"

var inheritedName = regexp.MustCompile(`\b` + inheritedWord + `\b`)

// merge merges c into base. If it splices, it puts what an entry replaces in the place of the
// word inherited. Where it replaces nothing, the word stays for the checker to report.
func merge(base, c Chain, splices bool) Chain {
	old := make(map[string]Entry, len(base.Entries))
	for _, e := range base.Entries {
		old[e.Key] = e
	}
	for i, e := range c.Entries {
		if replaced, found := old[e.Key]; found {
			if table, _ := e.Split(); splices {
				c.Entries[i].Value = inherit(table, "", e.Value, replaced.Value)
			}
			c.replaced = append(c.replaced, replaced)
		}
	}
	c.Entries = Merge(base.Entries, c.Entries)
	c.mistakes, c.replaced = append(c.mistakes, base.mistakes...), append(c.replaced, base.replaced...)
	return c
}

// inherit returns v, which is a whole entry if key is "", with old spliced in.
func inherit(table, key string, v, old Value) Value {
	isPromise := slices.Contains(machineTable(table).Keys, "holds")
	switch {
	case key == "" && v.Kind == tomldoc.Table:
		v.Items = slices.Clone(v.Items)
		for i, k := range v.Keys {
			part, _ := old.Get(k.String())
			if k.String() == "holds" && old.Kind != tomldoc.Table {
				part = old
			} else if k.String() == "may" && part.Kind == tomldoc.Other {
				part, _ = old.Get("must")
			}
			v.Items[i] = inherit(table, k.String(), v.Items[i], part)
		}
	case key == "do", key == "delivered", table == HandlerTable, table == WatchTable:
		var items []Value
		for _, item := range v.Items {
			// Past the limit, which the checker reports, the list need not grow.
			if strings.TrimSpace(item.Text.String()) != inheritedWord {
				items = append(items, item)
			} else if len(items) <= MaxEventSteps {
				items = append(items, old.Items...)
			}
		}
		v.Items = items
	case key == "when" && old.Kind == tomldoc.Other:
		v.Text = splice(v.Text, tomldoc.Placed("true", v.At))
	case key == "when", key == "holds", key == "from", key == "to", key == "must", key == "may", key == "" && (isPromise || table == GateTable):
		if holds, found := old.Get("holds"); found {
			old = holds
		}
		if text, ok := expressionText(old); ok {
			v.Text = splice(v.Text, text)
		}
	}
	return v
}

// splice puts old, in brackets, in the place of each inherited in text.
func splice(text, old Text) Text {
	for _, match := range slices.Backward(inheritedName.FindAllStringIndex(text.String(), -1)) {
		if text.Len() > syntax.MaxLength {
			break // the parser refuses it
		}
		from := utf8.RuneCountInString(text.String()[:match[0]])
		to := from + len(inheritedWord)
		text = text.Replace(from, to, tomldoc.Placed("()", text.Slice(from, to).Span()).Replace(1, 1, old))
	}
	return text
}

// expressionText returns a value as an expression. A number, true and false need no quotes.
func expressionText(v Value) (Text, bool) {
	switch v.Kind {
	case tomldoc.Bool:
		return tomldoc.Placed(written(v), v.At), true
	case tomldoc.Number:
		return tomldoc.Placed(strconv.FormatFloat(v.Number, 'f', -1, 64), v.At), true
	}
	return v.Text, v.Kind == tomldoc.String
}
