package hiera

import (
	"slices"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/datafile"
)

// reference is one interpolation of a key, in the value of an entry.
type reference struct {
	from index.Entry
	at   analyzers.Range
	name string
}

// checkReferences reports the keys that no file has, and those that a node finds in none of its own files.
func checkReferences(pass *analyzers.Pass, references map[trace.Input][]reference) {
	for _, list := range references {
		for _, r := range list {
			checkReference(pass, r, nil)
		}
	}
	pass.EachNode(func(node *analyzers.Node) {
		if node.StandIn || node.Err != nil {
			return
		}
		for _, input := range analyzers.ReadAmong(pass.Repo, node, references) {
			for _, r := range references[input] {
				checkReference(pass, r, node)
			}
		}
	})
}

// checkReference heeds all files if node is nil.
func checkReference(pass *analyzers.Pass, r reference, node *analyzers.Node) {
	root, segments, err := hierasim.SplitKey(r.name)
	holds := func(h index.Entry) bool {
		return mayHold(h.Value, segments) && (node == nil || pass.DidRead(node, inputOf(h)))
	}
	if err != nil || len(segments) > 0 && len(pass.Holders(r.name)) > 0 || slices.ContainsFunc(pass.Holders(root), holds) ||
		!seesAllOf(pass.Repo, root) || pass.IsPublished(r.from.File.Path) {
		return
	}
	where := "no data file has"
	if node != nil {
		where = "some nodes that read it have in no file"
		if !pass.DidRead(node, trace.Input{Kind: trace.Key, Name: root}) {
			return
		}
	}
	finding := analyzers.Finding{
		At: r.at, Key: r.from.Name + " " + root, Group: root, Node: node, Remedy: "add the key, or correct its name",
		Message: r.from.Name + " interpolates the key " + r.name + ", which " + where + ", so it gets the empty string",
	}
	if parameterOf(pass.Repo, root) != nil && len(segments) == 0 {
		finding.Remedy = "set the key in the data: the default of a class parameter is not in Hiera"
	}
	pass.Report(finding)
}

// seesAllOf reports whether every source that could have a top-level key can be read here.
func seesAllOf(repo *analyzers.Repo, key string) bool {
	return repo.KnowsHierarchy() && !repo.MayHaveUnseen(key) && !repo.IsSetOutsideHierarchy(key) &&
		(moduleOf(key) == "" || !repo.Env.Lacks(trace.Untracked, moduleOf(key))) &&
		!slices.ContainsFunc(repo.AllData(), func(f *index.DataFile) bool { return f.Root() == nil })
}

// mayHold reports whether digging into a value could find something.
func mayHold(n *datafile.Node, segments []value.Value) bool {
	if len(segments) == 0 || n.Style != datafile.Mapping {
		return true
	}
	return slices.ContainsFunc(n.Pairs, func(p datafile.Pair) bool {
		return isComputed(p.Key) || p.Key.Text == value.Display(segments[0]) && mayHold(p.Value, segments[1:])
	})
}
