package style

import (
	"slices"
	"strings"

	"puppet-impact/internal/puppet/syntax"
)

var doubleQuotedStrings = &Check{
	Name:    "double_quoted_strings",
	Summary: "A string in double quotes has no variable and no escape",
	Why:     "Single quotes tell the reader that nothing is interpolated.",
	Bad:     `$package = "nginx"`,
	Good:    `$package = 'nginx'`,
	run: func(p *pass) {
		for _, literal := range p.quoted {
			written := p.Source(literal)
			inner := written[1 : len(written)-1]
			// Where the value differs from what is written, an escape needs the double quotes.
			if written[0] == '"' && inner == literal.Value && !strings.ContainsAny(inner, "'\t\n") {
				p.report(literal, "double quoted string containing no variables", replace(literal, "'"+inner+"'"))
			}
		}
	},
}

var onlyVariableString = &Check{
	Name:    "only_variable_string",
	Summary: "A string holds nothing but one variable",
	Why:     "The quotes do nothing for a string. To convert another value, call `String()`.",
	Bad:     `$package = "${name}"`,
	Good:    `$package = $name`,
	run: func(p *pass) {
		for _, literal := range p.interpolated {
			part := literal.Parts[0]
			variable := accessedVariable(part)
			if len(literal.Parts) != 1 || variable == nil || isNumeric(variable.Name) && !p.isUnenclosed(variable) {
				continue
			}
			written := p.Source(part)
			tight := p.Source(literal) == `"${`+written+`}"` || p.Source(literal) == `"`+written+`"`
			// A hash's key often has to be a string.
			isKey := strings.HasPrefix(strings.TrimLeft(p.Text[literal.End:], " \t\r\n"), "=>")
			if tight && !isKey {
				p.report(part, "string containing only a variable", replace(literal, "$"+strings.TrimPrefix(written, "$")))
			}
		}
	},
}

func isNumeric(name string) bool { return strings.Trim(name, "0123456789") == "" }

var puppetURLWithoutModules = &Check{
	Name:    "puppet_url_without_modules",
	Summary: "A puppet:// address does not lead into modules/",
	Why:     "A module's files are served below `modules/`. Ignore the finding for a mount of `fileserver.conf`.",
	Bad:     "$source = 'puppet:///app/motd'",
	Good:    "$source = 'puppet:///modules/app/motd'",
	run: func(p *pass) {
		const scheme = "puppet://"
		check := func(literal syntax.Expr) {
			address, ok := strings.CutPrefix(leadingText(literal), scheme)
			server, path, hasPath := strings.Cut(address, "/")
			if !ok || strings.HasPrefix(path, "modules/") {
				return
			}
			var edits []Edit
			if prefix := scheme + server + "/"; hasPath && strings.HasPrefix(p.Source(literal)[1:], prefix) {
				edits = append(edits, insert(literal.Range().Start+1+len(prefix), "modules/"))
			}
			p.report(literal, "puppet:// URL without modules/ found", edits...)
		}
		for _, literal := range p.quoted {
			check(literal)
		}
		for _, literal := range p.interpolated {
			check(literal)
		}
	},
}

var quotedBooleans = &Check{
	Name: "quoted_booleans", Set: Optional,
	Summary: "true or false is in quotes",
	Why:     "Every string counts as true, and so does `'false'`.",
	Bad:     "$enabled = 'false'",
	Good:    "$enabled = false",
	run: func(p *pass) {
		for _, literal := range p.quoted {
			if literal.Value == "true" || literal.Value == "false" {
				p.report(literal, "quoted boolean value found", replace(literal, literal.Value))
			}
		}
	},
}

var singleQuoteStringWithVariables = &Check{
	Name: "single_quote_string_with_variables", IsError: true,
	Summary: "A string in single quotes has ${ in it",
	Why:     "Nothing is interpolated in single quotes. Ignore the finding where the text is for a shell.",
	Bad:     "$home = '/home/${user}'",
	Good:    `$home = "/home/${user}"`,
	run: func(p *pass) {
		for _, literal := range p.quoted {
			isTemplate := func(call *syntax.Call) bool {
				return strings.HasPrefix(call.Name, "inline_") && len(call.Args) > 0 && call.Args[0] == syntax.Expr(literal)
			}
			if p.Text[literal.Start] == '\'' && strings.Contains(literal.Value, "${") && !slices.ContainsFunc(p.calls, isTemplate) {
				p.report(literal, "single quoted string containing a variable found")
			}
		}
	},
}

var variablesNotEnclosed = &Check{
	Name:    "variables_not_enclosed",
	Summary: "A variable in a string has no braces",
	Why:     "Braces show where the name ends.",
	Bad:     `$home = "/home/$user"`,
	Good:    `$home = "/home/${user}"`,
	run: func(p *pass) {
		for _, variable := range p.unenclosed {
			p.report(variable, "variable not enclosed in {}", replace(variable, "${"+variable.Name+"}"))
		}
	},
}
