//go:build unix

package safefile_test

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/files/safefile"
)

func TestModeAndLinksSurvive(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("sub", 0o755))
	must(t, os.Symlink("../real", "sub/link"))
	must(t, safefile.Write("sub/link", []byte("through a dangling link")))
	must(t, os.Chmod("real", 0o762))
	must(t, safefile.Write("sub/link", []byte("new")))
	expect(t, "real", "new", "sub")
	if info, err := os.Stat("real"); err != nil || info.Mode() != 0o762 {
		t.Errorf("mode is now %v, %v", info, err)
	}
	must(t, os.Symlink("loop", "loop"))
	if err := safefile.Write("loop", nil); err == nil {
		t.Error("wrote through a loop of links")
	}
}

func TestReadOnlyFileIsRefused(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("the superuser may write any file")
	}
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("f", []byte("old"), 0o444))
	if err := safefile.Write("f", []byte("new")); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %v", err)
	}
	expect(t, "f", "old")
}

func TestRunningOutOfRoomKeepsTheOldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, safefile.Write("f", []byte("old")))
	var before syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: before.Max}))
	replacing, creating := safefile.Write("f", make([]byte, 2<<20)), safefile.Create("g", make([]byte, 2<<20))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before))
	if replacing == nil || creating == nil {
		t.Errorf("got %v and %v, want two errors", replacing, creating)
	}
	expect(t, "f", "old")
}

func TestPipeIsWrittenInPlace(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, syscall.Mkfifo("pipe", 0o600))
	done := make(chan error)
	go func() { done <- safefile.Write("pipe", []byte("report")) }()
	expect(t, "pipe", "report")
	must(t, <-done)
}
