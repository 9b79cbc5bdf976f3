package minimize_test

import (
	"context"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/minimize"
)

// balanced fails at a '!' that comes after an 'a' with as many '(' as ')' before it.
func balanced(steps []byte) ([]byte, bool) {
	for i, step := range steps {
		if before := string(steps[:i]); step == '!' && strings.Contains(before, "a") && strings.Count(before, "(") == strings.Count(before, ")") {
			return steps[:i+1], true
		}
	}
	return nil, false
}

func TestRunKeepsOnlyWhatTheFailureNeeds(t *testing.T) {
	for _, run := range []string{"a!", "(a)!", strings.Repeat("x", 900) + "(xxa" + strings.Repeat("y", 333) + ")!"} {
		if got := minimize.Run(t.Context(), []byte(run), balanced); string(got) != "a!" {
			t.Errorf("%.20s became %s", run, got)
		}
	}
}

func TestRunStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := minimize.Run(ctx, []byte("xxa!"), balanced); string(got) != "xxa!" {
		t.Errorf("got %s", got)
	}
}
