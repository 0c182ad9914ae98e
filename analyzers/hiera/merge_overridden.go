package hiera

import (
	"fmt"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/rules"
)

var mergeOverridden = analyzers.New(analyzers.Doc{
	ID:       "hiera/merge-overridden",
	Severity: rules.Warning,
	Summary:  "A lookup names a merge, so the one in lookup_options is ignored",
	Why: `A merge in the call replaces the one in lookup_options, with all its options: a knockout prefix set there does
nothing. Pass undef as the merge, or make the two agree.`,
	Quiet: "Patterns in lookup_options, which are defaults for many keys, and keys that are also class parameters.",
	Bad: `
$users = lookup('users', Hash, 'deep')
-- data/common.yaml --
lookup_options:
  users:
    merge: {strategy: deep, knockout_prefix: '--'}
users: {}`,
	Good: `$users = lookup('users', Hash)`,
}, func(pass *analyzers.Pass) {
	k := usersOfKeys.Of(pass)
	for _, f := range inScope.Of(pass).files {
		options := f.Root().Field(hierasim.OptionsKey)
		for i := 0; options != nil && i < len(options.Pairs); i++ {
			o := option{f, options.Pairs[i]}
			if finding, ok := k.findIgnoredMerge(o); ok {
				pass.Report(finding)
			}
		}
	}
}, inScope, usersOfKeys)

// findIgnoredMerge reports a merge in lookup_options that a call of lookup() overrides with its own. A class
// parameter is exempt, since its automatic lookup still uses the one in lookup_options.
func (k *keyUsers) findIgnoredMerge(o option) (finding analyzers.Finding, ok bool) {
	key := o.Key.Text
	spec := o.Value.Field("merge")
	if spec == nil || parameterOf(k.Repo, key) != nil {
		return finding, false
	}
	wanted, err := hierasim.ParseMerge(spec.Value)
	if err != nil {
		return finding, false
	}
	for _, call := range k.lookups(key) {
		if given, known := call.givenMerge(); known && given != wanted {
			finding = analyzers.Finding{
				At: o.file.At(o.Key), Key: key, Remedy: "call lookup() with undef as its merge, or make the two agree",
				Message: fmt.Sprintf("a call of %s() merges %s by %s, so it ignores this merge (%s)", call.call.Name, key, given, wanted),
			}
			if k.Reports(call.source.Path) {
				finding.Related = call.source.At(call.call).Related("the call")
			}
			return finding, true
		}
	}
	return finding, false
}

func (l lookupCall) givenMerge() (hierasim.Merge, bool) {
	if l.call == nil {
		return hierasim.Merge{}, false
	}
	implied := map[string]hierasim.Merge{
		"hiera": hierasim.First, "hiera_array": hierasim.Unique, "hiera_include": hierasim.Unique, "hiera_hash": hierasim.Hash,
	}
	if merge, ok := implied[l.call.Name]; ok {
		return merge, true
	}
	merge, err := hierasim.ParseMerge(analyzers.Constant(l.merge))
	return merge, err == nil && merge != hierasim.Merge{}
}
