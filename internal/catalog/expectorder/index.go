package expectorder

import (
	"slices"
	"strings"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/graph"
)

// tieRefreshedIndexes finds repositories by their shape, whatever they are named. A package that is ordered right after a
// file needs what that file sets up. If the file refreshes an exec, such as the update of an index, it needs that too.
func (f *finder) tieRefreshedIndexes() {
	for _, pkg := range f.packages {
		if slices.ContainsFunc(f.ties, func(tie Tie) bool { return tie.Kind == RepoPackage && tie.Then == pkg.vertex }) {
			continue
		}
		for _, file := range f.filesRequiredBy(pkg.vertex) {
			for _, update := range f.indexUpdatesOf(file) {
				if !f.g.Precedes(pkg.vertex, update) {
					f.ties = append(f.ties, Tie{Kind: RepoPackage, First: update, Then: pkg.vertex, Repo: file})
				}
			}
		}
	}
}

// filesRequiredBy returns the files that a written relationship puts right before a package, by themselves or in a class
// or define that holds little else.
func (f *finder) filesRequiredBy(pkg graph.Vertex) (files []graph.Vertex) {
	const smallContainer = 3
	for _, edge := range f.g.In(pkg) {
		switch {
		case edge.Why != graph.Written:
		case f.g.IsNative(edge.From):
			files = append(files, edge.From)
		case len(f.g.In(edge.From)) <= smallContainer:
			for _, held := range f.g.In(edge.From) {
				files = append(files, held.From)
			}
		}
	}
	// apt reads its pins for each installation, with no update of the index.
	return slices.DeleteFunc(files, func(v graph.Vertex) bool {
		return f.g.Resource(v).Type != "File" || strings.HasPrefix(Path(f.g.Resource(v)), "/etc/apt/preferences")
	})
}

// indexUpdatesOf returns the execs that run only when a file refreshes them, directly or through their containers. It leaves
// out those that tell a running program of the file, which a package has no need to wait for.
func (f *finder) indexUpdatesOf(file graph.Vertex) (updates []graph.Vertex) {
	f.g.Walk(file, graph.Later, func(edge graph.Edge, far graph.Vertex) graph.Next {
		// An edge to the end of a container leaves the file's own class, all of which then notifies.
		if !edge.Refresh || far != f.g.Start(far) {
			return graph.Ignore
		}
		if !f.g.IsNative(far) {
			return graph.Follow
		}
		if r := f.g.Resource(far); r.Type == "Exec" && catalog.IsTrue(r.Get("refreshonly")) && !signalsProgram(r) {
			updates = append(updates, far)
		}
		return graph.Halt
	})
	return updates
}

func signalsProgram(exec *catalog.Resource) bool {
	command := exec.Title + " " + exec.Text("command")
	return slices.ContainsFunc([]string{"reload", "restart", "systemctl", "kill", "sysctl"}, func(word string) bool { return strings.Contains(command, word) })
}
