package history

import (
	"fmt"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/values/deep"
)

// The most characters that a description may have.
const (
	maxCallText  = 120
	maxStateText = 400
)

// locate names a call in a message.
func (c *checker[S, I, O]) locate(i int) string {
	where := c.number(i)
	if client := c.calls[i].Client; client != "" {
		where += " by " + clip(client, maxCallText)
	}
	return where + ": " + c.describeCall(c.calls[i])
}

func (c *checker[S, I, O]) number(i int) string {
	if line := c.calls[i].Line; line > 0 {
		return fmt.Sprintf("the call on line %d", line)
	}
	return fmt.Sprintf("call %d", i+1)
}

func (c *checker[S, I, O]) describeCall(call Call[I, O]) string {
	text := clip(safely(func() string {
		switch {
		case c.DescribeCall != nil:
			defer c.watchdog.Leave(c.watchdog.Enter(describeCallName))
			return c.DescribeCall(call)
		case call.Pending:
			return show(call.In)
		}
		return show(call.In) + " -> " + show(call.Out)
	}), maxCallText)
	if call.Pending {
		text += " (never returned)"
	}
	return text
}

func (c *checker[S, I, O]) describeConfigs(set *configSet[S]) string {
	var texts []string
	length := 0
	for i, cfg := range set.members {
		if i > 0 && cfg.state == set.members[i-1].state {
			continue
		}
		text := safely(func() string {
			if c.DescribeState != nil {
				defer c.watchdog.Leave(c.watchdog.Enter(describeStateName))
				return c.DescribeState(c.copyOf(cfg.state))
			}
			return show(cfg.state.value)
		})
		texts = append(texts, text)
		length += len(text)
		if length > 4*maxStateText {
			break
		}
	}
	return clip(strings.Join(texts, " or "), maxStateText)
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

func safely(describe func() string) (text string) {
	defer func() {
		if cause := recover(); cause != nil {
			text = fmt.Sprintf("panic in its description: %v", cause)
		}
	}()
	return describe()
}

func clip(text string, most int) string { return escape.Line(escape.Cut(text, most)) }
