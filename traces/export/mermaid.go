package export

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/sequence"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

const (
	// diagramRoom is for steps; Mermaid refuses more than 50,000 characters in all.
	diagramRoom  = 36_000
	maxActors    = 16
	maxArrows    = 32 // of one step
	maxNoteLines = 12
	labelWidth   = 48
)

// Mermaid writes t as a sequence diagram. If t has messages, each is an arrow between two
// actors. Otherwise each step is an arrow from its actor to the machine, dashed if it answers
// an earlier request. A note says what changed. A trace too long for Mermaid loses its
// middle, and says so.
func Mermaid(w io.Writer, t *traces.Trace) error {
	var b strings.Builder
	fmt.Fprintf(&b, "sequenceDiagram\n    title %s\n", short(title(t)))
	arrows, outcomes := sequence.Arrows(t), outcomes(t, labelWidth)
	lanes := declareLanes(&b, sequence.Lanes(t))
	everyone := "a0," + lanes.last
	draw := func(i int) string { return lanes.exchange(t.Steps[i], i, arrows[i], outcomes[i]) }
	if arrows == nil {
		fmt.Fprintf(&b, "    participant m as %s\n", short(cmp.Or(strings.TrimSpace(t.Model), "machine")))
		everyone = "m"
		if len(t.Steps) > 0 {
			everyone = "a0,m"
		}
		draw = func(i int) string {
			return arrow(lanes.ids[t.Steps[i].Actor], t.Steps[i], i) + note("right of m", outcomes[i])
		}
	}

	shown := style.KeepEnds(len(t.Steps), len(t.Steps), diagramRoom, func(i int) int { return len(draw(i)) })
	for i := range t.Steps {
		if loopsAt(t, i) {
			b.WriteString("    loop forever\n")
		}
		if shown.Has(i) {
			b.WriteString(draw(i))
		} else if i == shown.Head {
			fmt.Fprintf(&b, "    Note over %s: steps %d to %d left out\n", everyone, shown.Head+1, shown.Tail)
		}
	}
	if loopsAt(t, len(t.Steps)) {
		fmt.Fprintf(&b, "    Note over %s: nothing more happens, forever\n", everyone)
	} else if t.Loop != nil {
		b.WriteString("    end\n")
	}
	if t.Summary != "" || len(t.Steps) == 0 {
		fmt.Fprintf(&b, "    Note over %s: %s\n", everyone, wrapped(cmp.Or(t.Summary, "the initial state")))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// lanes are the participants that stand for actors.
type lanes struct {
	ids  map[string]string // by actor
	last string
}

func declareLanes(w io.Writer, actors []string) lanes {
	l := lanes{ids: map[string]string{}}
	for i, actor := range actors {
		l.last = fmt.Sprint("a", min(i, maxActors))
		l.ids[actor] = l.last
		if i < maxActors {
			fmt.Fprintf(w, "    participant %s as %s\n", l.last, short(cmp.Or(strings.TrimSpace(actor), "environment")))
		} else if i == maxActors {
			fmt.Fprintf(w, "    participant %s as others\n", l.last)
		}
	}
	return l
}

// exchange draws step i of a trace with messages. Mermaid's arrows are level, so each
// stands where its message was taken, and names the step that sent it.
func (l lanes) exchange(step traces.Step, i int, arrows []sequence.Arrow, outcome []traces.Binding) string {
	var b strings.Builder
	place := l.ids[sequence.Actor(step)]
	if len(arrows) == 0 || arrows[0].Fate == model.Sent {
		fmt.Fprintf(&b, "    Note over %s: %s\n", place, wrapped(fmt.Sprintf("%d. %s", i+1, sentence(step))))
	}
	for _, a := range arrows[:min(len(arrows), maxArrows)] {
		kind, label, remark := "->>", fmt.Sprintf("%d. %s", i+1, a.Text), a.Origin()
		switch a.Fate {
		case model.Lost:
			kind, remark, place = "-x", "lost, "+remark, cmp.Or(place, l.ids[a.To])
		case model.Sent:
			kind, label, remark = "--)", a.Text, "still in flight at the end"
		}
		fmt.Fprintf(&b, "    %s%s%s: %s<br/>(%s)\n", l.ids[a.From], kind, l.ids[a.To], wrapped(label), remark)
	}
	if more := len(arrows) - maxArrows; more > 0 {
		fmt.Fprintf(&b, "    Note over %s: and %s\n", place, style.Count(more, "more message"))
	}
	return b.String() + note("over "+place, outcome)
}

func arrow(from string, step traces.Step, i int) string {
	kind, label := "->>", fmt.Sprintf("%d. %s", i+1, sentence(step))
	if isLateAnswer(step, i) {
		kind, label = "-->>", fmt.Sprintf("%s (answers step %d)", label, step.Answers)
	}
	return fmt.Sprintf("    %s%sm: %s\n", from, kind, wrapped(label))
}

func note(place string, outcome []traces.Binding) string {
	if len(outcome) == 0 {
		return ""
	}
	var lines []string
	for _, b := range outcome[:min(len(outcome), maxNoteLines)] {
		lines = append(lines, escape.Cut(b.Field, labelWidth)+" = "+escape.Cut(b.Value.String(), labelWidth))
	}
	if more := len(outcome) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return "    Note " + place + ": " + escape.Mermaid(lines...) + "\n"
}

func short(s string) string { return escape.Mermaid(escape.Cut(s, 80)) }

// wrapped breaks s between words, since Mermaid would draw it as one long line.
func wrapped(s string) string {
	var lines []string
	for word := range strings.SplitSeq(escape.Cut(s, 10*labelWidth), " ") {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < labelWidth {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return escape.Mermaid(lines...)
}
