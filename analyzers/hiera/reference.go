package hiera

import (
	"slices"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/rules"
)

// reference is one interpolation of a key, in the value of an entry.
type reference struct {
	from entry
	at   analyzers.Range
	name string
}

// checkReferences reports the keys that no file has, and those that a node finds in none of its own files.
func (c *corpus) checkReferences(pass *analyzers.Pass, references map[trace.Input][]reference) {
	for _, list := range references {
		for _, r := range list {
			c.checkReference(pass, r, nil)
		}
	}
	pass.EachNode(func(node *analyzers.Node) {
		if node.StandIn || node.Err != nil {
			return
		}
		for _, input := range readAmong(c, node, references) {
			for _, r := range references[input] {
				c.checkReference(pass, r, node)
			}
		}
	})
}

// checkReference heeds all files if node is nil.
func (c *corpus) checkReference(pass *analyzers.Pass, r reference, node *analyzers.Node) {
	root, segments, err := hierasim.SplitKey(r.name)
	holds := func(h entry) bool { return mayHold(h.Value, segments) && (node == nil || c.didRead(node, h.input())) }
	if err != nil || len(segments) > 0 && len(c.site()[r.name]) > 0 || slices.ContainsFunc(c.holders(root), holds) ||
		!c.seesAllOf(root) || c.IsPublished(r.from.file.path) {
		return
	}
	where := "no data file has"
	if node != nil {
		where = "some nodes that read it have in no file"
		if !c.didRead(node, trace.Input{Kind: trace.Key, Name: root}) {
			return
		}
	}
	finding := analyzers.Finding{
		At: r.at, Key: r.from.key + " " + root, Node: node, Remedy: "add the key, or correct its name",
		Message: r.from.key + " interpolates the key " + r.name + ", which " + where + ", so it gets the empty string",
	}
	if c.parameter(root) != nil && len(segments) == 0 {
		finding.Remedy = "set the key in the data: the default of a class parameter is not in Hiera"
	}
	pass.Report(finding)
}

// seesAllOf reports whether every source that could have a top-level key can be read here.
func (c *corpus) seesAllOf(key string) bool {
	return c.knowsSite() && !c.data.MayHaveUnseen(key) && (moduleOf(key) == "" || !c.Env.Lacks(trace.Untracked, moduleOf(key))) &&
		!slices.ContainsFunc(c.all(), func(f *dataFile) bool { return f.root == nil })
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
