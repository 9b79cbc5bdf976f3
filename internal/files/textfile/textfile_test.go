package textfile_test

import (
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
)

func inUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestEveryWayOfSavingGivesTheSameText(t *testing.T) {
	const clean = "name = \"Zoë 🏁\"\n\nfee = 5\nlast"
	for _, end := range []string{"\n", "\r\n", "\r", "\r\r\n"} {
		for _, mark := range []string{"", "\ufeff"} {
			text := mark + strings.ReplaceAll(clean, "\n", end)
			forms := []string{text}
			if mark != "" {
				forms = append(forms, inUTF16(text, binary.LittleEndian), inUTF16(text, binary.BigEndian))
			}
			for _, saved := range forms {
				if got, err := textfile.Decode("f", []byte(saved)); got != clean || err != nil {
					t.Errorf("Decode(%q) = %q, %v", saved, got, err)
				}
				var lines []string
				s := textfile.NewScanner("f", iotest.OneByteReader(strings.NewReader(saved)))
				for s.Scan() {
					lines = append(lines, s.Text())
				}
				if got := strings.Join(lines, "\n"); got != clean || s.Err() != nil || s.Line() != 4 || s.Terminated() {
					t.Errorf("scanning %q byte by byte gave %q, %v, %d lines", saved, got, s.Err(), s.Line())
				}
			}
		}
	}
}

func TestWhatIsNoTextIsNamedWithItsPlace(t *testing.T) {
	const unmarked = "a zero byte (NUL) near the start: the file is UTF-16 with no byte order mark"
	wide := inUTF16("\ufeffa\nbc", binary.LittleEndian)
	for data, want := range map[string]string{
		"ok\nZoë caf\xe9\n":                       "f:2:8: byte 0xE9 is not UTF-8",
		"first line of text\nb\x00":               "f:2:2: a zero byte (NUL): the file is damaged",
		inUTF16("a = 1", binary.LittleEndian):     "f:1:2: " + unmarked,
		inUTF16("a = 1", binary.BigEndian):        "f:1:1: " + unmarked,
		inUTF16("\r\na = 1", binary.LittleEndian): "f:2:1: " + unmarked,
		"\xff\xfe\x00\x00a\x00\x00\x00":           "f:1:1: " + unmarked + ", is UTF-32",
		inUTF16("日本 = 1", binary.BigEndian)[2:]:   "f:1:3: " + unmarked,
		wide + "d":             "f:2:3: half a UTF-16 character",
		wide + "\x00\xd8":      "f:2:3: half a UTF-16 character",
		wide + "\x00\xd8x\x00": "f:2:3: half a UTF-16 character",
		wide + `{"key": 1}`:    "f:2: the file begins in UTF-16 and goes on in another encoding",
	} {
		if _, err := textfile.Decode("f", []byte(data)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("Decode(%q) = %v, want %s", data, err, want)
		}
	}
}

func TestLenientScannerReadsOn(t *testing.T) {
	s := textfile.NewScanner("log", strings.NewReader("a long enough caf\xe9\x00\n\ufeffnext\n"))
	s.Lenient = true
	for _, want := range []string{"a long enough caf\ufffd\ufffd", "next"} {
		if !s.Scan() || s.Text() != want {
			t.Fatalf("got %q, %v; want %q", s.Text(), s.Err(), want)
		}
	}
}

func TestALineMayEndAtAnyByte(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		var want string
		for length := range 600 {
			want += strings.Repeat("x", length+1) + "\n"
		}
		if got, err := textfile.Decode("f", []byte(strings.ReplaceAll(want, "\n", end))); got != want {
			t.Errorf("with %q, got %d bytes of %d, %v", end, len(got), len(want), err)
		}
	}
}

func TestLineLimit(t *testing.T) {
	longest := strings.Repeat("x", textfile.MaxLine)
	for _, tooLong := range []string{longest + "x\n", longest + longest} {
		s := textfile.NewScanner("f", strings.NewReader(longest+"\r\n"+tooLong))
		if !s.Scan() || s.Scan() || s.Err().Error() != "f:2: the line is longer than the limit of 1 MiB" {
			t.Errorf("got line %d, %v", s.Line(), s.Err())
		}
	}
	if got, err := textfile.Decode("f", []byte(longest+longest)); len(got) != 2*len(longest) {
		t.Errorf("a whole file has no limit on a line, but got %v", err)
	}
}

func TestAFailedReadIsNoEndOfFile(t *testing.T) {
	s := textfile.NewScanner("f", io.MultiReader(strings.NewReader("whole\nhal"), iotest.ErrReader(io.ErrClosedPipe)))
	if !s.Scan() || s.Scan() || !errors.Is(s.Err(), io.ErrClosedPipe) {
		t.Errorf("got %q, %v", s.Text(), s.Err())
	}
}

func TestReadSaysWhatIsWrongWithAPath(t *testing.T) {
	t.Chdir(t.TempDir())
	path := "my pölicy.toml"
	if err := os.WriteFile(path, []byte(strings.Repeat("x", 1025)), 0o644); err != nil {
		t.Fatal(err)
	}
	if text, err := textfile.Read(path); len(text) != 1025 {
		t.Errorf("Read = %v", err)
	}
	for path, want := range map[string]string{
		path:                    "my pölicy.toml: the file is larger than the limit of 1 KiB",
		".":                     ".: this is a folder, not a file",
		"":                      "the file name is empty",
		"other":                 "other: no such file",
		"my pölicy":             `my pölicy: no such file; did you mean "my pölicy.toml"?`,
		"my policy.toml":        `my policy.toml: no such file; did you mean "my pölicy.toml"?`,
		filepath.Join("a", "b"): filepath.Join("a", "b") + ": no such file",
	} {
		if _, err := textfile.ReadAtMost(path, 1024); err == nil || err.Error() != want {
			t.Errorf("ReadAtMost(%q) = %v, want %s", path, err, want)
		}
	}
	if _, err := textfile.Read("other"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v is not fs.ErrNotExist", err)
	}
}

func TestPositionCountsCharacters(t *testing.T) {
	if line, column := textfile.Position("a\nZoë x", 7); line != 2 || column != 5 {
		t.Errorf("got %d:%d, want 2:5", line, column)
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"", "a\r\nb", "\xff\xfea\x00\x3d\xd8", "\x00a\x00\r\x00\n", "\ufeffx\r\r"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		text, err := textfile.Decode("f", data)
		if _, positioned := errors.AsType[*textfile.Error](err); err != nil && !positioned {
			t.Fatalf("error of type %T", err)
		}
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00") {
			t.Fatalf("Decode(%q) = %q", data, text)
		}
	})
}

// As UTF-16, these characters would be the bytes of a JSON key.
func TestUTF8IsNeverTakenForWronglyDecodedJSON(t *testing.T) {
	const line = "fps ≥ 60 数据 • 场景"
	s := textfile.NewScanner("f", strings.NewReader(line))
	if more := s.Scan(); !more || s.Text() != line {
		t.Errorf("got %q, %v", s.Text(), s.Err())
	}
}

func TestAShortFirstLineComesBeforeAnyMoreIsWritten(t *testing.T) {
	s := textfile.NewScanner("f", io.MultiReader(strings.NewReader("1\n"), blocked{t}))
	if more := s.Scan(); !more || s.Text() != "1" {
		t.Errorf("got %q, %v", s.Text(), s.Err())
	}
}

type blocked struct{ *testing.T }

func (b blocked) Read([]byte) (int, error) {
	b.Error("the scanner waited for more")
	return 0, io.EOF
}
