package suggest

import "testing"

func TestHint(t *testing.T) {
	names := []string{"motor", "world_paused", "clock"}
	for word, want := range map[string]string{
		"motr":   `did you mean "motor"?`,
		"paused": `did you mean "world_paused"?`,
		"Clock":  `letter case matters: did you mean "clock"?`,
	} {
		if got := Hint(word, names); got != want {
			t.Errorf("Hint(%q) = %q, want %q", word, got, want)
		}
	}
	if got := Hint("x", nil); got != "" {
		t.Errorf("Hint with no names = %q, want none", got)
	}
}
