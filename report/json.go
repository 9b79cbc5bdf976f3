package report

import (
	"io"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
)

// WriteJSON writes r's JSON form, with its [Counts]. It holds no timings, so the
// same search gives the same bytes.
func (r *Report) WriteJSON(w io.Writer) error {
	return jsonfile.Write(w, struct {
		*Report
		Counts Counts `json:"counts"`
	}{r, r.Counts()})
}
