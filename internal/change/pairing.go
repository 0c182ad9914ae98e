package change

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/align"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project"
	"puppet-impact/internal/project/settings"
	"puppet-impact/rules"
)

// Pairing is two sets of catalogs to compare, from whichever sources.
type Pairing struct {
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
	Ignore   []diff.Ignore
	Jobs     int
	Progress func(done, total int)
}

// Noise returns what the settings hide.
func Noise(settings *settings.Settings) (ignore []diff.Ignore) {
	for _, noise := range settings.IgnoreChanges {
		ignore = append(ignore, diff.Ignore(noise))
	}
	return ignore
}

// comparer turns the two builds of a node into its outcome. It is safe for concurrent use.
type comparer struct {
	differ      diff.Differ
	differences differences
	secrets     secrets
	newFacts    []newFact
	// locate places a fault of the new side.
	locate func(*catalog.Pos) rules.Location
	// unkept counts the values that could not be compared, because a source of catalogs drops them.
	unkept atomic.Int64
}

// Compare reports how two sets of catalogs differ. An error means that nothing is known.
func Compare(ctx context.Context, p *Pairing) (*rules.Report, error) {
	c := &comparer{locate: plainLocation}
	c.differ.Ignore = p.Ignore
	// Both sides have the same served files, so none needs reading unless its URL differs.
	c.differ.Edited = func(string) bool { return false }
	var code *side
	if p.Code != nil {
		code = newSide(p.Code)
	}
	nodes := make([]*outcome, len(p.Nodes))
	sizes := make(map[*outcome]*[2]int, len(nodes))
	for i, name := range p.Nodes {
		nodes[i] = &outcome{name: name}
		sizes[nodes[i]] = new([2]int)
	}
	var done atomic.Int64
	err := each(ctx, p.Jobs, nodes, func(ctx context.Context, o *outcome) error {
		old, current, err := p.Fetch(ctx, o.name)
		switch {
		case err != nil:
			return err
		case old == nil:
			o.doubts = []doubt{noCatalogIn(p.Old)}
		case current == nil:
			o.doubts = []doubt{noCatalogIn(p.New)}
		default:
			c.compareForeign(o, code.adopt(old), code.adopt(current))
			*sizes[o] = [2]int{sizeOf(old), sizeOf(current)}
		}
		if p.Progress != nil {
			p.Progress(int(done.Add(1)), len(nodes))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(nodes, func(o *outcome) bool { return o.compiled }) {
		return nil, errors.New("no node has a catalog on both sides, so there is nothing to compare")
	}
	report := c.pairingReport(p, nodes)
	for i, o := range nodes {
		report.Fleet.Members[i].Resources = *sizes[o]
	}
	return report, nil
}

func noCatalogIn(side rules.Revision) doubt {
	return doubt{"no catalog", "there is none for the node in " + side.Name, "supply it, or leave the node out of both sides"}
}

func sizeOf(result *compiler.Result) int {
	if result.Catalog == nil {
		return 0
	}
	return len(result.Catalog.Resources)
}

func plainLocation(pos *catalog.Pos) rules.Location {
	if pos == nil {
		return rules.Location{}
	}
	return rules.Location{File: pos.File, Line: pos.Line, Column: pos.Column}
}

// adopt returns the build for a catalog from any source. s may be nil.
func (s *side) adopt(result *compiler.Result) *build {
	b := &build{Result: result, agent: diff.Side{Catalog: result.Catalog}}
	if s != nil {
		b.agent.Types = s.Compiler.NativeType
		b.agent.Files = s.files
	}
	return b
}

// compareForeign compares builds that are not both from our own compiler, so that no unknown or skipped
// code cancels out.
func (c *comparer) compareForeign(o *outcome, before, after *build) {
	o.compiled = true
	c.secrets.collect(before.Catalog)
	c.secrets.collect(after.Catalog)
	for _, skip := range slices.Concat(before.Skipped, after.Skipped) {
		o.doubts = append(o.doubts, doubtOf(skip.Cause))
	}
	if before.Catalog == nil || after.Catalog == nil {
		c.noteBreakage(o, before, after)
		return
	}
	pair := align.Catalogs(before.Catalog, after.Catalog)
	before.agent.Catalog = pair.Old
	after.agent.Catalog = pair.New
	c.unkept.Add(int64(pair.Unkept))
	for _, cause := range pair.Unknowns {
		o.doubts = append(o.doubts, doubtOf(cause))
	}
	c.noteDifferences(o, before, after)
	// Catalogs that are the same fare the same, and need no graph. What both agents would refuse may
	// be a custom type's doing, which is not at hand.
	if o.changed() && before.rejected() != after.rejected() {
		c.noteBreakage(o, before, after)
	}
}

func (c *comparer) unkeptNotes() []string {
	n := int(c.unkept.Load())
	if n == 0 {
		return nil
	}
	return []string{humanize.Count(n, "value") + " could not be compared: PuppetDB keeps no Sensitive value, and the catalog API none inside another"}
}

func (c *comparer) pairingReport(p *Pairing, nodes []*outcome) *rules.Report {
	result := &rules.Impact{Base: p.Old, Head: p.New, Fleet: p.Fleet, Plan: planOf(nodes), Changes: group(nodes), Doubts: rankDoubts(nodes)}
	broken := map[rules.Step][]string{}
	for _, o := range nodes {
		addNode(result, o)
		if o.failed() {
			broken[o.breakage] = append(broken[o.breakage], o.name)
		}
	}
	newJudge(nodes, p.Fleet.Whole).verdict(result, nil)
	report := &rules.Report{Schema: rules.Schema, Impact: result, Rules: Rules(), Notes: c.unkeptNotes()}
	for _, step := range slices.SortedFunc(maps.Keys(broken), func(a, b rules.Step) int { return cmp.Compare(broken[a][0], broken[b][0]) }) {
		report.Findings = append(report.Findings, rules.Finding{
			Rule: brokenRule.ID, Severity: brokenRule.Severity, Location: step.Location, Message: step.Message, Nodes: broken[step],
			Fingerprint: rules.Fingerprint(brokenRule.ID, step.File, broken[step][0]),
		})
	}
	c.secrets.addEncodings()
	c.secrets.redact(report)
	return report
}
