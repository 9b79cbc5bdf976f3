package escape

import "strings"

// ShellWord quotes a word that a shell would take apart.
func ShellWord(word string) string {
	if strings.ContainsAny(word, " \t\\'\"$&;|<>(){}*?[]#~!`") {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return word
}
