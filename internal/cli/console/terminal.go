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
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/text"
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
	r.progress.show("")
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

// AddTrace lays out t on a page, whose style replaces that of o.
func AddTrace(page style.Page, t *traces.Trace, o text.Options) {
	page.Embed(func(w io.Writer, s style.Style, margin int) error {
		o.Color, o.Width, o.Indent = s.Color, s.Width, margin
		return text.Write(w, t, o)
	})
}

func render(write func(w io.Writer) error) ([]byte, error) {
	var whole bytes.Buffer
	err := write(&whole)
	return whole.Bytes(), err
}

// Note prints a remark on stderr.
func Note(cmd *cobra.Command, format string, args ...any) {
	if r := runOf(cmd); !r.abandoned.Load() {
		r.progress.show("")
		note(cmd, format, args...)
	}
}

func note(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(cmd.ErrOrStderr(), escape.Text(fmt.Sprintf(format, args...)))
}

// ShowProgress replaces the line of progress, which stays until something is printed.
// It may be called concurrently, and shows nothing unless stderr is a terminal.
func ShowProgress(cmd *cobra.Command, line string) {
	if r := runOf(cmd); !r.abandoned.Load() {
		r.progress.show(line)
	}
}

// A progressLine is one line on stderr that is redrawn in place.
type progressLine struct {
	out   io.Writer
	width int

	mu    sync.Mutex
	shown bool
}

// show replaces the line. An empty one erases it.
func (p *progressLine) show(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.width > 0 && (line != "" || p.shown) {
		// A line that wraps could not be erased.
		line = strings.TrimSpace(escape.Cut(escape.Line(line), p.width-1))
		fmt.Fprint(p.out, "\r"+line+"\x1b[K")
		p.shown = line != ""
	}
}
