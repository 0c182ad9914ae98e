// Package secret recognises secrets in plain text: by the name that a value stands under, and by the shape
// of a credential. docs/secrets.md lists the rules.
//
// The package knows nothing of values or reports. Package value applies the rules to values, and package
// mask to reports.
package secret

import (
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"puppet-impact/internal/base/recent"
)

// Mask stands for a secret in text that is shown.
const Mask = "(sensitive)"

// Span is a range of bytes in a text.
type Span struct{ Start, End int }

// Find returns the credentials in the content of a file, a command or the like. The spans are sorted and disjoint.
//
//	postgres://app:hunter2@db/shop     postgres://app:(sensitive)@db/shop
//	password = hunter2                 password = (sensitive)
//	alice:$apr1$salt$hash              alice:(sensitive)
func Find(text string) []Span {
	if isTooPlain(text) {
		return nil
	}
	return slices.Clone(scanned.Get(xxh3.HashString128(text), func() []Span { return find(text, true) }))
}

// scanned keeps what Find gave for recent texts, since most are the same on many nodes.
var scanned recent.Results[xxh3.Uint128, []Span]

// FindInProse is Find for a message or a line of code. There, "password: expects a String" and
// "password => $secret" hold no secret, so of all the ways to write a setting only name=value counts.
func FindInProse(text string) []Span { return find(text, false) }

// Masked returns text with Mask in place of each credential.
func Masked(text string) string { return Replace(text, Find(text)) }

// Replace returns text with Mask in place of each span. A span of several lines leaves one Mask on each of
// them, so that line numbers stay right. The spans must be sorted and disjoint.
func Replace(text string, spans []Span) string {
	if len(spans) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, span := range spans {
		out.WriteString(text[done:span.Start])
		out.WriteString(Mask)
		out.WriteString(strings.Repeat("\n"+Mask, strings.Count(text[span.Start:span.End], "\n")))
		done = span.End
	}
	return out.String() + text[done:]
}

// Occurrences returns where a known secret stands in a text. A number does not count inside a longer number.
func Occurrences(text, known string) (found []Span) {
	isNumber := skip(known, 0, isDigit) == len(known)
	for at := 0; known != ""; {
		i := strings.Index(text[at:], known)
		if i < 0 {
			break
		}
		start := at + i
		at = start + len(known)
		if !isNumber || (start == 0 || !isDigit(text[start-1])) && (at == len(text) || !isDigit(text[at])) {
			found = append(found, Span{start, at})
		}
	}
	return found
}

// Merge sorts spans and joins those that touch or overlap. It reuses the slice.
func Merge(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	merged := spans[:0]
	for _, span := range spans {
		last := len(merged) - 1
		switch {
		case span.Start >= span.End:
		case last >= 0 && span.Start <= merged[last].End:
			merged[last].End = max(merged[last].End, span.End)
		default:
			merged = append(merged, span)
		}
	}
	return merged
}

// scanner collects the credentials of one text. Every parameter of every catalog that is written passes
// through it, so it reads the text once, and runs a regular expression only where a cheap test has found a clue.
type scanner struct {
	text string
	// allSettings is whether settings count in all their forms, or only as name=value.
	allSettings bool
	found       []Span
}

// shortestToken is the length from which a word alone can be a credential.
const shortestToken = 20

// isTooPlain rules out the short words and paths that most texts are.
func isTooPlain(text string) bool {
	const shortest = len("pw=x")
	return len(text) < shortest || len(text) < shortestToken && skip(text, 0, isPathByte) == len(text)
}

func find(text string, allSettings bool) []Span {
	s := scanner{text: text, allSettings: allSettings}
	s.addresses()
	s.shapes()
	for start := 0; start < len(text); {
		end := skip(text, start, isWordByte)
		if end > start {
			s.token(start, end)
			end = s.setting(start, end)
		}
		start = end + 1
	}
	return Merge(s.found)
}

func (s *scanner) add(start, end int) { s.found = append(s.found, Span{start, end}) }

// skip returns the first position from start on whose byte fails the test, or the end of the text.
func skip(text string, start int, test func(byte) bool) int {
	for start < len(text) && test(text[start]) {
		start++
	}
	return start
}

// indexAny returns the first position from start on that holds one of the bytes, or the end of the text.
func indexAny(text string, start int, bytes string) int {
	if i := strings.IndexAny(text[start:], bytes); i >= 0 {
		return start + i
	}
	return len(text)
}

func lower(c byte) byte    { return c | 0x20 }
func isLetter(c byte) bool { return 'a' <= lower(c) && lower(c) <= 'z' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' }

// isWordByte accepts what the names of settings and tokens are made of.
func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '-' || c == '.' }

// isPathByte accepts what cannot join a name to a value, so that a text of these is a credential only as a token.
func isPathByte(c byte) bool { return isWordByte(c) || c == '/' }
