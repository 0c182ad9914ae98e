package report

import (
	"html"
	"regexp"
	"strings"
	"sync"

	"puppet-impact/internal/base/humanize"
)

// Escaping Markdown's own marks is not enough: GitHub and GitLab go on to find @names, #issues,
// :emoji:, links and /commands in the rendered text. Only code is left alone, so all that is not a
// plain word is written as code.

// plainWord is a word or a number with the punctuation of a sentence.
var plainWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\(?"?(?:\pL+(?:['-]\pL+)*|\d+)"?\)?[,.;:]?$`)
})

// wordOrCommand keeps a command that a remedy has in backticks in one piece.
var wordOrCommand = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`puppet[^`]*`\\S*|\\S+") })

func clipped(text string) string { return humanize.Visible(humanize.Clip(text, maxLineLength)) }

// prose writes a sentence that may quote the repo. It must not start a line, where "1." would start a list.
func prose(text string) string {
	var parts, quoted []string
	endQuote := func() {
		if len(quoted) == 0 {
			return
		}
		quote := strings.Join(quoted, " ")
		stop := ""
		if last := len(quote) - 1; last > 0 && strings.ContainsAny(quote[last:], ",;:") {
			quote, stop = quote[:last], quote[last:]
		}
		parts = append(parts, span(quote)+stop)
		quoted = nil
	}
	for _, word := range wordOrCommand().FindAllString(clipped(text), -1) {
		switch {
		case plainWord().MatchString(word) && !strings.Contains(word, "www."):
			endQuote()
			parts = append(parts, word)
		case strings.HasPrefix(word, "`puppet"):
			quoted = append(quoted, strings.ReplaceAll(word, "`", ""))
		default:
			quoted = append(quoted, word)
		}
	}
	endQuote()
	return strings.Join(parts, " ")
}

func code(text string) string { return span(clipped(text)) }

// span writes text that is already one visible line as code.
func span(text string) string {
	if text == "" {
		return ""
	}
	ticks := fenceFor(text, "`")
	if strings.ContainsAny(text[:1]+text[len(text)-1:], "` ") {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// htmlCode is code for the summary of a fold, in which Markdown is not read.
func htmlCode(text string) string { return "<code>" + html.EscapeString(clipped(text)) + "</code>" }

// fenceFor lengthens a run of backticks until the text does not hold it.
func fenceFor(text, ticks string) string {
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	return ticks
}

// block writes lines as a fenced block of code.
func block(language string, lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(humanize.LogLine(clipped(line)) + "\n")
	}
	fence := fenceFor(text.String(), "```")
	return fence + language + "\n" + text.String() + fence
}
