package console

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/files/safefile"
	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// A traceFolder is the folder of --out, or "" for none.
//
// It needs no list of its own files, which a CI cache could lose: a file may be
// replaced if it is an unedited trace under the very name that it would be given.
// So a copy under another name is safe.
type traceFolder string

// ReadTrace loads a trace file, and claims it and its sources as inputs.
func ReadTrace(cmd *cobra.Command, path string) (*traces.Trace, error) {
	if err := InputsAs(cmd, "the input", path); err != nil {
		return nil, err
	}
	t, err := Load(cmd, path, func() (*traces.Trace, error) { return readTrace(path) })
	if err != nil {
		return nil, err
	}
	return t, Sources(cmd, t.Origin)
}

func readTrace(path string) (*traces.Trace, error) {
	if inside, _ := fs.Glob(os.DirFS(path), "*.json"); len(inside) > 0 {
		return nil, fmt.Errorf("%s is a folder; name one trace in it, such as %s", path, escape.ShellWord(filepath.Join(path, inside[0])))
	}
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	return traces.Load(path, []byte(text))
}

// claim makes the folder, which no other output may then be.
func (dir traceFolder) claim(cmd *cobra.Command) error {
	if dir == "" {
		return nil
	}
	if err := prepareFolder(string(dir)); err != nil {
		return err
	}
	return runOf(cmd).claims.addOutput(&claim{role: "--out", path: string(dir)})
}

// pathOf returns where the trace of a property goes, unless another has that name.
func (dir traceFolder) pathOf(p invariants.Info) string {
	return filepath.Join(string(dir), fileName(&traces.Trace{Property: &p}, false))
}

// clear removes the traces of an earlier run.
func (dir traceFolder) clear(cmd *cobra.Command) error {
	if dir == "" {
		return nil
	}
	entries, err := os.ReadDir(string(dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(string(dir), entry.Name())
		if entry.Type().IsRegular() && filepath.Ext(path) == ".json" && isSavedTrace(path) {
			if err := runOf(cmd).change(path, func() error { return os.Remove(path) }); err != nil {
				return fmt.Errorf("cannot remove an earlier run's trace: %w", err)
			}
		}
	}
	return nil
}

func isSavedTrace(path string) bool {
	t, err := readTrace(path)
	if err != nil || t.Purpose != traces.Counterexample && t.Purpose != traces.ModelError {
		return false
	}
	name := filepath.Base(path)
	return name == fileName(t, false) || name == fileName(t, true)
}

// save writes the trace of each violation and each error, and returns their
// paths, the most telling first.
func (dir traceFolder) save(cmd *cobra.Command, r *report.Report) (paths []string, err error) {
	if dir == "" {
		return nil, nil
	}
	taken := map[string]bool{}
	for _, t := range failingTraces(r) {
		// Some file systems do not tell letter cases apart.
		name := fileName(t, taken[strings.ToLower(fileName(t, false))])
		taken[strings.ToLower(name)] = true
		path := filepath.Join(string(dir), name)
		if problem := saveTrace(cmd, path, t); problem != nil {
			err = errors.Join(err, problem)
		} else {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// leftovers returns the files that have the name of one of r's properties but
// were not saved, such as an earlier run's trace that someone has edited.
func (dir traceFolder) leftovers(r *report.Report, saved []string) (paths []string) {
	for _, p := range r.Properties {
		if dir == "" || p.Failed() && p.Trace != nil {
			continue
		}
		path := dir.pathOf(p.Info)
		if _, err := os.Lstat(path); err == nil && !slices.Contains(saved, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func saveTrace(cmd *cobra.Command, path string, t *traces.Trace) error {
	if err := Output(cmd, "--out", path); err != nil {
		return err
	}
	if _, err := os.Lstat(path); err == nil && !isSavedTrace(path) {
		return fmt.Errorf("will not write over %s, which is not a trace that --out saved; move it or choose another folder", path)
	}
	data, err := t.Encode()
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return runOf(cmd).change(path, func() error { return safefile.Write(path, data) })
}

func failingTraces(r *report.Report) []*traces.Trace {
	var list []*traces.Trace
	for _, p := range r.Violations() {
		if p.Trace != nil {
			list = append(list, p.Trace)
		}
	}
	for _, m := range r.Models {
		if m.Failure != nil && m.Failure.Trace != nil {
			list = append(list, m.Failure.Trace)
		}
	}
	for _, p := range r.Properties {
		if p.Verdict == invariants.Error && p.Trace != nil {
			list = append(list, p.Trace)
		}
	}
	return list
}

var (
	unportable    = regexp.MustCompile(`^[.-]|[^\pL\pN_.-]+`)
	windowsDevice = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
)

// fileName returns PROPERTY.json, or MODEL.error.json for a fault outside any
// property. A name that no file may have is altered, and then ends in a hash
// that keeps it apart from others, as any name does if hashed is set.
func fileName(t *traces.Trace, hashed bool) string {
	name := t.Model + ".error"
	if t.Property != nil {
		name = t.Property.Name
	}
	letters := []rune(unportable.ReplaceAllString(name, "_"))
	stem := string(letters[:min(len(letters), 60)])
	if windowsDevice.MatchString(stem) {
		stem = "_" + stem
	}
	if hashed || stem != name {
		sum := sha256.Sum256([]byte(name))
		stem = fmt.Sprintf("%s-%x", stem, sum[:4])
	}
	return stem + ".json"
}
