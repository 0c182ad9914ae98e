package style

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"puppet-impact/internal/puppet/syntax"
)

var chars140 = lineLength("140chars", 140, Default)

var chars80 = lineLength("80chars", 80, Optional)

func lineLength(name string, limit int, set Set) *Check {
	return &Check{
		Name: name, Set: set,
		Summary: fmt.Sprintf("A line has more than %d characters", limit),
		Why:     "Long lines are hard to read and to compare. A line with an address or a call of `template` is exempt.",
		Bad:     "$ports = [" + strings.Repeat("8080, ", limit/6) + "]",
		Good:    "$ports = [\n  8080,\n]",
		run: func(p *pass) {
			message := fmt.Sprintf("line has more than %d characters", limit)
			start := 0
			for line := range strings.Lines(p.Text) {
				text := strings.TrimRight(line, "\r\n")
				tooLong := len(text) > limit && utf8.RuneCountInString(text) > limit
				if tooLong && !strings.Contains(text, "://") && !strings.Contains(text, "template(") {
					fitting := string([]rune(text)[:limit-1])
					p.report(spanOf(start+len(fitting), start+len(text)), message)
				}
				start += len(line)
			}
		},
	}
}

var softTabs = &Check{
	Name: "2sp_soft_tabs", IsError: true,
	Summary: "A line is indented by an odd number of spaces",
	Why:     "Each level is two spaces. `puppet-impact fmt` sets the indentation.",
	Bad:     "if $web {\n   include web\n}",
	Good:    "if $web {\n  include web\n}",
	run: func(p *pass) {
		for i, token := range p.tokens {
			if token.Kind == syntax.TokenSpace && p.kindAt(i-1) == syntax.TokenNewline && (token.End-token.Start)%2 == 1 {
				p.report(token, "two-space soft tabs not used")
			}
		}
	},
}

var hardTabs = &Check{
	Name: "hard_tabs", IsError: true,
	Summary: "Code has a tab character",
	Why:     "Editors show tabs in different widths. Tabs in strings and comments are left alone.",
	Bad:     "if $web {\n\tinclude web\n}",
	Good:    "if $web {\n  include web\n}",
	run: func(p *pass) {
		for _, token := range p.tokens {
			if token.Kind == syntax.TokenSpace && strings.Contains(p.Source(token), "\t") {
				p.report(token, "tab character found", replace(token, strings.ReplaceAll(p.Source(token), "\t", "  ")))
			}
		}
	},
}

var trailingWhitespace = &Check{
	Name: "trailing_whitespace", IsError: true,
	Summary: "A line of code ends with white space",
	Why:     "It cannot be seen, and makes noise in diffs. Strings, heredocs and comments are left alone.",
	Bad:     "include web \ninclude db",
	Good:    "include web\ninclude db",
	run: func(p *pass) {
		for i, token := range p.tokens {
			if token.Kind == syntax.TokenSpace && isLineBreak(p.kindAt(i+1)) {
				p.report(token, "trailing whitespace found", replace(token, ""))
			}
		}
	},
}
