package subject_test

import (
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/scenario"
)

type lamp struct{ On bool }

func lampWith(actions ...string) subject.Model {
	return subject.NewModel("lamp", func() (model.Machine[lamp], []invariants.Property[lamp], error) {
		m := model.Machine[lamp]{Init: []lamp{{}}}
		for _, name := range actions {
			m.Actions = append(m.Actions, model.Action[lamp]{Name: name, Do: func(l *lamp) { l.On = true }})
		}
		return m, nil, nil
	})
}

func TestOnlyAQuestionAboutTheActionGetsEveryAction(t *testing.T) {
	s := &subject.Subject{Models: []subject.Model{subject.WithEveryAction(lampWith("press"), lampWith("clap", "press"))}}
	for expression, want := range map[string]string{"On": "press", `action == "clap"`: "clap", `On && action != "press"`: "clap"} {
		found, err := s.Find(t.Context(), s.ModelFor(expression), expression, explore.Options{})
		if err != nil || found.Trace == nil || found.Trace.Steps[0].Action != want {
			t.Errorf("%s: %+v, %v; want a step by %s", expression, found, err, want)
		}
	}
	sc, err := scenario.Parse("s", "press\nexpect action != \"clap\"\n")
	if err != nil {
		t.Fatal(err)
	}
	session, err := s.Start("", sc)
	if err == nil {
		err = session.Run(t.Context(), sc)
	}
	if err != nil {
		t.Error(err)
	}
}

func TestATraceOfANamesakeIsForTheProgramThatSavedIt(t *testing.T) {
	s := &subject.Subject{Origin: &traces.Origin{Name: "lamp.toml"}, Models: []subject.Model{lampWith("press")}}
	for field, foreign := range map[string]bool{"On": false, "Sent": true} {
		_, err := s.Replay(&traces.Trace{Model: "lamp", Purpose: traces.Run, Fields: []model.FieldInfo{{Name: field}}})
		if (err != nil) != foreign || foreign && !strings.Contains(err.Error(), "use the program that saved it") {
			t.Errorf("with the field %s: %v", field, err)
		}
	}
}
