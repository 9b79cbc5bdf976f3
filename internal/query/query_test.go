package query_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/internal/machine"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/traces"
)

const sender = `format = 2
machine = "sender"
state.tries = "0..2"
events.send.args = ["n: 0..1"]
events.tick = {}
calls.post = { outcomes = ["ok", "late"], late = true }
calls.log = { outcomes = ["done"] }
on.send = ["tries = 0", "call post"]
on.post_result = ["require outcome == late && tries < 2", "tries += 1", "call log", "call post"]
`

func load(t *testing.T, text string) *subject.Subject {
	t.Helper()
	source, err := machine.Kind.Load(traces.Origin{Name: "my.toml"}, func(string) (string, error) { return text, nil })
	if err != nil {
		t.Fatal(err)
	}
	s, err := source.Subject()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// The machine's own did, which a watch copies into an effect, is the oracle.
func TestDidAgreesWithTheMachineOnEveryStep(t *testing.T) {
	for _, name := range []string{"send", "tick", "post", "post_result", "log", "log_result"} {
		s := load(t, sender+fmt.Sprintf("effects.seen = 'bool'\nwatch.copy = ['seen = did(%s)']", name))
		// The machine knows no action, so the query's own did is used.
		for expression, want := range map[string]bool{`did(%s) != seen && action != "send(0,post=ok)"`: false, `did(%s) && seen && action != "send(0,post=ok)"`: true} {
			found, err := s.Find(t.Context(), "", fmt.Sprintf(expression, name), explore.Options{})
			if err != nil || (found.Trace != nil) != want || !want && !found.Model.Complete {
				t.Errorf(expression+": got %+v, %v", name, found, err)
			}
		}
	}
}

func TestQuestionsAboutTheAction(t *testing.T) {
	s := load(t, sender)
	for expression, want := range map[string]string{
		`action == "tick"`:                                                   "tick",
		`'send(1, post=ok)' == action`:                                       "send(1,post=ok)",
		`action == "post_result" && tries == 0`:                              "send(0,post=ok,late) post_result(ok)",
		`action != "send" && !did(tick) && before(tries) == 0 && tries == 0`: "send(0,post=ok,late) post_result(ok)",
		`action == "tick" && action == "send"`:                               "",
		`action == "tock"`:                                                   `0: no action is named "tock"; did you mean "tick"?`,
		`action == " "`:                                                      `0: no action is named ""`,
		`action == "tick" && trys > 0`:                                       `20: unknown name "trys"`,
		`tries > 0 && action in ["tick"]`:                                    `13: action can only be compared`,
		`did(tock)`:                                                          `4: `,
		`tries + 1`:                                                          `0: this is a value, not a condition`,
	} {
		found, err := s.Find(t.Context(), "", expression, explore.Options{})
		got := ""
		if problem, is := errors.AsType[*syntax.Error](err); is {
			got = fmt.Sprintf("%d: %s", problem.Offset, problem.Message)
			got = got[:min(len(got), max(len(want), 1))]
		} else if err != nil {
			t.Fatal(err)
		} else if found.Trace != nil {
			got = strings.Join(found.Trace.Actions(), " ")
		}
		if got != want {
			t.Errorf("%s gives %q (%v), want %q", expression, got, err, want)
		}
	}
}

func TestAVariableHidesTheAction(t *testing.T) {
	s := load(t, sender+"state.action = ['idle', 'tick']\non.tick = ['action = idle']")
	found, err := s.Find(t.Context(), "", `action == "tick" && did(tick)`, explore.Options{})
	if err != nil || found.Trace != nil {
		t.Errorf("got %+v, %v", found, err)
	}
}
