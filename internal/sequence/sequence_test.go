package sequence

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/latebrake-tools/modelcheck/internal/testkit/sample"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

func described(t *traces.Trace) (lines []string) {
	for i, arrows := range Arrows(t) {
		for _, a := range arrows {
			lines = append(lines, fmt.Sprintf("%d: %s %s, %s", i+1, a.Text, a.Fate, a.Origin()))
		}
	}
	return lines
}

func TestEachFateHasItsArrow(t *testing.T) {
	want := []string{
		"1: hello delivered, in flight at the start",
		"3: open(7) lost, sent in step 2",
		"4: open(7) delivered, sent in step 2",
		"5: open(7) delivered, duplicate, sent in step 2",
		"5: opened sent, sent in step 5",
		"6: relock delivered, sent in step 4",
	}
	if diff := cmp.Diff(want, described(sample.Protocol())); diff != "" {
		t.Error(diff)
	}
	if arrows := Arrows(sample.Counterexample()); arrows != nil {
		t.Errorf("a trace with no messages has the arrows %v", arrows)
	}
}

func TestEqualMessagesAreCounted(t *testing.T) {
	sent, taken := model.Message{Text: "m", Fate: model.Sent}, model.Message{Text: "m", Fate: model.Delivered, SentAt: 1}
	trace := &traces.Trace{Steps: make([]traces.Step, 2)}
	trace.Steps[0].Messages, trace.Steps[1].Messages = []model.Message{sent, sent, sent}, []model.Message{taken, taken}
	want := []string{"1: m sent, sent in step 1", "2: m delivered, sent in step 1", "2: m delivered, sent in step 1"}
	if diff := cmp.Diff(want, described(trace)); diff != "" {
		t.Error(diff)
	}
}

func TestLanesStandInTheOrderOfTheirNumbers(t *testing.T) {
	if diff := cmp.Diff([]string{"door 2", "door 10", "server"}, Lanes(sample.Protocol())); diff != "" {
		t.Error(diff)
	}
}
