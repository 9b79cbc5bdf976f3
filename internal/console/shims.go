package console

import (
	"io"

	"github.com/latebrake-tools/modelcheck/internal/safefile"
	"github.com/latebrake-tools/modelcheck/traces"
)

// Prepare does nothing: [Execute] claims the reports.
func (o *Reports) Prepare() error { return nil }

// Spare is [Inputs] for one file.
func (o *Reports) Spare(path string) error { return Inputs(o.cmd, path) }

// WriteFile is [WriteOutput] for a file that was not claimed.
func WriteFile(path string, _ *traces.Origin, write func(w io.Writer) error) error {
	return safefile.WriteFunc(path, write)
}
