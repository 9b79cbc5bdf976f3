//go:build unix

package conform

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/latebrake-tools/modelcheck/internal/tools/subprocess"
	"github.com/latebrake-tools/modelcheck/invariants"
)

const (
	goodAnswer = `echo '{"out":{"total":0}}'`
	patient    = time.Minute
	impatient  = 300 * time.Millisecond
)

// askScript puts two calls to a driver that is a shell script.
func askScript(ctx context.Context, t *testing.T, script string, timeout time.Duration) (*Report, error) {
	t.Helper()
	driver, err := StartDriver([]string{"sh", "-c", script}, timeout)
	if err != nil {
		t.Fatal(err)
	}
	defer driver.Stop()
	return counter(10).CheckFiles(ctx, []string{"-"}, strings.NewReader(newCounter+newCounter), driver)
}

func TestDriversMayAnswerInSeveralWays(t *testing.T) {
	for _, answer := range []string{
		goodAnswer,
		"echo '" + newCounter + "'",
		`printf '\357\273\277{"out": {"total": 0}}\r\n'`,
		"head -c 200000 /dev/zero >&2; " + goodAnswer,
	} {
		if report, err := askScript(t.Context(), t, "while read call; do "+answer+"; done", patient); !report.Verdict.Passed() {
			t.Errorf("%s: %v, %v", answer, report.Verdict, err)
		}
	}
}

func TestABrokenDriverIsNamedWithItsStderr(t *testing.T) {
	const serve = "while read call; do " + goodAnswer + "; done; "
	for _, c := range []struct {
		script, want string
		timeout      time.Duration
	}{
		{"exit 0", "ended without an answer (exit status 0)", patient},
		{"read call; " + goodAnswer + "; exit 7", "stdin:2: the driver ended without an answer (exit status 7)", patient},
		{"read call; kill -TERM $$", "(signal: terminated)", patient},
		{"sleep 600 & exit 3", "(exit status 3)", patient},
		{"exec yes", "logs belong on stderr", patient},
		{"exec cat", `the output "total" is missing`, patient},
		{`yes | tr -d '\n'`, "longer than the limit", patient},
		{`printf 'caf\351 au lait\n'; sleep 600`, "is not UTF-8", patient},
		{`echo '{"rule":"drive","out":{}}'`, "another rule or op", patient},
		{`echo '{"unsupported":1}'`, `"unsupported" must be true`, patient},
		{goodAnswer + `; echo '{"unsupported":true}'`, "whole or not at all", patient},
		{serve + "echo bye", "more lines than it was asked for", patient},
		{serve + "exit 23", "answered every call and then failed (exit status 23)", patient},
		{"sleep 600", "gave no answer within 300ms", impatient},
		{"exec >&-; sleep 600", "gave no answer within 300ms", impatient},
		{serve + "sleep 600", "within 300ms", impatient},
	} {
		report, err := askScript(t.Context(), t, "echo last words >&2; "+c.script, c.timeout)
		if !errors.Is(err, subprocess.ErrBroken) || report.Verdict != invariants.Error || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\ngot  %v\nwant %s", c.script, err, c.want)
		} else if c.timeout == patient && !strings.Contains(err.Error(), "its stderr:\n    last words") {
			t.Errorf("%s: no stderr in %v", c.script, err)
		}
	}
}

func TestInterruptionEndsTheDriverAndItsChildren(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := syscall.Mkfifo("alive", 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	childEnded := make(chan error)
	go func() {
		alive, err := os.Open("alive") // returns once the child holds the other end
		cancel()
		if err == nil {
			_, err = io.ReadAll(alive) // and this, once it is gone
			alive.Close()
		}
		childEnded <- err
	}()
	if report, err := askScript(ctx, t, "sleep 600 >alive & wait", patient); report.Verdict != invariants.Undecided {
		t.Errorf("got %v, %v", report.Verdict, err)
	}
	if err := <-childEnded; err != nil {
		t.Error(err)
	}
}

func TestADriverThatCannotStart(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("plain", nil, 0o644), os.WriteFile("crlf", []byte("#!/bin/sh\r\n"), 0o755)); err != nil {
		t.Fatal(err)
	}
	for program, want := range map[string]string{
		"./none": "no such program", "crlf": "write ./crlf", "./plain": "not executable",
		"./crlf": "ends in CRLF", "python3 driver.py": "separate words",
	} {
		if _, err := StartDriver([]string{program}, patient); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", program, err, want)
		}
	}
}
