package hiera

import (
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/datafile"
)

// reportAttributes reports where the data gives a resource the attribute that a node fails over,
// as a hash for create_resources or a splat does.
func (c *corpus) reportAttributes(pass *analyzers.Pass, code compiler.Code, remedy string) {
	pass.EachNode(func(node *analyzers.Node) {
		fault := node.Err
		if fault == nil || fault.Code != code || strings.Contains(fault.Name, "::") || isWrittenAt(pass, fault) {
			return
		}
		for _, e := range c.entries() {
			if attribute := attributeIn(e, fault); attribute != nil && c.didRead(node, e.input()) {
				pass.Report(analyzers.Finding{
					At: e.file.at(attribute), Key: e.key + " " + fault.Name, Node: node, Message: fault.Message, Remedy: remedy,
					Explains: analyzers.Explanation{Code: code, Name: fault.Name},
				})
				return
			}
		}
	})
}

// isWrittenAt reports whether the manifest itself spells out the attribute of a fault.
func isWrittenAt(pass *analyzers.Pass, fault *compiler.Error) bool {
	return fault.Pos == nil || strings.Contains(strings.ReplaceAll(pass.Line(fault.Pos.File, fault.Pos.Line), " ", ""), fault.Name+"=>")
}

// attributeIn returns the key that has the name of a fault, in a hash under the title of its resource.
func attributeIn(e entry, fault *compiler.Error) (key *datafile.Node) {
	mappings(e.Value, func(n *datafile.Node) {
		for _, resource := range n.Pairs {
			for _, attribute := range resource.Value.Pairs {
				if key == nil && attribute.Key.Text == fault.Name && strings.Contains(fault.Message, "["+resource.Key.Text+"]") {
					key = attribute.Key
				}
			}
		}
	})
	return key
}
