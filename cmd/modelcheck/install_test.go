package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
)

const program = "modelcheck"

var release = flag.Bool("release", false, "also test the archive that goreleaser makes")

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

func read(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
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
	if tryOut(t, installed); !tooltest.Soaking() { // each further version takes a link
		return
	}

	run(t, clone, 0, "git", "tag", "v1.2.3")
	if got := install("-buildvcs=false"); !strings.HasPrefix(got, program+" unknown") {
		t.Errorf("without git's information the version is %q", got)
	}

	write(t, filepath.Join(clone, "cmd", program, "edit.go"), "package main\n")
	if got := install(""); got != program+" v1.2.3+dirty" {
		t.Errorf("with an edit the version is %q", got)
	}
}

func TestTheReleaseArchiveWorks(t *testing.T) {
	if !*release {
		t.Skip("it compiles goreleaser; run make dist-test")
	}
	clone, host := freshClone(t), runtime.GOOS+"_"+runtime.GOARCH
	run(t, clone, 0, "git", "tag", "v1.2.3")
	config := filepath.Join(t.TempDir(), "host.yaml")
	write(t, config, regexp.MustCompile(`targets: .*`).ReplaceAllString(read(t, clone, ".goreleaser.yaml"), "targets: ["+host+"]"))
	write(t, filepath.Join(clone, "dist", "notes.txt"), "mine")
	t.Setenv("GOFLAGS", "-trimpath -buildvcs=false") // which must not reach a release
	run(t, clone, 0, "make", "dist", "DIST_FLAGS=--config="+config)

	folder, unpacked := program+"_v1.2.3_"+host, t.TempDir()
	sums := read(t, clone, "dist/SHA256SUMS")
	_, archive, _ := strings.Cut(strings.TrimSpace(sums), "  ")
	if want := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(t, clone, "dist/"+archive))), archive); sums != want || !strings.HasPrefix(archive, folder+".") {
		t.Fatalf("want the checksum of one archive named %s, got %q", folder, sums)
	}
	run(t, unpacked, 0, "tar", "-xf", filepath.Join(clone, "dist", archive))
	released := filepath.Join(unpacked, folder, program)
	if got := run(t, unpacked, 0, released, "--version"); got != program+" v1.2.3" {
		t.Errorf("at tag v1.2.3 the version is %q", got)
	}
	tryOut(t, released)
	for name, want := range map[string]string{"THIRD-PARTY.txt": "spf13/cobra", "schema/policy.schema.json": "latches", "docs/install.md": "# Installing"} {
		if !strings.Contains(read(t, unpacked, folder+"/"+name), want) {
			t.Errorf("%s lacks %q", name, want)
		}
	}

	run(t, clone, 0, "make", "dist", "DIST_FLAGS=--config="+config)
	if read(t, clone, "dist/SHA256SUMS") != sums || read(t, clone, "dist/notes.txt") != "mine" {
		t.Error("a second run gives other bytes, or changes a file that is not its own")
	}
}

func TestEveryLinkedModuleHasItsLicenceInTheNotices(t *testing.T) {
	dir := t.TempDir()
	run(t, "../..", 0, tooltest.Need(t, "bash"), ".ci/notices", runtime.GOOS, runtime.GOARCH, filepath.Join(dir, "notices"))
	modules := run(t, ".", 0, "go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}")
	notices := read(t, dir, "notices")
	for module := range strings.FieldsSeq("Go github.com/spf13/cobra " + modules) {
		if !strings.Contains(notices, "== "+module+": ") {
			t.Errorf("the notices have no licence of %s", module)
		}
	}
}
