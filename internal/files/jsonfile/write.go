package jsonfile

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
)

// Write writes a document whole, indented, and safe to print in a CI log.
func Write[T any](w io.Writer, document T) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	_, err := w.Write(escape.JSON(data.Bytes()))
	return err
}
