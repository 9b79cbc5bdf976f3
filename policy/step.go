package policy

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
)

// step compiles "require EXPR" or "NAME [ARGUMENT] [if EXPR]".
func (c *compiler) step(text Text) Step {
	text = text.Trim()
	step := Step{Text: text}
	word, rest := firstWord(text)
	names := namesOf(ops[:], func(op opInfo) string { return op.name })
	op := slices.Index(names, word.String())
	if op < 0 {
		c.unknownStep(text, word, names)
		return step
	}
	step.Op, step.Action = Op(op), word.String()
	if step.Op == Require {
		step.When = c.expression(rest)
		return step
	}
	if ops[op].argument != "" {
		var argument Text
		argument, rest = firstWord(rest)
		step.Action += " " + argument.String()
		if !c.argument(&step, argument) {
			return step
		}
	}
	if keyword, condition := firstWord(rest); keyword.String() == "if" {
		step.When = c.expression(condition)
	} else if rest.Len() > 0 {
		c.failf(rest.Span(), "unexpected %q after %s: only \"if EXPR\" may follow, and each step needs its own quotes", rest, step.Action)
	}
	return step
}

func (c *compiler) unknownStep(text, word Text, names []string) {
	switch name := word.String(); {
	case name == "":
		c.failf(text.Span(), "a step starts with its name, such as new_epoch or require; `modelcheck list steps` shows them all")
	case name == "if":
		c.failf(word.Span(), "a condition comes after its step: write \"STEP if EXPR\"")
	case c.handlers[name] != nil:
		c.failf(word.Span(), "%q is a handler, not a step: write \"run %[1]s\"", name)
	default:
		c.failf(word.Span(), "unknown step %q; %s", name, suggest.Hint(name, names))
	}
}

func (c *compiler) argument(step *Step, argument Text) bool {
	name := argument.String()
	switch {
	case name == "" || name == "if":
		c.failf(step.Text.Span(), "%s needs a name after it: write \"%[1]s %s\"", step.Op, ops[step.Op].argument)
	case step.Op == Set || step.Op == Clear:
		if i := slices.Index(c.p.Latches, name); i >= 0 {
			step.Latch = FirstLatch + Fact(i)
			return true
		}
		hint := suggest.Hint(name, c.p.Latches)
		c.failf(argument.Span(), "%s", strings.TrimSpace("unknown latch \""+name+"\" (a new one goes in the latches list); "+hint))
	default:
		if step.Target = c.handlers[name]; step.Target != nil {
			return true
		}
		c.failf(argument.Span(), "unknown handler %q; %s", name, suggest.Hint(name, slices.Sorted(maps.Keys(c.handlers))))
	}
	return false
}

// firstWord splits the letters, digits and underscores off the start of text.
func firstWord(text Text) (word, rest Text) {
	n := 0
	for _, r := range text.String() {
		if r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			break
		}
		n++
	}
	return text.Slice(0, n), text.Slice(n, text.Len()).Trim()
}
