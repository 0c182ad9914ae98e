package hiera

import (
	"errors"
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
			} else if f.Level == nil || !f.Level.IsCustom() {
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
			problem := problemOf(token.Fault(n.Text))
			if problem == nil && token.IsLookup() && token.Argument == e.Name {
				problem = &datafile.Problem{Cause: "the key interpolates itself", Remedy: "give the other value a key of its own, or merge the two"}
			}
			if problem != nil {
				pass.Report(analyzers.Finding{
					At: e.File.At(n), Key: e.Name, Explains: failsLookup(e), HideValue: isSecretElsewhere(pass.Repo, e.Name),
					Message: "the lookup of " + e.Name + " fails: " + problem.Cause, Remedy: problem.Remedy,
				})
			}
		}
	})
}

// problemOf returns an error with its remedy apart, or nil for nil.
func problemOf(err error) *datafile.Problem {
	if problem, ok := errors.AsType[*datafile.Problem](err); ok || err == nil {
		return problem
	}
	return &datafile.Problem{Cause: err.Error()}
}

func reportOptions(pass *analyzers.Pass, e index.Entry) {
	for _, pair := range e.Value.Pairs {
		key := pair.Key.Text
		if problem := optionProblem(e.File.Module, key, pair.Value); problem != nil {
			pass.Report(analyzers.Finding{
				At: e.File.At(pair.Key), Key: key, Group: problem.Cause, Explains: analyzers.Explanation{Code: compiler.Lookup, Name: key},
				Message: "the lookup_options of " + key + " do not work: " + problem.Cause, Remedy: problem.Remedy,
			})
		}
	}
}

func optionProblem(module, key string, options *datafile.Node) *datafile.Problem {
	if strings.HasPrefix(key, "^") {
		if _, err := regex.Compile(key, 0); err != nil {
			return &datafile.Problem{Cause: "the pattern does not compile, so every lookup fails", Remedy: "correct it"}
		}
	}
	if module != "" && moduleOf(strings.TrimPrefix(key, "^")) != module {
		return &datafile.Problem{Cause: "a module may name only its own keys, so every lookup of those fails", Remedy: "move the entry to the environment's data"}
	}
	if options.Value != value.Undef && options.Style != datafile.Mapping {
		return &datafile.Problem{Cause: "the entry is not a hash", Remedy: "write it as {merge: STRATEGY}"}
	}
	for _, pair := range options.Pairs {
		switch name := pair.Key.Text; {
		case name == "merge" && !strings.Contains(value.Display(pair.Value.Value), "%{"):
			if _, err := hierasim.ParseMerge(pair.Value.Value); err != nil {
				return problemOf(err)
			}
		case name != "merge" && name != "convert_to":
			return &datafile.Problem{Cause: "Puppet ignores " + name + " here", Remedy: "an entry takes merge and convert_to, and a merge's options go inside merge"}
		}
	}
	return nil
}
