package ordering

import (
	"slices"
	"strings"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

var neverRefreshed = analyzers.New(analyzers.Doc{
	ID:       "ordering/never-refreshed",
	Severity: rules.Warning,
	Summary:  "An exec runs only when refreshed, and nothing refreshes it",
	Why: `The command never runs, and nothing says so. The usual cause is require or -> where subscribe or ~> was
meant, or a refresh sent to a class that includes the exec's class without containing it.`,
	Quiet: `An exec that is refreshed on some node, or that any of the repo's manifests notifies under some
condition, is there for whoever needs it. So is one without relationships in a module with a metadata.json.
Nodes with code that could not be evaluated are not judged.`,
	Bad: `
file { '/etc/aliases': content => "root: ops\n" }
-> exec { '/usr/bin/newaliases': refreshonly => true }`,
	Good: `
file { '/etc/aliases': content => "root: ops\n" }
~> exec { '/usr/bin/newaliases': refreshonly => true }`,
}, func(pass *analyzers.Pass) {
	execs := &idleExecs{byPlace: map[catalog.Pos]*idleExec{}}
	eachGraph(pass, func(node *analyzers.Node, g *graph.Graph) {
		for _, r := range g.OfType("Exec") {
			if catalog.IsTrue(r.Get("refreshonly")) && pass.IsOwnPos(r.Pos) {
				execs.note(node, r, isIdle(node, r) && (!pass.IsPublished(r.Pos.File) || followsAnything(g, r)))
			}
		}
	})
	pass.AfterNodes(func() { execs.report(pass) })
})

// followsAnything reports whether a relationship leads to a resource itself, as one that was meant to refresh it would.
func followsAnything(g *graph.Graph, r *catalog.Resource) bool {
	return slices.ContainsFunc(g.In(g.VertexOf(r)), func(e graph.Edge) bool { return e.Why == graph.Written })
}

func isIdle(node *analyzers.Node, r *catalog.Resource) bool {
	g := node.Graph()
	mayDeclare := func(skip compiler.Skip) bool { return !skip.Closed || skip.Declares }
	subscribesToNone := r.Get("subscribe") != nil && len(catalog.Items(r.Get("subscribe"))) == 0
	return !subscribesToNone && len(g.Dangling) == 0 && !slices.ContainsFunc(node.Skipped, mayDeclare) &&
		!g.IsRefreshed(g.VertexOf(r))
}

// idleExecs gathers, for each declaration, what all the nodes do with it.
type idleExecs struct {
	mu      sync.Mutex
	byPlace map[catalog.Pos]*idleExec
}

type idleExec struct {
	// ref is the least of the references on the nodes, so that their order does not matter.
	ref string
	// names are the references by which a manifest could notify it.
	names     []string
	nodes     []string
	refreshed bool
}

func (e *idleExecs) note(node *analyzers.Node, r *catalog.Resource, idle bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	exec := e.byPlace[*r.Pos]
	if exec == nil {
		exec = &idleExec{ref: r.ShownRef()}
		e.byPlace[*r.Pos] = exec
	}
	exec.refreshed = exec.refreshed || !idle
	if exec.refreshed {
		return
	}
	exec.ref = min(exec.ref, r.ShownRef())
	exec.nodes = append(exec.nodes, node.Name)
	for _, name := range []*catalog.Resource{r, r.Parent} {
		if name != nil && !slices.Contains(exec.names, name.Ref()) {
			exec.names = append(exec.names, name.Ref())
		}
	}
}

func (e *idleExecs) report(pass *analyzers.Pass) {
	// A new exec that nothing refreshes, or the loss of a refresh, needs an edit of code.
	if pass.Scope != nil && len(pass.Manifests()) == 0 {
		return
	}
	search := analyzers.Search(pass.Repo, pass.ManifestPaths, func(files []string) mentions { return mentionsIn(pass.Sources(files)) })
	for pos, exec := range e.byPlace {
		if exec.refreshed {
			continue
		}
		own := mentionsIn([]*analyzers.Source{pass.Source(pos.File)})
		mayBeNotified := func(ref string) bool {
			_, title, _ := catalog.SplitRef(ref)
			return search(title).mayNotify(ref, pos.File)
		}
		if own.mayNotify(own.computed[catalog.Pos{File: pos.File, Line: pos.Line}], pos.File) || slices.ContainsFunc(exec.names, mayBeNotified) {
			continue
		}
		pass.Report(analyzers.Finding{
			At: pass.At(&pos), Key: exec.ref, Nodes: exec.nodes,
			Message: exec.ref + " runs only when refreshed, and nothing refreshes it",
			Remedy:  "subscribe it to what it should follow, or use ~> in place of ->",
		})
	}
}

// mentions holds, for each reference that manifests spell out, the files that declare it and those that
// may notify it, whether or not a node gets there.
type mentions struct {
	declared, notified map[string][]string
	// computed has, by file and line, the references of titles that are not literal, as they are written.
	computed map[catalog.Pos]string
}

// mayNotify heeds only the manifests near a declaration if others declare the same title too.
func (m mentions) mayNotify(ref, declaredIn string) bool {
	stem := func(file string) string { return strings.TrimSuffix(file, ".pp") + "/" }
	return slices.ContainsFunc(m.notified[ref], func(file string) bool {
		return len(m.declared[ref]) <= 1 || strings.HasPrefix(declaredIn, stem(file)) || strings.HasPrefix(stem(file), stem(declaredIn))
	})
}

func mentionsIn(sources []*analyzers.Source) mentions {
	m := mentions{map[string][]string{}, map[string][]string{}, map[catalog.Pos]string{}}
	for _, source := range index.Parsed(sources) {
		m.visit(source, source.Body, true)
	}
	return m
}

// visit takes a reference to be notified unless it stands in a place that only orders.
func (m mentions) visit(source *analyzers.Source, n syntax.Node, mayNotify bool) {
	switch n := n.(type) {
	case *syntax.Relationship:
		m.visit(source, n.Left, n.Op == syntax.OpSubscribe)
		m.visit(source, n.Right, n.Op == syntax.OpNotify)
		if declaration, ok := n.Right.(*syntax.Resource); ok && n.Op == syntax.OpNotify && len(declaration.Bodies) > 0 {
			note(m.notified, source, literal(declaration.Type), declaration.Bodies[0].Title)
		}
		return
	case *syntax.Resource:
		for _, body := range n.Bodies {
			ref := note(m.declared, source, literal(n.Type), body.Title)
			if literal(body.Title) == "" {
				m.computed[catalog.Pos{File: source.Path, Line: source.Line(body.Title.Range().Start)}] = ref
			}
		}
	case *syntax.Assignment:
		if _, isTitle := n.Value.(*syntax.String); isTitle {
			note(m.notified, source, "Exec", n.Value)
		}
	case *syntax.Attribute:
		mayNotify = n.Name != "require" && n.Name != "before" && n.Name != "subscribe"
	case *syntax.Collector:
		if query, ok := n.Query.(*syntax.Binary); ok && mayNotify && query.Op == syntax.OpEqual && literal(query.Left) == "title" {
			note(m.notified, source, n.Type.Value, query.Right)
		}
	case *syntax.Access:
		if typeName, ok := n.X.(*syntax.TypeName); ok && mayNotify {
			for _, key := range n.Keys {
				note(m.notified, source, typeName.Value, key)
			}
		}
	}
	syntax.Children(n, func(child syntax.Node) { m.visit(source, child, mayNotify) })
}

// note adds a source to the files of a reference, which it returns. A title that is not literal counts as it is written, within one file.
func note(files map[string][]string, source *analyzers.Source, typeName string, title syntax.Expr) string {
	text, isLiteral := index.Literal(title)
	if !isLiteral {
		text = source.Path + " " + source.Source(title)
	}
	typeName, text, ok := catalog.SplitRef(typeName + "[" + text + "]")
	if !ok {
		return ""
	}
	ref := typeName + "[" + text + "]"
	files[ref] = slices.Compact(append(files[ref], source.Path))
	return ref
}

func literal(e syntax.Expr) string {
	text, _ := index.Literal(e)
	return text
}
