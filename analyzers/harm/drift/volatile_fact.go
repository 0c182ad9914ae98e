package drift

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/harm/factpath"
	"puppet-impact/hierasim"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

var volatileFact = analyzers.New(analyzers.Doc{
	ID:       "drift/volatile-fact",
	Severity: rules.Warning,
	Summary:  "Content comes from a fact that differs at each run",
	Why: `Free memory, free disk space, the uptime, the load and the time of day are never the same twice. A file that holds one changes at every
run, and restarts its service. Use a total instead, or let the program find the value out when it starts.

The rule follows the value through variables, strings, arithmetic, function calls and templates, to the content of a file
or the value of a setting.`,
	Quiet: "A fact that only decides a condition, a file with replace => false, and a value that passes through another class.",
	Bad:   `file { '/etc/app.conf': content => "cache=${facts.dig('memory', 'system', 'available')}\n" }`,
	Good:  `file { '/etc/app.conf': content => "cache=${facts.dig('memory', 'system', 'total')}\n" }`,
}, func(pass *analyzers.Pass) {
	for _, scope := range factpath.Scopes.Of(pass) {
		scope.Inspect(func(n syntax.Node) bool {
			if resource, ok := n.(*syntax.Resource); ok {
				for _, declaration := range analyzers.Declarations(resource) {
					reportVolatile(pass, scope, declaration)
				}
			}
			return true
		})
	}
	for _, e := range pass.EntriesWith(func(text string) bool { return strings.Contains(text, "%{") }) {
		e.Scalars(func(n *datafile.Node, _ string) {
			for token := range hierasim.Tokens(n.Text) {
				if fact := factpath.Parse(token.Argument).Dotted; token.IsVariable() && isVolatile(fact) {
					pass.Report(volatileFinding(e.File.At(n), e.Name, "the fact "+fact))
				}
			}
		})
	}
}, factpath.Scopes)

var volatile = sync.OnceValue(func() *regexp.Regexp {
	const usage = `\.(available|used)(_bytes)?|\.capacity`
	return regexp.MustCompile(`^(system_uptime(\..*)?|uptime(_seconds|_hours|_days)?|load_averages(\..*)?|(memory|swap)free(_mb)?` +
		`|memory\.(system|swap)(` + usage + `)|mountpoints\..*(` + usage + `))$`)
})

// isVolatile takes the dotted path of a fact.
func isVolatile(fact string) bool { return fact != "" && volatile().MatchString(fact) }

// writtenAttributes are those whose value ends up in a file.
var writtenAttributes = []string{"content", "line", "value", "changes"}

func reportVolatile(pass *analyzers.Pass, scope *factpath.Scope, declaration analyzers.Declaration) {
	attributes := slices.Concat(declaration.Attributes, declaration.Defaults)
	if analyzers.AttributeNamed(attributes, "replace") != nil && declaration.Name != "file_line" {
		return
	}
	for _, attribute := range attributes {
		if !slices.Contains(writtenAttributes, attribute.Name) {
			continue
		}
		if origin := newTracer(pass.Repo, scope).inPuppet(attribute.Value); origin != "" {
			pass.Report(volatileFinding(scope.Source.At(attribute), "the "+attribute.Name, origin))
		}
	}
}

func volatileFinding(at analyzers.Range, what, origin string) analyzers.Finding {
	return analyzers.Finding{
		At: at, Key: origin,
		Message: what + " comes from " + origin + ", which keeps changing, so the node never settles",
		Remedy:  "use a value that stays the same, such as a total",
	}
}
