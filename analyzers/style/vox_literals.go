package style

import (
	"strings"

	"puppet-impact/internal/puppet/syntax"
)

var leadingZero = &Check{
	Name: "leading_zero", Set: VoxPupuli,
	Summary: "A number has a leading zero",
	Why:     "Puppet reads it as octal, so `0644` becomes 420. Put it in quotes.",
	Bad:     "$umask = 0022",
	Good:    "$umask = '0022'",
	run: func(p *pass) {
		for _, token := range p.tokens {
			text := p.Source(token)
			if token.Kind == syntax.TokenNumber && len(text) > 1 && text[0] == '0' && isNumeric(text) {
				p.report(token, "unquoted number with leading zero", replace(token, "'"+text+"'"))
			}
		}
	},
}

var unquotedStringInCase = &Check{
	Name: "unquoted_string_in_case", Set: VoxPupuli,
	Summary: "An option of a case statement is a bare word",
	Why:     "Quotes tell a string from a keyword or a type.",
	Bad:     "case $role {\n  web: { include web }\n}",
	Good:    "case $role {\n  'web': { include web }\n}",
	run: func(p *pass) {
		for _, statement := range p.cases {
			for _, option := range statement.Options {
				for _, value := range option.Values {
					if p.isBareWord(value) {
						p.report(value, "unquoted string in case", p.quote(value))
					}
				}
			}
		}
	},
}

var unquotedStringInSelector = &Check{
	Name: "unquoted_string_in_selector", Set: VoxPupuli,
	Summary: "An option of a selector is a bare word",
	Why:     "Quotes tell a string from a keyword or a type.",
	Bad:     "$port = $role ? { web => 80, default => 22 }",
	Good:    "$port = $role ? { 'web' => 80, default => 22 }",
	run: func(p *pass) {
		for _, selector := range p.selectors {
			for _, option := range selector.Options {
				if p.isBareWord(option.Key) {
					p.report(option.Key, "unquoted string in selector", p.quote(option.Key))
				}
			}
		}
	},
}

var versionComparison = &Check{
	Name: "version_comparison", Set: VoxPupuli,
	Summary: "A version is compared as a number",
	Why:     "Versions are strings, and 1.10 comes after 1.9. Use `versioncmp`.",
	Bad:     "if $version >= 1.9 { include modern }",
	Good:    "if versioncmp($version, '1.9') >= 0 { include modern }",
	run: func(p *pass) {
		for _, comparison := range p.binaries {
			switch comparison.Op {
			case syntax.OpLess, syntax.OpLessEqual, syntax.OpGreater, syntax.OpGreaterEqual:
			default:
				continue
			}
			variable, ok := comparison.Left.(*syntax.Variable)
			isNumber := is[*syntax.Int](comparison.Right) || is[*syntax.Float](comparison.Right)
			if !ok || !isNumber || !strings.HasSuffix(variable.Name, "version") && !strings.HasSuffix(variable.Name, "release") {
				continue
			}
			call := "versioncmp($" + variable.Name + ", '" + p.Source(comparison.Right) + "') " + comparison.Op.String() + " 0"
			p.report(comparison, "version compared as number", replace(comparison, call))
		}
	},
}
