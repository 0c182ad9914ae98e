package change

import (
	"context"
	"errors"
	"slices"

	"puppet-impact/internal/change/build"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project"
	"puppet-impact/internal/project/settings"
	"puppet-impact/rules"
)

// CatalogComparison is two sets of catalogs to compare, from whichever sources.
type CatalogComparison struct {
	Old, New rules.Revision
	// Nodes are sorted, and Fleet says where they are from.
	Nodes []string
	Fleet rules.Fleet
	// Fetch returns a node's catalogs, or why it has none. A side that does not know the node is nil.
	// It is called from many goroutines.
	Fetch func(ctx context.Context, node string) (old, current *compiler.Result, err error)
	// Code, if set, supplies the custom types and the served files of both sides.
	Code *project.Side
	// The rest is as in a Request.
	Ignore  []diff.Ignore
	Gates   Gates
	Workers build.Workers
}

// Noise returns what the settings hide.
func Noise(settings *settings.Settings) (ignore []diff.Ignore) {
	for _, noise := range settings.IgnoreChanges {
		ignore = append(ignore, diff.Ignore(noise))
	}
	return ignore
}

// Compare reports how two sets of catalogs differ. An error means that nothing is known.
func Compare(ctx context.Context, p *CatalogComparison) (*rules.Report, error) {
	c := &comparer{locate: LocationOf}
	c.differ.Ignore = p.Ignore
	// Both sides have the same served files, so none needs reading unless its URL differs.
	c.differ.Edited = func(string) bool { return false }
	var code *build.Revision
	if p.Code != nil {
		code = build.At(p.Code)
	}
	found := &evidence{nodes: make([]*nodeResult, len(p.Nodes)), uncertain: uncertainNodes{}}
	sizes := make([][2]int, len(p.Nodes))
	lacking := make([]*rules.Revision, len(p.Nodes))
	err := p.Workers.Each(ctx, len(p.Nodes), func(ctx context.Context, i int) error {
		found.nodes[i] = &nodeResult{name: p.Nodes[i]}
		old, current, err := p.Fetch(ctx, p.Nodes[i])
		switch {
		case err != nil:
			return err
		case old == nil:
			lacking[i] = &p.Old
		case current == nil:
			lacking[i] = &p.New
		default:
			found.nodes[i].comparison = new(comparison)
			c.compareForeign(found.nodes[i], code.Adopt(old), code.Adopt(current))
			sizes[i] = [2]int{sizeOf(old), sizeOf(current)}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !slices.Contains(lacking, nil) {
		return nil, errors.New("no node has a catalog on both sides, so there is nothing to compare")
	}
	found.uncertain = uncertainCatalogs(found.nodes, lacking)

	impact := describe(found, nil)
	impact.Base = p.Old
	impact.Head = p.New
	impact.Fleet = p.Fleet
	addNodes(impact, found)
	for i := range sizes {
		impact.Fleet.Members[i].Resources = sizes[i]
	}
	newJudge(found.nodes, found.uncertain, p.Fleet.Whole).judgeCatalogs(impact)
	broken := slices.DeleteFunc(found.nodes, func(n *nodeResult) bool { return !n.failed() })
	report := &rules.Report{Schema: rules.Schema, Impact: impact, Findings: breakages(broken, plainBreakage), Rules: Rules(), Notes: c.notStoredNotes()}
	report.Gates = p.Gates.failed(report, nil)
	c.secrets.AddEncodings()
	c.secrets.Apply(report)
	return report, nil
}

func sizeOf(result *compiler.Result) int {
	if result.Catalog == nil {
		return 0
	}
	return len(result.Catalog.Resources)
}

// LocationOf returns a position, which may be nil, as a report has it.
func LocationOf(pos *catalog.Pos) rules.Location {
	if pos == nil {
		return rules.Location{}
	}
	return rules.Location{File: pos.File, Line: pos.Line, Column: pos.Column}
}
