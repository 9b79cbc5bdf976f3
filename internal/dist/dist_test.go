package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
)

// run runs a command in dir, and returns its output if it exits with the given code.
func run(t *testing.T, dir string, code int, words ...string) string {
	t.Helper()
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != code {
		t.Fatalf("%s: exit %d, want %d (%v)\n%s", strings.Join(words, " "), got, code, err, out)
	}
	return strings.TrimSpace(string(out))
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
}

// freshClone commits the working tree to a new repository, and clones that by its URL.
func freshClone(t *testing.T) string {
	t.Helper()
	origin, clone, tree := t.TempDir(), t.TempDir(), os.DirFS("../..")
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "bin", "dist"}, name):
			return fs.SkipDir
		case entry.Type().IsRegular() && name != ".git":
			data, err := fs.ReadFile(tree, name)
			write(t, filepath.Join(origin, name), string(data))
			return err
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	run(t, origin, 0, "git", "init")
	run(t, origin, 0, "git", "add", ".")
	run(t, origin, 0, "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "All")
	run(t, clone, 0, "git", "clone", "file:///"+strings.TrimPrefix(filepath.ToSlash(origin), "/"), ".")
	return clone
}

// tryOut does a new user's first steps in an empty folder.
func tryOut(t *testing.T, binary string) {
	t.Helper()
	dir := t.TempDir()
	run(t, dir, 0, binary, "init", "race.toml")
	small := "extends = 'race.toml'\nassume = { pawns = 1, callbacks = 1, late_placement = false }\n"
	write(t, filepath.Join(dir, "base.toml"), small)
	write(t, filepath.Join(dir, "change.toml"), small+"gates.recover = 'chassis_ready'\n")
	run(t, dir, 0, binary, "check", "base.toml")
	if out := run(t, dir, 1, binary, "gate", "base.toml", "change.toml"); !strings.Contains(out, "no-recovery-without-authority") {
		t.Errorf("gate does not name the broken promise:\n%s", out)
	}
}

func TestInstalledProgramsWorkAndKnowTheirVersion(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the program several times")
	}
	tooltest.Need(t, "git")
	tooltest.Need(t, "tar")
	clone, bin := freshClone(t), t.TempDir()
	commit := run(t, clone, 0, "git", "rev-parse", "HEAD")[:12]
	t.Setenv("GOBIN", bin)
	t.Setenv("CGO_ENABLED", "0")
	installed := filepath.Join(bin, program)
	install := func(flags string) (version string) {
		t.Setenv("GOFLAGS", "-trimpath "+flags) // so that all the builds share a cache
		run(t, clone, 0, "go", "install", "./cmd/"+program)
		return run(t, bin, 0, installed, "--version")
	}

	if got := install(""); !strings.HasPrefix(got, program+" v0.0.0-") || !strings.HasSuffix(got, "-"+commit) {
		t.Errorf("at commit %s the version is %q", commit, got)
	}
	tryOut(t, installed)

	run(t, clone, 0, "git", "tag", "v1.2.3")
	if got := install("-buildvcs=false"); !strings.HasPrefix(got, program+" unknown") {
		t.Errorf("without git's information the version is %q", got)
	}

	// GOFLAGS still has -buildvcs=false, which must not reach a release.
	out, host := filepath.Join(clone, "dist"), runtime.GOOS+"_"+runtime.GOARCH
	if err := release(clone, out, []string{runtime.GOOS + "/" + runtime.GOARCH}, io.Discard); err != nil {
		t.Fatal(err)
	}
	folder, unpacked := program+"_v1.2.3_"+host, t.TempDir()
	archives, _ := filepath.Glob(filepath.Join(out, folder+".*")) // the pattern is well formed
	if len(archives) != 1 {
		t.Fatalf("want one archive named %s, got %q", folder, archives)
	}
	run(t, unpacked, 0, "tar", "-xf", archives[0])
	released := filepath.Join(unpacked, folder, program)
	if got := run(t, unpacked, 0, released, "--version"); got != program+" v1.2.3" {
		t.Errorf("at tag v1.2.3 the version is %q", got)
	}
	tryOut(t, released)
	for name, want := range map[string]string{"THIRD-PARTY.txt": "spf13/cobra", "schema/policy.schema.json": "latches"} {
		if data, err := os.ReadFile(filepath.Join(unpacked, folder, name)); !bytes.Contains(data, []byte(want)) {
			t.Errorf("%s lacks %q (%v)", name, want, err)
		}
	}

	write(t, filepath.Join(clone, "cmd", program, "edit.go"), "package main\n")
	if got := install(""); got != program+" v1.2.3+dirty" {
		t.Errorf("with an edit the version is %q", got)
	}
}

func TestWindowsGetsAZip(t *testing.T) {
	b := binary{
		system: "windows", arch: "arm64", version: "v1.0.0", time: time.Unix(1e9, 0).UTC(),
		program: file{"modelcheck.exe", 0o755, []byte("program")}, notices: file{name: "THIRD-PARTY.txt"},
	}
	packed, err := b.pack(nil)
	if err != nil || packed.name != "modelcheck_v1.0.0_windows_arm64.zip" {
		t.Fatalf("got %q, %v", packed.name, err)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed.data), int64(len(packed.data)))
	if err != nil {
		t.Fatal(err)
	}
	if data, err := fs.ReadFile(archive, "modelcheck_v1.0.0_windows_arm64/modelcheck.exe"); string(data) != "program" {
		t.Errorf("got %q, %v", data, err)
	}
}

func TestAReleaseReplacesOnlyThePreviousOne(t *testing.T) {
	out := t.TempDir()
	if err := publish(out, []file{{name: "modelcheck_1.zip"}, {name: "modelcheck_1.tar.gz"}}, io.Discard); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(out, "modelcheck_1.zip"), "signed since")
	write(t, filepath.Join(out, "modelcheck_notes"), "mine")
	if err := publish(out, []file{{name: "modelcheck_2.zip", data: []byte("abc")}}, io.Discard); err != nil {
		t.Fatal(err)
	}
	if err := release("../..", out, []string{"linux"}, io.Discard); err == nil {
		t.Error("a target without an architecture is accepted")
	}
	left, _ := fs.Glob(os.DirFS(out), "*") // the pattern is well formed
	if want := []string{checksums, "modelcheck_1.zip", "modelcheck_2.zip", "modelcheck_notes"}; !slices.Equal(left, want) {
		t.Errorf("got %q, want %q", left, want)
	}
	const want = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad  modelcheck_2.zip\n"
	if got, err := os.ReadFile(filepath.Join(out, checksums)); string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
