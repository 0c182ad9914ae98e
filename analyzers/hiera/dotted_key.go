package hiera

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/rules"
)

var dottedKey = analyzers.New(analyzers.Doc{
	ID:       "hiera/dotted-key",
	Severity: rules.Warning,
	Summary:  "A top-level key has a dot in it, where a lookup splits the name",
	Why: `lookup('vm.swappiness') asks for the key vm and then digs into it, so it never finds a key that is written
vm.swappiness. Nest the data, or quote the name inside the string: lookup('"vm.swappiness"').`,
	Quiet: "Keys inside a value, a key that is only looked up in quotes, and one whose first part nothing asks for.",
	Bad: `
$swappiness = lookup('vm.swappiness', Integer, 'first', 60)
-- data/common.yaml --
vm.swappiness: 10`,
	Good: `
-- data/common.yaml --
vm:
  swappiness: 10`,
}, func(pass *analyzers.Pass) {
	c := shared.Of(pass)
	findings := map[trace.Input][]analyzers.Finding{}
	for _, e := range c.entries() {
		if finding, ok := c.dotted(e); ok && c.isSplitInVain(e.key) {
			pass.Report(finding)
		} else if ok {
			input := trace.Input{Kind: trace.Key, Name: e.key}
			findings[input] = append(findings[input], finding)
		}
	}
	reportUnless(pass, findings)
}, shared)

// isSplitInVain reports whether a lookup names a key without quotes, and no data has the first part to dig into.
func (c *corpus) isSplitInVain(key string) bool {
	root, _, _ := strings.Cut(key, ".")
	return len(c.lookups(key)) > 0 && len(c.holders(root)) == 0
}

func (c *corpus) dotted(e entry) (finding analyzers.Finding, ok bool) {
	root, _, isDotted := strings.Cut(e.key, ".")
	if !isDotted || c.usage().keys[e.key] && !c.isSplitInVain(e.key) {
		return finding, false
	}
	finding = analyzers.Finding{
		At: e.at(), Key: e.key, Explains: analyzers.Explanation{Code: compiler.Lookup, Name: e.key},
		Message: "a lookup of " + e.key + " asks for the key " + root + " and digs into it, so it never finds this key",
		Remedy:  "nest the value under " + root + `, or look it up as '"` + e.key + `"'`,
	}
	calls := slices.Concat(c.lookups(e.key), c.lookups(root))
	for _, call := range calls {
		if call.source != nil && c.Reports(call.source.Path) {
			finding.Related = call.source.At(call.call).Related("looked up here")
			break
		}
	}
	if meant := strings.ReplaceAll(e.key, ".", "::"); c.parameter(meant) != nil {
		finding.Remedy = "did you mean " + meant + "?"
	}
	u := c.usage()
	return finding, len(calls) > 0 || c.parameter(root) != nil || c.parameter(strings.ReplaceAll(e.key, ".", "::")) != nil ||
		u.dugInto[root] || u.computesKey && u.words[e.key]
}
