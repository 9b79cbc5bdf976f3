package explore

import (
	"errors"
	"fmt"

	"github.com/latebrake-tools/modelcheck/explore/internal/search"
	"github.com/latebrake-tools/modelcheck/internal/minimize"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/traces"
)

// A discovery is a run that settles a property, or ends where an action fails.
type discovery struct {
	run      search.Finding
	verdict  invariants.Verdict
	reason   string
	attempts int // how many discoveries it is the shortest of
}

const (
	// actionFault stands where a property's name would; no property has it.
	actionFault = ""
	// maxAttempts is how many walks' discoveries for one property are shortened. They
	// often shrink to different runs.
	maxAttempts = 8
)

// wanted reports whether the next walk should watch the named property.
func (s *simulator[S]) wanted(name string) bool {
	f := s.discoveries[name]
	return f == nil || f.attempts != maxAttempts && f.verdict != invariants.Error
}

// keep replays and shortens f, and keeps it if it beats what was found before.
func (s *simulator[S]) keep(name string, f discovery) {
	try := func(steps []string) ([]string, bool) { return s.replay(name, f, steps) }
	if steps, again := try(f.run.Actions); again {
		f.run.Actions = minimize.Run(s.ctx, steps, try)
	} else if f.verdict != invariants.Error {
		f.verdict, f.reason = invariants.Error, fmt.Sprintf("the model is not deterministic: the trace for property %q does not replay", name)
	}
	best := s.discoveries[name]
	if best != nil {
		f.attempts = best.attempts
	}
	if best == nil || f.verdict == invariants.Error || len(f.run.Actions) < len(best.run.Actions) {
		best, s.discoveries[name] = &f, &f
	}
	best.attempts++
}

// replay plays those of steps that are enabled, until it reproduces f.
func (s *simulator[S]) replay(name string, f discovery, steps []string) (taken []string, met bool) {
	player := s.start(f.run.Init, func(other string) bool { return other == name })
	s.at = search.Finding{Init: f.run.Init}
	met = reproduces(player, name, f)
	for ; !met && len(steps) > 0; steps = steps[1:] {
		switch err := player.Fire(steps[0]); {
		case err == nil:
			s.at.Actions = append(s.at.Actions, steps[0])
			met = reproduces(player, name, f)
		case !errors.Is(err, traces.ErrNotEnabled):
			return nil, false
		}
	}
	return s.at.Actions, met
}

// reproduces reports whether player stands where the same thing happens as at the end of f.
func reproduces[S any](player *traces.Player[S], name string, f discovery) bool {
	if name != actionFault {
		found := player.Findings()
		return len(found) > 0 && found[0].Verdict == f.verdict && found[0].Reason == f.reason
	}
	enabled, err := player.Enabled()
	for _, a := range enabled {
		err = player.Fire(a.Name)
		if err == nil {
			player.Undo()
		} else if err.Error() == f.reason {
			break
		}
	}
	return err != nil && err.Error() == f.reason
}
