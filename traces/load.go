package traces

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// Load reads a trace that [Trace.Encode] wrote, or that was cut out of a JSON
// report. It refuses one that is damaged, edited or in a newer format; a change
// of layout or line ends is no edit. Errors begin with name, and a line if the
// fault has one.
func Load(name string, data []byte) (*Trace, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	failAt := func(offset int, message string) (*Trace, error) {
		end := len(bytes.TrimRight(data, " \t\r\n"))
		line := 1 + bytes.Count(data[:min(offset, end)], []byte("\n"))
		return nil, fmt.Errorf("%s:%d: %s", name, line, escape.Abridge(message))
	}
	whole, fault := jsonfile.Parse(data)
	if fault != nil && bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return failAt(fault.Offset, "the trace is damaged or cut short: "+fault.Message)
	}
	if err := checkIdentity(data, whole); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if fault := (layout{}).check(whole, reflect.TypeFor[saved](), "the trace"); fault != nil {
		return failAt(fault.Offset, fault.Message)
	}
	t, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, escape.Abridged(err))
	}
	return t, nil
}

// decode reads a file that has the layout of a trace, and checks its content.
func decode(data []byte) (*Trace, error) {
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

// checkIdentity makes sure that data is a trace in a known format. whole is its
// value, which is absent if it is not JSON.
func checkIdentity(data []byte, whole jsonfile.Value) error {
	top := map[string][]byte{}
	if whole.StartsWith('{') {
		for key, value := range whole.Members() {
			top[string(key.Unquoted())] = value.Text
		}
	}
	switch {
	case len(bytes.Trim(data, " \t\r\n")) == 0:
		return errors.New("the file is empty, not a trace")
	case !whole.Present():
		return errors.New("not a trace: a trace is a JSON object")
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
		invariants.KindEventually, invariants.KindInfinitelyOften, invariants.KindEventuallyAlways, invariants.KindRefines,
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
		for _, m := range step.Messages {
			if m.SentAt < 0 || m.SentAt > i+1 || !slices.Contains([]model.Fate{model.Sent, model.Delivered, model.Lost}, m.Fate) {
				return fmt.Errorf("step %d has a message with the fate %q, sent at step %d", i+1, m.Fate, m.SentAt)
			}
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

// A layout checks JSON against the Go types of a trace, whose keys it caches.
// encoding/json would pass over a repeated key, accept a key in another letter
// case, and give no place for either.
type layout map[reflect.Type]map[string]reflect.Type

var scalarProblems = map[reflect.Kind]string{reflect.Bool: "must be true or false", reflect.Int: "must be a whole number", reflect.String: "must be a string"}

// check finds the first unknown key, repeated key or value of the wrong type
// in v, which is called name and must fit t.
func (l layout) check(v jsonfile.Value, t reflect.Type, name string) *jsonfile.Fault {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	isObject, isArray := t.Kind() == reflect.Struct && t != reflect.TypeFor[model.Value](), t.Kind() == reflect.Slice
	switch {
	case v.StartsWith('n'):
	case isObject && !v.StartsWith('{'):
		return v.Faultf("%s must be an object", name)
	case isObject:
		return l.checkMembers(v, l.of(t))
	case isArray && !v.StartsWith('['):
		return v.Faultf("%s must be an array", name)
	case isArray:
		for item := range v.Elements() {
			if fault := l.check(item, t.Elem(), "an item of "+name); fault != nil {
				return fault
			}
		}
	default:
		if err := json.Unmarshal(v.Text, reflect.New(t).Interface()); err != nil {
			problem := cmp.Or(scalarProblems[t.Kind()], "cannot be read: "+err.Error())
			return &jsonfile.Fault{Offset: v.Offset + len(v.Text), Message: name + " " + problem}
		}
	}
	return nil
}

func (l layout) checkMembers(v jsonfile.Value, types map[string]reflect.Type) *jsonfile.Fault {
	seen := map[string]bool{}
	for key, value := range v.Members() {
		name := string(key.Unquoted())
		switch {
		case seen[name]:
			return key.Faultf("the key %q appears twice", name)
		case types[name] == nil:
			return key.Faultf("unknown key %q; the keys here are %s", name, strings.Join(slices.Sorted(maps.Keys(types)), ", "))
		}
		seen[name] = true
		if fault := l.check(value, types[name], `"`+name+`"`); fault != nil {
			return fault
		}
	}
	return nil
}

// of returns the type under each of a struct's keys.
func (l layout) of(t reflect.Type) map[string]reflect.Type {
	if l[t] == nil {
		l[t] = map[string]reflect.Type{}
		for _, f := range reflect.VisibleFields(t) {
			if key, _, _ := strings.Cut(f.Tag.Get("json"), ","); key != "" && key != "-" {
				l[t][key] = f.Type
			}
		}
	}
	return l[t]
}
