// Package panics puts the panic of a model's function into words.
package panics

import (
	"fmt"
	"strings"
)

// An Expected error is how a machine that was compiled from a file reports a run-time
// error of that file. Its author has written no Go.
type Expected interface {
	error
	Expected()
}

// Misuse is a panic of the checker's own, at a function that breaks a rule. It reads on from the function's name.
type Misuse string

// Describe says that a function, such as `Do of action "send"`, panicked with cause.
func Describe(function string, cause any) string {
	if what, is := cause.(Misuse); is {
		return function + " " + string(what)
	}
	fault, expected := cause.(Expected)
	if !expected {
		return fmt.Sprintf("%s panicked: %v", function, cause)
	}
	return fmt.Sprintf("%v (in %s)", fault, strings.TrimPrefix(strings.TrimPrefix(function, "Do of "), "When of "))
}
