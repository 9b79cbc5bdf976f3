package audit

import (
	"errors"
	"strings"
	"testing"
	"unsafe"

	"github.com/latebrake-tools/modelcheck/policy"
)

func TestTheCallsStayWithinTheBudgetWhileTheyMove(t *testing.T) {
	const tick = `{"modelcheck":1,"call":"tick"}` + "\n" + `{"modelcheck":1,"return":"tick"}` + "\n"
	p, log := load(t, policy.Default), logOf()+"\n"+strings.Repeat(tick, 40_000)
	for budget := int64(4 << 20); budget < 6<<20; budget += 1 << 19 {
		r := newReader(p, "log", strings.NewReader(log), budget)
		if err := r.read(func(*session) error { return nil }); !errors.Is(err, errTooLong) {
			t.Fatalf("with %d bytes, got %v", budget, err)
		}
		now := int64(cap(r.current.calls)) * int64(unsafe.Sizeof(call{}))
		if peak := now + now*4/5; peak > budget+budget/20 {
			t.Errorf("with %d bytes, the last two arrays took about %d", budget, peak)
		}
	}
}
