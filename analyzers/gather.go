package analyzers

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"puppet-impact/rules"
)

// cause is what reports of one finding have in common.
type cause struct {
	file         string
	line, column int
	rule, key    string
}

func (c cause) compare(d cause) int {
	if place := cmp.Or(strings.Compare(c.file, d.file), c.line-d.line, c.column-d.column); place != 0 {
		return place
	}
	return cmp.Or(strings.Compare(c.rule, d.rule), strings.Compare(c.key, d.key))
}

// gathered is the reports of one cause. The one that is kept does not depend on their order.
type gathered struct {
	cause
	Finding
	rank  string
	nodes []string
	// onRealNode says that not every report came from a made-up node.
	onRealNode bool
	// severity is final, and chosen says that the user set it.
	severity rules.Severity
	chosen   bool
	// occurrence numbers the findings of one rule and key in a file, and text is that of its identity.
	occurrence int
	text       string
}

func (r *Run) add(rule string, f Finding) {
	if !r.repo.Reports(f.At.File) || r.options.Ignored != nil && r.options.Ignored(f.At.File) {
		return
	}
	nodes := f.Nodes
	onRealNode := true
	rank := f.Message
	if f.Node != nil {
		nodes = append(slices.Clip(nodes), f.Node.Name)
		onRealNode = !f.Node.StandIn
		rank = "\xff" + f.Node.Name + "\x00" + rank
	}
	if f.Severity == rules.Error {
		rank = "\x00" + rank
	}
	f.Node = nil
	f.Nodes = nil
	r.mu.Lock()
	defer r.mu.Unlock()
	key := cause{f.At.File, f.At.Line, f.At.Column, rule, f.Key}
	g := r.found[key]
	if g == nil {
		g = &gathered{cause: key, Finding: f, rank: rank}
		r.found[key] = g
	} else if rank < g.rank {
		g.Finding = f
		g.rank = rank
	}
	g.nodes = append(g.nodes, nodes...)
	g.onRealNode = g.onRealNode || onRealNode
}

// conclude returns the findings in order of place.
func (r *Run) conclude() []*gathered {
	for _, finish := range r.finishers {
		finish()
	}
	all := make([]*gathered, 0, len(r.found))
	for c, g := range r.found {
		if !r.repo.page(c.file).suppressions().Covers(c.rule, c.line) {
			r.settleSeverity(g)
			all = append(all, g)
		}
	}
	slices.SortFunc(all, func(a, b *gathered) int { return a.compare(b.cause) })
	all = absorb(all)
	occurrences := make(map[identity]int, len(all))
	for _, g := range all {
		id := identity{rule: g.rule, key: g.key, file: g.file}
		occurrences[id]++
		line := r.repo.page(g.file).line(g.line)
		g.occurrence = occurrences[id]
		g.text = strings.Join(strings.Fields(line[:min(len(line), maxExcerpt)]), "")
	}
	return all
}

func (r *Run) describe(found []*gathered) *Result {
	findings := make([]rules.Finding, len(found))
	for i, g := range found {
		slices.Sort(g.nodes)
		findings[i] = rules.Finding{
			Rule: g.rule, Severity: g.severity, Location: g.At, Message: g.Message, Remedy: g.Remedy,
			Excerpt: r.repo.page(g.file).excerpt(g.line, g.ShowValue), Nodes: slices.Compact(g.nodes),
			Related: g.Related, Flow: g.Flow, Fixes: g.Fixes, Ordering: g.Ordering,
			Fingerprint: rules.Fingerprint(g.rule, g.file, g.key, strconv.Itoa(g.occurrence)),
		}
	}
	return &Result{Findings: findings, Notes: slices.Sorted(maps.Keys(r.notes))}
}

func (r *Run) settleSeverity(g *gathered) {
	standard := r.checks[g.rule].Severity
	chosen := r.options.severity(g.rule)
	if standard == rules.Off {
		standard = rules.Warning
	}
	g.severity = cmp.Or(chosen, g.Severity, standard)
	g.chosen = chosen != ""
	if g.severity == rules.Error && !g.onRealNode {
		g.severity = rules.Warning
	}
}
