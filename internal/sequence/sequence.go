// Package sequence reads a trace's messages as a sequence diagram: a lane for each
// actor, and an arrow from the step that sent a message to each step that took it.
package sequence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// An Arrow is one delivery or loss of a message. If its Fate is [model.Sent], no
// step took the message, which is still in flight at the end.
type Arrow struct {
	model.Message
	// Duplicate is set if earlier steps have taken every copy that was sent.
	Duplicate bool `json:"duplicate,omitempty"`
}

// Origin says where the message comes from, in a phrase.
func (a Arrow) Origin() string {
	switch {
	case a.SentAt == 0:
		return "in flight at the start"
	case a.Duplicate:
		return fmt.Sprintf("duplicate, sent in step %d", a.SentAt)
	}
	return fmt.Sprintf("sent in step %d", a.SentAt)
}

// Arrows returns, for each step, an arrow for each message that it took, and then one
// for each that it sent and no step took. It returns nil if t has no messages.
func Arrows(t *traces.Trace) [][]Arrow {
	if !slices.ContainsFunc(t.Steps, func(step traces.Step) bool { return len(step.Messages) > 0 }) {
		return nil
	}
	arrows := make([][]Arrow, len(t.Steps))
	inFlight := map[model.Message]int{} // copies, by the message as it was sent
	for i, step := range t.Steps {
		for _, m := range step.Messages {
			if m.Fate == model.Sent {
				inFlight[asSent(m, i+1)]++
			}
		}
		for _, m := range step.Messages {
			if m.Fate != model.Sent {
				sent := asSent(m, m.SentAt)
				inFlight[sent]--
				// A trace does not say how many copies there were at the start.
				arrows[i] = append(arrows[i], Arrow{m, inFlight[sent] < 0 && m.SentAt > 0})
			}
		}
	}
	for i, step := range t.Steps {
		for _, m := range step.Messages {
			if sent := asSent(m, i+1); m.Fate == model.Sent && inFlight[sent] > 0 {
				inFlight[sent]--
				arrows[i] = append(arrows[i], Arrow{Message: sent})
			}
		}
	}
	return arrows
}

func asSent(m model.Message, step int) model.Message {
	m.Fate, m.SentAt = model.Sent, step
	return m
}

// Lanes returns the actors that need a lane, which one that only loses messages does not. They
// are in order of appearance, but names that differ only in a final number stand in its order.
func Lanes(t *traces.Trace) []string {
	var lanes []string
	known, families := map[string]bool{}, map[string]int{}
	family := func(actor string) string { return strings.TrimRight(actor, "0123456789)]") }
	add := func(actor string) {
		if !known[actor] {
			known[actor], lanes = true, append(lanes, actor)
			families[family(actor)] = cmp.Or(families[family(actor)], len(lanes))
		}
	}
	for _, step := range t.Steps {
		for _, m := range step.Messages {
			add(m.From)
			add(m.To)
		}
		if len(step.Messages) == 0 || slices.ContainsFunc(step.Messages, func(m model.Message) bool { return m.Fate != model.Lost }) {
			add(Actor(step))
		}
	}
	slices.SortFunc(lanes, func(a, b string) int {
		return cmp.Or(families[family(a)]-families[family(b)], len(a)-len(b), strings.Compare(a, b))
	})
	return lanes
}

// Actor returns who takes a step: its own actor, or else the one who gets or sends its first message.
func Actor(step traces.Step) string {
	for _, m := range step.Messages {
		switch m.Fate {
		case model.Delivered:
			return cmp.Or(step.Actor, m.To)
		case model.Sent:
			return cmp.Or(step.Actor, m.From)
		}
	}
	return step.Actor
}
