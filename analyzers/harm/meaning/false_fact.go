package meaning

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/harm/factpath"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/syntax"
)

// testedFact is a fact, or a parameter of the ENC, that is a condition by itself.
type testedFact struct {
	path string
	at   analyzers.Range
}

// watchTestedFacts reports the conditions on facts that a node which loads the code sends as the string 'false'. External
// facts in text files are always strings.
func (f *falseStrings) watchTestedFacts(scopes []*factpath.Scope) {
	byManifest := map[trace.Input][]testedFact{}
	for _, scope := range scopes {
		manifest := trace.Input{Kind: trace.Manifest, Path: scope.Source.Path}
		if tested := testedFactsOf(scope); tested != nil {
			byManifest[manifest] = append(byManifest[manifest], tested...)
		}
	}
	f.pass.EachNode(func(node *analyzers.Node) {
		for _, manifest := range analyzers.ReadAmong(f.pass.Repo, node, byManifest) {
			for _, fact := range byManifest[manifest] {
				if isFalseAt(node.Facts, fact.path) || isFalseAt(node.Parameters, fact.path) {
					f.pass.Report(analyzers.Finding{
						At: fact.at, Key: fact.path, Node: node,
						Message: "nodes have " + fact.path + " as the string 'false', which is true in a condition",
						Remedy:  "convert it with Boolean(), or make the fact a Boolean",
					})
				}
			}
		}
	})
}

// testedFactsOf leaves out a fact that the scope also uses in another way, and so may know to be text.
func testedFactsOf(scope *factpath.Scope) (tested []testedFact) {
	isCondition := map[syntax.Node]bool{}
	hasOtherUse := map[string]bool{}
	scope.Inspect(func(n syntax.Node) bool {
		for _, condition := range conditionsOf(n) {
			isCondition[condition] = true
		}
		if assignment, ok := n.(*syntax.Assignment); ok && factpath.OfPuppet(assignment.Value).Dotted != "" {
			return false // Scope.Fact follows the variable
		}
		path := scope.Fact(factpath.OfPuppet(n))
		switch {
		case path == "":
			return true
		case isCondition[n]:
			tested = append(tested, testedFact{path, scope.Source.At(n)})
		default:
			hasOtherUse[path] = true
		}
		return false
	})
	return slices.DeleteFunc(tested, func(fact testedFact) bool { return hasOtherUse[fact.path] })
}

// isFalseAt follows a dotted path into a hash, which may be nil.
func isFalseAt(hash *value.Hash, path string) bool {
	if hash == nil {
		return false
	}
	key, rest, isNested := strings.Cut(path, ".")
	if isNested {
		inner, _ := hash.Field(key).(*value.Hash)
		return isFalseAt(inner, rest)
	}
	text, ok := hash.Field(key).(*value.String)
	return ok && isFalseText(text.Text)
}
