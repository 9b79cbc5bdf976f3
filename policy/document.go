package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
)

type (
	// A Value is a TOML value with its position.
	Value = tomldoc.Value
	// Text is a string that knows where each of its characters stood.
	Text = tomldoc.Text
	// A Source is the text of one policy file: its Name, whether it is Builtin, and its Text.
	Source = lang.Source
	// An Entry is one Key of a [Document], such as "gates.motor", with the position At
	// which it stands and its Value. A file replaces whole entries of the one that it
	// extends. Each latch is an entry of its own, such as "latches.focus".
	Entry = lang.Entry
	// A Dialect has the newest Format that a policy's files state, or 0 for format 1, and the
	// names that its Older files took for themselves.
	Dialect = lang.Dialect
)

// A Document is a policy file merged with all that it extends. Its methods
// return edited copies.
type Document struct {
	Name        string // the path or built-in name that was asked for
	Description string
	Sources     []Source // the file, then each that it extends
	Overrides   []string // the key=value pairs given to [Document.Assuming]
	Entries     []Entry
	Dialect     Dialect
}

// The tables that describe the check, and not the game.
const (
	AssumeTable  = "assume"
	PromiseTable = "promises"
)

// The tables whose keys a policy chooses.
const (
	LatchTable     = lang.LatchTable
	GateTable      = lang.GateTable
	HandlerTable   = lang.HandlerTable
	InvariantTable = lang.InvariantTable
	WaiverTable    = lang.WaiverTable
)

// Find returns the entry with the given key.
func (d Document) Find(key string) (Entry, bool) { return lang.Find(d.Entries, key) }

// With returns d with each of entries added, or in the place of the one with its key.
func (d Document) With(entries ...Entry) Document {
	d.Entries = lang.Merge(d.Entries, entries)
	return d
}

// Without returns d without the entry that has the given key.
func (d Document) Without(key string) Document {
	d.Entries = slices.DeleteFunc(slices.Clone(d.Entries), func(e Entry) bool { return e.Key == key })
	return d
}

// Assuming returns d with keys of its [assume] and [constants] tables replaced. Each pair is
// key=value, such as "pawns=3". A name that both tables have is the assumption, unless it
// is written as "constants.NAME".
func (d Document) Assuming(pairs ...string) (Document, error) {
	for _, pair := range pairs {
		e, err := d.override(pair)
		if err != nil {
			return d, fmt.Errorf("--assume %s: %w", pair, err)
		}
		d = d.With(e)
		d.Overrides = append(slices.Clip(d.Overrides), pair)
	}
	return d, nil
}

func (d Document) override(pair string) (Entry, error) {
	name, text, ok := strings.Cut(pair, "=")
	if !ok {
		return Entry{}, fmt.Errorf("write key=value, such as pawns=3 or late_recovery=true")
	}
	name, text = strings.TrimPrefix(strings.TrimSpace(name), "assume."), strings.TrimSpace(text)
	i := slices.IndexFunc(settings, func(s Setting) bool { return s.Key == "assume."+name })
	if i < 0 {
		return d.constant(name, text)
	}
	setting := settings[i]
	e := Entry{Key: setting.Key}
	if setting.IsSwitch() {
		if text != "true" && text != "false" {
			return e, fmt.Errorf("%s must be true or false", name)
		}
		e.Value = Value{Kind: tomldoc.Bool, Bool: text == "true"}
		return e, nil
	}
	if setting.OrAny && (text == anyWord || text == strconv.Quote(anyWord)) {
		e.Value = Value{Kind: tomldoc.String, Text: tomldoc.OneLine(anyWord)}
		return e, nil
	}
	number, err := strconv.ParseFloat(text, 64)
	e.Value = Value{Kind: tomldoc.Number, Number: number}
	if err != nil || setting.check(e.Value) != nil {
		return e, fmt.Errorf("%s must be a whole number from %v to %v, or any", name, setting.Min, setting.Max)
	}
	return e, nil
}

// constant returns the entry that gives one of d's constants another value.
func (d Document) constant(name, text string) (Entry, error) {
	e, found := d.Find(lang.ConstantTable + "." + strings.TrimPrefix(name, lang.ConstantTable+"."))
	if !found {
		what, known := "assumption", vocabulary.KeysOf(AssumeTable)
		for _, other := range d.Entries {
			if table, constant := other.Split(); table == lang.ConstantTable {
				what, known = "assumption or constant", append(slices.Clip(known), constant)
			}
		}
		return e, fmt.Errorf("unknown %s %q; %s", what, name, suggest.Hint(name, known))
	}
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil || number < -lang.MaxNumber || number > lang.MaxNumber {
		return e, fmt.Errorf("a constant is a whole number of up to 15 digits; write %s=3, say", name)
	}
	e.Value = Value{Kind: tomldoc.Number, At: e.Value.At, Number: float64(number)}
	return e, nil
}
