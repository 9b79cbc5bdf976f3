package environment

// This file lists and names what a policy with features adds to a model's choices.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
)

// Scripts returns each distinct way to answer the calls of a step that is one of the events, the
// usual one first. drive_denied stands for a frame, which may score if it crosses.
func Scripts(f *policy.Features, events []policy.Event, crosses bool) []packed.Answers {
	all, seen := []packed.Answers{nil}, map[string]bool{"": true}
	for _, event := range events {
		handlers := []int{int(event)}
		if event == policy.OnDriveDenied && crosses {
			handlers = append(handlers, int(policy.OnGateScored), int(policy.OnRaceFinished))
		}
		if event == policy.OnDriveDenied {
			handlers = append(handlers, int(policy.OnFrame))
		}
		for _, answers := range f.Scripts(nil, handlers...) {
			if !seen[answers.String()] {
				all, seen[answers.String()] = append(all, answers), true
			}
		}
	}
	return all
}

// TriggerNamed returns the policy's own event or result that written begins with, or nil, and the
// arguments that are left. Of several results, it takes the one that explains the most.
func TriggerNamed(f *policy.Features, written model.Event) (found *packed.Trigger, rest []model.Argument) {
	for _, t := range f.Triggers {
		n := len(t.Label.Args)
		if t.Label.Name == strings.TrimSpace(written.Name) && n <= len(written.Args) && (found == nil || n > len(found.Label.Args)) &&
			slices.EqualFunc(t.Label.Args, written.Args[:n], func(a, b model.Argument) bool { return a.Text == strings.TrimSpace(b.Text) }) {
			found, rest = t, written.Args[n:]
		}
	}
	return found, rest
}

// ActorOf returns who brings about one of those.
func ActorOf(t *packed.Trigger) string {
	if t.Event == nil {
		return t.Call.Name
	}
	return cmp.Or(t.Event.Actor, "world")
}
