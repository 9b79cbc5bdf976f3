package suggest

import (
	"fmt"
	"testing"
)

func TestHint(t *testing.T) {
	names := []string{"motor", "world_paused", "clock"}
	for word, want := range map[string]string{
		"motr":        `did you mean "motor"?`,
		"paused":      `did you mean "world_paused"?`,
		"nitro_down":  "there are motor, world_paused, clock",
		"ock":         "there are motor, world_paused, clock",
		"motor(fast)": `did you mean "motor"?`,
		"Clock":       `letter case matters: did you mean "clock"?`,
	} {
		if got := Hint(word, names); got != want {
			t.Errorf("Hint(%q) = %q, want %q", word, got, want)
		}
	}
	if got := Hint("x", nil); got != "" {
		t.Errorf("Hint with no names = %q, want none", got)
	}
}

func TestCloseNamesOnlyLikelySlips(t *testing.T) {
	names := []string{"x", "idle", "time", "bool", "focus_lost", "current_attempt"}
	for word, want := range map[string]string{
		"X": "x", "idel": "idle", "tiem": "time", "boolean": "bool", "focus_lsot": "focus_lost", "curent_atempt": "current_attempt",
		"y": "", "busy": "", "nitro_down": "", "": "",
	} {
		if got := Close(word, names); got != want {
			t.Errorf("Close(%q) = %q, want %q", word, got, want)
		}
	}
}

func TestAHintNamesNothingThatIsUnlikeTheWord(t *testing.T) {
	many := []string{"focus_lost", "--out", "--format"}
	for i := range 50 {
		many = append(many, fmt.Sprint("event_", i))
	}
	for _, word := range []string{"nitro_down", "--cat", "--fx", ""} {
		if got := ListOr(word, many, "see the list"); got != "see the list" {
			t.Errorf("%q gets %q", word, got)
		}
	}
}
