// Package viewer writes a report or a trace as one HTML page that needs no
// network, no server and no other file.
package viewer

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/internal/present"
	"github.com/latebrake-tools/modelcheck/traces"
)

// MaxSize is the most bytes that a page has. To stay under it a long trace
// loses the values of its middle steps, and then those steps; the page says which.
const MaxSize = 16 << 20

// Report writes the page for a whole report.
func Report(w io.Writer, r *report.Report) error {
	head := header{
		Tool: r.Tool.Name, Version: r.Tool.Version, Subject: cmp.Or(r.Policy, r.Tool.Name),
		Outcome: present.Outcome(r), Headline: present.Headline(r), Overview: overviewOf(r),
	}
	return write(w, content{head, r.Origin, present.Entries(r)})
}

// Trace writes the page for one trace. The commands on the page name the tool;
// without one, there are none.
func Trace(w io.Writer, t *traces.Trace, tool report.Tool) error {
	head := header{Tool: tool.Name, Version: tool.Version, Subject: t.Model}
	if t.Origin != nil {
		head.Subject = cmp.Or(t.Origin.Name, t.Model)
	}
	return write(w, content{head, t.Origin, []present.Entry{present.OfTrace(t, tool)}})
}

// write packs c into less and less room until the page fits. The first try
// nearly always does; the room is an estimate because escaping comes later.
func write(w io.Writer, c content) error {
	for room := MaxSize / 8 * 7; room > MaxSize/64; room /= 2 {
		data, err := json.Marshal(c.pack(room)) // which escapes '<', so the data cannot end its element
		if err != nil {
			return err
		}
		if html := render(c, escape.JSON(data)); html.Len() <= MaxSize {
			_, err := html.WriteTo(w)
			return err
		}
	}
	return fmt.Errorf("the report does not fit in a page of %s; write it as JSON instead", style.Bytes(MaxSize))
}

//go:embed assets
var assets embed.FS

// joined returns the assets that match a pattern as one text, whatever line ends
// git gave them: a browser hashes them with plain newlines.
func joined(pattern string) (text string) {
	names, _ := fs.Glob(assets, pattern) // embedded, so they are there
	for _, name := range names {
		data, _ := assets.ReadFile(name)
		text += strings.ReplaceAll(string(data), "\r\n", "\n")
	}
	return text
}

// The content policy lets only the page's own script and style run, and nothing load.
const skeleton = `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '%s'; script-src '%s'">
<title>%s</title>
<style>%s</style>
</head>
<body>
<pre id="fallback">%s</pre>
<script type="application/json" id="data">%s</script>
<script>%s</script>
</body>
</html>
`

func render(c content, data []byte) *bytes.Buffer {
	css, script := joined("assets/*.css"), "\n'use strict';\n"+joined("assets/*.js")+"start();\n"
	title := c.Subject + ": " + c.Outcome
	if c.Overview == nil {
		title = c.entries[0].Title()
	}
	var html bytes.Buffer
	fmt.Fprintf(&html, skeleton, hash(css), hash(script),
		escape.XML(escape.CutLine(title, 200)), css, escape.XML(c.fallback()), data, script)
	return &html
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
