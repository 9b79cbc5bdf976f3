package docs_test

import (
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

func TestLinksLeadSomewhere(t *testing.T) {
	all := pages(t)
	for _, p := range all {
		for _, link := range p.links {
			if strings.Contains(link, "://") {
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			target := path.Join(path.Dir(p.path), file)
			if file == "" {
				target = p.path
			}
			if _, err := os.Stat(path.Join("..", target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", p.path, link)
			}
			if i := slices.IndexFunc(all, func(p *page) bool { return p.path == target }); i >= 0 && anchor != "" && !all[i].anchors[anchor] {
				t.Errorf("%s links to %s, which has no such heading", p.path, link)
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	all := pages(t)
	for _, p := range all[1:] {
		if !slices.Contains(all[0].links, p.path) {
			t.Errorf("README.md has no link to %s", p.path)
		}
	}
}
