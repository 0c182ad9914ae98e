package change

import (
	"context"
	"fmt"
	"path"
	"slices"

	"puppet-impact/internal/base/value"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/source/realpuppet"
)

// PuppetCheck is real Puppet with each of the revisions. It compiles the nodes that the change
// reaches or may reach, and its catalogs replace the native ones.
type PuppetCheck struct {
	Base, Head realpuppet.Engine
	// OnlyUncertain spares it the nodes that the native compiler is sure of.
	OnlyUncertain bool
}

// recheckWithPuppet replaces the comparisons of some nodes by those of Puppet's catalogs.
func (c *checker) recheckWithPuppet(ctx context.Context, nodes []*nodeResult, uncertain uncertainNodes) (notes []string, _ error) {
	var asked []*nodeResult
	var collectors []string
	for _, n := range nodes {
		sure := len(uncertain[n])+len(n.effect().unknownValues) == 0
		switch {
		case sure && (c.Puppet.OnlyUncertain || n.comparison == nil):
		case n.exports.supplyChanged, !c.Puppet.Head.Collects() && len(n.collects()) > 0:
			collectors = append(collectors, n.name)
		default:
			asked = append(asked, n)
		}
	}
	if err := c.each(ctx, asked, c.askPuppet); err != nil {
		return nil, err
	}
	notes = append(notes, fmt.Sprintf("the catalogs of %s are from %s", humanize.Count(len(asked), "node"), c.Puppet))
	if collectors != nil {
		notes = append(notes, "Puppet would not see what others export after this change, so the native catalogs stand for "+humanize.Nodes(collectors, 3))
	}
	return append(notes, c.comparer.notStoredNotes()...), nil
}

func (s *PuppetCheck) String() string {
	if base, head := s.Base.String(), s.Head.String(); base != head {
		return base + " and " + head
	}
	return s.Head.String()
}

func (c *checker) askPuppet(ctx context.Context, n *nodeResult) error {
	node, err := c.loadNode(ctx, n.name)
	if err != nil {
		return err
	}
	// Puppet cannot be given the unknown value of a fact that the change adds, so it gets the node without it.
	sent, err := c.Fleet.Load(ctx, n.name)
	if err != nil {
		return err
	}
	before := c.base.Compile(ctx, node.before, c.Fleet.Exports)
	after := c.head.Compile(ctx, sent, c.Fleet.Exports)
	old, current, err := realpuppet.Both(ctx, c.Puppet.Base, c.Puppet.Head, before.Node, after.Node, before.Result, after.Result)
	if err != nil {
		return err
	}
	if current.Err != nil && current.Err.Pos != nil && files.InRepo(current.Err.Pos.File) {
		current.Err.Pos.File = path.Join(c.head.Environment.Root, current.Err.Pos.File)
	}

	native := n.effect()
	lacksNewFact := node.after.Facts.Len() > sent.Facts.Len()
	// Puppet is told of no extensions where the facts carry none, which settles nothing about code that reads them.
	readsExtensions := slices.ContainsFunc(after.Unknowns, func(cause *value.Cause) bool { return cause.Setting.Section == "trusted" })
	n.comparison = &comparison{affected: native.affected, head: summarize(after, c.inputs(), nil), byPuppet: !lacksNewFact && !readsExtensions}
	if !n.comparison.byPuppet {
		n.comparison.unmatched = native.unmatched
	}
	n.base.problem = nil
	n.comparison.head.problem = nil
	n.base.pastLimit = false
	n.comparison.head.pastLimit = false
	n.base.Classless = old.Catalog != nil && !hasClasses(old.Catalog)
	n.comparison.head.Classless = current.Catalog != nil && !hasClasses(current.Catalog)
	c.comparer.compareForeign(n, c.base.Adopt(old), c.head.Adopt(current))
	return nil
}
