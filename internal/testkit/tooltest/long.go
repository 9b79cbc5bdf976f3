package tooltest

import (
	"runtime/debug"
	"slices"
	"testing"
)

// Long skips a test that makes many complete searches, under -short and under the
// race detector, which slows a search some twenty times.
func Long(t testing.TB) {
	t.Helper()
	info, _ := debug.ReadBuildInfo()
	if testing.Short() || info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("too long for -short or -race")
	}
}
