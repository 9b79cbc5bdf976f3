package lang

import (
	"maps"
	"slices"
	"unicode"

	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
)

// step compiles "require EXPR" or "NAME [ARGUMENT] [if EXPR]".
func (c *compiler[O]) step(text Text) Step[O] {
	text = text.Trim()
	step := Step[O]{Text: text}
	word, rest := firstWord(text)
	known := mapped(c.vocabulary.Steps, func(kind StepKind) string { return kind.Name })
	known = slices.DeleteFunc(known, func(name string) bool { return c.needsFormat2(name) != "" }) // those come last
	op := slices.Index(known, word.String())
	if op < 0 {
		c.unknownStep(text, word, known)
		return step
	}
	step.Op, step.Action = O(op), word.String()
	if step.Op == Require {
		step.When = c.condition(rest)
		return step
	}
	if c.vocabulary.Steps[op].Argument != "" {
		var argument Text
		argument, rest = firstWord(rest)
		step.Action += " " + argument.String()
		bound := c.bindArgument(&step, argument)
		if !bound {
			return step
		}
	}
	if keyword, condition := firstWord(rest); keyword.String() == "if" {
		step.When = c.condition(condition)
	} else if rest.Len() > 0 {
		c.failf(rest.Span(), "unexpected %q after %s: only \"if EXPR\" may follow, and each step needs its own quotes", rest, step.Action)
	}
	return step
}

func (c *compiler[O]) unknownStep(text, word Text, known []string) {
	switch name := word.String(); {
	case name == "":
		c.failf(text.Span(), "a step starts with its name, such as %s or require; `modelcheck list steps` shows them all", c.vocabulary.ExampleStep)
	case name == "if":
		c.failf(word.Span(), "a condition comes after its step: write \"STEP if EXPR\"")
	case assignsFirst.MatchString(text.Slice(word.Len(), text.Len()).Trim().String()):
		c.failf(word.Span(), "an assignment belongs to format 2: write format = 2 on the first line, or use set and clear")
	case c.handlers[name] != nil:
		c.failf(word.Span(), "%q is a handler, not a step: write \"run %[1]s\"", name)
	case c.needsFormat2(name) != "":
		c.failf(word.Span(), "%s", c.needsFormat2(name))
	default:
		c.failf(word.Span(), "unknown step %q; %s", name, suggest.HintOr(name, known, "`modelcheck list steps` names them all"))
	}
}

func (c *compiler[O]) bindArgument(step *Step[O], argument Text) bool {
	name, kind := argument.String(), c.vocabulary.Steps[step.Op]
	switch {
	case name == "" || name == "if":
		c.failf(step.Text.Span(), "%s needs a name after it: write \"%[1]s %s\"", kind.Name, kind.Argument)
	case step.Op == Set || step.Op == Clear:
		if i := slices.Index(c.Latches, name); i >= 0 {
			step.Latch = c.vocabulary.FirstLatch + bdd.Var(i)
			return true
		}
		c.failf(argument.Span(), "unknown latch %q (a new one goes in the latches list); %s", name, suggest.ListOr(name, c.Latches, "add it there"))
	default:
		step.Target = c.handlers[name]
		if step.Target != nil {
			return true
		}
		c.failf(argument.Span(), "unknown handler %q; %s", name, suggest.HintOr(name, slices.Sorted(maps.Keys(c.handlers)), "declare it in [on]"))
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
