package lang

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/model"
)

type (
	// A Value is a TOML value with its position.
	Value = tomldoc.Value
	// Text is a string that knows where each of its characters stood.
	Text = tomldoc.Text
)

// The tables whose keys a policy chooses.
const (
	LatchTable     = "latches"
	GateTable      = "gates"
	HandlerTable   = "on"
	InvariantTable = "invariants"
	WaiverTable    = "waivers"
)

// An Entry is one key of a policy. A file replaces whole entries of the one
// that it extends. Each latch is an entry of its own, such as "latches.focus".
type Entry struct {
	Key   string     // with its table: "gates.motor"
	At    model.Span // of the key
	Value Value
}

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
		return FormatNumber(v.Number)
	case tomldoc.List:
		return "[" + strings.Join(mapped(v.Items, written), ", ") + "]"
	case tomldoc.Table:
		pairs := mapped(v.Items, written)
		for i, key := range v.Keys {
			pairs[i] = key.String() + " = " + pairs[i]
		}
		return "{ " + strings.Join(pairs, ", ") + " }"
	}
	return strconv.Quote(v.Text.Collapsed())
}

// FormatNumber writes a number as a person would in a file.
func FormatNumber(f float64) string {
	if a := math.Abs(f); a != 0 && (a < 1e-6 || a > 1e15) {
		return strconv.FormatFloat(f, 'g', -1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// Find returns the entry with the given key.
func Find(entries []Entry, key string) (Entry, bool) {
	if i := slices.IndexFunc(entries, func(e Entry) bool { return e.Key == key }); i >= 0 {
		return entries[i], true
	}
	return Entry{}, false
}

// Merge returns a copy of base with each of changes added, or in the place of the
// entry with its key.
func Merge(base, changes []Entry) []Entry {
	merged, places := slices.Clone(base), make(map[string]int, len(base))
	for i, e := range base {
		places[e.Key] = i
	}
	for _, e := range changes {
		if i, ok := places[e.Key]; ok {
			merged[i] = e
			continue
		}
		places[e.Key] = len(merged)
		merged = append(merged, e)
	}
	return merged
}
