package racelog

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/latebrake-tools/modelcheck/internal/tools/audit"
	"github.com/latebrake-tools/modelcheck/policy"
)

func inUTF16(text string, order unicode.Endianness) string {
	wide, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return wide
}

func TestNoRecordIsDroppedWithoutAWord(t *testing.T) {
	legal, illegal := example(t, "clean.jsonl"), example(t, "lost-tick.jsonl")
	edited := func(pairs ...string) string { return legal + strings.NewReplacer(pairs...).Replace(illegal) }
	lines := strings.SplitAfter(legal, "\n")
	wide := inUTF16(legal, unicode.LittleEndian)
	for name, c := range map[string]struct{ log, want string }{
		"UTF-16 after UTF-8":        {legal + inUTF16(illegal, unicode.LittleEndian), "stdin:66:4: a zero byte"},
		"UTF-8 after UTF-16":        {wide + illegal, "stdin:66: the file begins in UTF-16"},
		"UTF-8 within UTF-16":       {wide + lines[1] + lines[1] + wide, "another encoding"},
		"the other byte order":      {wide + inUTF16(illegal, unicode.BigEndian), "another encoding"},
		"a hole of zeros":           {lines[0] + strings.Repeat("\x00", 200) + strings.Join(lines[3:], ""), "stdin:2:1: a zero byte (NUL)"},
		"pretty-printed":            {edited("{", "{\n  ", ",", ",\n  ", ":", ": ", "}", "\n}"), "stdin:67:3: this is part of a record that is spread"},
		"wrapped":                   {legal + "{\"modelcheck\":1,\"call\":\"tick\",\n\"dt_s\":1}\n", "stdin:67: this is part of a record"},
		"inside a JSON log":         {edited(`{`, `{"log":"{`, `"`, `\"`, "}", `}"}`), "escaped"},
		"inside CSV":                {edited(`"`, `""`), "escaped"},
		"inside HTML":               {edited(`"`, "&quot;"), "escaped"},
		"inside a URL":              {edited(`"`, "%22"), "escaped"},
		"in colour":                 {edited(`{`, "{\x1b[34;1m", `:`, "\x1b[0m:\x1b[0;32m"), "stdin:66:1: the record has a terminal's colour codes"},
		"through a shell":           {edited(`"`, ""), "lack their straight double quotes"},
		"a begin with no version":   {legal + `{"begin":"race"}`, "lacks its version"},
		"two on a line":             {legal + `{"begin":"race","modelcheck":1} ` + lines[0], "more than one record"},
		"one written over another":  {legal + `{"model` + lines[0], "cut off by the next"},
		"cut early, and more":       {lines[0] + "{\"mod\n" + lines[1], "stdin:2: the record ends too soon"},
		"a call twice":              {lines[0] + lines[1] + lines[1], "stdin:3: the record repeats that of line 2"},
		"a return twice":            {strings.Join(lines[:3], "") + lines[2], "stdin:4: the record repeats that of line 3"},
		"a call and a return twice": {legal + lines[1] + lines[2], "stdin:66: the record repeats that of line 2"},
		"twice, with no id":         {logOf("call tick", "call tick"), "stdin:3: the record repeats that of line 2"},
	} {
		r, err := auditText(t.Context(), load(t, policy.Default), c.log, 0)
		if err == nil || !strings.Contains(err.Error(), c.want) || r.Verdict == audit.Legal {
			t.Errorf("%s: got %v, %v; want %q", name, r.Verdict, err, c.want)
		}
	}
}

func TestWhatOnlyResemblesTroubleIsLegal(t *testing.T) {
	legal := example(t, "clean.jsonl")
	const others = "modelcheck: 2 logs written\nLoaded \"modelcheck\" from {plugins}\n{\n  \"call\": \"home\"\n}\n比赛开始了，玩家已经进入赛道 ひらがなのながいぶんしょうです\n"
	for name, log := range map[string]string{
		"other lines":           others + legal + others,
		"other lines in UTF-16": inUTF16(others+legal+others, unicode.LittleEndian),
		"a coarse clock":        logOf(`do tick "at":1 -> "at":1`, `do tick "at":1 -> "at":2`),
		"an id that is reused":  logOf(`do tick "id":1 -> "id":1`, `do tick "id":1 -> "id":1`),
		"two sessions":          legal + legal,
		"zeros at the end":      legal + "\x00\x00\x00",
	} {
		r, err := auditText(t.Context(), load(t, policy.Default), log, 0)
		if err != nil || r.Verdict != audit.Legal || (len(r.Warnings) > 0) != (name == "zeros at the end") {
			t.Errorf("%s: got %v, %v, %q", name, r.Verdict, err, r.Warnings)
		}
	}
}
