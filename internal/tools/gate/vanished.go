package gate

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
)

// A vanishedFile is a source that a revision had and the work tree lacks, or a
// submodule that may have held one.
type vanishedFile struct {
	path        string // absolute
	renamedTo   string // if git finds it so, or the file now does nothing but extend that one
	stillSource bool   // the file was only edited, which is no cause for doubt
	unread      error  // why a submodule could not be looked into
	id          string // of its earlier content
}

// vanished returns what has vanished since the revision, in its submodules too.
func (r revision) vanished(ctx context.Context) ([]vanishedFile, error) {
	listing, err := r.git(ctx, "", "diff", "--raw", "-z", "--no-abbrev", "--no-ext-diff", "--ignore-submodules=untracked",
		"--find-renames=20%", "-l0", "--diff-filter=DMRT", r.commit, "--")
	if err != nil {
		return nil, err
	}
	var lost, files []vanishedFile
	for fields := strings.Split(listing, "\x00"); len(fields) >= 3; fields = fields[2:] {
		// ":OLDMODE NEWMODE OLDID NEWID STATUS", the name, and for a rename the new one.
		head, name := strings.Fields(strings.TrimPrefix(fields[0], ":")), fields[1]
		mode, id, status := head[0], head[2], head[4][0]
		gone := vanishedFile{path: filepath.Join(r.root, name), id: id}
		if status == 'R' {
			gone.renamedTo, fields = filepath.Join(r.root, fields[2]), fields[1:]
		}
		switch {
		case mode == submoduleMode:
			inside, err := r.vanishedIn(ctx, name, id)
			if err != nil {
				return nil, err
			}
			lost = append(lost, inside...)
		case status != 'M':
			files = append(files, gone)
		case r.hasExtension(name) && mode != linkMode: // edited, perhaps into something else
			text, err := r.kind.ReadFile(gone.path)
			gone.stillSource = err == nil && r.kind.Recognises(gone.path, text)
			if target := r.kind.Forwards(text); gone.stillSource && target != "" {
				gone.renamedTo = linked(gone.path, target)
			}
			files = append(files, gone)
		}
	}
	sources, err := r.sourcesAmong(ctx, files)
	return append(sources, lost...), err
}

func (r revision) vanishedIn(ctx context.Context, name, commit string) ([]vanishedFile, error) {
	sub, err := r.submodule(ctx, name, commit)
	if err != nil {
		return []vanishedFile{{path: sub.root, unread: err}}, ctx.Err()
	}
	return sub.vanished(ctx)
}

// readAtOnce bounds the memory that one answer of git takes, to that of as many files.
const readAtOnce = 16

// sourcesAmong returns the files that were sources. One can have any name, so
// each is read, unless it is too large.
func (r revision) sourcesAmong(ctx context.Context, files []vanishedFile) ([]vanishedFile, error) {
	if len(files) == 0 {
		return nil, nil
	}
	answer, err := r.git(ctx, ids(files), "cat-file", "--batch-check=%(objectsize)")
	if err != nil {
		return nil, err
	}
	var small []vanishedFile
	for i, line := range strings.Split(strings.TrimSpace(answer), "\n") {
		size, err := strconv.Atoi(line)
		if err != nil {
			return nil, gitError(fmt.Sprintf("this clone lacks the content of %s at commit %.12s: run `git fetch --refetch`", files[i].path, r.commit))
		}
		if size <= r.kind.MaxFileSize {
			small = append(small, files[i])
		}
	}
	var sources []vanishedFile
	for batch := range slices.Chunk(small, readAtOnce) {
		rest, err := r.git(ctx, ids(batch), "cat-file", "--batch=%(objectsize)")
		if err != nil {
			return nil, err
		}
		for _, file := range batch {
			head, body, _ := strings.Cut(rest, "\n")
			size, err := strconv.Atoi(head)
			if err != nil || size >= len(body) {
				return nil, errors.New("git gave only a part of " + file.path)
			}
			text, err := textfile.Decode(file.path, []byte(body[:size]))
			if err == nil && r.kind.Recognises(file.path, text) || err != nil && r.hasExtension(file.path) {
				sources = append(sources, file)
			}
			rest = body[size+1:]
		}
	}
	return sources, nil
}

func ids(files []vanishedFile) string {
	var lines strings.Builder
	for _, file := range files {
		lines.WriteString(file.id + "\n")
	}
	return lines.String()
}

func (r revision) hasExtension(name string) bool {
	return strings.EqualFold(filepath.Ext(name), r.kind.Extension)
}
