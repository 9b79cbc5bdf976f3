package subprocess

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// A child is a process with pipes to it, which can always be ended.
type child struct {
	stdin  io.WriteCloser
	stdout *os.File
	stderr tail

	exited chan struct{} // closed once err and stderr are final
	err    error
	stop   func()
}

func startChild(command []string) (*child, error) {
	cmd := exec.Command(command[0], command[1:]...)
	p := &child{exited: make(chan struct{})}
	// Not cmd.StdoutPipe, which Wait closes with the last lines unread.
	stdout, childsEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childsEnd.Close()
	p.stdout, cmd.Stdout, cmd.Stderr = stdout, childsEnd, &p.stderr
	cmd.WaitDelay = time.Second // for a grandchild that keeps stderr open
	inOwnGroup(cmd)
	if p.stdin, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		stdout.Close()
		return nil, startError(command[0], err)
	}
	kill := sync.OnceFunc(func() { killGroup(cmd.Process) })
	go func() {
		if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
			p.err = err
		}
		kill() // what it left behind would keep stdout open
		close(p.exited)
	}()
	p.stop = sync.OnceFunc(func() {
		kill()
		<-p.exited
		stdout.Close()
	})
	return p, nil
}

func startError(program string, err error) error {
	_, statErr := os.Stat(program)
	missing := errors.Is(err, exec.ErrNotFound) || errors.Is(err, exec.ErrDot) || errors.Is(err, fs.ErrNotExist)
	reason := err.Error()
	switch {
	case missing && statErr == nil && !strings.ContainsAny(program, `/\`):
		reason = fmt.Sprintf("it is not on PATH; for the file in this folder, write .%c%s", os.PathSeparator, program)
	case missing && statErr == nil:
		reason = "the interpreter on its first line does not exist, or that line ends in CRLF"
	case missing && strings.Contains(program, " "):
		reason = "no such program; give a program and its arguments as separate words, without quotes round them all"
	case missing:
		reason = "no such program"
	case errors.Is(err, fs.ErrPermission):
		reason = "it is not executable"
	}
	return fmt.Errorf("cannot start the driver %q: %s", program, reason)
}

// status says how the process ended. It may be called once exited is closed.
func (p *child) status() string {
	if p.err == nil {
		return "exit status 0"
	}
	return p.err.Error()
}

// A tail keeps the end of what is written to it.
type tail struct{ kept []byte }

func (t *tail) Write(data []byte) (int, error) {
	const mostBytes = 2048
	t.kept = append(t.kept, data...)
	t.kept = t.kept[:copy(t.kept, t.kept[max(0, len(t.kept)-mostBytes):])]
	return len(data), nil
}

func (t *tail) String() string {
	const mostLines = 15
	text := strings.ReplaceAll(strings.ToValidUTF8(string(t.kept), "\ufffd"), "\r\n", "\n")
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-mostLines):], "\n")
}
