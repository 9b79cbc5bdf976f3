package lang

// This file checks an assignment, which is any step that begins with no word of the language.

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
)

var assignment = regexp.MustCompile(`^(\+\+|--|<-|[-+*/%:|&]?=+)`)

// operator finds the first sign of an assignment, or of a slip for one.
func operator(text Text) (from, to int) {
	runes := []rune(text.String())
	for _, i := range outsideBrackets(runes) {
		if i > 0 && strings.ContainsRune("<>!", runes[i-1]) {
			continue
		}
		if sign := assignment.FindString(string(runes[i:min(i+4, len(runes))])); sign != "" {
			return i, i + utf8.RuneCountInString(sign)
		}
	}
	return -1, -1
}

func (s stepChecker) assign(text Text) {
	from, to := operator(text)
	if from < 0 {
		s.unknownStep(text)
		return
	}
	place, sign, value := text.Slice(0, from).Trim(), text.Slice(from, to), text.Slice(to, text.Len()).Trim()
	op := sign.String()
	if word, rest := firstWord(place); rest.Len() > 0 && !strings.HasPrefix(rest.String(), "[") && s.values[word.String()] == nil {
		s.unknownStep(text)
		return
	}
	switch {
	case op == "++" || op == "--":
		s.failf(sign.Span(), "%s is not a step; write \"%s %c= 1\"", op, place.String()+value.String(), op[0])
	case op == ":=" || op == "<-":
		s.failf(sign.Span(), "%s is not an operator; write \"%s = %s\"", op, place, value)
		s.store(place, "=", value)
	case strings.HasPrefix(op, "=="):
		s.failf(sign.Span(), "%s compares, and a step must do something; write \"%s = %s\" to assign, or \"require %s\" to test", op, place, value, text)
	case op != "=" && op != "+=" && op != "-=":
		s.failf(sign.Span(), "%s is not an operator; there are =, += and -=", op)
	case place.Len() == 0 || value.Len() == 0:
		s.failf(sign.Span(), "%s needs a variable before it and a value after it; write \"x %[1]s 1\"", op)
	default:
		s.store(place, op, value)
	}
}

func (s stepChecker) unknownStep(text Text) {
	word, _ := firstWord(text)
	name := word.String()
	switch _, isHandler := s.handlers[name]; {
	case name == inheritedWord && s.step.Text.String() == name:
		s.failf(word.Span(), "there is nothing to inherit: no file that this one extends has this entry; remove the step%s", s.orFormat())
	case name == inheritedWord:
		s.failf(word.Span(), "inherited stands alone; to skip it, put a require before it")
	case s.calls[name] != nil:
		s.failf(word.Span(), "%q is a call, not a step; write \"call %s\"", name, text)
	case isHandler:
		s.failf(word.Span(), "%q is a handler, not a step; write \"run %[1]s\"", name)
	case s.values[name] != nil || name == "":
		s.failf(text.Span(), "this step does nothing; assign, as in \"x = true\", or test, as in \"require %s\"", text)
	default:
		steps := slices.Sorted(maps.Keys(machineSteps))
		advice := "a step is an assignment, or starts with " + strings.Join(steps, ", ")
		if s.host != nil {
			steps, advice = append(steps, mapped(s.host.Steps, func(kind StepKind) string { return kind.Name })...), "`modelcheck list steps` shows them all"
		}
		s.failf(word.Span(), "unknown step %q; %s", name, suggest.HintOr(name, steps, advice))
	}
}

// Root returns the variable of which e is all or an element, or nil.
func (e *Expr) Root() *Variable {
	for e.Kind == IndexExpr {
		e = e.Args[0]
	}
	return e.Variable
}

// secondStep matches what joins two steps in other languages.
var secondStep = regexp.MustCompile(`(;|,|&&|\band\b)\s*\w+(\[[^=]*\])?\s*[-+]?=[^=]`)

func (s stepChecker) store(placeText Text, op string, valueText Text) {
	place := s.expression(placeText, s.r, nil)
	switch v := place.Root(); {
	case v == nil && place.Type != nil:
		s.failf(placeText.Span(), "%s is no variable, so it cannot be assigned; use one from [state]", place.quote())
		place.Type = nil
	case v == nil:
	case v.Fact != nil || v.Builtin:
		s.failf(placeText.Span(), "%s is a fact of the game, so it cannot be assigned; `modelcheck list steps` shows the steps that change the game", v.Name)
	case s.list == handlerList && v.Table == TruthTable:
		s.failf(placeText.Span(), "the design cannot write %s, which is truth: the code under test would vouch for itself; set it in an event, a call or a watch", v.Name)
	default:
		s.mustRead(place, s.list.place, s.list.words)
		if s.list == handlerList && v.ByDesign == nil {
			v.ByDesign = s.step
		} else if s.list != handlerList && v.BySpec == nil {
			v.BySpec = s.step
		}
	}
	if second := secondStep.FindStringIndex(valueText.String()); second != nil {
		at := utf8.RuneCountInString(valueText.String()[:second[0]])
		s.failf(valueText.Slice(at, at+1).Span(), "a step assigns one variable; give each assignment its own quotes, or write == to compare")
		return
	}
	value := s.read(valueText, place.Type)
	if op == "=" {
		s.mustFit(value, place.Type, place.quote())
	} else {
		s.mustBe(place, Range)
		s.mustBe(value, Range)
	}
	s.step.Place, s.step.Operator, s.step.Value = place, op, value
}

// orFormat is further advice on the word inherited, which a policy of format 1 lacks.
func (n *namespace) orFormat() string {
	if n.host == nil {
		return ""
	}
	return ", or write format = 2 if this file does not"
}
