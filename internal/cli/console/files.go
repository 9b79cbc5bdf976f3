package console

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
)

// PrepareFile makes the folder of a file that is to be written, and returns an
// error if writing it is sure to fail.
func PrepareFile(path string) error {
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir():
		return fmt.Errorf("cannot write %s: it is a folder; give a file's name", path)
	case err == nil && !info.Mode().IsRegular():
		return nil // a device or a pipe
	}
	return prepareFolder(filepath.Dir(path))
}

func prepareFolder(dir string) error {
	err := os.MkdirAll(dir, 0o777)
	if err == nil {
		var probe *os.File
		probe, err = os.CreateTemp(dir, ".probe-*")
		if err == nil {
			err = errors.Join(probe.Close(), os.Remove(probe.Name()))
		}
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write to the folder %s: %w", dir, pathErr.Err)
	}
	return err
}

// Out is the --out flag of a command that writes one document.
type Out struct {
	Path string // "" for stdout
}

// OutFlag adds --out FILE.
func OutFlag(cmd *cobra.Command) *Out {
	out := new(Out)
	PathFlag(cmd, &out.Path, "out", "FILE", "write to this file instead of standard output")
	return out
}

// Style returns what the document's destination can show.
func (o *Out) Style(cmd *cobra.Command) style.Style {
	if o.isStdout() {
		return Style(cmd)
	}
	return style.Style{}
}

func (o *Out) isStdout() bool { return o.Path == "" || o.Path == "-" }

// Claim claims the file, as [Output] does.
func (o *Out) Claim(cmd *cobra.Command) error {
	if o.isStdout() {
		return nil
	}
	return Output(cmd, "--out", o.Path)
}

// Write sends the document where the flag says.
func (o *Out) Write(cmd *cobra.Command, write func(w io.Writer) error) error {
	if o.isStdout() {
		return Print(cmd, write)
	}
	err := WriteOutput(cmd, o.Path, write)
	if err == nil && IsTerminal(cmd.ErrOrStderr()) {
		Note(cmd, "Wrote %s.", o.Path)
	}
	return err
}
