package command_test

import (
	"slices"
	"testing"

	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/braking"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/traces"
)

// Scenarios and traces name events, so any text can reach the models' parsers.
func FuzzEventNames(f *testing.F) {
	p, err := policy.Load("deferred-recovery")
	if err != nil {
		f.Fatal(err)
	}
	world, brakes := race.New(p, race.Options{}).Machine(), braking.New(p, braking.Options{}).Machine()
	seeds := [][2]string{
		{"restart(position_past_bound,late)", "deliver(latest,again)"},
		{"spawn(B,same_address)", "possess(B,broken)"},
		{"frame(service,rival,speed=-1e3,frames=4,dt=0.1)", "drive(fading,live)"},
	}
	for _, seed := range seeds {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		taken := play(t, world, first, second) + play(t, brakes, first, second)
		if taken == 0 && slices.Contains(seeds, [2]string{first, second}) {
			t.Errorf("neither %s nor %s can happen, so this seed tests nothing", first, second)
		}
	})
}

// play takes the events that can happen, and counts them. A panic in any is a failure.
func play[S any](t *testing.T, m model.Machine[S], names ...string) int {
	s, taken := m.Init[0], []string{}
	for _, name := range names {
		if a, ok := m.Resolve(name); ok && a.When(&s) {
			a.Do(&s)
			taken = append(taken, a.Name)
		}
	}
	if len(taken) == 0 {
		return 0
	}
	if _, err := traces.Record(m, 0, taken, nil, traces.Run); err != nil {
		t.Errorf("%q were taken as %q, which do not replay: %v", names, taken, err)
	}
	return len(taken)
}
