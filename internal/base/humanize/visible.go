package humanize

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// logCommands are obeyed by CI runners wherever they stand in a line of the log.
var logCommands = strings.NewReplacer("##[", `#\x23[`, "##vso[", `#\x23vso[`)

// Visible returns text as one line that only shows itself: what would move the cursor, reverse the
// text or command a CI runner is spelled as an escape.
func Visible(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r == '\t' || r != utf8.RuneError && unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return logCommands.Replace(out.String())
}

var leadingCommand = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([\s\pZ]*):(:[^\d\s])`) })

// LogLine disarms a line that starts like a GitHub workflow command. An address such as ::1 is left alone.
func LogLine(line string) string {
	if !strings.Contains(line, "::") {
		return line
	}
	return leadingCommand().ReplaceAllString(line, `$1\x3a$2`)
}

// Clip shortens text to at most limit bytes, and ends it with three dots if it did.
func Clip(text string, limit int) string {
	const dots = "..."
	if len(text) <= limit {
		return text
	}
	end := max(limit-len(dots), 0)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + dots
}
