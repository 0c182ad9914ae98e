// Package probe chooses the compiles that exercise an edit which no real node does.
//
// It goes from the edit to the definitions that it changes, and from those up the references of the index to
// the roles and node blocks that reach them. An edit of site/profile/templates/app.epp thus gives role::web
// as a whole, since only that shows a cycle or a duplicate across classes, and profile::app by itself, which
// still compiles where the role does not.
package probe

import (
	"context"
	"slices"
	"sync"

	"puppet-impact/internal/project/index"
	"puppet-impact/internal/project/standin"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/source/fleet"
)

// Probe is one compile to make at both revisions.
type Probe struct {
	// Name is for people, and tells probes apart: "role::web on Debian 12".
	Name string
	Node *inventory.Node
	// Subject is what the probe compiles by itself, without a node block. It is nil for a whole node.
	Subject *index.Definition
	// New says that the base lacks what the probe is for, and Gone that the head does.
	New, Gone bool
	// Declared says that the settings ask for the probe, and vouch for its facts.
	Declared bool
	// Mocked says that onceover's mocked functions answer for the probe, and Preconditions are the manifests to run first.
	Mocked        bool
	Preconditions []string
	// WithoutDefaults makes all the parameters of the Subject unknown.
	WithoutDefaults bool
	// WithoutFacts makes all the node's facts unknown.
	WithoutFacts bool
	// GuessedSystem says that the probe's system is not one that the repo is known to support.
	GuessedSystem bool
}

// IsRole reports whether the probe's subject is a role, which is meant to be all of a node.
func (p Probe) IsRole() bool { return p.Subject != nil && standin.IsRole(p.Subject.Name) }

// Candidate is a probe for which no system is chosen yet.
type Candidate struct {
	// label names it without the system.
	label     string
	sketch    standin.Sketch
	subject   *index.Definition
	new, gone bool
}

// IsOneMachine reports whether the repo names the candidate as a node, which has only one system.
func (c Candidate) IsOneMachine() bool { return c.sketch.Named }

// Plan is the candidates for one edit.
type Plan struct {
	// Large are whole nodes and roles, and Small the nearest classes and defines. Each starts with the best.
	Large, Small []Candidate
	// Callable are the edited functions and templates, which can be run without their users.
	Callable []Candidate
	// Systems are those to try them on, the likeliest first. Supported counts those of them that the repo is
	// known to support, and the rest are named in the edited code or are merely common.
	Systems   []standin.System
	Supported int
}

// Planner plans the probes of one change. It serves one goroutine.
type Planner struct {
	base, head *index.Index
	site       *standin.Site
	// baseBlocks and headBlocks return the node blocks of the two revisions.
	baseBlocks, headBlocks func() *standin.NodeBlocks
	// nodes are the real ones, or nil.
	nodes fleet.Source
}

// NewPlanner returns a planner for two revisions. nodes is nil where there are no facts.
func NewPlanner(base, head *index.Index, site *standin.Site, nodes fleet.Source) *Planner {
	blocksOf := func(ix *index.Index) func() *standin.NodeBlocks {
		return sync.OnceValue(func() *standin.NodeBlocks { return standin.ReadNodeBlocks(ix.Env) })
	}
	return &Planner{base: base, head: head, site: site, baseBlocks: blocksOf(base), headBlocks: blocksOf(head), nodes: nodes}
}

// On returns the probe for a candidate on a system.
func (p *Planner) On(c Candidate, system standin.System) Probe {
	if own, fixed := c.sketch.System(); fixed {
		system = own
	}
	return p.probe(c, c.label+" on "+system.Name, p.site.On(c.sketch, system))
}

// OnAnyFacts returns the probe for a candidate on a node that has the facts of a system, each with an unknown value.
func (p *Planner) OnAnyFacts(c Candidate, system standin.System) Probe {
	next := p.probe(c, c.label+" with any facts", p.site.On(c.sketch, system))
	next.WithoutFacts = true
	next.GuessedSystem = true
	return next
}

// LikeSibling returns the probe for a candidate with the facts of the real node whose name is nearest to its
// own. It reports false where there is no real node, or the candidate needs a certain system.
func (p *Planner) LikeSibling(ctx context.Context, c Candidate) (Probe, bool, error) {
	if _, fixed := c.sketch.System(); fixed || p.nodes == nil {
		return Probe{}, false, nil
	}
	name := nearest(p.nodes.Names(), c.sketch.Certname)
	sibling, err := p.nodes.Load(ctx, name)
	if err != nil {
		return Probe{}, false, err
	}
	return p.probe(c, c.label+" with the facts of "+name, p.site.Like(c.sketch, sibling)), true, nil
}

func (p *Planner) probe(c Candidate, name string, node *inventory.Node) Probe {
	if c.subject != nil {
		node.Classes = nil
	}
	return Probe{Name: name, Node: node, Subject: c.subject, New: c.new, Gone: c.gone}
}

// nearest returns the one of some sorted names that shares the longest start with another name.
func nearest(names []string, name string) string {
	next, _ := slices.BinarySearch(names, name)
	after := names[min(next, len(names)-1)]
	before := names[max(next-1, 0)]
	if sharedStart(after, name) > sharedStart(before, name) {
		return after
	}
	return before
}

func sharedStart(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}
