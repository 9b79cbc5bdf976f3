package report

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/latebrake-tools/modelcheck/internal/escape"
)

// WriteJSON writes r's JSON form. It holds no timings, so the same search gives
// the same bytes.
func (r *Report) WriteJSON(w io.Writer) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(r); err != nil {
		return err
	}
	_, err := w.Write(escape.JSON(data.Bytes()))
	return err
}
