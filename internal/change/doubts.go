package change

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/rules"
)

// doubt is a Doubt without its nodes.
type doubt struct{ What, Why, Remedy string }

func doubtOf(cause *value.Cause) doubt { return doubt{cause.What, cause.Why, cause.Remedy} }

var (
	noClasses = doubt{
		"no classes", "the node gets none from the main manifests, so what it really runs is not known",
		"give the classifier with --enc, or the facts and certificate extensions that the node blocks use",
	}
	rejectedBefore = doubt{
		"broken before this change", "the agent refuses the catalog, or finds a cycle in it, on both sides",
		"puppet-impact lint names the fault",
	}
	standInBroken = doubt{
		"a stand-in node breaks", "its facts are made up, so a real node may or may not",
		"give the facts of real nodes with --facts or --puppetdb",
	}
)

func failedBefore(err *compiler.Error) doubt {
	return doubt{"broken before this change", describeError(err), "mend that, or supply the facts, data or modules that the server has"}
}

func pastLimit(err *compiler.Error) doubt {
	return doubt{"a limit of this tool", describeError(err), "compile the node with Puppet, which may well succeed"}
}

func describeError(err *compiler.Error) string {
	if err.Pos == nil {
		return err.Message
	}
	return err.Pos.String() + ": " + err.Message
}

// gapsOf returns the causes of the skipped code of which nothing is known.
func gapsOf(result *compiler.Result) (gaps []doubt) {
	for _, skip := range result.Skipped {
		if gap := doubtOf(skip.Cause); !skip.Closed && !slices.Contains(gaps, gap) {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

func hasClasses(c *catalog.Catalog) bool {
	return slices.ContainsFunc(c.Resources, func(r *catalog.Resource) bool {
		return r.Kind == catalog.Class && r.Title != "main" && r.Title != "Settings"
	})
}

// exposure is the part of a change that code which was skipped could read.
type exposure struct {
	// code says that something changes which any code may load.
	code bool
	// data are the edits to data files of the environment and global layers.
	data []*edit
}

func exposureOf(edits []*edit) (x exposure) {
	for _, e := range edits {
		switch {
		case !e.matters() || e.class.Purpose == rules.ToolSettings:
		case e.class.Purpose == rules.HieraData && e.inHierarchy && !e.opaque():
			x.data = append(x.data, e)
		default:
			x.code = true
		}
	}
	return x
}

func (x exposure) any() bool { return x.code || len(x.data) > 0 }

// reaches reports whether code that a node skipped could read the change. Any lookup consults all of
// a node's data files, so they are known unless it made none.
func (x exposure) reaches(s *summary, inputs *trace.Table) bool {
	return x.code || slices.ContainsFunc(x.data, func(e *edit) bool {
		id, ok := inputs.Find(trace.Input{Kind: trace.DataFile, Path: e.path})
		return !s.LooksUp || ok && s.reads.Has(id)
	})
}

// closedSkipDoubts covers the skipped code that is at hand: it does the same if it is the same, sees
// the same values, and no changed manifest can alter what it declares.
func closedSkipDoubts(before, after *compiler.Result, touches []touch) (doubts []doubt) {
	manifestChanged := slices.ContainsFunc(touches, func(t touch) bool { return t.kind == trace.Manifest })
	balance := map[value.Digest]int{}
	for side, result := range []*compiler.Result{before, after} {
		for _, skip := range result.Skipped {
			balance[skip.Origin] += 2*side - 1
		}
	}
	for _, skip := range slices.Concat(before.Skipped, after.Skipped) {
		if skip.Closed && (balance[skip.Origin] != 0 || skip.Declares && manifestChanged) {
			doubts = append(doubts, doubtOf(skip.Cause))
		}
	}
	return doubts
}

// skipsMore reports whether one compile skipped code for a cause that the other did not.
func skipsMore(one, other *compiler.Result) bool {
	return slices.ContainsFunc(one.Skipped, func(skip compiler.Skip) bool {
		return !slices.ContainsFunc(other.Skipped, func(o compiler.Skip) bool { return doubtOf(o.Cause) == doubtOf(skip.Cause) })
	})
}

// unknownsOf returns the causes of the values that a change cannot show.
func unknownsOf(change *diff.Change) (causes []*value.Cause) {
	for _, attribute := range change.Attributes {
		if attribute.Withheld != diff.Unknown {
			continue
		}
		if unknown := value.FirstUnknown(cmp.Or(change.New, change.Old).Get(attribute.Name)); unknown != nil {
			causes = append(causes, unknown.Cause)
		}
	}
	return causes
}

// assumptions names the unknown values on which the comparison rests, those of the most nodes first.
func assumptions(nodes []*outcome) (notes []string) {
	const shown = 5
	counts := map[string]int{}
	for _, node := range nodes {
		for _, what := range sortedSet(slices.Clone(node.Unknowns)) {
			counts[what]++
		}
	}
	if len(counts) == 0 {
		return nil
	}
	items := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	for i, what := range items {
		items[i] = what + " (" + humanize.Count(counts[what], "node") + ")"
	}
	return []string{"not known here, and taken to be the same on both sides unless their inputs differ: " + humanize.List(items, shown)}
}

// rankDoubts puts first what costs the most nodes.
func rankDoubts(nodes []*outcome) (ranked []rules.Doubt) {
	names := map[doubt][]string{}
	for _, node := range nodes {
		for _, d := range slices.Concat(node.doubts, node.blanks) {
			names[d] = append(names[d], node.name)
		}
	}
	for d, nodes := range names {
		ranked = append(ranked, rules.Doubt{d.What, d.Why, d.Remedy, slices.Compact(nodes)})
	}
	slices.SortFunc(ranked, func(a, b rules.Doubt) int {
		return cmp.Or(len(b.Nodes)-len(a.Nodes), strings.Compare(a.What, b.What), strings.Compare(a.Why, b.Why), strings.Compare(a.Remedy, b.Remedy))
	})
	return ranked
}

// typeDoubts covers the edited resource types that cannot be run here, as Puppet may not load them either.
func (c *checker) typeDoubts(touches []touch) (doubts []doubt) {
	for _, t := range touches {
		_, file, isType := strings.Cut(t.edit.path, "/lib/puppet/type/")
		if !isType || t.kind != trace.Ruby {
			continue
		}
		if native := c.head.Compiler.NativeType(strings.TrimSuffix(file, ".rb")); native != nil && native.Open {
			doubts = append(doubts, doubt{"type " + native.Name, "its edited file cannot be run to its end here", "load it with Puppet, or add --puppet-ruby"})
		}
	}
	return doubts
}
