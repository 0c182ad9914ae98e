package change

import (
	"path"
	"slices"

	"puppet-impact/internal/project/index"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/change/edits"
	"puppet-impact/rules"
)

// reach says which edits a node's unseen code could read: the code that was skipped, that comes after the
// point where the node fails, or that absent data could switch on. No trace covers that code.
// A reach serves one goroutine.
type reach struct {
	inputs *trace.Table
	// everything says that the revisions differ in more than files.
	everything bool
	// code are the edits that any code may load, and data those to the data files of the site's hierarchy.
	code, data []*edits.Edit
	// filesOf returns the data files that the Hiera levels with a variable can name, at either revision.
	filesOf func(variable string) []string
	// indexes are those of the two revisions, and readBy keeps the results of editsReadBy.
	indexes []*index.Index
	readBy  map[string][]*edits.Edit
}

func (c *checker) newReach() *reach {
	r := &reach{inputs: c.inputs(), everything: c.untraced}
	r.indexes = []*index.Index{c.linter.base.Index, c.linter.head.Index}
	r.readBy = map[string][]*edits.Edit{}
	filesOf := map[string][]string{}
	r.filesOf = func(variable string) []string {
		if _, listed := filesOf[variable]; !listed {
			filesOf[variable] = slices.Concat(c.base.Compiler.Data().FilesOfVariable(variable), c.head.Compiler.Data().FilesOfVariable(variable))
		}
		return filesOf[variable]
	}
	for _, e := range c.edits.All {
		switch {
		case !e.Readable(), c.Fleet.DescribedBy != nil && c.Fleet.DescribedBy(e.Path):
		case isSiteData(e):
			r.data = append(r.data, e)
		default:
			r.code = append(r.code, e)
		}
	}
	return r
}

func isSiteData(e *edits.Edit) bool {
	return e.Class.Purpose == rules.HieraData && e.InHierarchy && !e.Opaque()
}

// unseenCodeOf reports whether the change can reach a node's unseen code: through a value that the seen
// code hands it, or by its reading an edit itself.
func (r *reach) unseenCodeOf(n *nodeResult) bool {
	return r.everything || len(r.code) > 0 || slices.ContainsFunc(n.effect().affected, feedsCode) ||
		slices.ContainsFunc(r.data, func(e *edits.Edit) bool { return r.mayConsult(n, e) })
}

// feedsCode reports whether a read can give code another value. A .gitignore is only read to tell which
// missing data files the server may have.
func feedsCode(read edits.AffectedRead) bool { return path.Base(read.Edit.Path) != ".gitignore" }

// mayConsult reports whether a data file may be in a node's hierarchy. Any lookup consults all of a node's
// data files, apart from those that a variable names which unseen code may yet set. If the node made no
// lookup, only a file that is named after another node is ruled out.
func (r *reach) mayConsult(n *nodeResult, e *edits.Edit) bool {
	if n.base.consults(r.inputs, e.Path) || n.latest().consults(r.inputs, e.Path) {
		return true
	}
	namesFile := func(variable string) bool { return slices.Contains(r.filesOf(variable), e.Path) }
	if n.base.LooksUp && !slices.ContainsFunc(n.base.UnsetVariables, namesFile) {
		return false
	}
	return e.Class.Level != rules.LevelLimited || isNamedAfter(n.name, e.Path)
}

// concerns reports whether one edit can reach a node, seen or unseen.
func (r *reach) concerns(n *nodeResult, e *edits.Edit) bool {
	reads := func(read edits.AffectedRead) bool { return read.Edit == e }
	return r.everything || !isSiteData(e) || r.mayConsult(n, e) || slices.ContainsFunc(n.effect().affected, reads)
}

// editsOf returns the edits of code that have one of the purposes.
func (r *reach) editsOf(purposes ...rules.Purpose) []*edits.Edit {
	return index.Filter(r.code, func(e *edits.Edit) bool { return slices.Contains(purposes, e.Class.Purpose) })
}
