//go:build unix

package cli_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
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

func TestACommandThatHeedsNoContextIsStillStopped(t *testing.T) {
	for _, c := range []struct {
		args   string
		signal os.Signal
		code   int
		says   string
	}{
		{"wait --timeout 50ms", nil, 3, "time limit reached while wait was being loaded"},
		{"wait", os.Interrupt, 3, "interrupted while wait was being loaded"},
		{"wait", syscall.SIGTERM, 3, "interrupted while wait was being loaded"},
		{"grow --max-memory 200MiB", nil, 3, "memory limit of 200 MiB reached while grow was being loaded"},
		{"exit", nil, 4, "ended its goroutine"},
	} {
		t.Run(c.args, func(t *testing.T) {
			t.Parallel()
			file := filepath.Join(t.TempDir(), "report.json")
			write(t, file, `{"verdict": "proved"}`)
			cmd := command(t, "unruly", append([]string{"check", "--report", "json=" + file}, strings.Fields(c.args)...)...)
			pipe, err := cmd.StderrPipe()
			if err := errors.Join(err, cmd.Start()); err != nil {
				t.Fatal(err)
			}
			stderr := bufio.NewReader(pipe)
			if _, err := stderr.ReadString('\n'); err == nil && c.signal != nil {
				// As timeout(1) does.
				if err := errors.Join(cmd.Process.Signal(c.signal), cmd.Process.Signal(c.signal)); err != nil {
					t.Fatal(err)
				}
			}
			said, _ := io.ReadAll(stderr)
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != c.code || !strings.Contains(string(said), c.says) {
				t.Fatalf("%v: %s", err, said)
			}
			if text := read(t, file); !strings.Contains(text, c.says) || decode[report.Report](t, text).Verdict.Passed() {
				t.Errorf("the report is %s", text)
			}
		})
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

// A limit on the size of files fails a write half way, as a full disk does.
func TestAFullDiskLeavesNoPartOfAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "report.json", "earlier")
	if got := run(t, liftApp(), "", "check", "--assume", "interlock=off", "--out", "."); got.code != 1 {
		t.Fatalf("%+v", got)
	}
	for _, line := range []string{
		"check --assume interlock=off --out .", "check --report json=report.json", "check --report html=page.html",
		"find stopped --format json --out found.json", "graph --out graph.dot",
	} {
		cmd := command(t, "sh", "-c", "ulimit -f 1 && exec lift "+line)
		output, err := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(output), "cannot write") {
			t.Errorf("%s: %v\n%s", line, err, output)
		}
		if left, _ := os.ReadDir("."); len(left) != 1 || read(t, "report.json") != "earlier" {
			t.Errorf("%s left %v", line, left)
		}
	}
}

func TestAReadOnlyFolderIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.Chmod(".", 0o755), os.Mkdir("locked", 0o555)); err != nil {
		t.Fatal(err)
	}
	if os.Geteuid() == 0 { // who may write anywhere
		const nobody = 65534
		if err := syscall.Seteuid(nobody); err != nil {
			t.Skipf("cannot stop being root: %v", err)
		}
		defer syscall.Seteuid(0)
	}
	for _, args := range [][]string{
		{"check", "--out", "locked"}, {"check", "--out", "locked/new"}, {"check", "--report", "json=locked/x"},
		{"graph", "--out", "locked/x"}, {"find", "stopped", "--out", "locked/x"},
	} {
		if got := run(t, liftApp(), "", args...); got.code != 2 || got.stdout != "" || !strings.Contains(got.stderr, "permission denied") {
			t.Errorf("%v: %+v", args, got)
		}
	}
	if got := run(t, liftApp(), "door\nsave locked/x\n", "run"); got.code != 2 || !strings.Contains(got.stdout, "permission denied") {
		t.Errorf("the stepper: %+v", got)
	}
}
