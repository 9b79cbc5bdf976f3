package scenario

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

func fill(t *testing.T, text string, do func(*tank), holds func(*tank) bool) (*Session, *Scenario) {
	t.Helper()
	sc, err := Parse("s", text)
	if err != nil {
		t.Fatal(err)
	}
	m := model.Machine[tank]{Init: []tank{{}}, Actions: []model.Action[tank]{
		{Name: "pour", Do: func(s *tank) { s.Level, s.Spilt = s.Level+1, true; do(s) }},
	}}
	session, err := Start(sc, m, []invariants.Property[tank]{invariants.Always("fits", holds)})
	if err != nil {
		t.Fatal(err)
	}
	return session, sc
}

func TestALongRunKeepsFewStatesAndLosesNone(t *testing.T) {
	const steps, line = 3 * window, "pour\nexpect Spilt && Level == before(Level) + 1\n"
	var session *Session
	session, sc := fill(t, strings.Repeat(line, steps), func(*tank) {
		if tape := session.player.(*windowedPlayer[tank]); tape.watchdog != nil && tape.player.Len() > window {
			panic("too many states are kept")
		}
	}, func(s *tank) bool { return s.Level < steps })
	failure, _ := errors.AsType[*Failure](session.Run(t.Context(), sc))
	if failure == nil || failure.At.Line != 2*steps-1 || failure.Property == nil || len(session.Trace(failure.Property).Steps) != steps {
		t.Fatalf("got %v", failure)
	}
	for range 2 {
		session.Undo()
	}
	if err := session.Do(Line{Kind: Expect, Text: `Spilt && Level == 3070 && before(Level) == 3069 && action == "pour"`}); err != nil || len(session.NewFindings()) > 0 {
		t.Errorf("after undoing: %v, %v", err, session.NewFindings())
	}
}

func TestAFunctionThatDoesNotReturnIsNamedWithItsSteps(t *testing.T) {
	for _, c := range []struct {
		inDo, exits bool
		level       int
		want        string
	}{
		{true, false, 3, `s:3:1: interrupted while Do of action "pour" was stuck after the steps pour, pour`},
		{false, false, 0, `s:1:1: interrupted while property "fits" was stuck in the initial state`},
		{false, true, 1, `s:1:1: property "fits" ended its goroutine after the step pour`},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		trap := func(inDo bool, s *tank) bool {
			switch {
			case inDo != c.inDo || s.Level != c.level:
			case c.exits:
				runtime.Goexit()
			default:
				cancel()
				<-t.Context().Done()
			}
			return true
		}
		session, sc := fill(t, "pour\npour\npour\n", func(s *tank) { trap(true, s) }, func(s *tank) bool { return trap(false, s) })
		err := session.Run(ctx, sc)
		failure, failed := errors.AsType[*Failure](err)
		if err == nil || !strings.HasPrefix(err.Error(), c.want) || errors.Is(err, context.Canceled) == c.exits || c.exits && !(failed && failure.ModelError) {
			t.Errorf("got %v, want %s", err, c.want)
		}
		cancel()
	}
}
