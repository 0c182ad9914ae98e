package change

import (
	"slices"

	"puppet-impact/internal/change/edits"
	"puppet-impact/internal/change/probe"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

// altersOutsideExports reports whether the change bears on code that exports, where the fleet is not whole.
// Nodes that are not given may then export something else to those that are. Such nodes cannot be compiled, so
// this goes by the source: an edit counts if it lies in an exporting definition, or in something that one uses.
// An edit that no given node exercised also counts if it leads to one.
func (c *checker) altersOutsideExports(nodes []*nodeResult, unexercised []unexercisedEdit) bool {
	if c.Fleet.Whole || !slices.ContainsFunc(nodes, func(n *nodeResult) bool { return len(n.collects()) > 0 }) {
		return false
	}
	for _, e := range c.edits.All {
		ofGivenNode := e.InHierarchy && slices.ContainsFunc(nodes, func(n *nodeResult) bool { return isNamedAfter(n.name, e.Path) })
		if !e.Readable() || ofGivenNode {
			continue
		}
		// hiera.yaml and environment.conf decide which data and code every node gets.
		if purpose := e.Class.Purpose; purpose == rules.HieraConfig || purpose == rules.EnvironmentConf {
			return true
		}
		exercised := !slices.ContainsFunc(unexercised, func(u unexercisedEdit) bool { return u.edit == e }) && len(e.OldWords()) == 0
		for _, ix := range []*index.Index{c.linter.base.Index, c.linter.head.Index} {
			if slices.ContainsFunc(c.bornOn(ix, e, exercised), exportsResources) {
				return true
			}
		}
	}
	return false
}

// bornOn returns the definitions that an edit changes or is used by and, unless it is exercised, those that it
// leads to.
func (c *checker) bornOn(ix *index.Index, e *edits.Edit, exercised bool) (found []*index.Definition) {
	addUsers := func(kind index.Kind, name string) {
		for _, user := range ix.Users(kind, name) {
			found = append(found, user.In)
		}
	}
	if e.HoldsData() {
		for _, key := range e.Keys().Keys {
			addUsers(index.Key, key.Key)
			// The value may name classes.
			if d := ix.DefinitionIn(e.Path, index.Key, key.Key); d != nil {
				found = append(found, d)
			}
		}
		if exercised {
			return found
		}
		return ix.ClosureOf(found...).Definitions
	}
	changed := probe.ChangedDefinitions(c.linter.base.Index, c.linter.head.Index, e, nil)
	for _, d := range changed {
		if d.Kind != index.Class {
			addUsers(d.Kind, d.Name)
		}
	}
	if exercised {
		return append(found, changed...)
	}
	own := slices.DeleteFunc(slices.Clone(ix.Definitions(e.Path)), func(d *index.Definition) bool {
		return !slices.ContainsFunc(changed, func(other *index.Definition) bool { return other.Name == d.Name })
	})
	return append(found, ix.ClosureOf(own...).Definitions...)
}

func exportsResources(d *index.Definition) (exports bool) {
	if d == nil || d.Node == nil {
		return false
	}
	syntax.Inspect(d.Node, func(n syntax.Node) bool {
		resource, isResource := n.(*syntax.Resource)
		exports = exports || isResource && resource.Form == syntax.Exported
		return !exports
	})
	return exports
}
