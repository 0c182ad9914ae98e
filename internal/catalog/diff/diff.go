package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/fileserver"
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/internal/catalog/restype"
)

// Side is a catalog with what is needed to judge it. It belongs to one goroutine.
type Side struct {
	Catalog *catalog.Catalog
	// Types may be nil, for restype.Known.
	Types restype.Lookup
	// Files may be nil, and then sources are compared by their URLs.
	Files *fileserver.Server
	// Foreign says that one of the two catalogs is from another source than our compiler. Such a source may
	// not keep the order of resources and of keys, nor which values are Sensitive, so those are not compared.
	Foreign bool

	graph         *graph.Graph
	concatTargets []catalog.Concat
}

// Graph returns the agent's graph, which is built once and only on demand.
func (s *Side) Graph() *graph.Graph {
	if s.graph == nil {
		s.graph = graph.Build(s.Catalog, s.Types)
	}
	return s.graph
}

// Differ compares catalogs, and remembers line diffs so that a fleet pays for each once. It is safe for
// concurrent use, and the zero value is ready to use.
type Differ struct {
	Ignore []Ignore
	// Edited, if set, reports whether the file at a path differs between the revisions. Served files
	// that do not are then never read.
	Edited func(path string) bool

	edits trace.Memo[value.Digest, []lcs.Diff]
}

// comparison is the state of one call of Compare.
type comparison struct {
	*Differ
	before, after *Side
	// formerly and now map the resources of one side to the same ones on the other, or to graph.None.
	formerly, now []graph.Vertex
	// rewired says that something differs from which the graph is built.
	rewired bool
	// exact says that both catalogs are from our own compiler.
	exact bool
	// explicitTags are those that code gives to a class or define, on either side.
	explicitTags []explicitTag
	tagMatcher   catalog.TagMatcher
	result       Result

	// oneSided holds the texts that only one of the catalogs treats as secret, once that is worked out.
	oneSided  []string
	refreshed map[graph.Vertex][]graph.Vertex
	inputsOf  map[*catalog.Resource][]Input
}

// Compare returns what differs from before to after.
func (d *Differ) Compare(before, after *Side) *Result {
	c := &comparison{Differ: d, before: before, after: after}
	c.exact = !before.Foreign && !after.Foreign
	c.pair()
	c.findExplicitTags()
	c.compareResources()
	if c.rewired {
		c.compareOrder()
		c.findMoves()
	}
	slices.SortStableFunc(c.result.Changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Action, b.Action))
	})
	c.result.Restarts = sortedSet(c.result.Restarts)
	c.result.Fires = sortedSet(c.result.Fires)
	return &c.result
}

// pair matches the resources by type and title. They are nearly always in the same order.
func (c *comparison) pair() {
	old := c.before.Catalog.Resources
	current := c.after.Catalog.Resources
	c.now = slices.Repeat([]graph.Vertex{graph.None}, len(old))
	c.formerly = slices.Repeat([]graph.Vertex{graph.None}, len(current))
	same := 0
	for ; same < min(len(old), len(current)) && sameName(old[same], current[same]); same++ {
		c.now[same] = graph.Vertex(same)
		c.formerly[same] = graph.Vertex(same)
	}
	sameEdge := func(a, b catalog.Edge) bool { return sameName(a.Source, b.Source) && sameName(a.Target, b.Target) }
	c.rewired = same < max(len(old), len(current)) || !slices.EqualFunc(c.before.Catalog.Edges, c.after.Catalog.Edges, sameEdge)

	rest := make(map[[2]string]int, len(old)-same)
	for i := same; i < len(old); i++ {
		rest[[2]string{old[i].Type, old[i].Title}] = i
	}
	for j := same; j < len(current); j++ {
		if i, ok := rest[[2]string{current[j].Type, current[j].Title}]; ok && sameName(old[i], current[j]) {
			c.now[i] = graph.Vertex(j)
			c.formerly[j] = graph.Vertex(i)
		}
	}
}

func sameName(a, b *catalog.Resource) bool {
	return a.Title == b.Title && a.Type == b.Type && a.Kind == b.Kind
}

func (c *comparison) compareResources() {
	var gone, come []*managed
	for i, r := range c.before.Catalog.Resources {
		if c.now[i] != graph.None {
			continue
		}
		c.result.Stored = append(c.result.Stored, Name{r.Type, r.Title})
		if standsAlone(r) {
			gone = append(gone, &managed{Resource: r, declared: r})
		}
	}
	for j, r := range c.after.Catalog.Resources {
		if c.formerly[j] == graph.None {
			c.result.Stored = append(c.result.Stored, Name{r.Type, r.Title})
			if standsAlone(r) {
				come = append(come, &managed{Resource: r, declared: r})
			}
			continue
		}
		old := c.before.Catalog.Resources[c.formerly[j]]
		differing := c.differingParams(old, r)
		retagged := c.tagAttribute(old, r) != nil
		if differing != nil || retagged {
			c.result.Stored = append(c.result.Stored, Name{r.Type, r.Title})
		}
		c.rewired = c.rewired || slices.ContainsFunc(differing, func(name string) bool { return shapesGraph(r, name) })
		if standsAlone(r) && (differing != nil || retagged || fetchesFiles(r)) {
			c.judge(&managed{Resource: old, declared: old}, &managed{Resource: r, declared: r})
		}
	}
	c.judgeByName(append(gone, assembled(c.before)...), append(come, assembled(c.after)...))
}

// judgeByName pairs concat targets with each other, and with a File that one replaces or becomes.
func (c *comparison) judgeByName(gone, come []*managed) {
	waiting := make(map[string]*managed, len(gone))
	for _, old := range gone {
		if ref := old.Ref(); waiting[ref] == nil {
			waiting[ref] = old
		}
	}
	paired := map[*managed]bool{}
	for _, current := range come {
		old := waiting[current.Ref()]
		delete(waiting, current.Ref())
		paired[old] = true
		c.judge(old, current)
	}
	for _, old := range gone {
		if !paired[old] {
			c.judge(old, nil)
		}
	}
}

// standsAlone reports whether the agent manages a resource as it is, rather than as part of another.
// What is passed to a missing module stands in for all that the module would make of it.
func standsAlone(r *catalog.Resource) bool {
	return r.Boundary || r.Kind == catalog.Native && r.Type != catalog.ConcatFile && r.Type != catalog.ConcatFragment
}

// shapesGraph reports whether an edge can depend on a parameter. Of a native type's, any but a few can.
func shapesGraph(r *catalog.Resource, name string) bool {
	if _, ok := restype.RelationshipOf(name); ok || name == "alias" || name == "name" {
		return true
	}
	return r.Kind == catalog.Native && name != "content" && name != "mode"
}

// judge records the change from old to current, if there is one. Either may be nil.
func (c *comparison) judge(old, current *managed) {
	change := Change{Action: Modified}
	switch {
	case old == nil:
		change.Action = Added
		change.New = current.declared
	case current == nil:
		change.Action = Removed
		change.Old = old.declared
	default:
		change.Old = old.declared
		change.New = current.declared
	}
	if current != nil {
		change.Attributes = c.attributes(old, current)
		if old != nil && len(change.Attributes) == 0 {
			return
		}
	}
	subject := cmp.Or(current, old)
	if !c.keep(&change, subject.Resource) {
		return
	}
	change.Resource = shownRef(subject.Resource, cmp.Or(old, current).Resource)
	change.Effect = c.effect(&change, old, current)
	change.Purges = change.Effect == Destroy && current != nil && !isAbsent(current.Resource)
	markUnmanaged(&change, current)
	c.addRefreshes(&change, old)
	change.Inputs = c.inputs(&change, subject)
	c.record(change)
}

// shownRef masks what is secret in the title on either side.
func shownRef(r, counterpart *catalog.Resource) string {
	return r.Type + "[" + r.TitleValue().Hiding(counterpart.TitleSecrets...).Masked() + "]"
}

func (c *comparison) record(change Change) {
	parts := []string{change.Resource, string(change.Action), string(change.Effect)}
	for _, attribute := range change.Attributes {
		parts = append(parts, attribute.Name, attribute.Path, attribute.Old, attribute.New, string(attribute.Withheld))
		for line := range strings.Lines(attribute.Diff) {
			if line[0] == '+' || line[0] == '-' {
				parts = append(parts, line)
			}
		}
	}
	for _, link := range change.Links {
		parts = append(parts, string(link.Kind), link.Other, link.Edge)
	}
	change.Key = Key(value.DigestOf(strings.Join(parts, "\x00")))
	c.result.Changes = append(c.result.Changes, change)
}

func sortedSet(texts []string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}
