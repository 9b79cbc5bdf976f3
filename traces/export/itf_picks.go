package export

// This file names the arguments of a trace's steps, for mbt::nondetPicks.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// picksOf gives each state of t a record with a field for each parameter in all of t, which is nil unless the
// step into that state has it.
func picksOf(t *traces.Trace) (picks func(state int) model.Value, all shape) {
	parameters, args := map[string]model.Value{}, make([]map[string]model.Value, len(t.Steps)+1) // by state
	for i, step := range t.Steps {
		args[i+1] = argsOf(step)
		maps.Copy(parameters, args[i+1])
	}
	names := slices.Sorted(maps.Keys(parameters))
	picks = func(state int) model.Value {
		record := model.Value{Kind: model.RecordValue}
		for _, name := range names {
			record.Keys, record.Items = append(record.Keys, model.Text(name)), append(record.Items, args[state][name])
		}
		return record
	}
	for state := range len(t.Steps) + 1 {
		all.widen(picks(state))
	}
	return picks, all
}

// eventOf splits a step's action, and prefers the arguments that the step has as values.
func eventOf(step traces.Step) model.Event {
	e, ok := model.ParseEvent(step.Action)
	if !ok {
		e.Name = step.Action
	}
	if step.Args != nil && len(step.Args) != len(e.Args) { // a value has commas in it
		e.Args = make([]model.Argument, len(step.Args))
	}
	for i, arg := range step.Args {
		e.Args[i].Name, e.Args[i].Value = arg.Field, arg.Value
	}
	return e
}

// argsOf returns a step's arguments by name. One with no name is EVENT_arg1, EVENT_arg2 and so on, since
// another event's may have another type. The flag that follows CALL=OUTCOME is CALL_late. A name that
// comes again gets _2, _3 and so on.
func argsOf(step traces.Step) map[string]model.Value {
	e, byName, previous := eventOf(step), map[string]model.Value{}, ""
	for i, arg := range e.Args {
		base := arg.Name
		switch {
		case arg.Text == "late" && i > 0 && strings.Contains(e.Args[i-1].Text, "="):
			base, arg.Value = previous+"_late", model.Bool(true)
		case base == "":
			base = fmt.Sprintf("%s_arg%d", e.Name, i+1)
		case isNone(arg.Value) && !strings.Contains(arg.Text, "="): // an outcome may be called none
			arg.Value = model.Value{}
		}
		name := base
		for n := 2; ; n++ {
			if _, taken := byName[name]; !taken {
				break
			}
			name = fmt.Sprintf("%s_%d", base, n)
		}
		byName[name], previous = arg.Value, name
	}
	return byName
}
