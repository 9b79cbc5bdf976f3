// Package tooltest decides which tests can run: those that need an outside program,
// and those that take long.
package tooltest

import (
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// Need returns the path of the first of the programs that is installed. With
// none it skips the test, or fails it if MODELCHECK_REQUIRE_TOOLS is set.
func Need(t testing.TB, programs ...string) string {
	t.Helper()
	for _, program := range programs {
		if path, err := exec.LookPath(program); err == nil {
			return path
		}
	}
	stop := t.Skipf
	if os.Getenv("MODELCHECK_REQUIRE_TOOLS") != "" {
		stop = t.Fatalf
	}
	stop("this test needs %s, which is not on PATH", strings.Join(programs, " or "))
	return ""
}

// Long skips a test that makes many complete searches, under -short and under the
// race detector, which slows a search some twenty times.
func Long(t testing.TB) {
	t.Helper()
	info, _ := debug.ReadBuildInfo()
	if testing.Short() || info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("too long for -short or -race")
	}
	// At its usual pace the collector takes a fifth of such a test's time, since the heap is small.
	usual := debug.SetGCPercent(400)
	t.Cleanup(func() { debug.SetGCPercent(usual) })
}

// Soaking reports whether MODELCHECK_SOAK is set, as by make soak. A test then takes
// every case, where a quick run takes a sample or a smaller world.
func Soaking() bool { return os.Getenv("MODELCHECK_SOAK") != "" }

// Sampled reports whether to take the ith case, of which a quick run takes one in so many.
func Sampled(i, every int) bool { return Soaking() || i%every == 0 }

// Size returns the first in a quick run, and the second in a soak.
func Size(quick, soak int) int {
	if Soaking() {
		return soak
	}
	return quick
}
