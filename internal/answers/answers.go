// Package answers tells an event's own arguments from the world's answers to its calls. An action's
// name has both: send(0,net=ok,late,log=ok).
package answers

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/model"
)

// A Name is an action's name, in its parts.
type Name struct {
	Event string
	whole string
	args  []string
	// Each of answers is CALL=OUTCOME, with the flags that follow it.
	answers []string
}

// Parse splits a name.
func Parse(name string) Name {
	e, _ := model.ParseEvent(name)
	n := Name{Event: e.Name, whole: name}
	for _, arg := range e.Args {
		switch {
		case arg.Name != "":
			n.answers = append(n.answers, arg.Text)
		case n.answers != nil:
			n.answers[len(n.answers)-1] += "," + arg.Text
		default:
			n.args = append(n.args, arg.Text)
		}
	}
	return n
}

// Of splits the name of an action that declares its Event. For any other, ok is false:
// its name is only text, and close(force=true) need have nothing to do with close.
func Of[S any](a *model.Action[S]) (n Name, ok bool) {
	if a.Event.String() != a.Name {
		return Name{}, false
	}
	return Parse(a.Name), true
}

// SameEvent reports whether n and other differ at most in their answers.
func (n Name) SameEvent(other Name) bool {
	return n.Event == other.Event && slices.Equal(n.args, other.args)
}

// covers reports whether other is n, with perhaps further answers among its own.
func (n Name) covers(other Name) bool {
	missing := n.answers
	for _, answer := range other.answers {
		if len(missing) > 0 && missing[0] == answer {
			missing = missing[1:]
		}
	}
	return n.SameEvent(other) && len(missing) == 0
}

// An Index has the names of a machine's actions that declare their Event, by event.
type Index map[string][]Name

// IndexOf splits each of those names once.
func IndexOf[S any](actions []model.Action[S]) Index {
	index := Index{}
	for i := range actions {
		if n, ok := Of(&actions[i]); ok {
			index[n.Event] = append(index[n.Event], n)
		}
	}
	return index
}

// Covered lists the actions that are the named one, with perhaps further answers.
func (index Index) Covered(name string) (actions []string) {
	n := Parse(name)
	for _, other := range index[n.Event] {
		if n.covers(other) {
			actions = append(actions, other.whole)
		}
	}
	return actions
}
