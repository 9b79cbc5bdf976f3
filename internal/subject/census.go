package subject

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject/naive"
	"github.com/latebrake-tools/modelcheck/internal/values/deep"
)

// A Census is a search that counts every state, whatever symmetries there are.
type Census struct {
	*explore.Result
	// Digest is the SHA-256 of the set of states, in hex. It does not depend on
	// the order in which they were found.
	Digest string
}

// Census searches the model's states, and decides no property.
func (m Model) Census(ctx context.Context, o explore.Options) (*Census, error) {
	return m.count(ctx, false, o)
}

// Recount is [Model.Census] by the naive search, which also decides every property.
func (m Model) Recount(ctx context.Context, o explore.Options) (*Census, error) {
	return m.count(ctx, true, o)
}

func (m Model) count(ctx context.Context, naively bool, o explore.Options) (*Census, error) {
	b, err := m.build()
	if err != nil {
		return nil, err
	}
	return b.census(ctx, naively, o)
}

func (m *machine[S]) census(ctx context.Context, naively bool, o explore.Options) (*Census, error) {
	typ, err := deep.For[S]()
	if err != nil {
		return nil, err
	}
	plain, search, props := m.Machine, naive.Visit[S], m.props
	plain.Symmetries = nil
	if !naively {
		search, props = explore.Visit[S], nil
	}
	var key []byte
	var sums [][sha256.Size]byte
	var result *explore.Result
	add := func(key []byte) { sums = append(sums, sha256.Sum256(key)) }
	if m.Parts != nil {
		result, err = m.Parts.Search(ctx, PartSearch[S]{Whole: plain, Properties: props, Options: o, Naively: naively, Visit: add})
	} else {
		result, err = search(ctx, plain, props, o, func(s *S) {
			var whole bool
			if key, whole = typ.AppendLasting(key[:0], s); !whole { // its fields show what the rest stands for
				for _, f := range m.Fields {
					key = strconv.AppendQuote(key, f.Get(s).String())
				}
			}
			add(key)
		})
	}
	slices.SortFunc(sums, func(a, b [sha256.Size]byte) int { return bytes.Compare(a[:], b[:]) })
	whole := sha256.New()
	for i := range sums {
		whole.Write(sums[i][:])
	}
	return &Census{result, fmt.Sprintf("%x", whole.Sum(nil))}, err
}
