package export

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/traces"
)

const (
	// diagramRoom is for steps; Mermaid refuses more than 50,000 characters in all.
	diagramRoom  = 36_000
	maxActors    = 16
	maxNoteLines = 12
	labelWidth   = 48
)

// Mermaid writes t as a sequence diagram: each step is an arrow from its actor
// to the machine, dashed if it answers an earlier request, with a note of what
// changed. A trace too long for Mermaid loses its middle, and says so.
func Mermaid(w io.Writer, t *traces.Trace) error {
	var b strings.Builder
	fmt.Fprintf(&b, "sequenceDiagram\n    title %s\n", short(title(t)))
	ids := map[string]string{} // by actor
	for _, step := range t.Steps {
		if _, known := ids[step.Actor]; !known && len(ids) <= maxActors {
			name := cmp.Or(strings.TrimSpace(step.Actor), "environment")
			if len(ids) == maxActors {
				name = "others"
			}
			ids[step.Actor] = fmt.Sprint("a", len(ids))
			fmt.Fprintf(&b, "    participant %s as %s\n", ids[step.Actor], short(name))
		}
	}
	fmt.Fprintf(&b, "    participant m as %s\n", short(cmp.Or(strings.TrimSpace(t.Model), "machine")))
	everyone := "m"
	if len(ids) > 0 {
		everyone = "a0,m"
	}

	outcomes := outcomes(t, labelWidth)
	draw := func(i int) string {
		return arrow(cmp.Or(ids[t.Steps[i].Actor], fmt.Sprint("a", maxActors)), t.Steps[i], i) + note(outcomes[i])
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

func arrow(from string, step traces.Step, i int) string {
	kind, label := "->>", fmt.Sprintf("%d. %s", i+1, sentence(step))
	if isLateAnswer(step, i) {
		kind, label = "-->>", fmt.Sprintf("%s (answers step %d)", label, step.Answers)
	}
	return fmt.Sprintf("    %s%sm: %s\n", from, kind, wrapped(label))
}

func note(outcome []traces.Binding) string {
	if len(outcome) == 0 {
		return ""
	}
	var lines []string
	for _, b := range outcome[:min(len(outcome), maxNoteLines)] {
		lines = append(lines, escape.Cut(b.Field+" = "+b.Value.String(), labelWidth))
	}
	if more := len(outcome) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return "    Note right of m: " + escape.Mermaid(lines...) + "\n"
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
