package lang

import (
	"errors"
	"slices"
)

// An errorList gathers the first few distinct errors, so that one run shows
// several mistakes and the first is still easy to find.
type errorList []error

const maxErrors = 10

// add ignores nil.
func (l *errorList) add(err error) {
	if err != nil && !l.full() && !slices.ContainsFunc(*l, func(e error) bool { return e.Error() == err.Error() }) {
		*l = append(*l, err)
	}
}

// full reports that further errors would be dropped, so their hints need not be worked out.
func (l errorList) full() bool { return len(l) == maxErrors }

func (l errorList) err() error { return errors.Join(l...) }
