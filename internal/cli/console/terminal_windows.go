package console

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableSequences asks the console to interpret control sequences, which older
// ones print as text.
func enableSequences(f *os.File) bool {
	var mode uint32
	handle := windows.Handle(f.Fd())
	return windows.GetConsoleMode(handle, &mode) == nil &&
		windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
