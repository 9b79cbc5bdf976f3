//go:build unix

package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"regexp"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// natural measures what it costs to write a protocol with strings and a set, against packing it by hand.
var natural = benchmark{name: "paxoscommit", full: size{2, 1_321_761}, medium: size{2, 1_321_761}}

// forms are the commands that make this program one of its two searches.
var forms = map[string]func(){"packed": packedPaxosCommit, "natural": paxosCommit}

func bothForms() ([]*contender, error) {
	self, err := os.Executable()
	proved := regexp.MustCompile(`(\d+) proved`)
	return []*contender{
		{name: "packed by hand", command: []string{self, "packed"}, states: proved},
		{name: "with a Set and Each", command: []string{self, "natural"}, states: proved},
	}, err
}

func act[S any](name string, i int, when func(*S) bool, do func(*S)) model.Action[S] {
	return model.Action[S]{Name: fmt.Sprint(name, i), When: when, Do: do}
}

func check[S any](m model.Machine[S], props ...invariants.Property[S]) *explore.Result {
	r, err := explore.Check(context.Background(), m, props, explore.Options{Workers: 2})
	if err != nil {
		log.Fatal(err)
	}
	return r
}
