package stepper

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
)

// input is a terminal with line editing, history and completion, or else a script.
type input struct {
	terminal *term.Terminal
	keys     int // the terminal's descriptor
	screen   int
	script   *textfile.Scanner
}

func newInput(cmd *cobra.Command, completions func(before string) []string) *input {
	keys, _ := cmd.InOrStdin().(*os.File)
	screen, _ := cmd.OutOrStdout().(*os.File)
	if keys == nil || screen == nil || !term.IsTerminal(int(keys.Fd())) || !term.IsTerminal(int(screen.Fd())) {
		return &input{script: textfile.NewScanner("standard input", cmd.InOrStdin())}
	}
	terminal := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keys, screen}, "")
	terminal.AutoCompleteCallback = func(line string, at int, key rune) (string, int, bool) {
		if key != '\t' {
			return "", 0, false
		}
		start := strings.LastIndexAny(line[:at], " !") + 1
		word := complete(line[start:at], completions(line[:start]))
		return line[:start] + word + line[at:], start + len(word), true
	}
	return &input{terminal: terminal, keys: int(keys.Fd()), screen: int(screen.Fd())}
}

// complete extends typed as far as the words that start with it agree.
func complete(typed string, words []string) string {
	common := ""
	for _, word := range words {
		if !strings.HasPrefix(word, typed) || escape.Line(word) != word {
			continue
		}
		if common == "" {
			common = word
		}
		for !strings.HasPrefix(word, common) {
			_, size := utf8.DecodeLastRuneInString(common)
			common = common[:len(common)-size]
		}
		if common == typed {
			break
		}
	}
	return cmp.Or(common, typed)
}

// next returns a line, or io.EOF. A script's lines are echoed on the page, so
// that its output reads like a session.
func (in *input) next(ctx context.Context, prompt string, page style.Page) (string, error) {
	if in.terminal == nil {
		line, err := await(ctx, func() (string, error) {
			if in.script.Scan() {
				return in.script.Text(), nil
			}
			return "", cmp.Or(in.script.Err(), io.EOF)
		})
		if err == nil {
			page.Line(style.Plain.Of(prompt + line))
		}
		return line, err
	}
	cooked, err := term.MakeRaw(in.keys)
	if err != nil {
		return "", err
	}
	defer term.Restore(in.keys, cooked)
	if width, height, err := term.GetSize(in.screen); err == nil && width > 0 {
		_ = in.terminal.SetSize(width, height) // a failed redraw is followed by a failed read
	}
	in.terminal.SetPrompt(prompt)
	line, err := await(ctx, in.terminal.ReadLine)
	if errors.Is(err, io.EOF) {
		page.Line() // leaves the prompt's line
	}
	return line, err
}

// await calls read, which cannot be interrupted, and gives it up when ctx ends.
func await(ctx context.Context, read func() (string, error)) (string, error) {
	type result struct {
		line string
		err  error
	}
	done := make(chan result, 1)
	go func() {
		line, err := read()
		done <- result{line, err}
	}()
	select {
	case r := <-done:
		return r.line, r.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
