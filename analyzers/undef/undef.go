// Package undef holds the undef/ rules: variables that are not set, and values that are undef by surprise.
package undef

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef/flow"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project/index"
)

// Checks are the rules of this package.
var Checks = []*analyzers.Check{
	unknownVariable, maybeUnset, templateVariable, legacyFact, interpolated, indexed,
	emptyStringCondition, quoted, defaultMismatch, passedAsDefault, rubySymbol,
}

// followed is the flow analysis of all files in scope.
type followed struct {
	uses       map[flow.Kind][]flow.Use
	renderings map[string][]flow.Rendering
}

var flows = analyzers.NewShared("flows", "follows values through manifests and templates", func(pass *analyzers.Pass) *followed {
	sources := index.Parsed(pass.Manifests(), pass.Templates())
	all := &followed{map[flow.Kind][]flow.Use{}, map[string][]flow.Rendering{}}
	var partial []string
	for i, result := range index.Parallel(sources, (&flow.Follower{Repo: pass.Repo}).Analyze) {
		for _, use := range result.Uses {
			all.uses[use.Kind] = append(all.uses[use.Kind], use)
		}
		for _, rendering := range result.Renderings {
			all.renderings[rendering.Path] = append(all.renderings[rendering.Path], rendering)
		}
		if result.TooComplex {
			partial = append(partial, sources[i].Path)
		}
	}
	if len(partial) > 0 {
		pass.Note("undef values were followed only in part where too many conditions depend on each other: " + humanize.List(partial, 3))
	}
	return all
})

func (f *followed) of(kinds ...flow.Kind) []flow.Use {
	var uses []flow.Use
	for _, kind := range kinds {
		uses = append(uses, f.uses[kind]...)
	}
	return uses
}

// inTemplate reports whether a use is in a template of either kind.
func inTemplate(pass *analyzers.Pass, use flow.Use) bool {
	return use.ERB != nil || pass.IsTemplate(use.Source.Path)
}

// spelled returns the variable of a use as its language writes it.
func spelled(use flow.Use) string {
	switch {
	case use.Name == "":
		return "this value"
	case use.ERB != nil && use.ERB.Node.Text == "@"+use.Name:
		return "@" + use.Name
	}
	return "$" + use.Name
}

// source says where an undef comes from, as the end of "$x can be undef".
func source(origin *flow.Origin) (string, []analysis.RelatedInformation) {
	how := ""
	step := "undef is assigned here"
	switch {
	case origin.Kind == flow.Fact:
		how = fmt.Sprintf(" on a node without the fact %s", origin.Name)
		step = "the fact is read here"
	case origin.Kind == flow.MissingKey:
		how = " since the hash has no such key"
		step = "the hash is indexed here"
	case origin.Kind == flow.Lookup:
		how = fmt.Sprintf(" when Hiera has no %s", origin.Name)
		step = "the lookup defaults to undef"
	case origin.Kind == flow.Dug:
		how = " when a key is missing"
		step = "this gives undef for a missing key"
	case origin.Kind == flow.Parameter && origin.Required:
		how = " by its type"
		step = "the parameter admits undef"
	case origin.Kind == flow.Parameter:
		how = " by default"
		step = "the default is here"
	}
	return how, origin.At().Related(step)
}

// eachFailure calls report for the error and the notices of each node that have a given code.
// Stand-in nodes are left out, since they lack facts that real ones have.
func eachFailure(pass *analyzers.Pass, code compiler.Code, report func(*analyzers.Node, *compiler.Error)) {
	pass.EachNode(func(node *analyzers.Node) {
		for _, failure := range append(slices.Clip(node.Notices), node.Err) {
			if failure != nil && failure.Code == code && failure.Pos != nil && !node.StandIn {
				report(node, failure)
			}
		}
	})
}

// consequence says what reading an unset variable does.
func consequence(pass *analyzers.Pass) string {
	if pass.Env.PuppetVersion == 7 {
		return "it is undef, and fails the compile under Puppet 8"
	}
	return "the compile fails"
}

// bareName returns the last segment of a qualified name.
func bareName(name string) string { return name[strings.LastIndex(name, ":")+1:] }
