package report

import (
	"html"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"puppet-impact/internal/base/humanize"
)

// Escaping Markdown's own marks is not enough: GitHub and GitLab go on to find @names, #issues,
// :emoji:, links and /commands in the rendered text. Only code is left alone, so all that is not a
// plain word is written as code.

// plainWord is a word or a number with the punctuation of a sentence.
var plainWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\(?"?(?:\pL+(?:['-]\pL+)*|\d+)"?\)?[,.;:]?$`)
})

func clipped(text string) string { return humanize.Visible(humanize.Clip(text, maxLineLength)) }

// prose writes a sentence that may quote the repo. It must not start a line, where "1." would start a list.
func prose(text string) string {
	var parts []string
	for rest := strings.TrimSpace(clipped(text)); rest != ""; {
		end := termEnd(rest)
		term := rest[:end]
		rest = strings.TrimSpace(rest[end:])
		if plainWord().MatchString(term) && !strings.Contains(term, "www.") {
			parts = append(parts, term)
		} else {
			parts = append(parts, codeTerm(term))
		}
	}
	return strings.Join(parts, " ")
}

// termEnd returns the length of the first term of a text. A term ends at a blank, but not at one inside square
// brackets, braces, backticks or single quotes, so that Exec[apt-get update] stays in one piece.
func termEnd(text string) int {
	closers := map[byte]byte{'[': ']', '{': '}', '`': '`', '\'': '\''}
	var open []byte
	for i := range len(text) {
		c := text[i]
		isApostrophe := c == '\'' && i > 0 && unicode.IsLetter(rune(text[i-1]))
		switch {
		case len(open) > 0 && c == open[len(open)-1]:
			open = open[:len(open)-1]
		case len(open) == 0 && (c == ' ' || c == '\t'):
			return i
		case closers[c] != 0 && !isApostrophe && strings.IndexByte(text[i+1:], closers[c]) >= 0:
			open = append(open, closers[c])
		}
	}
	return len(text)
}

// codeTerm writes a term as code, and leaves outside it the parentheses and stops that belong to the sentence.
func codeTerm(term string) string {
	inner := strings.TrimLeft(term, "(")
	before := term[:len(term)-len(inner)]
	for len(inner) > 1 {
		last := inner[len(inner)-1]
		closesOuter := last == ')' && strings.Count(inner, ")") > strings.Count(inner, "(")
		if !closesOuter && !strings.ContainsRune(",;:.", rune(last)) {
			break
		}
		inner = inner[:len(inner)-1]
	}
	after := term[len(before)+len(inner):]
	if len(inner) > 2 && inner[0] == '`' && strings.IndexByte(inner[1:], '`') == len(inner)-2 {
		inner = inner[1 : len(inner)-1]
	}
	return before + span(inner) + after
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
