package hiera

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project/index"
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
	k := usersOfKeys.Of(pass)
	findings := map[trace.Input][]analyzers.Finding{}
	for _, e := range inScope.Of(pass).entries {
		if pass.KeyScope(e.File.Path, e.Name) != analyzers.KeyWhole {
			continue
		}
		if finding, ok := k.dotted(e); ok && k.isSplitInVain(e.Name) {
			pass.Report(finding)
		} else if ok {
			input := trace.Input{Kind: trace.Key, Name: e.Name}
			findings[input] = append(findings[input], finding)
		}
	}
	analyzers.UnlessRead(pass, findings, pass.Report)
}, inScope, usersOfKeys)

// isSplitInVain reports whether a lookup names a key without quotes, and no data has the first part to dig into.
func (k *keyUsers) isSplitInVain(key string) bool {
	root, _, _ := strings.Cut(key, ".")
	return len(k.lookups(key)) > 0 && len(k.Holders(root)) == 0
}

func (k *keyUsers) dotted(e index.Entry) (finding analyzers.Finding, ok bool) {
	root, _, isDotted := strings.Cut(e.Name, ".")
	if !isDotted || k.of(e.Name).keys[e.Name] && !k.isSplitInVain(e.Name) {
		return finding, false
	}
	finding = analyzers.Finding{
		At: e.At(), Key: e.Name, Group: e.Name, Explains: analyzers.Explanation{Code: compiler.Lookup, Name: e.Name},
		Message: "a lookup of " + e.Name + " asks for the key " + root + " and digs into it, so it never finds this key",
		Remedy:  "nest the value under " + root + `, or look it up as '"` + e.Name + `"'`,
	}
	calls := slices.Concat(k.lookups(e.Name), k.lookups(root))
	for _, call := range calls {
		if call.source != nil && k.Reports(call.source.Path) {
			finding.Related = call.source.At(call.call).Related("looked up here")
			break
		}
	}
	if meant := strings.ReplaceAll(e.Name, ".", "::"); parameterOf(k.Repo, meant) != nil {
		finding.Remedy = "did you mean " + meant + "?"
	}
	u := k.of(e.Name)
	return finding, len(calls) > 0 || parameterOf(k.Repo, root) != nil || parameterOf(k.Repo, strings.ReplaceAll(e.Name, ".", "::")) != nil ||
		u.dugInto[root] || u.words[e.Name] || k.mayBeComputed(root)
}
