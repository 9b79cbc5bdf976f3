package racelog

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/internal/tools/audit"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A logger writes a run of the race model as a game would log it.
type logger struct {
	lines       []string
	generations map[string]int // of each pawn's place
}

func (l *logger) step(action string, s *race.State) {
	name, arguments, _ := strings.Cut(strings.TrimSuffix(action, ")"), "(")
	inputs := ""
	switch place, _, _ := strings.Cut(arguments, ","); name {
	case "engine_pause", "engine_unpause", "break_physics", "mend_physics":
		return // no call reports these
	case "cross":
		name, inputs = "tick", `"crossing":"checkpoint"`
	case "finish":
		name, inputs = "tick", `"crossing":"finish"`
	case "deliver":
		name = "placement_result"
	case "spawn", "possess", "destroy":
		if name == "spawn" {
			l.generations[place]++
		}
		inputs = fmt.Sprintf(`"pawn":"%s%s"`, place, strings.Repeat("+", l.generations[place]))
	}
	e := &s.Effects
	l.lines = append(l.lines, fmt.Sprintf(
		`do %s %s -> "guard":%q,"world_paused":%t,"chassis_ready":%t,"menu_open":%t,"finished":%t,"gate.clock":%t,"gate.restart_warning":%t,`+
			`"clock_ran":%t,"motor_drove":%t,"scored":%t,"teleported":%t,"fee_charged":%t,"neutralised":%t`,
		name, inputs, s.Guard, s.WorldPaused, s.Healthy, s.MenuOpen, s.Finished, s.Gates.Open(policy.ClockGate), s.Gates.Open(policy.WarningGate),
		e.ClockRan, e.MotorDrove, e.Scored, e.Teleported, e.Charged(), e.Neutralised))
}

// The audit must never call illegal what the proof's own model does.
func TestEveryRunOfTheModelIsLegal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, name := range []string{"latebrake", "v0.5.52", "untagged-callback", "no-pause-latch", "fee-before-move", "shallow-verifier"} {
		p := load(t, name)
		m := race.New(p, race.Options{}).Machine()
		for range tooltest.Size(50, 500) {
			s, l := m.Init[0], logger{generations: map[string]int{}}
			var actions []string
			for range 20 {
				families := map[string][]model.Action[race.State]{}
				var names []string
				for _, a := range m.Actions {
					// A log's counter starts at zero, and its clock is what its frames make it.
					if family, _, _ := strings.Cut(a.Name, "("); a.When(&s) && !strings.Contains(a.Name, "counter_full") && !strings.Contains(a.Name, "rounding") {
						if families[family] = append(families[family], a); len(families[family]) == 1 {
							names = append(names, family)
						}
					}
				}
				family := families[names[random.IntN(len(names))]]
				a := family[random.IntN(random.IntN(len(family))+1)]
				a.Do(&s)
				l.step(a.Name, &s)
				actions, s.Effects = append(actions, a.Name), race.Effects{}
			}
			if r, err := auditText(t.Context(), p, logOf(l.lines...), 0); err != nil || r.Verdict != audit.Legal {
				t.Fatalf("%s: %v: got %v, %v\n%s", name, actions, r.Verdict, err, textOf(t, r))
			}
		}
	}
}
