package hiera

import (
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/syntax"
)

// reportAttributes reports where the data gives a resource the attribute that a node fails over,
// as a hash for create_resources or a splat does.
func reportAttributes(pass *analyzers.Pass, code compiler.Code, remedy string) {
	pass.EachNode(func(node *analyzers.Node) {
		failure := node.Err
		if failure == nil || failure.Code != code || strings.Contains(failure.Name, "::") || isWrittenAt(pass, failure) {
			return
		}
		for _, e := range inScope.Of(pass).entries {
			if attribute := attributeIn(e, failure); attribute != nil && pass.DidRead(node, inputOf(e)) {
				pass.Report(analyzers.Finding{
					At: e.File.At(attribute), Key: e.Name + " " + failure.Name, Node: node, Message: failure.Message, Remedy: remedy,
					Explains: analyzers.Explanation{Code: code, Name: failure.Name},
				})
				return
			}
		}
	})
}

// isWrittenAt reports whether the manifest itself spells out the attribute that a compile fails over.
func isWrittenAt(pass *analyzers.Pass, failure *compiler.Error) (found bool) {
	if failure.Pos == nil || pass.Source(failure.Pos.File).File == nil {
		return true
	}
	source := pass.Source(failure.Pos.File)
	source.Inspect(func(n syntax.Node) bool {
		attribute, ok := n.(*syntax.Attribute)
		found = found || ok && attribute.Name == failure.Name && source.Line(attribute.Start) == failure.Pos.Line
		return !found
	})
	return found
}

// attributeIn returns the key that has the name of the attribute that a compile fails over, in a hash under the title of its resource.
func attributeIn(e index.Entry, failure *compiler.Error) (key *datafile.Node) {
	index.Mappings(e.Value, func(n *datafile.Node) {
		for _, resource := range n.Pairs {
			for _, attribute := range resource.Value.Pairs {
				if key == nil && attribute.Key.Text == failure.Name && resource.Key.Text == failure.ResourceTitle {
					key = attribute.Key
				}
			}
		}
	})
	return key
}
