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

// ClipPair clips two texts that are shown side by side. Where they would then look alike, it also leaves out the
// words that both start with, but for a few: "... port => 80" and "... port => 81".
func ClipPair(a, b string, limit int) (string, string) {
	if a == b || Clip(a, limit) != Clip(b, limit) {
		return Clip(a, limit), Clip(b, limit)
	}
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	start := max(same-limit/2, 0)
	if space := strings.IndexByte(a[start:same], ' '); space >= 0 {
		start += space
	}
	for start > 0 && !utf8.RuneStart(a[start]) {
		start--
	}
	return Clip("..."+a[start:], limit), Clip("..."+b[start:], limit)
}
