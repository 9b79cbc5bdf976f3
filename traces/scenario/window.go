package scenario

import (
	"github.com/latebrake-tools/modelcheck/internal/each/instance"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/internal/query"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// player is a [windowedPlayer] without its type parameter.
type player interface {
	Fire(name string) error
	// Advance is Fire for a step that is kept: the one that expressions are about.
	Advance(name string) error
	Undo() bool
	// Compile returns an expression in the machine's own language, or nil if it has none.
	Compile(text string, condition bool) (*expression, error)
	Values() []model.Value
	Findings() []traces.Finding
	Enabled() ([]Action, error)
	Trace(*invariants.Info, traces.Purpose) *traces.Trace
	// Events returns the names that were fired.
	Events() []string
	// Watch has w watch the machine's functions, until it is called with nil.
	Watch(w *watchdog.Watchdog)
}

// window is the most states that a watched player keeps.
const window = 1024

// A windowedPlayer is a [traces.Player] for runs of any length. While it is watched it
// keeps only the last few states, and the events. It gets the other states back,
// when they are needed, by firing those again.
type windowedPlayer[S any] struct {
	machine  model.Machine[S]
	props    []invariants.Property[S]
	families instance.Families
	init     int
	events   []string
	last     query.Step[S] // kept only for a machine that has an Expression

	player   *traces.Player[S] // nil if it must be rebuilt
	watchdog *watchdog.Watchdog
}

// current returns a player at the end of the events. Unless t is watched, it has them all.
func (t *windowedPlayer[S]) current() *traces.Player[S] {
	if t.player == nil {
		t.player, _ = traces.Start(t.machine, t.init, t.props...) // as it did before
		for _, name := range t.events {
			_ = t.player.Fire(name) // likewise
		}
	}
	return t.player
}

func (t *windowedPlayer[S]) Watch(w *watchdog.Watchdog) {
	t.watchdog = w
	if w == nil {
		t.player = nil
	} else {
		t.restart()
	}
}

// restart starts a watched player in the current state.
func (t *windowedPlayer[S]) restart() {
	m := watchdog.Machine(t.watchdog, t.machine)
	m.Init = []S{t.current().State()}
	t.player, _ = traces.Start(m, 0, watchdog.Properties(t.watchdog, t.props)...) // the machine and the state are as before
}

func (t *windowedPlayer[S]) Fire(name string) error {
	if t.watchdog != nil && t.player.Len() >= window {
		t.restart()
	}
	err := t.current().Fire(name)
	if err == nil {
		t.events = append(t.events, name)
	}
	return err
}

func (t *windowedPlayer[S]) Advance(name string) error {
	if t.machine.Expression == nil {
		return t.Fire(name)
	}
	before := t.current().State()
	err := t.Fire(name)
	if err == nil {
		t.last = query.Step[S]{Before: &before, After: new(t.current().State()), Action: t.families.Bare(name)}
	}
	return err
}

func (t *windowedPlayer[S]) Compile(text string, condition bool) (*expression, error) {
	if t.machine.Expression == nil {
		return nil, nil
	}
	compile := query.New[S]
	if condition {
		compile = query.NewCondition[S]
	}
	q, err := compile(t.machine, text)
	if err != nil {
		return nil, err
	}
	at := t.last
	if len(t.events) == 0 {
		at = still(&t.machine.Init[t.init])
	}
	return &expression{func() (model.Value, error) { return q.Eval(at) }, func() string { return q.Explain(at) }}, nil
}

// still returns the step that stands for a state before any event.
func still[S any](s *S) query.Step[S] { return query.Step[S]{Before: s, After: s} }

func (t *windowedPlayer[S]) Undo() bool {
	undone := t.current().Undo()
	if undone {
		t.events = t.events[:len(t.events)-1]
	}
	return undone
}

func (t *windowedPlayer[S]) Events() []string           { return t.events }
func (t *windowedPlayer[S]) Values() []model.Value      { return t.current().Values() }
func (t *windowedPlayer[S]) Findings() []traces.Finding { return t.current().Findings() }

func (t *windowedPlayer[S]) Enabled() ([]Action, error) {
	enabled, err := t.current().Enabled()
	actions := make([]Action, len(enabled))
	for i, a := range enabled {
		actions[i] = Action{a.Name, a.Description}
	}
	return actions, err
}

func (t *windowedPlayer[S]) Trace(prop *invariants.Info, purpose traces.Purpose) *traces.Trace {
	return t.current().Trace(prop, purpose)
}
