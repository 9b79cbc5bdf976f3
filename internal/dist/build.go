package main

import (
	"bytes"
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A binary is the program, built for one system.
type binary struct {
	system, arch string
	// version and time are read back from the binary, so that an archive's name
	// and --version cannot disagree.
	version string
	time    time.Time
	program file
	notices file
}

func build(root, target string) (*binary, error) {
	system, arch, _ := strings.Cut(target, "/")
	if system == "" || arch == "" {
		return nil, fmt.Errorf("%q is no target: write SYSTEM/ARCH, such as linux/amd64", target)
	}
	scratch, err := os.MkdirTemp("", program+"-dist")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)

	b := &binary{system: system, arch: arch, version: "unknown", time: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
	b.program = file{name: program, mode: 0o755}
	if system == "windows" {
		b.program.name += ".exe"
	}
	path := filepath.Join(scratch, b.program.name)
	// The flag overrides a -buildvcs=false in GOFLAGS.
	if _, err := b.goCommand(root, "build", "-trimpath", "-buildvcs=true", "-ldflags=-s -w", "-o", path, "./cmd/"+program); err != nil {
		return nil, err
	}
	if b.program.data, err = os.ReadFile(path); err != nil {
		return nil, err
	}
	if err := b.readStamp(); err != nil {
		return nil, err
	}
	return b, b.gatherNotices(root)
}

func (b *binary) goCommand(root string, args ...string) (string, error) {
	var messages bytes.Buffer
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = root, &messages
	cmd.Env = append(os.Environ(), "GOOS="+b.system, "GOARCH="+b.arch, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0")
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s for %s/%s: %w\n%s", args[0], b.system, b.arch, err, &messages)
	}
	return strings.TrimSpace(string(out)), nil
}

func (b *binary) readStamp() error {
	info, err := buildinfo.Read(bytes.NewReader(b.program.data))
	if err != nil {
		return err
	}
	if strings.HasPrefix(info.Main.Version, "v") {
		b.version = info.Main.Version
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.time" {
			b.time, err = time.Parse(time.RFC3339, setting.Value)
		}
	}
	return err
}

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

// gatherNotices collects the licences of Go and of each module that is linked in.
func (b *binary) gatherNotices(root string) error {
	goRoot, err := b.goCommand(root, "env", "GOROOT")
	if err != nil {
		return err
	}
	list, err := b.goCommand(root, "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}\t{{.Dir}}{{end}}{{end}}", "./cmd/"+program)
	if err != nil {
		return err
	}
	b.notices = file{name: "THIRD-PARTY.txt", mode: 0o644}
	for _, line := range slices.Compact(slices.Sorted(strings.SplitSeq("Go\t"+goRoot+"\n"+list, "\n"))) {
		module, dir, ok := strings.Cut(line, "\t")
		if !ok {
			continue
		}
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if entry.IsDir() || !licenceName.MatchString(entry.Name()) {
				continue
			}
			text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return err
			}
			b.notices.data = fmt.Appendf(b.notices.data, "== %s: %s\n\n%s\n", module, entry.Name(), text)
		}
	}
	return nil
}
