package meaning

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/harm/factpath"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/ruby/parser"
	"puppet-impact/rules"
)

var releaseAsText = analyzers.New(analyzers.Doc{
	ID:       "value/release-as-text",
	Severity: rules.Warning,
	Summary:  "A release is compared as text",
	Why: `Releases and versions in facts are strings, and < and > order strings letter by letter. So '12' < '7' is true, and a new
system counts as an old one. Use versioncmp.`,
	Quiet: "A comparison with a release such as '22.04' or '2019', since all of those have the same width and so sort rightly.",
	Bad:   `if $facts['os']['release']['major'] < '7' { package { 'legacy-tools': } }`,
	Good:  `if versioncmp($facts['os']['release']['major'], '7') < 0 { package { 'legacy-tools': } }`,
}, func(pass *analyzers.Pass) {
	for _, scope := range factpath.Scopes.Of(pass) {
		scope.Inspect(func(n syntax.Node) bool {
			if comparison, ok := n.(*syntax.Binary); ok && slices.Contains(orderings, comparison.Op) {
				at := scope.Source.At(comparison)
				reportRelease(pass, at, factIn(scope, comparison.Left), textOf(comparison.Right))
				reportRelease(pass, at, factIn(scope, comparison.Right), textOf(comparison.Left))
			}
			return true
		})
	}
	for _, template := range pass.ERBTemplates() {
		if template.File == nil {
			continue
		}
		parser.Walk(template.Body, func(n *parser.Node) bool {
			isOrdering := n.Kind == parser.Call && slices.Contains([]string{"<", "<=", ">", ">="}, n.Text)
			if isOrdering && len(n.Args()) == 1 && n.Args()[0].Kind == parser.Str {
				reportRelease(pass, template.At(n), factpath.OfERB(n.Receiver()).Dotted, n.Args()[0].Text)
			}
			return true
		})
	}
}, factpath.Scopes)

var orderings = []syntax.Op{syntax.OpLess, syntax.OpLessEqual, syntax.OpGreater, syntax.OpGreaterEqual}

var releaseFacts = strings.Fields(`os.release.major os.release.minor os.release.full os.distro.release.major os.distro.release.minor
	os.distro.release.full os.macosx.version.major os.macosx.version.full operatingsystemrelease operatingsystemmajrelease
	lsbdistrelease lsbmajdistrelease lsbminordistrelease kernelversion kernelrelease kernelmajversion puppetversion
	clientversion aio_agent_version facterversion ruby.version rubyversion systemd_version`)

// fixedWidth matches the releases of Ubuntu and of Windows Server.
var fixedWidth = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d\d\.(04|10)|20\d\d( R2)?)$`) })

// factIn returns the fact that an operand reads, also through "${fact}".
func factIn(scope *factpath.Scope, operand syntax.Expr) string {
	if text, ok := operand.(*syntax.Interpolation); ok && len(text.Parts) == 1 {
		operand = text.Parts[0]
	}
	return scope.Fact(factpath.OfPuppet(operand))
}

func textOf(e syntax.Expr) string {
	if text, ok := e.(*syntax.String); ok {
		return text.Value
	}
	return ""
}

func reportRelease(pass *analyzers.Pass, at analyzers.Range, fact, other string) {
	if !slices.Contains(releaseFacts, fact) || strings.IndexAny(other, "0123456789") != 0 || fixedWidth().MatchString(other) {
		return
	}
	pass.Report(analyzers.Finding{
		At: at, Key: fact, Group: at.File + " " + fact,
		Message: "the fact " + fact + " is compared as text, by which '10' comes before '9'",
		Remedy:  "compare with versioncmp",
	})
}
