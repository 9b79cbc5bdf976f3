package race

import (
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/environment"
	"github.com/latebrake-tools/modelcheck/internal/machine/narrate"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

func (c *choice) phrase(format string) string {
	return strings.Replace(format, "%s", c.pawn.String(), 1)
}

// clauses returns the words for c's options, leaving out those in omit.
func (c *choice) clauses(omit option) []string {
	var all []string
	for _, term := range slices.Concat(c.modifiers(omit), c.Obstacles.Terms()) {
		all = append(all, term.Meaning)
	}
	return all
}

func sentence(opening string, clauses []string) string {
	return strings.Join(append([]string{opening}, clauses...), "; ") + "."
}

// describe puts c into words that hold in any state.
func (c *choice) describe() string {
	var clauses []string
	if c.outcome != nil {
		clauses = append(clauses, c.outcome.words)
	}
	clauses = append(clauses, c.clauses(0)...)
	if c.Refusals != 0 {
		clauses = append(clauses, environment.RefusalClause)
	}
	if c.own != nil && c.event != OwnEvent {
		clauses = slices.Insert(clauses, 0, "it may press "+keyNames[c.event])
	}
	for _, answer := range c.given() {
		clauses = append(clauses, narrate.Made{Label: model.Event{Name: answer.Call.Name}, Answer: answer}.String())
	}
	if c.own != nil {
		return sentence(narrate.Opening(c.own, 0), clauses)
	}
	return sentence(c.phrase(kinds[c.event].report), clauses)
}

// A sentResult is what a narrator knows of a result in flight.
type sentResult struct {
	step                         int // that sent it, from 1
	recovery, success, delivered bool
}

func (m *Model) narrate(p model.Path[State]) model.Story {
	var story model.Story
	var inFlight []sentResult // in step with State.inFlight
	_, accounts := m.recount(p)
	for i, name := range p.Actions {
		c, _ := m.choiceNamed(name) // the machine has just run it
		before, after := &p.States[i], &p.States[i+1]
		telling := model.Telling{Perform: c.phrase(kinds[c.event].perform) + "."}
		opening := c.phrase(kinds[c.event].report)
		if c.event == Deliver {
			slot := c.slot(before)
			l := inFlight[slot]
			opening, telling.Answers = l.arrival(after), l.step
			telling.Perform = fmt.Sprintf("Deliver the result held back in step %d.", l.step)
			inFlight[slot].delivered = true
			if !c.has(again) {
				inFlight = slices.Delete(inFlight, slot, slot+1)
			}
		} else if len(after.pending()) > len(inFlight) {
			success := after.Effects.Teleported && m.outcomeOf(c).move(before.Healthy).Verified
			inFlight = slices.Insert(inFlight, before.placeFor(c.event == Recover), sentResult{i + 1, c.event == Recover, success, c.has(twice)})
		}
		happened, forced := c.circumstances(before, after)
		if passage := m.Follow(before, name); accounts == nil {
			telling.Notes = passage.Notes()
		} else {
			a := accounts[i]
			if telling.Notes = append(passage.gateNotes(), a.Notes...); c.own != nil {
				opening, telling.Perform, telling.Answers = narrate.Opening(c.own, a.Answers), narrate.Instruction(c.own, a.Answers)+".", a.Answers
			}
			own, arranged := passage.Circumstances()
			happened, forced = append(happened, own...), append(forced, arranged...)
		}
		telling.Description = sentence(opening, happened)
		if forced != nil {
			telling.Force = "Arrange that " + strings.Join(forced, ", and that ") + "."
		}
		story.Steps = append(story.Steps, telling)
	}
	return story
}

func (l sentResult) arrival(after *State) string {
	what, request := "failure", "restart"
	if l.success {
		what = "success"
	}
	if l.recovery {
		request = "recovery"
	}
	switch {
	case l.delivered:
		return fmt.Sprintf("The %s of the %s in step %d is reported again", what, request, l.step)
	case after.Effects.Stale:
		return fmt.Sprintf("The stale %s of the %s in step %d arrives, after a newer restart", what, request, l.step)
	}
	return fmt.Sprintf("The %s of the %s in step %d arrives", what, request, l.step)
}

// circumstances returns what came of c in this step, and which of it a tester
// has to bring about. A choice that the policy never reached is in neither.
func (c *choice) circumstances(before, after *State) (happened, forced []string) {
	e := &after.Effects
	force := func(clauses ...string) { happened, forced = append(happened, clauses...), append(forced, clauses...) }
	if e.Event == OwnEvent { // it has not pressed its key
		return nil, nil
	}
	if c.event == AbortedRestart {
		forced = append(forced, "the career save fails")
	}
	switch o := c.outcome; {
	case o == nil:
	case before.Possessed == 0:
		happened = append(happened, "there is no car to move")
	case !e.Teleported && !e.BadTarget:
		happened = append(happened, "the car is not moved")
	default:
		if o.name == "landed" && before.Healthy {
			happened = append(happened, o.words)
		} else if o.name == "landed" {
			happened = append(happened, "the car arrives, its physics still broken")
		} else {
			force(o.words)
		}
		if accepted := o.verdict(before.Healthy) == rules.TeleportVerified; e.Teleported && accepted != e.CarLanded {
			happened[0] += map[bool]string{true: ", yet the verifier accepts it", false: ", yet the verifier rejects it"}[accepted]
		}
	}
	if len(after.pending()) > len(before.pending()) {
		force(c.clauses(0)...)
	} else {
		force(c.clauses(late | twice)...)
	}
	switch {
	case !e.Refused:
	case e.AskedPause && e.AskedUnpause:
		force("the engine refuses a pause or unpause call")
	case e.AskedPause:
		force("the engine refuses to pause")
	default:
		force("the engine refuses to unpause")
	}
	if c.own != nil {
		happened = slices.Insert(happened, 0, "that presses "+keyNames[c.event])
	}
	return happened, forced
}
