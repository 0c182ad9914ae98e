package hiera

import (
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

var nullDefault = analyzers.New(analyzers.Doc{
	ID:       "undef/hiera-null",
	Severity: rules.Warning,
	Summary:  "A null in the data gives a parameter its default, not undef",
	Why: `A ~ hides the values below it in the hierarchy, and then the class falls back on its default. Hiera cannot unset a
parameter that has one. Move the default into the module's data, or give the class another way to switch it off.`,
	Quiet: "A default that is undef, false or empty, or that is not written out.",
	Bad: `
-- modules/app/manifests/init.pp --
class app (Optional[String] $proxy = 'proxy.example.com') {}
-- data/common.yaml --
app::proxy: ~`,
	Good: `
-- modules/app/manifests/init.pp --
class app (Optional[String] $proxy = undef) {}`,
}, func(pass *analyzers.Pass) {
	for _, e := range inScope.Of(pass).entries {
		if e.Value.Value != value.Undef {
			continue
		}
		if p := parameterOf(pass.Repo, e.Name); p != nil && isSomething(p.Default) {
			pass.Report(analyzers.Finding{
				At: e.At(), Key: e.Name, Group: e.Name, Related: relatedParameter(pass.Repo, p),
				Message: "a null does not unset " + e.Name + ": the parameter gets " + describeDefault(pass.Repo, e, p),
				Remedy:  "write that value if it is meant, or move the default out of the class and into data",
			})
		}
	}
}, inScope)

func isSomething(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.String:
		return e.Value != ""
	case *syntax.Bool:
		return e.Value
	case *syntax.Array:
		return len(e.Elements) > 0
	case *syntax.Hash:
		return len(e.Entries) > 0
	case *syntax.Name, *syntax.Int, *syntax.Float, *syntax.Interpolation:
		return true
	}
	return false
}

func describeDefault(repo *analyzers.Repo, e index.Entry, p *parameter) string {
	const maxShown = 60
	text := p.source.Source(p.Default)
	// The excerpt of the manifest knows best what in it is secret.
	if line := repo.Excerpt(p.source.Path, p.source.Line(p.Default.Range().Start)); len(text) <= maxShown && strings.Contains(line, text) && mayShow(repo, e, e.Value) {
		return "its default, " + text
	}
	return "the default that the class gives it"
}
