package traces

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/invariants"
)

// Load reads a trace that [Trace.Encode] wrote, or that was cut out of a JSON
// report. It refuses one that is damaged, edited or in a newer format; a change
// of layout or line ends is no edit. Errors begin with name, and a line if the
// fault has one.
func Load(name string, data []byte) (*Trace, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	t, err := load(data)
	if err == nil {
		return t, nil
	}
	err = escape.Abridged(err)
	if at, ok := errors.AsType[*placedError](err); ok {
		line := 1 + bytes.Count(data[:min(at.offset, int64(len(data)))], []byte("\n"))
		return nil, fmt.Errorf("%s:%d: %w", name, line, err)
	}
	return nil, fmt.Errorf("%s: %w", name, err)
}

// A placedError is a fault at a byte offset of the file.
type placedError struct {
	offset  int64
	message string
}

func (e *placedError) Error() string { return e.message }

func errorAt(offset int64, format string, args ...any) error {
	return &placedError{offset, fmt.Sprintf(format, args...)}
}

func load(data []byte) (*Trace, error) {
	if err := checkIdentity(data); err != nil {
		return nil, err
	}
	if err := checkLayout(data); err != nil {
		return nil, err
	}
	var file saved
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, fmt.Errorf("the trace is damaged: %w", err)
	}
	sum, err := digest(data)
	switch {
	case err != nil:
		return nil, err
	case file.Digest == "":
		return nil, errors.New("the trace has no digest, so it was edited or written by hand; to run events of your own, write a scenario")
	case file.Digest != sum:
		return nil, errors.New("the trace was edited or damaged after it was saved: its content does not match its digest; save it again, or write a scenario to run other events")
	}
	t := Trace(file.content)
	if err := t.validate(); err != nil {
		return nil, fmt.Errorf("the trace is not valid: %w", err)
	}
	return &t, nil
}

// checkIdentity makes sure that data is JSON, a trace, and in a known format.
func checkIdentity(data []byte) error {
	end := int64(len(bytes.TrimRight(data, " \t\r\n")))
	if end == 0 {
		return errors.New("the file is empty, not a trace")
	}
	var top map[string]json.RawMessage
	err := json.Unmarshal(data, &top)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
			return errors.New("not a trace: a trace is a JSON object")
		}
		return errorAt(min(syntax.Offset, end)-1, "the trace is damaged or cut short: %v", syntax)
	}
	switch {
	case top["properties"] != nil && top["steps"] == nil:
		return errors.New(`this is a report, not a trace; cut out the "trace" of one of its properties`)
	case top["vars"] != nil && top["states"] != nil:
		return errors.New("this is an ITF export, which cannot be read back; use the trace that it was made from")
	case top["format"] == nil:
		return errors.New(`not a trace: a trace is a JSON object with a "format"`)
	}
	switch format, err := strconv.Atoi(string(top["format"])); {
	case err != nil || format < 1:
		return errors.New(`the trace is damaged: its "format" is not a whole number from 1`)
	case format > Format:
		return fmt.Errorf("the trace has format %d, and this version reads up to format %d; use a newer version", format, Format)
	}
	return nil
}

// validate checks what readers of a trace rely on.
func (t *Trace) validate() error {
	kinds := []invariants.Kind{
		invariants.KindAlways, invariants.KindStep, invariants.KindSometimes, invariants.KindSometimesStep,
		invariants.KindAlwaysPossible, invariants.KindNoDeadlock, invariants.KindLeadsTo,
	}
	switch {
	case !slices.Contains([]Purpose{Counterexample, Witness, ModelError, Run}, t.Purpose):
		return fmt.Errorf("unknown purpose %q", t.Purpose)
	case t.Property != nil && !slices.Contains(kinds, t.Property.Kind):
		return fmt.Errorf("unknown kind of property %q", t.Property.Kind)
	case t.Init < 0:
		return fmt.Errorf("init is %d", t.Init)
	case t.Loop != nil && (*t.Loop < 0 || *t.Loop > len(t.Steps)):
		return fmt.Errorf("loop is %d, but there are %d steps", *t.Loop, len(t.Steps))
	}
	known := t.fieldNames()
	bindings := slices.Clone(t.Start)
	for i, step := range t.Steps {
		if step.Answers < 0 || step.Answers > i+1 {
			return fmt.Errorf("step %d answers step %d", i+1, step.Answers)
		}
		bindings = append(append(bindings, step.Changes...), step.Effects...)
	}
	for _, b := range bindings {
		if !known[b.Field] {
			return fmt.Errorf("%q has a value but is not among the fields", b.Field)
		}
	}
	return nil
}

func (t *Trace) fieldNames() map[string]bool {
	names := make(map[string]bool, len(t.Fields))
	for _, f := range t.Fields {
		names[f.Name] = true
	}
	return names
}
