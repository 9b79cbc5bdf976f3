package sample

import (
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// Protocol returns a counterexample with a message of each kind: in flight at the
// start, lost, delivered twice, sent to oneself, and in flight at the end.
func Protocol() *traces.Trace {
	const server, near, far = "server", "door 2", "door 10"
	message := func(fate model.Fate, from, to, text string, sentAt int) model.Message {
		return model.Message{From: from, To: to, Text: text, Fate: fate, SentAt: sentAt}
	}
	step := func(action, actor string, changes []traces.Binding, messages ...model.Message) traces.Step {
		return traces.Step{Action: action, Actor: actor, Changes: changes, Telling: model.Telling{Messages: messages}}
	}
	opened := func(times int64) []traces.Binding { return []traces.Binding{set("opened", model.Int(times))} }
	return &traces.Trace{
		Format: traces.Format, Model: "doors", Purpose: traces.Counterexample,
		Property: &invariants.Info{Name: "opens-once", Kind: invariants.KindAlways},
		Fields:   []model.FieldInfo{{Name: "opened"}}, Start: opened(0),
		Steps: []traces.Step{
			step("deliver(hello)", server, nil, message(model.Delivered, far, server, "hello", 0)),
			step("grant", server, nil, message(model.Sent, server, near, "open(7)", 2), message(model.Sent, server, far, "open(7)", 2)),
			step("lose(open)", "network", nil, message(model.Lost, server, far, "open(7)", 2)),
			step("deliver(open)", near, opened(1), message(model.Delivered, server, near, "open(7)", 2), message(model.Sent, near, near, "relock", 4)),
			step("deliver(open)", near, opened(2), message(model.Delivered, server, near, "open(7)", 2), message(model.Sent, near, server, "opened", 5)),
			step("deliver(relock)", "", nil, message(model.Delivered, near, near, "relock", 4)),
		},
	}
}
