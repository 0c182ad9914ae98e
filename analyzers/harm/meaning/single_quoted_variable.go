package meaning

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/harm/factpath"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

var singleQuotedVariable = analyzers.New(analyzers.Doc{
	ID:       "value/single-quoted-variable",
	Severity: rules.Warning,
	Summary:  "A Puppet variable in single quotes is not filled in",
	Why: `Single quotes do not interpolate, so the node gets ${name} as it stands. The rule reports that where the name is a
variable of the same class or define or of the top scope, a variable of another class, or $facts.`,
	Quiet: `Text that also has a ${name} which Puppet does not know, or that sets the variable itself, since it is for another
language. Patterns for a replacement, inline templates, and lines where puppet-lint's check of this is ignored.`,
	Bad: `
$port = 80
file { '/etc/app.conf': content => 'port=${port}' }`,
	Good: `
$port = 80
file { '/etc/app.conf': content => "port=${port}" }`,
}, func(pass *analyzers.Pass) {
	for _, scope := range factpath.Scopes.Of(pass) {
		scope.Inspect(func(n syntax.Node) bool {
			switch n := n.(type) {
			case *syntax.Call:
				return !slices.Contains(takesPatterns, n.Name)
			case *syntax.Interpolation:
				return false // a part of its text may well start with a single quote
			case *syntax.String:
				reportSingleQuoted(pass, scope, n)
			}
			return true
		})
	}
}, factpath.Scopes)

// takesPatterns are the functions in whose arguments ${name} can be meant as it stands.
var takesPatterns = strings.Fields("inline_epp inline_template regsubst split match delete")

// placeholder matches ${name}, with any index or method after the name.
var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\?\$\{((?:::)?\w+(?:::\w+)*)?([^}]*)\}`) })

func reportSingleQuoted(pass *analyzers.Pass, scope *factpath.Scope, text *syntax.String) {
	if !strings.Contains(text.Value, "${") || !strings.HasPrefix(scope.Source.Source(text), "'") {
		return
	}
	found := placeholder().FindAllStringSubmatch(text.Value, -1)
	isForeign := func(match []string) bool { return !isPuppetVariable(pass, scope, text, match) }
	if len(found) == 0 || slices.ContainsFunc(found, isForeign) {
		return
	}
	at := scope.Source.At(text)
	if strings.Contains(pass.Line(at.File, pass.Fset.Position(at.From).Line), "single_quote_string_with_variables") {
		return
	}
	name := found[0][1]
	pass.Report(analyzers.Finding{
		At: at, Key: name,
		Message: "$" + name + " is in single quotes, so its name is written and not its value",
		Remedy:  "use double quotes",
	})
}

// isPuppetVariable judges one match of placeholder in a text.
func isPuppetVariable(pass *analyzers.Pass, scope *factpath.Scope, text *syntax.String, match []string) bool {
	name := match[1]
	rest := match[2]
	if match[0][0] == '\\' || name == "" || rest != "" && rest[0] != '[' && rest[0] != '.' || isSetInText(text.Value, name) {
		return false
	}
	switch name {
	case "facts", "trusted":
		return strings.HasPrefix(rest, "[")
	case "title", "name":
		if _, inDefine := scope.Node.(*syntax.Define); inDefine {
			return true
		}
	}
	if param := scope.Params[name]; param != nil {
		return param.End <= text.Start
	}
	isEarlier := func(given syntax.Expr) bool { return given != nil && given.Range().End <= text.Start }
	if scope.Has(name) {
		return slices.ContainsFunc(scope.Assigned[name], isEarlier)
	}
	return strings.Contains(name, "::") && name == strings.ToLower(name) || isSetAtTop(pass, name)
}

func isSetAtTop(pass *analyzers.Pass, name string) bool {
	return slices.ContainsFunc(index.Parsed(pass.MainManifests()), func(source *index.Source) bool {
		top, _ := factpath.NewScope(source, source.Body)
		return top.Assigned[name] != nil
	})
}

// isSetInText reports whether a text gives a variable its value, as a shell's does in "for f in *" or "f=a; echo ${f}". A line
// such as "port=${port}" does not.
func isSetInText(text, name string) bool {
	others := strings.ReplaceAll(text, name+"=${"+name, "")
	others = strings.ReplaceAll(others, name+`="${`+name, "")
	isSetter := func(word string) bool { return strings.HasPrefix(word, name+"=") }
	return slices.ContainsFunc(strings.Fields(others), isSetter) || strings.Contains(text, "for "+name+" in") || strings.Contains(text, "read "+name)
}
