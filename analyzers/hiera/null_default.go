package hiera

import (
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/value"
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
	c := shared.Of(pass)
	for _, e := range c.entries() {
		if e.Value.Value != value.Undef {
			continue
		}
		if p := c.parameter(e.key); p != nil && isSomething(p.Default) {
			pass.Report(analyzers.Finding{
				At: e.at(), Key: e.key, Related: c.related(p),
				Message: "a null does not unset " + e.key + ": the parameter gets " + c.describeDefault(e, p),
				Remedy:  "write that value if it is meant, or move the default out of the class and into data",
			})
		}
	}
}, shared)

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

func (c *corpus) describeDefault(e entry, p *parameter) string {
	const maxShown = 60
	text := p.source.Source(p.Default)
	// The excerpt of the manifest knows best what in it is secret.
	if line := c.Excerpt(p.source.Path, p.source.At(p.Default).Line); len(text) <= maxShown && strings.Contains(line, text) && c.mayShow(e, e.Value) {
		return "its default, " + text
	}
	return "the default that the class gives it"
}
