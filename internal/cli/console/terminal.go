package console

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
)

// terminalWidth returns the columns of the terminal that w writes to, or 0 if
// there is none that understands control sequences.
func terminalWidth(w io.Writer) int {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) || os.Getenv("TERM") == "dumb" || !enableSequences(f) {
		return 0
	}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// IsTerminal reports whether a person is reading what is written to w.
func IsTerminal(w io.Writer) bool { return terminalWidth(w) > 0 }

// Style returns what cmd's stdout can show. Colour needs a terminal or
// FORCE_COLOR, and NO_COLOR beats both.
func Style(cmd *cobra.Command) style.Style {
	width, force := terminalWidth(cmd.OutOrStdout()), os.Getenv("FORCE_COLOR")
	return style.Style{
		Color: (width > 0 || force != "" && force != "0") && os.Getenv("NO_COLOR") == "",
		Width: min(width, style.DefaultWidth),
	}
}

// Print sends what write produces to stdout, or nothing if write fails.
func Print(cmd *cobra.Command, write func(w io.Writer) error) error {
	data, err := render(write)
	r := runOf(cmd)
	switch {
	case err != nil || len(data) == 0:
		return err
	case r.abandoned.Load():
		return errAbandoned
	}
	r.printed.Store(true)
	r.printing.Store(true)
	defer r.printing.Store(false)
	_, err = cmd.OutOrStdout().Write(data)
	switch {
	case errors.Is(err, syscall.EPIPE):
		return Exit(BadInput) // the reader left on purpose, as head does
	case err != nil:
		return fmt.Errorf("cannot write to standard output: %w", err)
	}
	return nil
}

// A Result can write itself as text. Its JSON form is that of its fields.
type Result interface {
	WriteText(w io.Writer, s style.Style) error
}

// PrintAs is [Print] for a result, in the format "text" or "json".
func PrintAs(cmd *cobra.Command, format string, result Result) error {
	return Print(cmd, func(w io.Writer) error {
		if format == "json" {
			return jsonfile.Write(w, result)
		}
		return result.WriteText(w, Style(cmd))
	})
}

func render(write func(w io.Writer) error) ([]byte, error) {
	var whole bytes.Buffer
	err := write(&whole)
	return whole.Bytes(), err
}

// Note prints a remark on stderr.
func Note(cmd *cobra.Command, format string, args ...any) {
	if !runOf(cmd).abandoned.Load() {
		note(cmd, format, args...)
	}
}

func note(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(cmd.ErrOrStderr(), escape.Text(fmt.Sprintf(format, args...)))
}

// Progress is one line on stderr that is redrawn in place. It shows nothing
// unless stderr is a terminal. Its methods may be called concurrently.
type Progress struct {
	out   io.Writer
	width int

	mu    sync.Mutex
	shown bool
}

// NewProgress returns a progress line for cmd.
func NewProgress(cmd *cobra.Command) *Progress {
	return &Progress{out: cmd.ErrOrStderr(), width: terminalWidth(cmd.ErrOrStderr())}
}

// Show replaces the line.
func (p *Progress) Show(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.width > 0 && (line != "" || p.shown) {
		// A line that wraps could not be erased.
		line = strings.TrimSpace(escape.Cut(escape.Line(line), p.width-1))
		fmt.Fprint(p.out, "\r"+line+"\x1b[K")
		p.shown = line != ""
	}
}

// Clear erases the line.
func (p *Progress) Clear() { p.Show("") }
