package history

import (
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/values/deep"
)

// The most characters that a description may have.
const (
	maxCallText  = 120
	maxShownText = 1000 // of a call or a state on a timeline
)

// locate names a call in a message.
func (c *checker[S, I, O]) locate(i int) string {
	where := c.number(i)
	if client := c.calls[i].Client; client != "" {
		where += " by " + escape.CutLine(client, maxCallText)
	}
	return where + ": " + escape.Line(c.describeCall(c.calls[i], maxCallText))
}

func (c *checker[S, I, O]) number(i int) string {
	if line := c.calls[i].Line; line > 0 {
		return fmt.Sprintf("the call on line %d", line)
	}
	if c.indexes != nil {
		i = c.indexes[i]
	}
	return fmt.Sprintf("call %d", i+1)
}

func (c *checker[S, I, O]) describeCall(call Call[I, O], limit int) string {
	text := escape.Cut(safely(func() string {
		switch {
		case c.DescribeCall != nil:
			defer c.watchdog.Leave(c.watchdog.Enter(describeCallName))
			return c.DescribeCall(call)
		case call.Pending:
			return show(call.In)
		}
		return show(call.In) + " -> " + show(call.Out)
	}), limit)
	if call.Pending {
		text += " (never returned)"
	}
	return text
}

func safely(describe func() string) (text string) {
	defer func() {
		if cause := recover(); cause != nil {
			text = fmt.Sprintf("panic in its description: %v", cause)
		}
	}()
	return describe()
}

func (c *checker[S, I, O]) describeConfigs(set *configSet[S]) string {
	var texts []string
	length := 0
	for i, cfg := range set.members {
		if i > 0 && cfg.state == set.members[i-1].state {
			continue
		}
		if length > 4*maxShownText {
			texts = append(texts, "…")
			break
		}
		text := safely(func() string {
			if c.DescribeState != nil {
				defer c.watchdog.Leave(c.watchdog.Enter(describeStateName))
				return c.DescribeState(c.copyOf(cfg.state))
			}
			return show(cfg.state.value)
		})
		length += len(text)
		if !slices.Contains(texts, text) { // states can differ in what their descriptions leave out
			texts = append(texts, text)
		}
	}
	return escape.Cut(strings.Join(texts, " or "), maxShownText)
}

// show writes v as traces would, or as package fmt does if it is no valid state.
func show[T any](v T) string {
	typ, err := deep.For[T]()
	if err != nil {
		return fmt.Sprintf("%+v", v)
	}
	value, err := typ.Value(&v)
	if err != nil {
		return "a cyclic value"
	}
	return value.String()
}

// The Spec's functions, as messages name them.
const (
	stepName          = "the Spec's Step"
	internalName      = "the Spec's Internal"
	describeCallName  = "the Spec's DescribeCall"
	describeStateName = "the Spec's DescribeState"
)

// placeOf says what s last asked the Spec, and after which calls.
func (c *checker[S, I, O]) placeOf(s *space[S, I, O]) string {
	place := "in the state " + escape.CutLine(show(s.lastAsked.from.value), maxCallText)
	if s.lastAsked.call != noCall {
		place = "at " + c.locate(int(s.lastAsked.call)) + ", " + place
	}
	return place + c.after(s)
}

// after names the last few calls of the order that s is trying.
func (c *checker[S, I, O]) after(s *space[S, I, O]) string {
	const most = 8
	var names []string
	earlier := 0
	for _, m := range c.events[:s.start] {
		if m.returns && !c.calls[m.call].Pending {
			earlier++
		}
	}
	for n := s.order; n != nil && n.before != nil; n = n.before {
		switch {
		case c.calls[n.call].Pending:
		case len(names) < most:
			names = append(names, c.number(int(n.call)))
		default:
			earlier++
		}
	}
	if earlier > 0 {
		names = append(names, style.Count(earlier, "earlier call"))
	}
	if len(names) == 0 {
		return ""
	}
	slices.Reverse(names)
	return ", after " + strings.Join(names, ", ")
}
