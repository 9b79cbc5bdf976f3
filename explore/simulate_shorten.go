package explore

import (
	"errors"
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore/internal/search"
	"github.com/latebrake-tools/modelcheck/internal/minimize"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/traces"
)

// A discovery is a run that settles a property, or ends where an action fails.
type discovery struct {
	init     int
	steps    []string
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

// wanted returns the properties that the next walk should watch.
func (s *simulator[S]) wanted() []invariants.Property[S] {
	return slices.DeleteFunc(slices.Clone(s.props), func(p invariants.Property[S]) bool {
		f := s.discoveries[p.Info().Name]
		return f != nil && (f.attempts == maxAttempts || f.verdict == invariants.Error)
	})
}

// keep replays and shortens f, and keeps it if it beats what was found before.
func (s *simulator[S]) keep(name string, f discovery) {
	try := func(steps []string) ([]string, bool) { return s.replay(name, f, steps) }
	if steps, again := try(f.steps); again {
		f.steps = minimize.Run(s.ctx, steps, try)
	} else if f.verdict != invariants.Error {
		f.verdict, f.reason = invariants.Error, fmt.Sprintf("the model is not deterministic: the trace for property %q does not replay", name)
	}
	best := s.discoveries[name]
	if best != nil {
		f.attempts = best.attempts
	}
	if best == nil || f.verdict == invariants.Error || len(f.steps) < len(best.steps) {
		best, s.discoveries[name] = &f, &f
	}
	best.attempts++
}

// replay plays those of steps that are enabled, until it reproduces f.
func (s *simulator[S]) replay(name string, f discovery, steps []string) (taken []string, met bool) {
	player := s.start(f.init, slices.DeleteFunc(slices.Clone(s.props), func(p invariants.Property[S]) bool { return p.Info().Name != name })...)
	s.at = search.Finding{Init: f.init}
	for !reproduces(player, name, f) {
		var err error
		for err = traces.ErrNotEnabled; errors.Is(err, traces.ErrNotEnabled) && len(steps) > 0; steps = steps[1:] {
			err = player.Fire(steps[0])
			if err == nil {
				taken = append(taken, steps[0])
				s.at.Actions = taken
			}
		}
		if err != nil {
			return nil, false
		}
	}
	return taken, true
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
