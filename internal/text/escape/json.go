package escape

import (
	"bytes"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

// JSON returns a document that means the same as the valid JSON in data, with
// hidden characters and command markers written as \u escapes.
func JSON(data []byte) []byte {
	// Outside strings JSON has no '#' and nothing beyond ASCII, so no parsing is needed.
	data = innerMarker.ReplaceAll(data, []byte(`$1\u005b`))
	hiddenInString := func(r rune) bool { return r >= 0x7f && hidden(r) }
	var out []byte
	for {
		i := bytes.IndexFunc(data, hiddenInString)
		if i < 0 {
			return append(out, data...)
		}
		r, size := utf8.DecodeRune(data[i:])
		out = append(out, data[:i]...)
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
		data = data[i+size:]
	}
}
