// Package logtest writes the logs that tests audit, from a shorthand.
package logtest

import (
	"fmt"
	"strings"
)

// Of makes a log from lines such as `call ask "thread":"a"`: a record's kind, its name and its other members.
// A line `do ask CALL -> RETURN` is both a call and its return.
func Of(lines ...string) string {
	var log strings.Builder
	write := func(kind, name, members string) {
		if members = strings.TrimSpace(members); members != "" {
			members = "," + members
		}
		fmt.Fprintf(&log, "{\"modelcheck\":1,%q:%q%s}\n", kind, name, members)
	}
	for _, line := range lines {
		kind, rest, _ := strings.Cut(line, " ")
		name, members, _ := strings.Cut(rest, " ")
		if called, returned, _ := strings.Cut(members, "->"); kind == "do" {
			write("call", name, called)
			write("return", name, returned)
		} else {
			write(kind, name, members)
		}
	}
	return log.String()
}
