package filesyntax

import "strings"

func checkSystemd(text string) *Problem {
	inSection := false
	isContinued := false
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(text, byteOrderMark)) {
		number++
		line = strings.TrimRight(line, "\r\n")
		trimmed := strings.TrimSpace(line)
		// A comment may stand amid a continued line, and does not end it.
		if strings.IndexAny(trimmed, "#;") == 0 {
			continue
		}
		wasContinued := isContinued
		isContinued = endsWithEscape(line)
		if wasContinued || trimmed == "" || strings.HasPrefix(trimmed, ".include ") {
			continue
		}
		if cause := checkUnitLine(trimmed, inSection); cause != "" {
			return &Problem{Line: number, Cause: cause}
		}
		inSection = true
	}
	return nil
}

// endsWithEscape reports whether a line ends in a backslash that no other one escapes.
func endsWithEscape(line string) bool { return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 }

func checkUnitLine(line string, inSection bool) (cause string) {
	key, _, isSetting := strings.Cut(line, "=")
	switch {
	case line[0] == '[' && !strings.HasSuffix(line, "]"):
		return "a section header does not end with its bracket, so systemd refuses the file"
	case line[0] == '[':
		return ""
	case !isSetting || !isUnitKey(strings.TrimSpace(key)):
		return "systemd ignores a line that is no setting; if it continues the last one, that must end in a backslash"
	case !inSection:
		return "systemd ignores a setting that is in no section"
	}
	return ""
}

// isUnitKey takes a leading capital as the mark of a setting, since all of systemd's have one.
func isUnitKey(key string) bool {
	return key != "" && 'A' <= key[0] && key[0] <= 'Z' && !strings.ContainsAny(key, " \t")
}
