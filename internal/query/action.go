package query

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/model"
)

const actionName = "action"

// A question is a part of an expression that the action alone decides: action == "NAME",
// action != "NAME" or did(NAME). An event's name stands for each of its actions.
type question struct {
	from, to int // in bytes
	matches  func(model.Event) bool
	negated  bool
}

var (
	actionWord      = regexp.MustCompile(`^action\b`)
	questionPattern = regexp.MustCompile(`\bdid\s*\(\s*(\w+)\s*\)|\baction\s*([=!]=)\s*("[^"]+"|'[^']+')|("[^"]+"|'[^']+')\s*([=!]=)\s*action\b`)
)

// questionsIn finds text's questions about the events of a machine's actions. If hidden is
// set, the word action is a variable of the machine's. A name that no action has is an
// error, here or in the machine's language, since a search for it would end in a false "never".
func questionsIn(text string, events map[string]model.Event, hidden bool) (questions []question, _ error) {
	all := slices.Collect(maps.Values(events))
	for _, at := range questionPattern.FindAllStringIndex(text, -1) {
		match := questionPattern.FindStringSubmatch(text[at[0]:at[1]])
		q := question{from: at[0], to: at[1], negated: match[2]+match[5] == "!="}
		name := strings.Join(strings.Fields(strings.Trim(match[3]+match[4], `"'`)), "")
		switch {
		case match[1] != "":
			q.matches = func(e model.Event) bool { return did(match[1], e) }
		case hidden:
			continue
		default:
			q.matches = func(e model.Event) bool { return name != "" && (e.Name == name || e.String() == name) }
		}
		if slices.ContainsFunc(all, q.matches) {
			questions = append(questions, q)
		} else if match[1] == "" {
			message := fmt.Sprintf("no action is named %q; %s", name, suggest.Hint(name, slices.Sorted(maps.Keys(events))))
			return nil, &syntax.Error{Offset: utf8.RuneCountInString(text[:q.from]), Message: strings.TrimSuffix(message, "; ")}
		}
	}
	return questions, nil
}

// did reports whether e is the named event, makes the named call or delivers the named
// result. An action has the argument CALL=OUTCOME for each call that it makes, and then
// "late" if it holds the result back.
func did(name string, e model.Event) bool {
	for i, arg := range e.Args {
		call, _, isCall := strings.Cut(arg.Text, "=")
		late := i+1 < len(e.Args) && e.Args[i+1].Text == "late"
		if isCall && (name == call || name == call+lang.ResultSuffix && !late) {
			return true
		}
	}
	return e.Name == name
}

// answered returns text with the answer to each question for one action. Every other
// character keeps its place, so that errors point rightly.
func answered(text string, questions []question, e model.Event) string {
	var b strings.Builder
	done := 0
	for _, q := range questions {
		fmt.Fprintf(&b, "%s%-*t", text[done:q.from], utf8.RuneCountInString(text[q.from:q.to]), q.matches(e) != q.negated)
		done = q.to
	}
	return b.String() + text[done:]
}

// namesAction reports whether the word action stands at a character of text.
func namesAction(text string, offset int) bool {
	letters := []rune(text)
	return actionWord.MatchString(string(letters[max(0, min(offset, len(letters))):]))
}
