package gate

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/testkit/lockfile"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
)

// probed is a lock with three probes, of which a subject holds only one. Each is
// violated if the lock beeps, as though the beep were the output that it negates.
type probed struct {
	subject.Editable
	beeps    bool
	onProbed func()
}

func newProbed(t *testing.T, beeps bool, onProbed func()) probed {
	source, err := lockfile.Parse("a.lock", lockfile.Sound)
	if err != nil {
		t.Fatal(err)
	}
	return probed{source, beeps, onProbed}
}

func (p probed) Assuming(...string) (subject.Editable, []report.Finding, error) { return p, nil, nil }

func (p probed) Declarations() []subject.Declaration {
	return []subject.Declaration{{Key: "invariants.exclusive", Property: "exclusive"}}
}

func (p probed) Diff(base subject.Editable) subject.Diff {
	return subject.Diff{Base: base, Probes: []subject.Probe{
		{Invariant: "exclusive", Negated: "a"}, {Invariant: "exclusive", Negated: "b"}, {Invariant: "exclusive", Negated: "beep"},
	}}
}

func (p probed) Probed(probes []subject.Probe) (*subject.Subject, []string, error) {
	if len(probes) > 1 {
		return nil, nil, errors.New("too many")
	}
	p.onProbed()
	holds := invariants.Always("probe", func(*bool) bool { return probes[0].Negated == "beep" && !p.beeps })
	m := subject.NewModel("probe", func() (model.Machine[bool], []invariants.Property[bool], error) {
		flip := model.Action[bool]{Name: "flip", Do: func(s *bool) { *s = !*s }}
		return model.Machine[bool]{Init: []bool{false}, Actions: []model.Action[bool]{flip}}, []invariants.Property[bool]{holds}, nil
	})
	return &subject.Subject{Models: []subject.Model{m}}, []string{"probe"}, nil
}

func TestAProbeThatNowHoldsIsAWeakening(t *testing.T) {
	base := Base{Source: newProbed(t, true, func() {})}
	r, err := Run(t.Context(), base, base.Source, Options{})
	if err != nil || !r.Change.Allowed {
		t.Fatalf("with no change, got %+v, %v", r, err)
	}
	r, err = Run(t.Context(), base, newProbed(t, false, func() {}), Options{})
	if err != nil || r.Change.Allowed || len(r.Change.Weakenings) != 1 || !strings.Contains(r.Change.Weakenings[0].Message, "no longer judges beep") {
		t.Errorf("got %+v, %v", r.Change, err)
	}
}

func TestALimitOnTheProbesIsNoPass(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	source := newProbed(t, true, stop)
	r, err := Run(ctx, Base{Source: source}, source, Options{})
	if err != nil || r.Verdict != invariants.Undecided || r.Change.Allowed || !strings.Contains(r.Change.Summary, "still judge the lock") {
		t.Errorf("got %+v, %v", r.Change, err)
	}
}

func TestNamesThatSomeFileSystemTakesForOne(t *testing.T) {
	for other, want := range map[string]bool{"CAFÉ.toml": true, "cafe\u0301.toml": true, "café.toml. ": true, "cafe.toml": false} {
		if sameName("café.toml", other) != want {
			t.Errorf("%q: want %t", other, want)
		}
	}
}
