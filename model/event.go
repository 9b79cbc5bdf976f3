package model

import "strings"

// An Event is what an action's name says, as values: restart(refused,late) is the
// event "restart" with two arguments.
type Event struct {
	Name string
	Args []Argument
}

// An Argument is one argument of an [Event].
type Argument struct {
	Name  string // of the parameter; empty if that is not known
	Value Value
	Text  string // as the action's name has it: "refused", "late", "heat=1"
}

// Positional returns an argument that is written as its value alone.
func Positional(name string, v Value) Argument { return Argument{name, v, v.String()} }

// Flag returns an argument that is true, and is written as its name alone.
func Flag(name string) Argument { return Argument{name, Bool(true), name} }

// String returns the name of the action that is e.
func (e Event) String() string {
	if len(e.Args) == 0 {
		return e.Name
	}
	texts := make([]string, len(e.Args))
	for i, arg := range e.Args {
		texts[i] = arg.Text
	}
	return e.Name + "(" + strings.Join(texts, ",") + ")"
}

// ParseEvent splits a name that is known only as text, such as one that a user typed.
// Every comma ends an argument, name=value gives it a Name, and its Value is text,
// without the spaces around it.
//
// If name has a "(" but does not end in ")", ok is false and e has only what comes
// before the bracket. Otherwise e.String() is name.
func ParseEvent(name string) (e Event, ok bool) {
	head, rest, opened := strings.Cut(name, "(")
	list, closed := strings.CutSuffix(rest, ")")
	e.Name = head
	if !closed {
		return e, !opened
	}
	for text := range strings.SplitSeq(list, ",") {
		key, value, keyed := strings.Cut(text, "=")
		if !keyed {
			key, value = "", text
		}
		e.Args = append(e.Args, Argument{strings.TrimSpace(key), Text(strings.TrimSpace(value)), text})
	}
	return e, true
}

// Events returns the event of each of m's actions, by the action's name. That is
// [Action.Event] where it agrees with the name, and otherwise what [ParseEvent] gives.
func (m Machine[S]) Events() map[string]Event {
	events := make(map[string]Event, len(m.Actions))
	for _, a := range m.Actions {
		if a.Event.String() != a.Name {
			a.Event, _ = ParseEvent(a.Name)
		}
		events[a.Name] = a.Event
	}
	return events
}
