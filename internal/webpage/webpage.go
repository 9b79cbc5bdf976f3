// Package webpage is the viewer: one HTML page that needs no network, no server and no
// other file. Its script, in assets, draws the data that the page carries. That is a
// report or a trace, packed by report/viewer, or an [Audit].
package webpage

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
)

//go:embed assets
var assets embed.FS

// joined returns the assets that match a pattern as one text, in the order of their names, so a
// class must sort after the one it extends. Line ends become the plain newlines that a browser hashes.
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

// Render returns the page that draws data. fallback has the lines that show where scripts
// are forbidden, as in a Jenkins artifact.
func Render[T any](title string, fallback []string, data T) (*bytes.Buffer, error) {
	encoded, err := json.Marshal(data) // which escapes '<', so the data cannot end its element
	if err != nil {
		return nil, err
	}
	css, script := joined("assets/*.css"), "\n'use strict';\n"+joined("assets/*.js")+"start();\n"
	text := "This page needs JavaScript. If your CI server forbids it, save the page and open it from disk.\n\n" + escape.Lines(fallback, 1000)
	var html bytes.Buffer
	fmt.Fprintf(&html, skeleton, hash(css), hash(script),
		escape.XML(escape.CutLine(title, 200)), css, escape.XML(text), escape.JSON(encoded), script)
	return &html, nil
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
