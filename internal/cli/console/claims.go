package console

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/files/safefile"
	"github.com/latebrake-tools/modelcheck/traces"
)

// claims are the files that one run reads and writes. No output may be an input
// or another output, by whatever path or link, and whichever is claimed first.
type claims struct {
	mu      sync.Mutex
	inputs  []*claim
	outputs []*claim
}

// A claim is one use of a file.
type claim struct {
	role string // such as "--proof" or "an input"
	path string
	open fs.FileInfo // of a standard stream, which has no path
	// stream is set for a device or a pipe, which is added to and loses nothing.
	stream bool
	// done is set once an output has been written, or must not be.
	done bool
}

func (c *claim) sameFile(other *claim) bool {
	switch {
	case c.stream || other.stream:
		return false
	case c.open != nil && other.open != nil:
		return false // the shell joined them on purpose
	case other.open != nil:
		return other.sameFile(c)
	case c.open != nil:
		info, err := os.Stat(other.path)
		return err == nil && os.SameFile(c.open, info)
	}
	return safefile.Same(c.path, other.path)
}

func (c *claim) String() string {
	if c.open != nil {
		return c.role
	}
	return c.role + " (" + c.path + ")"
}

func (c *claims) addInput(input *claim) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inputs = append(c.inputs, input)
	var clashes []error
	for _, output := range c.outputs {
		if output.sameFile(input) {
			output.done = true
			clashes = append(clashes, overwrites(output, input))
		}
	}
	return errors.Join(clashes...)
}

func (c *claims) addOutput(output *claim) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	err := c.clash(output)
	output.done = err != nil
	c.outputs = append(c.outputs, output)
	return err
}

// clash returns an error if the file of a new output is taken. An earlier output
// that shares it is then not written either, unless the file can only hold a report.
func (c *claims) clash(output *claim) error {
	if i := slices.IndexFunc(c.inputs, output.sameFile); i >= 0 {
		return overwrites(output, c.inputs[i])
	}
	i := slices.IndexFunc(c.outputs, output.sameFile)
	switch {
	case i < 0:
		return nil
	case c.outputs[i].isReport() && output.isReport():
		return fmt.Errorf("%s and %s would put two reports in one file; give each a name of its own", c.outputs[i], output)
	}
	c.outputs[i].done = true
	return fmt.Errorf("%s and %s would write the same file; give each a name of its own", c.outputs[i], output)
}

func (c *claim) isReport() bool { return strings.HasPrefix(c.role, "--report") }

func overwrites(output, input *claim) error {
	return fmt.Errorf("will not write over %s, which is %s; give %s another file", cmp.Or(input.path, output.path), input.role, output.role)
}

// checkFree returns the error that claiming path as an output would give.
func (c *claims) checkFree(role, path string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.clash(&claim{role: role, path: path})
}

// markDone marks the output at path as dealt with, and reports whether it was
// claimed and still to be written.
func (c *claims) markDone(path string) (due bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, output := range c.outputs {
		if output.path == path {
			due, output.done = due || !output.done, true
		}
	}
	return due
}

// has reports whether path, as it is spelt, is claimed as an output.
func (c *claims) has(path string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.outputs, func(o *claim) bool { return o.path == path })
}

// redirected returns the claim of a standard stream that leads to a file, or nil.
func redirected(role string, stream any) *claim {
	if file, is := stream.(*os.File); is {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return &claim{role: role, open: info}
		}
	}
	return nil
}

// Inputs claims files that the command reads, and returns an error if one of
// them is an output. The path "-" is stdin. What is no file is passed over.
func Inputs(cmd *cobra.Command, paths ...string) error { return InputsAs(cmd, "an input", paths...) }

// InputsAs is [Inputs] with words for what the files are, such as "the driver".
func InputsAs(cmd *cobra.Command, role string, paths ...string) error {
	var clashes []error
	for _, path := range paths {
		var input *claim
		if path == "-" {
			input = redirected("standard input", cmd.InOrStdin())
		} else if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !safefile.IsStream(path) {
			input = &claim{role: role, path: path}
		}
		if input != nil {
			clashes = append(clashes, runOf(cmd).claims.addInput(input))
		}
	}
	return errors.Join(clashes...)
}

// Sources is [Inputs] for the files of origin, which may be nil.
func Sources(cmd *cobra.Command, origin *traces.Origin) error {
	if origin == nil {
		return nil
	}
	var paths []string
	for _, source := range origin.Sources {
		if !source.Builtin {
			paths = append(paths, source.Name)
		}
	}
	return InputsAs(cmd, "a file that the model is built from", paths...)
}

// Output claims the file that a flag names, and makes its folder. It returns an
// error if that is an input or another output, or if writing it is sure to fail.
// Call it before any long work.
func Output(cmd *cobra.Command, flag, path string) error {
	if err := PrepareFile(path); err != nil {
		return err
	}
	return runOf(cmd).claims.addOutput(&claim{role: flag, path: path, stream: safefile.IsStream(path)})
}

// WriteOutput stores what write produces, whole or not at all, in a file that
// [Output] has claimed.
func WriteOutput(cmd *cobra.Command, path string, write func(w io.Writer) error) error {
	data, err := render(write)
	if err != nil {
		return err
	}
	r := runOf(cmd)
	return r.change(path, func() error {
		r.claims.markDone(path)
		return safefile.Write(path, data)
	})
}
