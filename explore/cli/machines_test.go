package cli_test

import (
	"context"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/explore/cli"
	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// liftApp checks a lift and its lamp, wired by a file of key=value lines:
//
//	interlock=off  the lift moves with its door open
//	brake=sticks   an emergency stop is never released
//	motor=panics   the model fails on the top floor
func liftApp() cli.App {
	return cli.App{
		Name: "lift", Version: "1.2.3", Summary: "Check a lift",
		Argument: cli.Argument{Name: "WIRING", Default: "standard", Names: []string{"standard"}, Extension: "wiring"},
		Load:     loadLift,
	}
}

func loadLift(o traces.Origin) (*cli.Subject, error) {
	switch {
	case len(o.Sources) > 0:
	case o.Name == "standard":
		o.Sources = []traces.Source{{Name: o.Name, Builtin: true}}
	default:
		text, err := textfile.Read(o.Name)
		if err != nil {
			return nil, err
		}
		o.Sources = []traces.Source{{Name: o.Name, Text: text}}
	}
	wiring := map[string]string{"floors": "3", "interlock": "on", "brake": "releases", "motor": "runs"}
	known := maps.Clone(wiring)
	for _, setting := range append(strings.Fields(o.Sources[0].Text), o.Assume...) {
		key, value, _ := strings.Cut(setting, "=")
		if wiring[key] = value; known[key] == "" {
			return nil, fmt.Errorf("unknown key %q", key)
		}
	}
	return &cli.Subject{
		Origin: &o,
		Models: []cli.Model{
			cli.NewModel("cab", func() (model.Machine[cab], []invariants.Property[cab], error) {
				floors, err := strconv.Atoi(wiring["floors"])
				return cabMachine(o.Name, wiring, floors), cabProperties(), err
			}),
			cli.NewModel("lamp", lampModel),
		},
		Vacuity: func(_ context.Context, r *report.Report) []report.Finding {
			return []report.Finding{{Kind: "wire", Subject: "spare", Message: fmt.Sprintf("The spare wire is unused in %d models.", len(r.Models))}}
		},
	}, nil
}

type cab struct {
	floor         int
	open, stopped bool
	moved         bool `model:"effect"`
}

func cabMachine(file string, wiring map[string]string, floors int) model.Machine[cab] {
	move := func(direction string, by int) model.Action[cab] {
		return model.Action[cab]{
			Name: "move(" + direction + ")", Description: "The cab goes " + direction + " a floor.",
			When: func(c *cab) bool {
				return !c.stopped && c.floor+by >= 0 && c.floor+by < floors && (!c.open || wiring["interlock"] == "off")
			},
			Do: func(c *cab) {
				if c.floor, c.moved = c.floor+by, true; c.floor == floors-1 && wiring["motor"] == "panics" {
					panic("burnt out")
				}
			},
		}
	}
	field := func(info model.FieldInfo, get func(c *cab) model.Value) model.Field[cab] {
		return model.Field[cab]{FieldInfo: info, Get: get}
	}
	return model.Machine[cab]{
		Init: []cab{{}, {floor: 1}},
		Actions: []model.Action[cab]{
			move("up", 1), move("down", -1),
			{Name: "door", Description: "The door opens or shuts.", Do: func(c *cab) { c.open = !c.open }},
			{Name: "stop", Do: func(c *cab) { c.stopped = !c.stopped || wiring["brake"] == "sticks" }},
			{Name: "fly", When: func(c *cab) bool { return c.floor < 0 }, Do: func(*cab) {}},
		},
		Assumptions: []model.Assumption{{Name: "floors", Value: wiring["floors"], Meaning: "in the building"}},
		Fields: []model.Field[cab]{
			field(model.FieldInfo{Name: "floor"}, func(c *cab) model.Value { return model.Int(int64(c.floor)) }),
			field(model.FieldInfo{Name: "door", Choices: []string{"shut", "open"}}, func(c *cab) model.Value {
				return model.Text(map[bool]string{false: "shut", true: "open"}[c.open])
			}),
			field(model.FieldInfo{Name: "stopped"}, func(c *cab) model.Value { return model.Bool(c.stopped) }),
			field(model.FieldInfo{Name: "ground", Quiet: true}, func(c *cab) model.Value { return model.Bool(c.floor == 0) }),
			field(model.FieldInfo{Name: "moved", Effect: true}, func(c *cab) model.Value { return model.Bool(c.moved) }),
		},
		Resolve: func(name string) (model.Action[cab], bool) { return move("up", 1), name == "move(up,slowly)" },
		Narrate: func(p model.Path[cab]) model.Story {
			story := model.Story{Steps: make([]model.Telling, len(p.Actions))}
			if p.Property == "shut-while-moving" {
				story.Summary = "The cab moved with its door open."
				story.Causes = []model.Note{{Span: model.Span{File: file, Line: 1, Column: 11, EndColumn: 14}, Role: model.Decided, Text: "lets the motor run"}}
			}
			return story
		},
	}
}

func cabProperties() []invariants.Property[cab] {
	return []invariants.Property[cab]{
		invariants.Step("shut-while-moving", func(_ *cab, _ string, c *cab) bool { return !c.moved || !c.open }).
			Means("The cab moves only with its door shut."),
		invariants.AlwaysPossible("can-get-down", func(c *cab) bool { return c.floor == 0 }),
		invariants.Sometimes("second-floor", func(c *cab) bool { return c.floor == 2 }),
		invariants.Always("never-stops", func(c *cab) bool { return !c.stopped }).Means("Nobody stops the cab.").NotPromised(),
	}
}

type lamp struct{ Level int }

func lampModel() (model.Machine[lamp], []invariants.Property[lamp], error) {
	m := model.Machine[lamp]{
		Init:    []lamp{{}},
		Actions: []model.Action[lamp]{{Name: "dim", Do: func(l *lamp) { l.Level = (l.Level + 1) % 3 }}},
	}
	bounded := invariants.Always("lamp-is-bounded", func(l *lamp) bool { return l.Level < 3 }).OnSamples("three levels")
	return m, []invariants.Property[lamp]{bounded}, nil
}

type counter struct{ X int64 }

// counting counts from 0 up to last, or forever if last is negative.
func counting(last int64) model.Machine[counter] {
	return model.Machine[counter]{Name: "counter", Init: []counter{{}}, Actions: []model.Action[counter]{{
		Name: "inc", When: func(c *counter) bool { return c.X != last }, Do: func(c *counter) { c.X++ },
	}}}
}

func below(name string, limit int64) invariants.Property[counter] {
	return invariants.Always(name, func(c *counter) bool { return c.X < limit })
}
