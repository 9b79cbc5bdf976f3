package watchdog_test

import (
	"context"
	"runtime"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/invariants"
)

func TestAnAbandonedCallGoesNoFurther(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	w, release, gone := watchdog.New(ctx), make(chan struct{}), make(chan struct{})
	progress := 0
	fault := w.Run(func() {
		defer close(gone)
		progress++
		w.Call("wait", func() { cancel(); <-release })
		progress++
	})
	if fault == nil || fault.Where(watchdog.After([]string{"a", "b"})) != "interrupted while wait was stuck after the steps a, b" {
		t.Fatalf("got %v", fault)
	}
	close(release)
	<-gone
	if progress != 1 {
		t.Errorf("the work went on after it was abandoned")
	}
}

func TestEndlessQuickCallsAreStoppedAndNotBlamed(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	w := watchdog.New(ctx)
	fault := w.Run(func() {
		for {
			w.Call("quick", cancel)
		}
	})
	if fault == nil || fault.Exited || fault.Reason != "interrupted" {
		t.Errorf("got %+v", fault)
	}
}

func TestGoexitIsAFaultAndAPanicIsPassedOn(t *testing.T) {
	w := watchdog.New(t.Context())
	if fault := w.Run(func() { w.Call("quit", runtime.Goexit) }); fault == nil || !fault.Exited || fault.Function != "quit" {
		t.Errorf("got %+v", fault)
	}
	if fault := w.Run(func() { w.Call("fine", func() {}) }); fault != nil {
		t.Errorf("the next work gave %v", fault)
	}
	defer func() {
		if cause := recover(); cause != "boom" {
			t.Errorf("recovered %v", cause)
		}
	}()
	w.Run(func() { panic("boom") })
}

func TestAWatchedPropertyIsDescribedAsBefore(t *testing.T) {
	state, step := func(*int) bool { return true }, func(*int, string, *int) bool { return true }
	props := []invariants.Property[int]{
		invariants.Always("a", state).Means("m"), invariants.Step("b", step).OnSamples("s"), invariants.Sometimes("c", state).NotPromised(),
		invariants.SometimesStep("d", step).Symptom(), invariants.AlwaysPossible("e", state), invariants.NoDeadlock[int]("f", nil), invariants.LeadsTo("g", state, state),
	}
	watched := watchdog.Properties(watchdog.New(t.Context()), props)
	for i, p := range props {
		if watched[i].Info() != p.Info() {
			t.Errorf("got %+v, want %+v", watched[i].Info(), p.Info())
		}
	}
}
