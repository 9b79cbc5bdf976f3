package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
)

var byteOrderMark, replacement = []byte("\ufeff"), []byte("\ufffd")

// Scanner reads numbered lines from a stream of any length in constant memory.
// It drops a byte order mark at the start of any line, where joining files leaves one.
type Scanner struct {
	// Lenient replaces invalid and zero bytes by U+FFFD instead of stopping at
	// them. It is for logs, where most lines belong to other programs. See [Scanner.Zero].
	Lenient bool

	name       string
	maxLine    int
	source     io.Reader
	utf16      bool           // the source begins with such a byte order mark
	lines      *bufio.Scanner // nil until the first Scan
	line       []byte
	number     int
	before     int // bytes before the line, counting each line end as one
	terminated bool
	searched   int // bytes of the next line that hold no line end
	err        error
}

// NewScanner returns a Scanner over r. Errors call the stream name.
func NewScanner(name string, r io.Reader) *Scanner { return newScanner(name, r, MaxLine) }

func newScanner(name string, r io.Reader, maxLine int) *Scanner {
	return &Scanner{name: name, source: r, maxLine: maxLine}
}

// start waits for the first two bytes, on which the errors for damaged text depend.
func (s *Scanner) start() {
	const bufferSize, roomForLineEnd = 64 << 10, 8
	buffered := bufio.NewReaderSize(s.source, 16)
	mark, _ := buffered.Peek(2) // reading meets any error again
	s.source, s.utf16 = buffered, string(mark) == "\xff\xfe" || string(mark) == "\xfe\xff"
	if s.utf16 {
		s.source = transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
	}
	s.lines = bufio.NewScanner(s.source)
	s.lines.Buffer(make([]byte, min(bufferSize, s.maxLine)), s.maxLine+roomForLineEnd)
	s.lines.Split(s.split)
}

// Scan moves to the next line. It returns false at the end and at an error: see Err.
func (s *Scanner) Scan() bool {
	if s.err != nil {
		return false
	}
	if s.lines == nil {
		s.start()
	} else if s.number > 0 {
		s.before += len(s.line) + 1
	}
	more := s.lines.Scan()
	failure := s.lines.Err()
	if !more && failure == nil {
		return false
	}
	s.number++
	s.line = bytes.TrimPrefix(s.lines.Bytes(), byteOrderMark)
	switch {
	case errors.Is(failure, bufio.ErrTooLong) || len(s.line) > s.maxLine:
		s.err = s.Errorf(0, "the line is longer than the limit of %s", style.Size(int64(s.maxLine)))
	case failure != nil && !(more && s.terminated):
		s.err = systemError(s.name, failure)
	case s.utf16 && hidesJSON(s.line):
		s.err = s.Errorf(0, "the file begins in UTF-16 and goes on in another encoding, such as UTF-8; convert each part to UTF-8 before joining them")
	case s.utf16 && !s.Lenient && bytes.Contains(s.line, replacement): // which the decoder put there
		s.err = s.ErrorAt(bytes.Index(s.line, replacement), "half a UTF-16 character: the file is cut off or damaged")
	case !utf8.Valid(s.line) || bytes.IndexByte(s.line, 0) >= 0:
		s.notText()
	}
	return s.err == nil
}

// Name returns what errors call the stream.
func (s *Scanner) Name() string { return s.name }

// Bytes returns the line without its end. It is valid until the next Scan.
func (s *Scanner) Bytes() []byte { return s.line }

// Text returns the line without its end.
func (s *Scanner) Text() string { return string(s.line) }

// Line returns the line's number, from 1.
func (s *Scanner) Line() int { return s.number }

// Terminated reports whether the line had an end. The last line of a file that
// a crash cut off has none.
func (s *Scanner) Terminated() bool { return s.terminated }

// Err returns what stopped Scan, or nil if that was the end of the stream.
func (s *Scanner) Err() error { return s.err }

// Zero returns the error for the line's first zero byte that a lenient Scanner
// has replaced, or nil. trailing reports that only zeros follow it.
func (s *Scanner) Zero() (err *Error, trailing bool) {
	raw := s.lines.Bytes()
	at := bytes.IndexByte(raw, 0)
	if at < 0 {
		return nil, false
	}
	return s.zeroError(utf8.RuneCount(raw[:at]) + 1), len(bytes.TrimRight(raw, "\x00")) == at
}

func (s *Scanner) zeroError(column int) *Error {
	if s.before+column <= 2 || s.number == 1 && !s.utf16 {
		return s.Errorf(column, "a zero byte (NUL) near the start: the file is UTF-16 with no byte order mark, is UTF-32, or is not text; save it as UTF-8")
	}
	return s.Errorf(column, "a zero byte (NUL): the file is damaged, is not text, or mixes UTF-8 with UTF-16; save it as UTF-8")
}

// Errorf returns an error at a column of the current line, or for column 0 at the whole line.
func (s *Scanner) Errorf(column int, format string, args ...any) *Error {
	return Errorf(s.name, s.number, column, format, args...)
}

// ErrorAt returns an error at a byte offset in the current line.
func (s *Scanner) ErrorAt(offset int, message string) *Error {
	return s.Errorf(utf8.RuneCount(s.line[:offset])+1, "%s", message)
}

// split ends a line at LF, CRLF, CR, or the CRCRLF that a second conversion to CRLF leaves.
func (s *Scanner) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := indexLineEnd(data, s.searched)
	size := 1
	switch rest := data[end:]; {
	case len(data) == 0, !atEOF && bytes.HasPrefix([]byte("\r\r"), rest): // no end yet, or one that may go on
		s.searched = end
		return 0, nil, nil
	case len(rest) == 0:
		size = 0
	case bytes.HasPrefix(rest, []byte("\r\n")):
		size = 2
	case bytes.HasPrefix(rest, []byte("\r\r\n")):
		size = 3
	}
	s.searched, s.terminated = 0, size > 0
	return end + size, data[:end], nil
}

// indexLineEnd returns the index of the first CR or LF in data from an index on, or
// else len(data). It looks at a little at a time, so that a file with only one of
// them is not searched to its end for the other.
func indexLineEnd(data []byte, from int) int {
	const step = 256
	for at := from; at < len(data); at += step {
		before, _, hasLF := bytes.Cut(data[at:min(at+step, len(data))], []byte("\n"))
		before, _, hasCR := bytes.Cut(before, []byte("\r"))
		if hasLF || hasCR {
			return at + len(before)
		}
	}
	return len(data)
}

// notText repairs or reports the first byte of the line that is no text.
func (s *Scanner) notText() {
	if s.Lenient {
		s.line = bytes.ReplaceAll(bytes.ToValidUTF8(s.line, replacement), []byte{0}, replacement)
		return
	}
	for rest, column := s.line, 1; s.err == nil; column++ {
		r, size := utf8.DecodeRune(rest)
		switch {
		case r == 0:
			s.err = s.zeroError(column)
		case r == utf8.RuneError && size == 1:
			s.err = s.Errorf(column, "byte 0x%02X is not UTF-8: the file may be in a Windows code page; save it as UTF-8", rest[0])
		}
		rest = rest[size:]
	}
}

var jsonKey = regexp.MustCompile(`"[a-z_]{2,}" ?:`)

// hidesJSON reports whether a line is JSON that was wrongly decoded as UTF-16,
// because it was appended to a file in that encoding. It then decodes without
// error, as if it were Chinese, and a log's records would be skipped unseen.
func hidesJSON(line []byte) bool {
	if !slices.ContainsFunc(line, func(c byte) bool { return c >= utf8.RuneSelf }) {
		return false
	}
	var little, big []byte
	for _, r := range string(line) {
		if r >= utf8.RuneSelf {
			little = append(little, bytes.Trim([]byte{byte(r), byte(r >> 8)}, "\x00")...)
			big = append(big, bytes.Trim([]byte{byte(r >> 8), byte(r)}, "\x00")...)
		}
	}
	return jsonKey.Match(little) || jsonKey.Match(big)
}
