package mask

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"puppet-impact/internal/base/secret"
	"puppet-impact/internal/base/value"
)

// masker masks single texts.
type masker struct {
	// known holds all the collected secrets, and anywhere replaces those that are distinctive.
	known    map[string]bool
	anywhere *strings.Replacer
	// literals replaces any known secret that stands as a whole string in a value, quotes included.
	literals *strings.Replacer
}

func newMasker(known map[string]bool) *masker {
	var anywhere, literals []string
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, text := range slices.SortedFunc(maps.Keys(known), longestFirst) {
		literal := value.Quote(text)
		if !secret.IsSwitch(text) {
			literals = append(literals, literal, value.Quote(secret.Mask))
		}
		if isDistinctive(text) {
			escaped := literal[1 : len(literal)-1]
			anywhere = append(anywhere, text, secret.Mask, escaped, secret.Mask)
		}
	}
	return &masker{known: known, anywhere: strings.NewReplacer(anywhere...), literals: strings.NewReplacer(literals...)}
}

// isDistinctive reports whether a text is unlikely to turn up by chance. To mask a word, a path or an
// address wherever it stands would spoil the report, and give away which word it is.
func isDistinctive(text string) bool {
	const shortest = 8
	_, err := netip.ParseAddr(text)
	return len(text) >= shortest && err != nil && text[0] != '/' && !strings.Contains(text, "\n") &&
		strings.ContainsFunc(text, func(r rune) bool { return r < 'a' || r > 'z' })
}

// prose masks a message or a line of code.
func (m *masker) prose(text string) string {
	text = m.anywhere.Replace(text)
	return secret.Replace(text, secret.FindInProse(text))
}

// content masks the title of a resource, a value or the lines of a file.
func (m *masker) content(text string) string { return secret.Masked(m.anywhere.Replace(text)) }

// diff masks unified hunks. The signs are taken off first, since they would hide that a setting starts its line.
func (m *masker) diff(hunks string) string {
	var signs []byte
	var body strings.Builder
	for line := range strings.Lines(hunks) {
		signs = append(signs, line[0])
		body.WriteString(cmp.Or(line[1:], "\n"))
	}
	masked := m.content(body.String())
	if masked == body.String() {
		return hunks
	}
	var out strings.Builder
	original := slices.Collect(strings.Lines(hunks))
	for i, line := range slices.Collect(strings.Lines(masked)) {
		if signs[i] == '+' || signs[i] == '-' || signs[i] == ' ' {
			out.WriteString(string(signs[i]) + line)
		} else {
			out.WriteString(original[i])
		}
	}
	return out.String()
}

// dataLine masks a line of a data file whose whole value is a known secret, however short or plain that is.
func (m *masker) dataLine(line string) string {
	key, rest, found := strings.Cut(line, ": ")
	if text := strings.Trim(rest, ` "',`); found && m.known[text] && !secret.IsSwitch(text) {
		return key + ": " + secret.Mask
	}
	return line
}
