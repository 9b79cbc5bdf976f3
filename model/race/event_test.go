package race_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

func TestActionsHaveTheirArgumentsAsValues(t *testing.T) {
	p, err := policy.Load("staged-copy-late")
	if err != nil {
		t.Fatal(err)
	}
	m := race.New(p, race.Options{}).Machine()
	for written, want := range map[string][]model.Argument{
		"recover(late, refused)":   {model.Positional("outcome", model.Text("refused")), model.Flag("late")},
		"deliver(recovery,fees=1)": {model.Positional("result", model.Text("recovery")), {Name: "fees", Value: model.Int(1), Text: "fees=1"}},
	} {
		a, ok := m.Resolve(written)
		if diff := cmp.Diff(want, a.Event.Args); !ok || diff != "" {
			t.Errorf("%s: resolved is %v\n%s", written, ok, diff)
		}
		if diff := cmp.Diff(a.Event, m.Events()[a.Name]); diff != "" {
			t.Errorf("%s is not among the machine's actions as it was resolved:\n%s", a.Name, diff)
		}
	}
}
