package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/model"
)

type (
	// A Value is a TOML value with its position.
	Value = tomldoc.Value
	// Text is a string that knows where each of its characters stood.
	Text = tomldoc.Text
)

// A Document is a policy file merged with all that it extends. Its methods
// return edited copies.
type Document struct {
	Name        string // the path or built-in name that was asked for
	Description string
	Sources     []Source // the file, then each that it extends
	Overrides   []string // the key=value pairs given to [Document.Assuming]
	Entries     []Entry
}

// A Source is the text of one policy file.
type Source struct {
	Name    string
	Builtin bool
	Text    string
}

// An Entry is one key of a [Document]. A file replaces whole entries of the one
// that it extends. Each latch is an entry of its own, such as "latches.focus".
type Entry struct {
	Key   string     // with its table: "gates.motor"
	At    model.Span // of the key
	Value Value
}

// The tables that describe the check, and not the game.
const (
	AssumeTable  = "assume"
	PromiseTable = "promises"
)

// The tables whose keys a policy chooses.
const (
	LatchTable     = "latches"
	GateTable      = "gates"
	HandlerTable   = "on"
	InvariantTable = "invariants"
	WaiverTable    = "waivers"
)

// Split returns the entry's table and its name there.
func (e Entry) Split() (table, name string) {
	table, name, _ = strings.Cut(e.Key, ".")
	return table, name
}

// Written returns the entry's value on one line, as TOML writes it.
func (e Entry) Written() string { return written(e.Value) }

func written(v Value) string {
	switch v.Kind {
	case tomldoc.Bool:
		return strconv.FormatBool(v.Bool)
	case tomldoc.Number:
		return formatNumber(v.Number)
	case tomldoc.List:
		return "[" + strings.Join(namesOf(v.Items, written), ", ") + "]"
	}
	return strconv.Quote(strings.Join(strings.Fields(v.Text.String()), " "))
}

// Find returns the entry with the given key.
func (d Document) Find(key string) (Entry, bool) {
	if i := d.index(key); i >= 0 {
		return d.Entries[i], true
	}
	return Entry{}, false
}

func (d Document) index(key string) int {
	return slices.IndexFunc(d.Entries, func(e Entry) bool { return e.Key == key })
}

// With returns d with each of entries added, or in the place of the one with its key.
func (d Document) With(entries ...Entry) Document {
	d.Entries = slices.Clone(d.Entries)
	places := make(map[string]int, len(d.Entries))
	for i, e := range d.Entries {
		places[e.Key] = i
	}
	for _, e := range entries {
		if i, ok := places[e.Key]; ok {
			d.Entries[i] = e
			continue
		}
		places[e.Key] = len(d.Entries)
		d.Entries = append(d.Entries, e)
	}
	return d
}

// Without returns d without the entry that has the given key.
func (d Document) Without(key string) Document {
	d.Entries = slices.DeleteFunc(slices.Clone(d.Entries), func(e Entry) bool { return e.Key == key })
	return d
}

// Assuming returns d with keys of its [assume] table replaced. Each pair is
// key=value, such as "pawns=3".
func (d Document) Assuming(pairs ...string) (Document, error) {
	for _, pair := range pairs {
		e, err := assumption(pair)
		if err != nil {
			return d, fmt.Errorf("--assume %s: %w", pair, err)
		}
		d = d.With(e)
		d.Overrides = append(slices.Clip(d.Overrides), pair)
	}
	return d, nil
}

func assumption(pair string) (Entry, error) {
	name, text, ok := strings.Cut(pair, "=")
	if !ok {
		return Entry{}, fmt.Errorf("write key=value, such as pawns=3 or late_recovery=true")
	}
	name, text = strings.TrimPrefix(strings.TrimSpace(name), "assume."), strings.TrimSpace(text)
	setting, ok := findSetting("assume." + name)
	if !ok {
		return Entry{}, fmt.Errorf("unknown assumption %q; %s", name, suggest.Hint(name, keysOf(AssumeTable)))
	}
	e := Entry{Key: setting.Key}
	if setting.IsSwitch() {
		if text != "true" && text != "false" {
			return e, fmt.Errorf("%s must be true or false", name)
		}
		e.Value = Value{Kind: tomldoc.Bool, Bool: text == "true"}
		return e, nil
	}
	number, err := strconv.ParseFloat(text, 64)
	e.Value = Value{Kind: tomldoc.Number, Number: number}
	if err != nil || setting.check(e.Value) != nil {
		return e, fmt.Errorf("%s must be a whole number from %v to %v", name, setting.Min, setting.Max)
	}
	return e, nil
}
