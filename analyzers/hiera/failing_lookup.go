package hiera

import (
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/rules"
)

var failingLookup = analyzers.New(analyzers.Doc{
	ID:       "hiera/failing-lookup",
	Severity: rules.Warning,
	Summary:  "An interpolation or an entry of lookup_options makes a lookup fail",
	Why: `Puppet refuses an unknown interpolation function, an alias() that is not the whole string, a key that interpolates
itself, and a merge that it does not know. The finding is an error where a node is seen to fail.`,
	Bad: `
-- data/common.yaml --
port: 8080
url: "http://localhost:%{alias('port')}/"`,
	Good: `
-- data/common.yaml --
port: 8080
url: "http://localhost:%{lookup('port')}/"`,
}, func(pass *analyzers.Pass) {
	for _, f := range inScope.Of(pass).files {
		for _, e := range f.Entries() {
			if e.Name == hierasim.OptionsKey {
				reportOptions(pass, e)
			} else if f.Level == nil || f.Level.Parser() != nil {
				reportTokens(pass, e)
			}
		}
	}
}, inScope)

func failsLookup(e index.Entry) analyzers.Explanation {
	return analyzers.Explanation{Code: compiler.Lookup, Name: e.Name}
}

func reportTokens(pass *analyzers.Pass, e index.Entry) {
	e.Scalars(func(n *datafile.Node, _ string) {
		for token := range hierasim.Tokens(n.Text) {
			var cause, remedy string
			if err := token.Fault(n.Text); err != nil {
				cause, remedy, _ = strings.Cut(err.Error(), "; ")
			} else if token.IsLookup() && token.Argument == e.Name {
				cause = "the key interpolates itself"
				remedy = "give the other value a key of its own, or merge the two"
			} else {
				continue
			}
			pass.Report(analyzers.Finding{
				At: e.File.At(n), Key: e.Name, Explains: failsLookup(e), Message: "the lookup of " + e.Name + " fails: " + cause, Remedy: remedy,
			})
		}
	})
}

func reportOptions(pass *analyzers.Pass, e index.Entry) {
	for _, pair := range e.Value.Pairs {
		key := pair.Key.Text
		fault := optionFault(e.File.Module, key, pair.Value)
		if fault == "" {
			continue
		}
		cause, remedy, _ := strings.Cut(fault, "; ")
		pass.Report(analyzers.Finding{
			At: e.File.At(pair.Key), Key: key, Explains: analyzers.Explanation{Code: compiler.Lookup, Name: key},
			Message: "the lookup_options of " + key + " do not work: " + cause, Remedy: remedy,
		})
	}
}

func optionFault(module, key string, options *datafile.Node) string {
	if strings.HasPrefix(key, "^") {
		if _, err := regex.Compile(key, 0); err != nil {
			return "the pattern does not compile, so every lookup fails; correct it"
		}
	}
	if module != "" && moduleOf(strings.TrimPrefix(key, "^")) != module {
		return "a module may name only its own keys, so every lookup of those fails; move the entry to the environment's data"
	}
	if options.Value != value.Undef && options.Style != datafile.Mapping {
		return "the entry is not a hash; write it as {merge: STRATEGY}"
	}
	for _, pair := range options.Pairs {
		switch name := pair.Key.Text; {
		case name == "merge" && !strings.Contains(value.Display(pair.Value.Value), "%{"):
			if _, err := hierasim.ParseMerge(pair.Value.Value); err != nil {
				return err.Error()
			}
		case name != "merge" && name != "convert_to":
			return "Puppet ignores " + name + " here; an entry takes merge and convert_to, and a merge's options go inside merge"
		}
	}
	return ""
}
