package analyzers

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"puppet-impact/rules"
)

// cause is what reports of one finding have in common.
type cause struct {
	file         string
	line, column int
	rule, key    string
}

func (c cause) compare(d cause) int {
	return cmp.Or(cmp.Compare(c.file, d.file), cmp.Compare(c.line, d.line), cmp.Compare(c.column, d.column),
		cmp.Compare(c.rule, d.rule), cmp.Compare(c.key, d.key))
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
}

func (r *Run) add(rule string, f Finding) {
	if !r.repo.Reports(f.At.File) || r.options.Ignored != nil && r.options.Ignored(f.At.File) {
		return
	}
	nodes, onRealNode, rank := f.Nodes, true, f.Message
	if f.Node != nil {
		nodes, onRealNode, rank = append(slices.Clip(nodes), f.Node.Name), !f.Node.StandIn, "\xff"+f.Node.Name+"\x00"+rank
	}
	if f.Severity == rules.Error {
		rank = "\x00" + rank
	}
	f.Node, f.Nodes = nil, nil
	r.mu.Lock()
	defer r.mu.Unlock()
	key := cause{f.At.File, f.At.Line, f.At.Column, rule, f.Key}
	g := r.found[key]
	if g == nil {
		g = &gathered{cause: key, Finding: f, rank: rank}
		r.found[key] = g
	} else if rank < g.rank {
		g.Finding, g.rank = f, rank
	}
	g.nodes, g.onRealNode = append(g.nodes, nodes...), g.onRealNode || onRealNode
}

func (r *Run) collect() *Result {
	var all []*gathered
	for _, c := range slices.SortedFunc(maps.Keys(r.found), cause.compare) {
		if !r.repo.page(c.file).suppressions().Covers(c.rule, c.line) {
			r.settleSeverity(r.found[c])
			all = append(all, r.found[c])
		}
	}
	result := &Result{Findings: []rules.Finding{}}
	occurrences := map[identity]int{}
	for _, g := range absorb(all) {
		c, file := g.cause, r.repo.page(g.file)
		id := identity{rule: c.rule, key: c.key, file: c.file}
		occurrences[id]++
		slices.Sort(g.nodes)
		result.Findings = append(result.Findings, rules.Finding{
			Rule: c.rule, Severity: g.severity, Location: g.At, Message: g.Message, Remedy: g.Remedy,
			Excerpt: file.excerpt(c.line, g.ShowValue), Nodes: slices.Compact(g.nodes),
			Related: g.Related, Flow: g.Flow, Fixes: g.Fixes, Ordering: g.Ordering,
			Fingerprint: rules.Fingerprint(c.rule, c.file, c.key, strconv.Itoa(occurrences[id])),
		})
		line := file.line(c.line)
		id.text = strings.Join(strings.Fields(line[:min(len(line), maxExcerpt)]), "")
		result.identities = append(result.identities, id)
	}
	return result
}

func (r *Run) settleSeverity(g *gathered) {
	standard, chosen := r.checks[g.rule].Severity, r.options.severity(g.rule)
	if standard == rules.Off {
		standard = rules.Warning
	}
	g.severity, g.chosen = cmp.Or(chosen, g.Severity, standard), chosen != ""
	if g.severity == rules.Error && !g.onRealNode {
		g.severity = rules.Warning
	}
}

// identity is what can tell a finding in another revision.
type identity struct {
	rule, key, file string
	// text is the start of the source line, without its white space.
	text string
}

var words = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w:./-]+`) })

// likenesses go from the closest match to the loosest: the same code in the same file, moved to
// another file, edited, and with its names changed.
var likenesses = []func(identity) identity{
	func(id identity) identity { return id },
	func(id identity) identity { return identity{rule: id.rule, key: id.key, text: id.text} },
	func(id identity) identity { return identity{rule: id.rule, key: id.key} },
	func(id identity) identity {
		return identity{rule: id.rule, text: words().ReplaceAllString(id.text, "_")}
	},
}

// Introduced returns the findings of head that base does not have. Each finding of base accounts
// for at most one of head, so a fault that is copied is introduced, and one that is moved is not.
func Introduced(base, head *Result) []rules.Finding {
	old, matched := slices.Clone(base.identities), make([]bool, len(head.identities))
	for _, likeness := range likenesses {
		spare := map[identity][]identity{}
		for _, id := range old {
			spare[likeness(id)] = append(spare[likeness(id)], id)
		}
		for i, id := range head.identities {
			if like := likeness(id); !matched[i] && len(spare[like]) > 0 {
				spare[like], matched[i] = spare[like][1:], true
			}
		}
		old = slices.Concat(slices.Collect(maps.Values(spare))...)
	}
	introduced := []rules.Finding{}
	for i, finding := range head.Findings {
		if !matched[i] {
			introduced = append(introduced, finding)
		}
	}
	return introduced
}
