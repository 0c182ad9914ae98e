package analyzers

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"puppet-impact/rules"
)

// cause is what the reports of one finding have in common.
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

// gathered is all the reports of one cause, which come from many nodes in any order.
type gathered struct {
	cause
	// diagnostic and details are those of the report with the least rank, so that the order does not matter.
	diagnostic analysis.Diagnostic
	details    Finding
	rank       string
	nodes      []string
	// certain says that some report does not rest on what a stand-in node makes up.
	certain bool
	// onRealNode says that some report was seen on a node that is no stand-in.
	onRealNode bool
	// severity is final, and chosen says that the user set it.
	severity rules.Severity
	chosen   bool
	// occurrence numbers the findings of one rule and key in a file. text is the start of the source line, without white space.
	occurrence int
	text       string
}

// add takes one report of a rule. details has what an analysis.Diagnostic has no field for.
func (r *Run) add(rule string, d analysis.Diagnostic, details Finding) {
	at := r.repo.Fset.Position(d.Pos)
	if !r.repo.Reports(at.Filename) || r.options.Ignored != nil && r.options.Ignored(at.Filename) {
		return
	}
	nodes := details.Nodes
	certain := true
	onRealNode := details.Node != nil && !details.Node.StandIn
	// An error comes first, then a report from the source alone, then that of the first node by name.
	rank := d.Message
	if node := details.Node; node != nil {
		nodes = append(slices.Clip(nodes), node.Name)
		certain = !node.StandIn || details.Failure != nil && details.Failure == node.Err && node.FailsForCertain()
		rank = "\xff" + node.Name + "\x00" + rank
	}
	switch details.Severity {
	case rules.Error:
		rank = "\x00" + rank
	case rules.Note:
		rank = "\xff\xff" + rank
	}
	details.Node = nil
	details.Nodes = nil

	r.mu.Lock()
	defer r.mu.Unlock()
	key := cause{at.Filename, at.Line, at.Column, rule, details.Key}
	g, known := r.found[key]
	if !known {
		g = &gathered{cause: key}
		r.found[key] = g
	}
	if !known || rank < g.rank {
		g.diagnostic = d
		g.details = details
		g.rank = rank
	}
	g.nodes = append(g.nodes, nodes...)
	g.certain = g.certain || certain
	g.onRealNode = g.onRealNode || onRealNode
}

// conclude lets the rules finish, and returns the findings that are not suppressed, in order of place.
func (r *Run) conclude() []*gathered {
	for _, finish := range r.finishers {
		finish()
	}
	all := make([]*gathered, 0, len(r.found))
	for c, g := range r.found {
		if r.checks[c.rule].Unsuppressible || !r.repo.page(c.file).suppressions().Covers(c.rule, c.line) {
			r.decideSeverity(g)
			all = append(all, g)
		}
	}
	slices.SortFunc(all, func(a, b *gathered) int { return a.compare(b.cause) })
	all = r.absorb(all)
	occurrences := make(map[identity]int, len(all))
	for _, g := range all {
		id := identity{rule: g.rule, key: g.key, file: g.file}
		occurrences[id]++
		line := r.repo.Line(g.file, g.line)
		g.occurrence = occurrences[id]
		g.text = strings.Join(strings.Fields(line[:min(len(line), maxExcerpt)]), "")
	}
	return all
}

func (r *Run) decideSeverity(g *gathered) {
	standard := r.checks[g.rule].Severity
	if standard == rules.Off {
		standard = rules.Warning
	}
	standard = cmp.Or(g.details.Severity, standard)
	g.severity, g.chosen = r.options.severity(g.rule, standard)
	if g.severity == rules.Error && !g.certain {
		g.severity = rules.Warning
	}
}
