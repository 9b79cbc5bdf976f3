package command_test

import (
	"strings"
	"testing"
)

func BenchmarkCommand(b *testing.B) {
	for _, line := range []string{
		"check",
		"check v0.5.52",
		"check deferred-recovery",
		"check --assume pawns=3 --assume callbacks=3",
		"check --assume pawns=any --assume callbacks=any",
		"check --assume pawns=4",
		"verify ../../../proofs/latebrake.json",
		"mutate",
	} {
		b.Run(strings.ReplaceAll(line, "../../../proofs/", ""), func(b *testing.B) {
			for b.Loop() {
				run(b, 0, strings.Fields(line)...)
			}
		})
	}
}
