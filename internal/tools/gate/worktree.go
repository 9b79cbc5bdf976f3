package gate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/subject"
)

const separator = string(filepath.Separator)

// repositoryFor returns the top of the work tree in which a revision is looked up:
// that of the working folder. A file that is no part of it, not even through a link
// or a submodule, has the history of its own repository.
func repositoryFor(ctx context.Context, kind *subject.Kind, path string) (string, error) {
	here := rootOf(absolute("."))
	name, inside := within(here, path)
	if inside && !(revision{kind: kind, root: here}).inUntrackedRepository(ctx, name) {
		return here, nil
	}
	for _, spelling := range []string{absolute(path), resolved(absolute(path))} {
		if own := rootOf(filepath.Dir(spelling)); own != "" {
			return own, nil
		}
	}
	return "", fmt.Errorf("%s is in no git repository: give the earlier %s as a file, as in `gate BASE %[1]s`", path, kind.Noun)
}

// inUntrackedRepository reports whether name lies in a repository inside r's work
// tree, of which r's index knows nothing.
func (r revision) inUntrackedRepository(ctx context.Context, name string) bool {
	var outermost string
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		if full := filepath.Join(r.root, dir); hasRepository(full) && resolved(full) == filepath.Join(resolved(r.root), dir) {
			outermost = dir
		}
	}
	if outermost == "" {
		return false
	}
	known, err := r.git(ctx, "", "--no-literal-pathspecs", "ls-files", "--", ":(literal,icase)"+filepath.ToSlash(outermost))
	return err == nil && known == ""
}

func hasRepository(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil
}

// rootOf returns the top of the work tree that holds an absolute folder, or "".
func rootOf(dir string) string {
	for below := ""; dir != below; below, dir = dir, filepath.Dir(dir) {
		if hasRepository(dir) {
			return dir
		}
	}
	return ""
}

// resolved returns path with its links followed, or as it is if it leads nowhere.
func resolved(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}

// absolute follows links only in the working folder, and where ".." comes after
// them. The others may be part of the change, and have led elsewhere before it.
func absolute(path string) string {
	if !filepath.IsAbs(path) {
		dir, _ := os.Getwd() // without one, the file could not have been read
		path = resolved(dir) + separator + path
	}
	path = filepath.FromSlash(path)
	up := separator + ".." + separator
	if i := strings.LastIndex(path, up); i >= 0 {
		return filepath.Join(resolved(path[:i+len(up)]), path[i+len(up):])
	}
	return filepath.Clean(path)
}

// maxLinks is how many links one path may lead through.
const maxLinks = 40

// within returns the name that path has in the work tree at root. It follows links
// only until it gets there, and reports false if it never does.
func within(root, path string) (name string, inside bool) {
	top, err := os.Stat(root)
	if err != nil {
		return "", false
	}
	path = absolute(path)
	for range maxLinks {
		next := ""
		for _, prefix := range prefixes(path) {
			rest := strings.TrimPrefix(path[len(prefix):], separator)
			if target, err := os.Readlink(prefix); err == nil {
				next = filepath.Join(linked(prefix, target), rest)
				break
			}
			if info, err := os.Stat(prefix); err == nil && os.SameFile(info, top) {
				return filepath.ToSlash(rest), true
			}
		}
		if next == "" {
			break
		}
		path = next
	}
	return "", false
}

// linked returns where the link at an absolute path leads.
func linked(link, target string) string {
	if filepath.IsAbs(target) {
		return absolute(target)
	}
	return absolute(filepath.Dir(link) + separator + target)
}

// prefixes returns each folder above a clean, absolute path from the top down, and the path.
func prefixes(path string) []string {
	var all []string
	for below := ""; path != below; below, path = path, filepath.Dir(path) {
		all = append(all, path)
	}
	slices.Reverse(all)
	return all
}

// relative returns an absolute path as it is from the working folder, if it can be.
func relative(path string) string {
	if name, err := filepath.Rel(absolute("."), path); err == nil {
		return name
	}
	return path
}
