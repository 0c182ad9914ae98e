package change

import (
	"context"
	"fmt"
	"path"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/source/realpuppet"
)

// SecondOpinion is real Puppet with each of the revisions. It compiles the nodes that the change
// reaches or may reach, and its catalogs replace the native ones.
type SecondOpinion struct {
	Base, Head realpuppet.Engine
	// OnlyUncertain spares it the nodes that the native compiler is sure of.
	OnlyUncertain bool
}

func (c *checker) consult(ctx context.Context, nodes []*outcome) error {
	if c.Puppet == nil {
		return nil
	}
	var asked []*outcome
	var collectors []string
	for _, o := range nodes {
		switch {
		case len(o.doubts)+len(o.blanks) == 0 && (c.Puppet.OnlyUncertain || !o.compiled):
		case o.supplyChanged, !c.Puppet.Head.Collects() && len(o.Collects)+len(o.headCollects) > 0:
			collectors = append(collectors, o.name)
		default:
			asked = append(asked, o)
		}
	}
	if err := c.each(ctx, asked, c.askPuppet); err != nil {
		return err
	}
	c.notes = append(c.notes, fmt.Sprintf("the catalogs of %s are from %s", humanize.Count(len(asked), "node"), c.Puppet))
	if collectors != nil {
		c.notes = append(c.notes, "Puppet would not see what others export after this change, so the native catalogs stand for "+humanize.Nodes(collectors, 3))
	}
	c.notes = append(c.notes, c.unkeptNotes()...)
	return nil
}

func (s *SecondOpinion) String() string {
	if base, head := s.Base.String(), s.Head.String(); base != head {
		return base + " and " + head
	}
	return s.Head.String()
}

func (c *checker) askPuppet(ctx context.Context, o *outcome) error {
	node, err := c.Fleet.Load(ctx, o.name)
	if err != nil {
		return err
	}
	before := c.base.build(ctx, node, c.Fleet.Exports)
	after := c.head.build(ctx, c.head.Node(node), c.Fleet.Exports)
	old, current, err := realpuppet.Both(ctx, c.Puppet.Base, c.Puppet.Head, before.node, after.node, before.Result, after.Result)
	if err != nil {
		return err
	}
	if current.Err != nil && current.Err.Pos != nil && files.InRepo(current.Err.Pos.File) {
		current.Err.Pos.File = path.Join(c.Head.Environment.Root, current.Err.Pos.File)
	}
	// Puppet has no more of a fact that the change adds than we do.
	_, touches := withNewFacts(node, c.newFacts)
	doubts := o.doubts
	o.comparison = comparison{touches: o.touches, headDeferred: o.headDeferred}
	c.compareForeign(o, c.base.adopt(old), c.head.adopt(current))
	if len(touches) > 0 {
		o.doubts = append(o.doubts, doubts...)
	}
	if current.Catalog != nil && !hasClasses(current.Catalog) && !o.changed() {
		o.doubts = append(o.doubts, noClasses)
	}
	return nil
}
