// Dist builds the release archives and their checksums. Run it from the root of
// the repository, as `make dist` does.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/files/safefile"
)

const (
	program   = "modelcheck"
	checksums = "SHA256SUMS"
	targets   = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"
)

func main() {
	out := flag.String("out", "dist", "the `folder` to write")
	only := flag.String("targets", targets, "the `systems` to build for")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := release(".", *out, strings.Split(*only, ","), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

// release builds the module in root for each target. It writes to out only when
// all have built, so a failure leaves the previous release as it was.
func release(root, out string, targets []string, log io.Writer) error {
	manual, err := readManual(root)
	if err != nil {
		return err
	}
	var archives []file
	version := ""
	for _, target := range targets {
		fmt.Fprintln(log, "building", target)
		b, err := build(root, target)
		if err != nil {
			return err
		}
		if version != "" && b.version != version {
			return fmt.Errorf("the sources went from %s to %s during the build; run it again", version, b.version)
		}
		version = b.version
		archive, err := b.pack(manual)
		if err != nil {
			return err
		}
		archives = append(archives, archive)
	}
	return publish(out, archives, log)
}

// readManual returns the files that go beside the binary in every archive.
func readManual(root string) ([]file, error) {
	var files []file
	tree := os.DirFS(root)
	for _, pattern := range []string{"README.md", "LICENSE*", "docs/*.md", "docs/*.png", "docs/*.svg", "schema/*.json", "examples/ci/*.y*ml"} {
		names, _ := fs.Glob(tree, pattern) // the pattern is well formed
		for _, name := range names {
			data, err := fs.ReadFile(tree, name)
			if err != nil {
				return nil, err
			}
			files = append(files, file{name, 0o644, data})
		}
	}
	return files, nil
}

// publish writes the archives and their checksums, and removes the archives of
// the previous release: those that its checksums name and still match.
func publish(out string, archives []file, log io.Writer) error {
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	previous, err := os.ReadFile(filepath.Join(out, checksums))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var sums []byte
	for _, archive := range archives {
		sums = append(sums, archive.checksum()...)
	}
	for _, f := range append(slices.Clip(archives), file{name: checksums, data: sums}) {
		path := filepath.Join(out, f.name)
		if err := safefile.Write(path, f.data); err != nil {
			return err
		}
		fmt.Fprintln(log, "wrote", path)
	}
	for line := range strings.Lines(string(previous)) {
		_, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		if !strings.HasPrefix(name, program+"_") || slices.ContainsFunc(archives, func(f file) bool { return f.name == name }) {
			continue
		}
		path := filepath.Join(out, filepath.Base(name))
		if data, err := os.ReadFile(path); err == nil && (file{name: name, data: data}).checksum() == line {
			if err := os.Remove(path); err != nil {
				return err
			}
		}
	}
	return nil
}

// checksum returns f's line for `sha256sum --check`.
func (f file) checksum() string { return fmt.Sprintf("%x  %s\n", sha256.Sum256(f.data), f.name) }
