package braking

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/environment"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/machine/narrate"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/policy"
)

// Number writes x as an action's name does: exactly, and with no exponent unless
// it is very large or very small.
func Number(x float64) string {
	if size := math.Abs(x); size >= 1e-4 && size < 1e15 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// Percent writes a share as a percentage, with up to four digits.
func Percent(share float64) string { return strconv.FormatFloat(100*share, 'g', 4, 64) + "%" }

// clauses returns the meaning of each of c's words that is in a set, and of its obstacles.
func (c *choice) clauses(set word) []string {
	var all []string
	for i, w := range words {
		if c.has(set & (1 << i)) {
			all = append(all, w.meaning)
		}
	}
	for _, term := range c.Obstacles.Terms() {
		all = append(all, term.Meaning)
	}
	return all
}

// driving puts a frame's numbers into words that follow "drives" or "Drive".
func (c *choice) driving() string {
	if c.event == Drive {
		return "until " + strings.Join(c.clauses(heats|estimates|invalid), " and ")
	}
	text := "for a frame"
	if c.specifies(frames) {
		text = "for " + Number(c.numbers[frames]) + " frames"
	}
	text += " of " + Number(c.numbers[dt]) + " s"
	if v := c.numbers[speed]; v < 0 {
		text += " in reverse at " + Number(-v) + " cm/s"
	} else {
		text += " at " + Number(v) + " cm/s"
	}
	text += map[word]string{
		0: ", with no brake held", service: ", on the service brake",
		handbrake: ", on the handbrake", service | handbrake: ", on both brakes",
	}[c.words&(service|handbrake)]
	if c.has(simulation) {
		text += ", in simulation handling"
	}
	for _, part := range []struct {
		number
		before, after string
	}{
		{slowing, "slowing by ", " cm/s²"}, {sideways, "sliding sideways at ", " cm/s"}, {vertical, "rising at ", " cm/s"},
		{excess, "with its forward speed read ", " cm/s too high"}, {heading, "heading ", "°"},
		{headingLength, "with a heading vector of length ", ""}, {boost, "with upgrades of ×", ""},
	} {
		if c.specifies(part.number) {
			text += ", " + part.before + Number(c.numbers[part.number]) + part.after
		}
	}
	if c.specifies(heat) {
		text += ", from " + Percent(c.numbers[heat]) + " heat"
	}
	return text
}

// describe puts c into words that hold in any state.
func (c *choice) describe() string {
	clauses := append([]string{kinds[c.event].report}, c.clauses(^word(0))...)
	switch {
	case c.own != nil && c.event != OwnEvent:
		clauses = slices.Replace(clauses, 0, 1, narrate.Opening(c.own, 0), "it may "+strings.Replace(kinds[c.event].perform, "Press", "press", 1))
	case c.own != nil:
		clauses[0] = narrate.Opening(c.own, 0)
	case c.event == Frame || c.event == Drive:
		clauses = []string{[...]string{"The player drives ", "The rival drives "}[c.driver()] + c.driving()}
		if c.has(scores | finishes) {
			clauses = append(clauses, c.clauses(scores|finishes)...)
		}
	}
	if c.Refusals != 0 {
		clauses = append(clauses, environment.RefusalClause)
	}
	for _, g := range c.guessed {
		clauses = append(clauses, "in the race, "+g.name+" is true")
	}
	return strings.Join(clauses, "; ") + "."
}

func (m *Model) narrate(p model.Path[State]) model.Story {
	var story model.Story
	for i, name := range p.Actions {
		c, _ := m.choiceNamed(name) // the machine has just run it
		before, after := &p.States[i], &p.States[i+1]
		telling := model.Telling{Description: c.describe(), Perform: kinds[c.event].perform + "."}
		if c.event == Frame || c.event == Drive {
			gate := [...]policy.Output{policy.MotorGate, policy.RivalGate}[c.driver()]
			telling.Notes = append(telling.Notes, race.ExplainGate(m.policy, gate, before.Own, before.Facts()))
			telling.Perform = [...]string{"Drive ", "Have the rival drive "}[c.driver()] + c.driving() + "."
			if !after.Effects.Drove {
				telling.Description = fmt.Sprintf("A frame passes, and the game does not drive the %s's car.", [...]string{"player", "rival"}[c.driver()])
				telling.Perform = "Let the game run for a frame."
			}
		}
		forced := c.clauses(^(rival | service | handbrake | simulation | heats | estimates | invalid | landed))
		passage := m.Follow(before, name)
		if c.own != nil {
			telling.Perform = narrate.Instruction(c.own, 0) + "."
			if after.Effects.Event == OwnEvent { // it has pressed no key
				telling.Description, forced = (&choice{event: OwnEvent, own: c.own, guessed: c.guessed}).describe(), nil
			}
			telling.Description = strings.Replace(telling.Description, "; it may press ", "; that presses ", 1)
		}
		happened, arranged := passage.Circumstances()
		telling.Description = strings.Join(append([]string{strings.TrimSuffix(telling.Description, ".")}, happened...), "; ") + "."
		forced = append(forced, arranged...)
		if c.Refusals != 0 {
			forced = append(forced, environment.RefusalClause)
		}
		if forced != nil {
			telling.Force = "Arrange that " + strings.Join(forced, ", and that ") + "."
		}
		telling.Notes = append(telling.Notes, passage.Notes()...)
		story.Steps = append(story.Steps, telling)
	}
	return story
}

// Follow takes the named action on a copy of s, and returns its way through the
// policy's handlers.
func (m *Model) Follow(s *State, action string) *race.Passage {
	p := &race.Passage{}
	c, ok := m.choiceNamed(action)
	if !ok {
		return p
	}
	scratch := *s
	scratch.Effects = Effects{}
	if m.features != nil {
		m.applyFeatures(c, &scratch, p.Visitor())
	} else {
		m.apply(c, &scratch, p.Watcher())
	}
	switch {
	case c.own != nil:
		p.Handler = race.OwnHandler(m.policy, c.own)
	case scratch.Effects.Drove:
		p.Handler = m.policy.On(policy.OnCarDriven)
	case c.handler() != environment.NoHandler && !(c.event == Finish && s.drives(Player)):
		p.Handler = m.policy.On(c.handler())
	}
	return p
}

// Glossary explains the parts of an action's name, such as frame(service,heat=1):
// the events, and their arguments.
func Glossary() (events, arguments []policy.Term) {
	for e := Frame; e < eventCount; e++ {
		report := kinds[e].report
		events = append(events, policy.Term{Name: kinds[e].name, Meaning: strings.ToLower(report[:1]) + report[1:]})
	}
	for i, w := range words {
		var takers []string
		for _, kind := range kinds {
			if kind.takes>>i&1 != 0 {
				takers = append(takers, kind.name)
			}
		}
		arguments = append(arguments, policy.Term{Name: w.name, Meaning: w.meaning + " (" + strings.Join(takers, ", ") + ")"})
	}
	for _, n := range numbers {
		term := policy.Term{Name: n.name + "=X", Meaning: n.meaning + " (frame; " + Number(n.usual) + " if left out)"}
		if n.usual < 0 {
			term.Meaning = n.meaning + " (frame; their class's if left out)"
		}
		arguments = append(arguments, term)
	}
	arguments = append(arguments, game.ObstacleTerms()...)
	return events, append(arguments, policy.Term{Name: "pause_refused", Meaning: "the engine refuses a pause or unpause call; plain refused in events with no teleport"})
}
