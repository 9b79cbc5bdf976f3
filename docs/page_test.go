package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// A page is one Markdown file of the manual.
type page struct {
	path    string // from the repository's root
	lines   []string
	steps   []step
	unrun   []string // commands outside console blocks
	links   []string
	anchors map[string]bool
}

// A step is a command with the output that the page shows, or a file to write.
type step struct {
	line    int
	command string
	shown   []int // indexes into the page's lines
	exit    int

	file, content string
}

var (
	fileComment = regexp.MustCompile(`^(?:#|//) (\S+\.\w+)$`)
	exitLine    = regexp.MustCompile(`^\[exit (\d+)\]$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func pages(t *testing.T) []*page {
	paths, err := filepath.Glob("*.md")
	if err != nil {
		t.Fatal(err)
	}
	all := []*page{readPage(t, "README.md")}
	for _, path := range paths {
		all = append(all, readPage(t, "docs/"+path))
	}
	return all
}

func readPage(t *testing.T, path string) *page {
	data, err := os.ReadFile(filepath.Join("..", path))
	if err != nil {
		t.Fatal(err)
	}
	source := []byte(strings.ReplaceAll(string(data), "\r\n", "\n"))
	p := &page{path: path, lines: strings.Split(string(source), "\n"), anchors: map[string]bool{}}
	root := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.Heading:
			title := notInAnchor.ReplaceAllString(strings.ToLower(string(n.Lines().Value(source))), "")
			p.anchors[strings.ReplaceAll(title, " ", "-")] = true
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.FencedCodeBlock:
			if n.Lines().Len() > 0 {
				first := strings.Count(string(source[:n.Lines().At(0).Start]), "\n")
				p.addBlock(t, string(n.Language(source)), first, first+n.Lines().Len())
			}
		}
		return ast.WalkContinue, nil
	})
	return p
}

func (p *page) addBlock(t *testing.T, language string, from, to int) {
	switch name := fileComment.FindStringSubmatch(p.lines[from]); {
	case language == "console":
		p.addSession(t, from, to)
	case language == "sh" || language == "bash" || language == "shell":
		for _, line := range p.lines[from:to] {
			command, _, _ := strings.Cut(line, " #")
			p.unrun = append(p.unrun, strings.TrimSpace(command))
		}
	case name != nil:
		p.steps = append(p.steps, step{file: name[1], content: strings.Join(p.lines[from:to], "\n") + "\n"})
	}
}

func (p *page) addSession(t *testing.T, from, to int) {
	if !strings.HasPrefix(p.lines[from], "$ ") {
		t.Fatalf("%s:%d: a console block must begin with a command", p.path, from+1)
	}
	for i := from; i < to; i++ {
		if command, ok := strings.CutPrefix(p.lines[i], "$ "); ok {
			p.steps = append(p.steps, step{line: i + 1, command: command})
			continue
		}
		switch s, exit := &p.steps[len(p.steps)-1], exitLine.FindStringSubmatch(p.lines[i]); {
		case strings.HasSuffix(s.command, `\`):
			s.command += "\n" + p.lines[i]
		case exit != nil:
			s.exit, _ = strconv.Atoi(exit[1])
		default:
			s.shown = append(s.shown, i)
		}
	}
}
