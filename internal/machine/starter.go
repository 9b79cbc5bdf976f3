package machine

import (
	_ "embed"
	"strings"
)

//go:embed starter.toml
var starter string

// Starter returns a small, commented machine that passes, for a user to make their own.
func Starter() string { return strings.ReplaceAll(starter, "\r\n", "\n") }
