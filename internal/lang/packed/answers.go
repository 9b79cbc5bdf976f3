package packed

// This file lists and names the world's answers to a guest's calls.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/model"
)

// Answers has, for each call, the answers that it gets in turn. Any further one is the usual
// answer: the first outcome, at once. So any Answers fit any step, of any cone or version of a machine.
type Answers []Answer

// tidy sorts by call, and drops the usual answers that end a call's list.
func (a Answers) tidy() Answers {
	a = slices.Clone(a)
	slices.SortStableFunc(a, func(x, y Answer) int { return cmp.Compare(x.Call.Name, y.Call.Name) })
	for i := len(a) - 1; i >= 0; i-- {
		if a[i].branch == 0 && (i+1 == len(a) || a[i+1].Call != a[i].Call) {
			a = slices.Delete(a, i, i+1)
		}
	}
	return a
}

// Arguments returns the answers as the last arguments of an action.
func (a Answers) Arguments() (args []model.Argument) {
	for _, answer := range a {
		args = append(args, model.Argument{Name: answer.Call.Name, Value: model.Text(answer.Outcome), Text: answer.Call.Name + "=" + answer.Outcome})
		if answer.Late {
			args = append(args, model.Flag("late"))
		}
	}
	return args
}

func (a Answers) String() string { return model.Event{Args: a.Arguments()}.String() }

// ParseAnswers takes the answers out of an action's arguments. It leaves one that names no call
// of the machine, or nothing that the call can answer.
func (g *Guest) ParseAnswers(args []model.Argument) (answers Answers, rest []model.Argument) {
	calls := slices.Concat(g.Machine.Calls, g.Machine.Host.Requests)
	for i := 0; i < len(args); i++ {
		k := slices.IndexFunc(calls, func(call *lang.Call) bool { return call.Name == args[i].Name })
		if k < 0 || !strings.Contains(args[i].Text, "=") || !slices.Contains(calls[k].Outcomes.Values, args[i].Value.Text) {
			rest = append(rest, args[i])
			continue
		}
		branch := slices.Index(calls[k].Outcomes.Values, args[i].Value.Text)
		if calls[k].Late {
			branch *= 2
			if i+1 < len(args) && strings.TrimSpace(args[i+1].Text) == "late" {
				branch, i = branch+1, i+1
			}
		}
		answers = append(answers, answerAt(calls[k], branch))
	}
	return answers.tidy(), rest
}

func answerAt(call *lang.Call, branch int) Answer {
	if call.Late {
		return Answer{call, call.Outcomes.Values[branch/2], branch%2 == 1, branch}
	}
	return Answer{call, call.Outcomes.Values[branch], false, branch}
}

// Scripts returns each distinct way to answer the calls of a step, the usual one first. The
// step runs the trigger, if that is not nil, and then any of the host's handlers in turn.
func (g *Guest) Scripts(t *Trigger, handlers ...int) []Answers {
	l := g.lowerer()
	l.spent = -MaxOperations // CompileGuest has kept the limits
	return g.scripts(l, t, handlers)
}

func (g *Guest) scripts(l *lowerer, t *Trigger, handlers []int) []Answers {
	s := l.scriptLister()
	s.entered = func(step *lang.Statement) *op { return g.handlers[slices.Index(g.Machine.Host.Handlers, step.Target)] }
	scripts := []*script{nil}
	for _, h := range slices.Backward(handlers) {
		scripts = s.maybe(g.handlers[h], scripts)
	}
	if t != nil {
		scripts = s.maybe(g.bodies[t], scripts)
	}
	all, seen := []Answers{nil}, map[string]bool{"": true}
	for _, each := range s.sorted(scripts) {
		if answers := each.answers().tidy(); !seen[answers.String()] {
			all, seen[answers.String()] = append(all, answers), true
		}
	}
	slices.SortStableFunc(all, func(a, b Answers) int { return len(a) - len(b) })
	return all
}

// countScripts refuses a guest that has too many.
func (g *Guest) countScripts() {
	l, host, n := g.lowerer(), g.Machine.Host, 0
	count := func(d lang.Declaration, t *Trigger, handlers ...int) {
		l.at = d.At
		if n += len(g.scripts(l, t, handlers)); n > MaxGuestActions {
			refuse(d.At, "with %s, the policy has more than %d actions of its own: one for each combination of arguments and of answers to calls; use smaller types", d.Name, MaxGuestActions)
		}
	}
	for _, t := range g.Triggers {
		count(t.Declaration(), t)
	}
	for i, h := range host.Handlers {
		if together := []int{i}; h != nil {
			for hook := len(host.Events); hook < len(host.Handlers) && h.Name == host.Hooked; hook++ {
				together = append(together, hook)
			}
			count(lang.Declaration{Name: h.Name, At: h.At}, nil, together...)
		}
	}
}
