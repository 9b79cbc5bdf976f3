package stepper

import "testing"

func TestTabCompletesAsFarAsTheNamesAgree(t *testing.T) {
	words := []string{"pour(café)", "pour(cafè)", "pause", "undo", "x\x1b[2J"}
	for typed, want := range map[string]string{"": "", "p": "p", "po": "pour(caf", "u": "undo", "q": "q", "x": "x"} {
		if got := complete(typed, words); got != want {
			t.Errorf("complete(%q) = %q, want %q", typed, got, want)
		}
	}
}
