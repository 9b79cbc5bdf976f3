package command_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Each check must end within 1 GiB.
func BenchmarkFeatures(b *testing.B) {
	policies := [][2]string{{"latebrake", "latebrake"}, {"countdown", "../../../examples/policies/countdown.toml"}, {"latebrake-next", "latebrake-next"}}
	for _, n := range []int{1, 5, 10, 20} {
		path := filepath.Join(b.TempDir(), "boosts.toml")
		if err := os.WriteFile(path, []byte(boosts(n)), 0o644); err != nil {
			b.Fatal(err)
		}
		policies = append(policies, [2]string{fmt.Sprint("boosts=", n), path})
	}
	for _, p := range policies {
		b.Run(p[0], func(b *testing.B) {
			for b.Loop() {
				run(b, 0, "check", "--max-memory", "1GiB", p[1])
			}
		})
	}
}

// boosts returns a policy with n features that touch no other. Each has 7 states, and follows
// the game's frames and restarts.
func boosts(n int) string {
	var text, frame, restart strings.Builder
	for i := range n {
		number := strings.NewReplacer("#", fmt.Sprint(i)).Replace
		frame.WriteString(number(`, "run burn# if boosting# && racing"`))
		restart.WriteString(number(`, "used# = 0", "clear boosting#"`))
		text.WriteString(number(`
state.used# = "0..3"
state.boosting# = "bool"
events.boost_key#.actor = "player"
on.boost_key# = ["boosting# = !boosting# && used# < 3"]
on.burn# = ["used# += 1", "clear boosting# if used# == 3"]
invariants.burns-only-in-a-race# = "implies(used# > before(used#), clock_ran)"
witnesses.runs-dry# = "used# == 3"
`))
	}
	return fmt.Sprintf("format = 2\nextends = \"latebrake\"\non.frame = [\"inherited\"%s]\non.restart = [\"inherited\"%s]\n%s", &frame, &restart, &text)
}
