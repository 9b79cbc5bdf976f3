package reference_test

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/reference"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// A follower keeps up with a concrete run in a model. It knows nothing of how the
// model abstracts: it takes every action that the search would, and keeps the states
// whose fields read as the concrete world does.
type follower[S comparable] struct {
	machine    model.Machine[S]
	properties map[string]invariants.Property[S]
	// forget clears a state's effects, as the search does before each step.
	forget func(*S)

	actions map[string][]model.Action[S] // by event
	// reported holds the properties that check is known to report, or not to.
	reported map[string]bool
	// limit, if set, bounds the states of such a search. It is then enough that it proves nothing.
	limit int64
	// taken collects the moves that are found.
	taken []move[S]
}

// A move is a transition of the model.
type move[S any] struct {
	before, after S
	action        string
}

// readings are the values that fields must have. A field that is not named may have any.
type readings struct {
	flags  reference.Facts
	others map[string]model.Value
}

func (r readings) of(field string) (value model.Value, named bool) {
	if flag, isFlag := r.flags[field]; isFlag {
		return model.Bool(flag), true
	}
	value, named = r.others[field]
	return value, named
}

func newFollower[S comparable](m model.Machine[S], properties []invariants.Property[S], forget func(*S)) *follower[S] {
	f := &follower[S]{machine: m, properties: map[string]invariants.Property[S]{}, forget: forget, actions: map[string][]model.Action[S]{}, reported: map[string]bool{}}
	for _, p := range properties {
		f.properties[p.Info().Name] = p
	}
	return f
}

// eventOf returns the reference world's name for an action's event.
func eventOf(action string) string {
	event, arguments, _ := strings.Cut(action, "(")
	switch {
	case event == "restart" && strings.Contains(arguments, "save_failed"):
		return "save_failed"
	case (event == "drive" || event == "frame") && strings.Contains(arguments, "rival"):
		return "rival " + event
	}
	return event
}

func (f *follower[S]) actionsOf(event string) []model.Action[S] {
	if _, known := f.actions[event]; !known {
		f.actions[event] = slices.DeleteFunc(slices.Clone(f.machine.Actions), func(a model.Action[S]) bool { return eventOf(a.Name) != event })
	}
	return f.actions[event]
}

// matching returns those of the states that have the readings.
func (f *follower[S]) matching(states []S, want readings) []S {
	matches := f.matcher(want)
	return slices.DeleteFunc(slices.Clone(states), func(s S) bool { return !matches(&s) })
}

func (f *follower[S]) matcher(want readings) func(*S) bool {
	fields, values := make([]*model.Field[S], 0, len(f.machine.Fields)), make([]model.Value, 0, len(f.machine.Fields))
	for i := range f.machine.Fields {
		field := &f.machine.Fields[i]
		if value, named := want.of(field.Name); named {
			fields, values = append(fields, field), append(values, value)
		}
	}
	return func(s *S) bool {
		for i, field := range fields {
			if !alike(field.Get(s), values[i]) {
				return false
			}
		}
		return true
	}
}

// alike compares two values, and of arrays only the elements.
func alike(a, b model.Value) bool {
	if a.Items == nil {
		return a.Equal(b)
	}
	return slices.EqualFunc(a.Items, b.Items, alike)
}

// moves returns each way for the event to lead from one of the states to the readings.
func (f *follower[S]) moves(states []S, event string, want readings) []move[S] {
	return f.movesBy(states, f.actionsOf(event), want)
}

func (f *follower[S]) movesBy(states []S, actions []model.Action[S], want readings) []move[S] {
	var all []move[S]
	matches, after, known := f.matcher(want), new(S), map[S]bool{}
	for i := range states {
		for _, a := range actions {
			if !a.When(&states[i]) {
				continue
			}
			*after = states[i]
			a.Do(after)
			if _, met := known[*after]; !met {
				known[*after] = matches(after)
			}
			if known[*after] {
				all = append(all, move[S]{states[i], *after, a.Name})
			}
		}
	}
	f.taken = append(f.taken, all...)
	return all
}

// ends returns the distinct states in which the moves end.
func (f *follower[S]) ends(moves []move[S]) []S {
	var all []S
	seen := map[S]bool{}
	for _, m := range moves {
		f.forget(&m.after)
		if !seen[m.after] {
			all, seen[m.after] = append(all, m.after), true
		}
	}
	return all
}

// breaks reports whether a move is a counterexample to a property. For the game's LeadsTo,
// that is one after which a run may stand still short of the goal.
func (f *follower[S]) breaks(m *move[S], p invariants.Property[S]) bool {
	state, step, goal := p.Funcs()
	switch p.Info().Kind {
	case invariants.KindAlways:
		return !state(&m.after)
	case invariants.KindStep:
		return !step(&m.before, m.action, &m.after)
	case invariants.KindLeadsTo:
		mustMove := slices.ContainsFunc(f.actionsOf("deliver"), func(a model.Action[S]) bool { return a.Fair != model.Fairness{} && a.When(&m.after) })
		return state(&m.after) && !goal(&m.after) && !mustMove
	}
	return false
}

// checkReports reports whether a real search finds one of the named properties violated.
func (f *follower[S]) checkReports(ctx context.Context, names ...string) (bool, error) {
	key := fmt.Sprint(names)
	if answer, known := f.reported[key]; known {
		return answer, nil
	}
	var properties []invariants.Property[S]
	for _, name := range names {
		properties = append(properties, f.properties[name])
	}
	bare := f.machine
	bare.Narrate = nil
	r, err := explore.Check(ctx, bare, properties, explore.Options{FailFast: true, Workers: 1, MaxStates: f.limit})
	if err != nil || r.Verdict == invariants.Error {
		return false, fmt.Errorf("the check of %v fails: %v %+v", names, err, r)
	}
	f.reported[key] = r.Verdict == invariants.Violated || f.limit > 0 && !r.Complete
	return f.reported[key], nil
}

// nearest tells how the move that comes closest to the readings misses them.
func (f *follower[S]) nearest(states []S, actions []model.Action[S], want readings) string {
	var fewest []string
	for _, m := range f.movesBy(states, actions, readings{}) {
		misses := []string{m.action}
		for _, field := range f.machine.Fields {
			if value, named := want.of(field.Name); named && !alike(field.Get(&m.after), value) {
				misses = append(misses, fmt.Sprintf("%s = %v", field.Name, field.Get(&m.after)))
			}
		}
		if fewest == nil || len(misses) < len(fewest) {
			fewest = misses
		}
	}
	return fmt.Sprint("the nearest is ", fewest)
}
