package textfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"regexp"
	"unicode/utf16"
	"unicode/utf8"
)

var errUTF32 = errors.New("the file is UTF-32; save it as UTF-8")

// decoder yields its source as UTF-8. It tells the encoding on the first read,
// from the bytes at hand, so it never waits on a pipe for more than two.
type decoder struct {
	source  *bufio.Reader
	started bool
	utf16   binary.ByteOrder // nil for UTF-8
	pending []byte           // decoded and not yet read
	buffer  []byte
}

func (d *decoder) Read(p []byte) (int, error) {
	if !d.started {
		d.started = true
		if err := d.detect(); err != nil {
			return 0, err
		}
	}
	if d.utf16 == nil {
		return d.source.Read(p)
	}
	if len(d.pending) == 0 {
		if err := d.fill(); err != nil {
			return 0, err
		}
	}
	n := copy(p, d.pending)
	d.pending = d.pending[n:]
	return n, nil
}

func (d *decoder) detect() error {
	if _, err := d.source.Peek(2); err != nil && err != io.EOF {
		return err
	}
	head, _ := d.source.Peek(min(d.source.Buffered(), 512))
	starts := func(mark string) bool { return bytes.HasPrefix(head, []byte(mark)) }
	switch {
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		return errUTF32
	case starts("\xff\xfe"):
		d.utf16 = binary.LittleEndian
	case starts("\xfe\xff"):
		d.utf16 = binary.BigEndian
	default:
		d.utf16 = orderWithoutMark(head)
	}
	return nil
}

// orderWithoutMark knows UTF-16 by its ASCII characters, each of which has one
// zero byte, always on the same side. Text in UTF-8 has no zero bytes.
func orderWithoutMark(head []byte) binary.ByteOrder {
	little, big := 0, 0
	for i := 0; i+1 < len(head); i += 2 {
		switch {
		case head[i] != 0 && head[i+1] == 0:
			little++
		case head[i] == 0 && head[i+1] != 0:
			big++
		}
	}
	quarter := len(head) / 2 / 4
	switch {
	case little > quarter && little > 4*big:
		return binary.LittleEndian
	case big > quarter && big > 4*little:
		return binary.BigEndian
	}
	return nil
}

var jsonKey = regexp.MustCompile(`"[a-z_]{2,}" ?:`)

// misread reports whether a line that was decoded as UTF-16 holds JSON in UTF-8,
// or in the other byte order. Either decodes without error, as if it were Chinese.
func misread(line []byte, order binary.ByteOrder) bool {
	var raw []byte
	for _, r := range string(line) {
		if r >= utf8.RuneSelf {
			var unit [2]byte
			order.PutUint16(unit[:], uint16(r))
			raw = append(raw, bytes.Trim(unit[:], "\x00")...)
		}
	}
	return raw != nil && jsonKey.Match(raw)
}

// fill decodes the UTF-16 at hand. Half a character becomes a byte that is
// invalid in UTF-8, so that the Scanner reports it with its line and column.
func (d *decoder) fill() error {
	d.buffer = d.buffer[:0]
	for len(d.buffer) == 0 || d.source.Buffered() >= 4 {
		r, size, err := d.peekRune()
		if err != nil {
			return err
		}
		d.source.Discard(size)
		if utf8.ValidRune(r) {
			d.buffer = utf8.AppendRune(d.buffer, r)
		} else {
			d.buffer = append(d.buffer, 0xff)
		}
	}
	d.pending = d.buffer
	return nil
}

func (d *decoder) peekRune() (r rune, size int, err error) {
	unit, err := d.source.Peek(2)
	if len(unit) == 1 && err == io.EOF {
		return -1, 1, nil
	}
	if err != nil {
		return 0, 0, err
	}
	r = rune(d.utf16.Uint16(unit))
	if !utf16.IsSurrogate(r) {
		return r, 2, nil
	}
	pair, err := d.source.Peek(4)
	if err != nil && err != io.EOF {
		return 0, 0, err
	}
	if len(pair) == 4 {
		if whole := utf16.DecodeRune(r, rune(d.utf16.Uint16(pair[2:]))); whole != utf8.RuneError {
			return whole, 4, nil
		}
	}
	return r, 2, nil
}
