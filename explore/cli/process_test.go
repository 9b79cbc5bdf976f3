//go:build unix

package cli_test

import (
	"bufio"
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
)

// command runs one of TestMain's programs, and kills it if it hangs.
func command(t *testing.T, program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return exec.CommandContext(ctx, program, args...)
}

func TestAnEndlessSearchStopsWithItsPartialResult(t *testing.T) {
	for _, c := range []struct {
		signal  os.Signal
		timeout string
		stopped string
	}{{nil, "200ms", "time limit"}, {os.Interrupt, "1h", "interrupt"}, {syscall.SIGTERM, "1h", "interrupt"}} {
		file := filepath.Join(t.TempDir(), "report.json")
		cmd := command(t, "endless", "check", "--timeout", c.timeout, "--report", "json="+file)
		var stdout bytes.Buffer
		cmd.Stdout = &stdout
		stderr, err := cmd.StderrPipe()
		if err != nil {
			t.Fatal(err)
		}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		if searching := bufio.NewScanner(stderr).Scan(); searching && c.signal != nil {
			if err := cmd.Process.Signal(c.signal); err != nil {
				t.Fatal(err)
			}
		}
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 3 || !strings.Contains(stdout.String(), "\nundecided: ") {
			t.Fatalf("%+v: %v\n%s", c, err, &stdout)
		}
		r := decode[report.Report](t, read(t, file))
		if m := r.Models[0]; r.Verdict != invariants.Undecided || m.Complete || c.signal != nil && m.States == 0 || !strings.Contains(m.Stopped, c.stopped) {
			t.Errorf("%+v: %+v", c, r)
		}
	}
}

func TestAClosedPipeFailsQuietlyAndSparesTheFiles(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	reader.Close()
	file := filepath.Join(t.TempDir(), "report.json")
	cmd := command(t, "lift", "check", "--report", "json="+file)
	var stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = writer, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != 2 || stderr.Len() > 0 {
		t.Errorf("%v, %q; want exit code 2 and silence", err, &stderr)
	}
	if r := decode[report.Report](t, read(t, file)); r.Verdict != invariants.Proved {
		t.Errorf("the file has the verdict %v", r.Verdict)
	}
}
