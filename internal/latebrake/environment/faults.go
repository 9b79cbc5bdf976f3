// Package environment holds what the race model and the braking model have in
// common: the faults that can come with any event, the record of what a search has
// used of a policy, and the means of listing fields.
package environment

import (
	"strconv"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/policy"
)

// NoHandler stands for the handler of an event that the game is not told of.
const NoHandler = policy.Event(255)

// Faults are the fees and the pause calls that are refused during one event.
// The fields are as in [game.Answers].
type Faults struct {
	Obstacles game.Obstacles
	Refusals  uint8
}

const _ = uint8(1<<policy.MaxPauseCalls - 1) // Refusals has a bit for each call

// RefusalClause puts any refusal of a pause call into words.
const RefusalClause = "the engine refuses to pause or unpause"

// Arguments returns f as the last arguments of an event, which may make a teleport.
func (f Faults) Arguments(teleports bool) []model.Argument {
	var args []model.Argument
	for _, term := range f.Obstacles.Terms() {
		args = append(args, model.Flag(term.Name))
	}
	for call := range policy.MaxPauseCalls {
		if f.Refusals>>call&1 != 0 {
			args = append(args, model.Flag(refusalName(call, teleports)))
		}
	}
	return args
}

// Add adds the fault that an argument names. It reports false if there is none, or
// if f has it already.
func (f *Faults) Add(word string, teleports bool) bool {
	for call := range policy.MaxPauseCalls {
		if refusalName(call, teleports) == word && f.Refusals>>call&1 == 0 {
			f.Refusals |= 1 << call
			return true
		}
	}
	return f.Obstacles.Parse(word)
}

// refusalName names the refusal of a pause or unpause call. Where there is a
// teleport, plain "refused" is the teleport's.
func refusalName(call int, teleports bool) string {
	name := "refused"
	if teleports {
		name = "pause_refused"
	}
	if call > 0 {
		name += strconv.Itoa(call + 1)
	}
	return name
}
