package escape

import "strings"

// Abridge shortens each line of a message that quotes a huge key or value. It
// keeps both ends, which say what is wrong and how to mend it.
func Abridge(message string) string {
	const longest, kept = 1200, 160
	if len(message) <= longest {
		return message
	}
	lines := strings.Split(message, "\n")
	for i, line := range lines {
		if len(line) > longest {
			lines[i] = strings.ToValidUTF8(line[:kept]+"…"+line[len(line)-kept:], "")
		}
	}
	return strings.Join(lines, "\n")
}

// Abridged returns err with a message that has been through [Abridge].
func Abridged(err error) error {
	if message := Abridge(err.Error()); message != err.Error() {
		return abridged{message, err}
	}
	return err
}

type abridged struct {
	message string
	whole   error
}

func (a abridged) Error() string { return a.message }
func (a abridged) Unwrap() error { return a.whole }
