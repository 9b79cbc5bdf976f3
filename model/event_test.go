package model_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/latebrake-tools/modelcheck/model"
)

func TestParseEvent(t *testing.T) {
	type args = []model.Argument
	for name, want := range map[string]model.Event{
		"tick":      {Name: "tick"},
		"odd)":      {Name: "odd)"},
		"tick()":    {Name: "tick", Args: args{{Value: model.Text("")}}},
		"f(a,g(b))": {Name: "f", Args: args{{Value: model.Text("a"), Text: "a"}, {Value: model.Text("g(b)"), Text: "g(b)"}}},
		"f( x = 1)": {Name: "f", Args: args{{Name: "x", Value: model.Text("1"), Text: " x = 1"}}},
	} {
		got, ok := model.ParseEvent(name)
		if diff := cmp.Diff(want, got); diff != "" || !ok || got.String() != name {
			t.Errorf("%s: ok is %v, and it is written %s\n%s", name, ok, got, diff)
		}
	}
	if got, ok := model.ParseEvent("send(1) again"); ok || got.Name != "send" || got.Args != nil {
		t.Errorf("a name with text after its bracket gave %#v, %v", got, ok)
	}
}

func TestEventsKeepValuesAndSplitOnlyBareNames(t *testing.T) {
	send := model.Event{Name: "send", Args: []model.Argument{model.Positional("to", model.List(model.Int(1), model.Int(2))), model.Flag("late")}}
	m := model.Machine[int]{Actions: []model.Action[int]{
		{Name: "send([1, 2],late)", Event: send},
		{Name: "drop(3)"},
		{Name: "renamed", Event: send},
	}}
	want := map[string]model.Event{
		"send([1, 2],late)": send,
		"drop(3)":           {Name: "drop", Args: []model.Argument{{Value: model.Text("3"), Text: "3"}}},
		"renamed":           {Name: "renamed"},
	}
	if diff := cmp.Diff(want, m.Events()); diff != "" {
		t.Error(diff)
	}
}
