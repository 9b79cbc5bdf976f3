package safefile_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/files/safefile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expect checks a file's content, and that the folder holds only it and others.
func expect(t *testing.T, path, content string, others ...string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != content {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, content)
	}
	entries, err := os.ReadDir(".")
	must(t, err)
	for _, entry := range entries {
		if entry.Name() != path && !slices.Contains(others, entry.Name()) {
			t.Errorf("%s was left behind", entry.Name())
		}
	}
}

func TestWriteCreatesAndReplaces(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, safefile.Write("a é.txt", []byte("the first")))
	must(t, safefile.Write("a é.txt", []byte("second")))
	expect(t, "a é.txt", "second")
}

func TestAFailureHalfWayKeepsTheOldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, safefile.Write("f", []byte("old")))
	err := safefile.WriteFunc("f", func(w io.Writer) error {
		io.WriteString(w, "half")
		return io.ErrUnexpectedEOF
	})
	if err != io.ErrUnexpectedEOF {
		t.Errorf("got %v", err)
	}
	expect(t, "f", "old")
}

func TestOnlyOneCreatorWins(t *testing.T) {
	t.Chdir(t.TempDir())
	var wins atomic.Int32
	var creators sync.WaitGroup
	for range 8 {
		creators.Go(func() {
			if err := safefile.Create("f", []byte("mine")); err == nil {
				wins.Add(1)
			} else if !errors.Is(err, fs.ErrExist) || err.Error() != "cannot write f: it already exists" {
				t.Error(err)
			}
		})
	}
	creators.Wait()
	if wins.Load() != 1 {
		t.Errorf("%d creators won", wins.Load())
	}
	expect(t, "f", "mine")
}

func TestErrorsNameTheUsersPath(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, want := range map[string]string{
		"none/f": "cannot write none/f: its folder does not exist",
		".":      "cannot write .: it is a folder",
		"":       "cannot write a file with an empty name",
	} {
		if err := safefile.Write(path, nil); err == nil || err.Error() != want {
			t.Errorf("Write(%q) = %v, want %s", path, err, want)
		}
	}
	expect(t, "none", "")
}

func TestStandardOutputIsWrittenInPlace(t *testing.T) {
	t.Chdir(t.TempDir())
	redirected, err := os.Create("out")
	must(t, err)
	defer func(original *os.File) { os.Stdout = original }(os.Stdout)
	os.Stdout = redirected
	redirected.WriteString("before ")
	must(t, safefile.Write("/dev/stdout", []byte("report")))
	redirected.WriteString(" after")
	must(t, redirected.Close())
	expect(t, "out", "before report after")
}
