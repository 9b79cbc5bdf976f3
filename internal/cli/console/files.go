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

// Out is the path that --out gives a command which writes one document, or "" for stdout.
type Out string

// OutFlag adds --out FILE.
func OutFlag(cmd *cobra.Command) *Out {
	out := new(Out)
	PathFlag(cmd, out, "out", "FILE", "write to this file instead of standard output")
	return out
}

// Style returns what the document's destination can show.
func (o Out) Style(cmd *cobra.Command) style.Style {
	if o.isStdout() {
		return Style(cmd)
	}
	return style.Style{}
}

func (o Out) isStdout() bool { return o == "" || o == "-" }

// Write sends the document where the flag says.
func (o Out) Write(cmd *cobra.Command, write func(w io.Writer) error) error {
	if o.isStdout() {
		return Print(cmd, write)
	}
	err := WriteOutput(cmd, string(o), write)
	if err == nil && IsTerminal(cmd.ErrOrStderr()) {
		Note(cmd, "Wrote %s.", o)
	}
	return err
}
