package explore

import (
	"errors"
	"fmt"

	"github.com/latebrake-tools/modelcheck/explore/internal/search"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// replayFault returns as much of the path to a fault as can be played, or nil
// if the search knows none.
func replayFault[S any](w *watchdog.Watchdog, m model.Machine[S], info *invariants.Info, f *search.Finding) (t *traces.Trace) {
	m.Resolve = nil
	w.Run(func() { // the first fault is the one to report, whatever this one meets
		t, _ = traces.Record(watchdog.Machine(w, m), f.Init, f.Actions, info, traces.ModelError)
	})
	return t
}

// replayFinding plays a counterexample or a witness on the plain machine, and
// returns an error, with the path to it, if it does not show what it should.
func replayFinding[S any](m model.Machine[S], p invariants.Property[S], f *search.Finding) (*traces.Trace, error) {
	m.Resolve = nil
	info := p.Info()
	player, err := traces.Start(m, f.Init, p)
	if err != nil {
		return nil, err
	}
	var lasso *traces.Trace
	err = confirm(player, info, f)
	if err == nil && f.Loop != nil {
		lasso, err = player.Lasso(p, *f.Loop)
		if err == nil {
			return lasso, nil
		}
	}
	if err != nil {
		return player.Trace(&info, traces.ModelError),
			fmt.Errorf("the model is not deterministic: the trace for property %q does not replay: %w", info.Name, err)
	}
	purpose := traces.Counterexample
	if info.Kind.IsWitness() {
		purpose = traces.Witness
	}
	return player.Trace(&info, purpose), nil
}

func confirm[S any](player *traces.Player[S], info invariants.Info, f *search.Finding) error {
	for _, action := range f.Actions {
		if err := player.Fire(action); err != nil {
			return err
		}
	}
	if info.Kind == invariants.KindAlwaysPossible || info.Kind == invariants.KindLeadsTo {
		return nil // no single state shows these
	}
	switch found := player.Findings(); {
	case len(found) == 0:
		return errors.New("the property gave another answer")
	case found[0].Verdict == invariants.Error:
		return errors.New(found[0].Reason)
	}
	return nil
}
