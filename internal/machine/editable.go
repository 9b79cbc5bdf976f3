package machine

import (
	"context"
	"errors"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/report"
)

var specTables []subject.Table

var errNotEditable = errors.New("machine files cannot be compared or mutated yet")

// Digest is empty, which no proof record accepts.
func (s *Source) Digest() (string, map[string]string) { return "", nil }

// Declarations lists none.
func (s *Source) Declarations() []subject.Declaration { return nil }

// Diff takes every change for a weakening.
func (s *Source) Diff(subject.Editable) subject.Diff {
	return subject.Diff{Weakenings: []report.Finding{{Kind: "machine", Subject: "machine", Message: errNotEditable.Error()}}}
}

// Patch has no edits.
func (s *Source) Patch(subject.Editable) subject.Patch { return subject.Patch{} }

// Compare refuses.
func (s *Source) Compare(context.Context, subject.Editable, string, explore.Options) (subject.Comparison, error) {
	return subject.Comparison{}, errNotEditable
}

// Probed refuses.
func (s *Source) Probed([]subject.Probe) (*subject.Subject, []string, error) {
	return nil, nil, errNotEditable
}

// Mutation refuses.
func (s *Source) Mutation() (*subject.Mutation, error) { return nil, errNotEditable }
