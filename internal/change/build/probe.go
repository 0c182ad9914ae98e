package build

import (
	"context"
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/source/fleet"
)

// Probed is one compile of a probe.
type Probed struct {
	*Build
	// Choices are the branches that it took on unknown values, and Forced says that there were any.
	Choices *compiler.Choices
	Forced  bool
	// Certain says that its error rests on nothing that is made up.
	Certain bool
}

// Probe is Compile for a probe. It collects nothing but its own exports.
func (r *Revision) Probe(ctx context.Context, node *inventory.Node, request compiler.Probe) *Probed {
	// The facts of a declared node are as good as real ones, so nothing about it is made up or forced.
	if request.Subject == compiler.WholeNode && !node.StandIn {
		return &Probed{Build: r.Compile(ctx, node, fleet.Exports{}), Certain: true}
	}
	node = r.Node(node)
	tools := r.tools()
	result := tools.compiler.WithExports(fleet.Exports{}.From).Probe(ctx, node, request)
	// What was passed over is missing from the catalog just as skipped code is.
	for _, problem := range result.PassedOver {
		cause := &value.Cause{Source: value.Skipped, What: "code that a probe cannot run", Why: problem.Message}
		result.Skipped = append(result.Skipped, compiler.Skip{Cause: cause, Pos: problem.Pos, Closed: true})
	}
	if result.Catalog != nil {
		result.Catalog = withUncollected(result.Catalog)
	}
	return &Probed{Build: tools.finish(result.Result, node), Choices: result.Choices, Forced: result.Forced, Certain: result.Certain}
}

// withUncollected adds to a catalog what it exports or leaves virtual, as @@Host[db] and @User[ops]. On a real
// fleet those show where they are collected or realized, and a probe has no such place.
func withUncollected(c *catalog.Catalog) *catalog.Catalog {
	extended := *c
	extended.Resources = slices.Clip(c.Resources)
	seen := map[*catalog.Resource]bool{}
	for _, r := range slices.Concat(c.Exports, c.Unrealized) {
		if seen[r] {
			continue
		}
		seen[r] = true
		shown := *r
		shown.Kind = catalog.Native
		shown.Type = "@" + r.Type
		if r.Exported {
			shown.Type = "@@" + r.Type
		}
		shown.Params = slices.DeleteFunc(slices.Clone(r.Params), func(param catalog.Param) bool {
			_, isRelationship := restype.RelationshipOf(param.Name)
			return isRelationship
		})
		extended.Resources = append(extended.Resources, &shown)
	}
	return &extended
}

// Emptied returns the probe with an empty catalog, for the revision that lacks what it is for. It keeps from the other
// revision's catalog what no edit brings: the stages, Puppet's own classes, and the class that the probe itself includes.
func (p *Probed) Emptied(other *Probed, request compiler.Probe) *Probed {
	empty := &catalog.Catalog{Node: p.Node.Name}
	if other.Catalog != nil {
		given := []string{"main", "settings", strings.ToLower(request.Name)}
		for _, r := range other.Catalog.Resources {
			if r.Type == "Stage" || r.Kind == catalog.Class && slices.Contains(given, strings.ToLower(r.Title)) {
				empty.Resources = append(empty.Resources, r)
			}
		}
	}
	b := &Build{Result: &compiler.Result{Catalog: empty, Reads: p.Reads}, Node: p.Node, Agent: diff.Side{Catalog: empty}}
	return &Probed{Build: b}
}

// Named returns the build with a copy of its node that has another name.
func (p *Probed) Named(name string) *Build {
	node := *p.Node
	node.Name = name
	b := *p.Build
	b.Node = &node
	return &b
}

// AgentProblemSince returns a reason for which any agent would refuse the catalog, and that an earlier catalog does
// not have. More resources cannot undo a cycle or a bad value. A resource that a relationship names may well
// come from the rest of a node, so its absence counts only if the probe is all of a node and nothing was skipped.
func (p *Probed) AgentProblemSince(earlier *Probed, wholeNode bool) *Problem {
	complete := wholeNode && len(p.Skipped) == 0
	for _, refusal := range p.Graph().Refusals() {
		wasRefused := slices.ContainsFunc(earlier.Graph().Refusals(), func(old restype.Refusal) bool {
			return old.Resource.Ref() == refusal.Resource.Ref() && old.Attribute == refusal.Attribute
		})
		if !wasRefused && !refusal.Resource.UnknownTitle && (complete || refusal.Target == "") {
			return refused(refusal)
		}
	}
	if len(earlier.Graph().Cycles()) > 0 {
		return nil
	}
	return p.cycle()
}
