package change

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/change/edits"
	"puppet-impact/rules"
)

// Uncertainty is one reason for which a node may change in a way that its catalogs here do not show.
// Only this file gives a node any.
type Uncertainty struct {
	What, Why, Remedy string
}

func uncertaintyOf(cause *value.Cause) Uncertainty {
	return Uncertainty{What: cause.What, Why: cause.Why, Remedy: cause.Remedy}
}

// and adds a clause to the reason.
func (u Uncertainty) and(clause string) Uncertainty {
	u.Why += ", and " + clause
	return u
}

// uncertainNodes holds the uncertainties of the nodes that have any.
type uncertainNodes map[*nodeResult][]Uncertainty

// findUncertain decides which nodes are uncertain, and why.
func (c *checker) findUncertain(nodes []*nodeResult, unexercised []unexercisedEdit) uncertainNodes {
	reach := c.newReach()
	stubbedEdits := c.stubbedKeyEdits()
	servesEdit := len(reach.editsOf(rules.ServedFile)) > 0
	looseFiles := reach.editsOf(rules.Unknown, rules.ModuleOther, rules.UnplacedData)
	unknownVariables := c.unknownVariables(nodes, reach)
	uncertain := uncertainNodes{}
	for _, n := range nodes {
		found := comparedUncertainties(n)
		if !n.effect().byPuppet {
			if reach.unseenCodeOf(n) {
				found = append(found, unseenCode(n, &n.base, reach)...)
				found = append(found, unseenCode(n, n.latest(), reach)...)
				found = append(found, unknownVariables(n)...)
			}
			if servesEdit {
				found = slices.Concat(found, n.base.UnknownSources, n.latest().UnknownSources)
			}
			found = slices.Concat(found, stubbedReaders(n, looseFiles), c.stubbedKeys(n, stubbedEdits), c.missingVersions(n), c.unrunnableTypes(n))
		}
		if reach.unseenCodeOf(n) {
			found = append(found, brokenOrClassless(n)...)
		}
		if len(found) > 0 {
			uncertain[n] = found
		}
	}
	for n, found := range throughOtherNodes(nodes, uncertain, c.altersOutsideExports(nodes, unexercised)) {
		uncertain[n] = append(uncertain[n], found...)
	}
	return uncertain
}

// uncertainCatalogs is findUncertain for two sets of catalogs. lacking names, for each node, a side that has
// no catalog of it.
func uncertainCatalogs(nodes []*nodeResult, lacking []*rules.Revision) uncertainNodes {
	uncertain := uncertainNodes{}
	for i, n := range nodes {
		found := slices.Concat(comparedUncertainties(n), brokenOrClassless(n))
		if lacking[i] != nil {
			found = append(found, Uncertainty{
				What: "no catalog", Why: "there is none for the node in " + lacking[i].Name,
				Remedy: "supply it, or leave the node out of both sides",
			})
		}
		if len(found) > 0 {
			uncertain[n] = found
		}
	}
	return uncertain
}

// comparedUncertainties returns what the comparison of a node's two builds could not settle.
func comparedUncertainties(n *nodeResult) []Uncertainty {
	found := slices.Clone(n.effect().unmatched)
	if n.exports.unstable {
		found = append(found, Uncertainty{
			What: "exported resources", Why: "what the node exports keeps changing with what it collects",
			Remedy: "break the loop between the exporting and the collecting code",
		})
	}
	return found
}

// unseenCode returns the reasons for which the server may run code that a compile here did not.
func unseenCode(n *nodeResult, s *summary, reach *reach) (found []Uncertainty) {
	for _, code := range s.SkippedCode {
		if reach.reachesSkipped(n, code) {
			found = append(found, code.Uncertainty)
		}
	}
	for _, source := range s.AbsentData {
		found = append(found, source.and("it may hold values under which a change does more"))
	}
	return found
}

// unknownVariables returns a function that covers the variables of the hierarchy that no node has, and that
// would select some file. The server may well fill such a variable in, and read that Hiera level.
func (c *checker) unknownVariables(nodes []*nodeResult, reach *reach) func(*nodeResult) []Uncertainty {
	known := map[string]bool{}
	for _, name := range c.Workspace.Settings.UnsetVariables {
		known[name] = true
	}
	for _, n := range nodes {
		for _, name := range slices.Concat(n.base.SetVariables, n.effect().head.SetVariables) {
			known[name] = true
		}
	}
	return func(n *nodeResult) (found []Uncertainty) {
		for _, name := range sortedSet(slices.Concat(n.base.UnsetVariables, n.effect().head.UnsetVariables)) {
			if !known[name] && len(reach.filesOf(name)) > 0 {
				found = append(found, unsetVariable(name))
			}
		}
		return found
	}
}

func unsetVariable(name string) Uncertainty {
	return Uncertainty{
		What: "variable " + name, Why: "the hierarchy picks data files by it, and no node has it here",
		Remedy: "supply it with the facts or the ENC, or list it under unset_variables in the settings",
	}
}

var noClasses = Uncertainty{
	What: "no classes", Why: "the node gets none from the main manifests, so what it really runs is not known",
	Remedy: "give the classifier with --enc, or the facts and certificate extensions that the node blocks use",
}

// brokenOrClassless covers a node of which there is no working catalog to compare.
func brokenOrClassless(n *nodeResult) []Uncertainty {
	head := n.latest()
	switch {
	case head.pastLimit:
		return []Uncertainty{pastLimit(head.problem)}
	case n.base.pastLimit:
		return []Uncertainty{pastLimit(n.base.problem)}
	case n.alreadyBroken():
		return []Uncertainty{brokenBefore(head.problem)}
	case n.base.Classless && head.Classless:
		return []Uncertainty{noClasses}
	}
	return nil
}

func brokenBefore(problem *build.Problem) Uncertainty {
	return Uncertainty{
		What: "broken before this change", Why: problem.String(),
		Remedy: "fix that, or supply the facts, data or modules that the server has",
	}
}

func pastLimit(problem *build.Problem) Uncertainty {
	return Uncertainty{What: "a limit of this tool", Why: problem.String(), Remedy: "compile the node with Puppet, which may well succeed"}
}

func stubbed(what, why string) Uncertainty {
	return Uncertainty{
		What: what, Why: why + ", and the settings answer for it with a stub",
		Remedy: "try the change without that stub, or let a Puppet Server compile",
	}
}

// stubbedReaders covers the functions that have a stub, and that might really find and read one of the edited files.
// A file that their arguments name is covered by the stub's assumption.
func stubbedReaders(n *nodeResult, edited []*edits.Edit) (found []Uncertainty) {
	for _, name := range n.latest().Stubbed {
		if slices.ContainsFunc(edited, func(e *edits.Edit) bool { return mayFind(name, e) }) {
			found = append(found, stubbed("function "+name, "it may read an edited file"))
		}
	}
	return found
}

// mayFind reports whether a function may read an edited file without being told of it. One that asks PuppetDB or DNS
// reads none, and the functions of one module do not know the files of another that the Puppetfile installs.
func mayFind(function string, e *edits.Edit) bool {
	if function == "puppetdb_query" || strings.HasPrefix(function, "dns") {
		return false
	}
	module, _, hasModule := strings.Cut(function, "::")
	return e.Pin == nil || !hasModule || strings.Contains("/"+e.Path, "/"+module+"/")
}

// keyEdit is one key in one data file.
type keyEdit struct{ file, key string }

// stubbedKeyEdits returns the edited keys that no node reads here, because a stub wins over all data.
func (c *checker) stubbedKeyEdits() (found []keyEdit) {
	stubs := c.head.CompilerOptions.Hiera.Stubs
	for _, e := range c.edits.All {
		if len(stubs) == 0 || !e.HoldsData() {
			continue
		}
		for _, key := range e.Keys().Keys {
			if stubs[key.Key] != nil {
				found = append(found, keyEdit{e.Path, key.Key})
			}
		}
	}
	return found
}

func (c *checker) stubbedKeys(n *nodeResult, edited []keyEdit) (found []Uncertainty) {
	for _, e := range edited {
		if n.latest().consults(c.inputs(), e.file) {
			found = append(found, stubbed("key "+e.key, "it is edited"))
		}
	}
	return found
}

// missingVersions covers the modules and submodules that a node reads from, and of which one version is
// not available.
func (c *checker) missingVersions(n *nodeResult) (found []Uncertainty) {
	for _, module := range c.Workspace.Unresolved {
		if module.Module == "" || c.usesModule(&n.base, module.Module) || c.usesModule(n.latest(), module.Module) {
			found = append(found, Uncertainty{What: module.File, Why: module.Why, Remedy: module.Remedy})
		}
	}
	for _, read := range n.effect().affected {
		if read.Edit.Change.Submodule {
			found = append(found, Uncertainty{
				What: "submodule " + read.Edit.Path, Why: "one of its two commits is not available",
				Remedy: "run `git submodule update --init`, and fetch both commits there",
			})
		}
	}
	return found
}

// usesModule reports whether a compile loaded a file of a module. Every node looks for plugins in every
// module, so only what it found counts.
func (c *checker) usesModule(s *summary, name string) bool {
	inputs := c.inputs().Inputs()
	for _, side := range []*build.Revision{c.base, c.head} {
		module := side.Environment.Module(trace.Untracked, name)
		if module == nil {
			continue
		}
		dir, _ := side.Environment.Tree.Resolve(trace.Untracked, module.Path)
		for _, id := range s.reads.IDs() {
			input := inputs[id]
			_, inside := files.Below(input.Path, dir)
			if inside && input.Path != "" && input.Kind > trace.Listing && edits.Exists(side.Environment.Tree, input.Path) {
				return true
			}
		}
	}
	return false
}

// unrunnableTypes covers the edited resource types that cannot be run here, as Puppet may not load them either.
func (c *checker) unrunnableTypes(n *nodeResult) (found []Uncertainty) {
	for _, read := range n.effect().affected {
		_, file, isType := strings.Cut(read.Edit.Path, "/lib/puppet/type/")
		if !isType || read.Kind != trace.Ruby || n.effect().brokenAfter {
			continue
		}
		if native := c.head.Compiler.NativeType(strings.TrimSuffix(file, ".rb")); native != nil && native.Open {
			found = append(found, Uncertainty{
				What: "type " + native.Name, Why: "its edited file cannot be run to its end here",
				Remedy: "load it with Puppet, or add --puppet-ruby",
			})
		}
	}
	return found
}

// throughOtherNodes covers what a node learns of others through PuppetDB. An answer to a query is about the
// old catalogs, and an uncertain or repaired node may come to export, or to hold, anything.
func throughOtherNodes(nodes []*nodeResult, uncertain uncertainNodes, outsidersMayExport bool) uncertainNodes {
	stored := map[diff.Name]bool{}
	var opaque []*nodeResult
	for _, n := range nodes {
		for _, name := range n.effect().stored {
			stored[name] = true
		}
		if uncertain[n] != nil || n.exports.formerUnknown {
			opaque = append(opaque, n)
		}
	}
	anyRepaired := slices.ContainsFunc(nodes, (*nodeResult).repaired)
	changedNames := slices.Collect(maps.Keys(stored))
	altered := map[queryScope]bool{}
	isAltered := func(scope queryScope) bool {
		if _, decided := altered[scope]; !decided {
			altered[scope] = len(opaque) > 0 || anyRepaired || slices.ContainsFunc(changedNames, scope.sees)
		}
		return altered[scope]
	}

	found := uncertainNodes{}
	for _, n := range nodes {
		if slices.ContainsFunc(n.latest().Queries, isAltered) {
			found[n] = append(found[n], Uncertainty{
				What: "puppetdb_query", Why: "it asks about catalogs that this change may alter, and PuppetDB holds the old ones",
				Remedy: "read what the query feeds, or try the change on the nodes that it asks about first",
			})
		}
		if outsidersMayExport && len(n.collects()) > 0 {
			found[n] = append(found[n], Uncertainty{
				What: "exported resources", Why: "the node collects them, and nodes that are not given may export something else",
				Remedy: "give the facts of all nodes, and say so with --whole-fleet",
			})
		}
		// A node that is uncertain in itself gains nothing from one more reason.
		if len(opaque) > 0 && len(n.collects()) > 0 && uncertain[n] == nil && (len(opaque) > 1 || opaque[0] != n) {
			found[n] = append(found[n], Uncertainty{
				What: "exported resources", Why: "the node collects them, and what some others export is not known on both sides",
				Remedy: "settle what makes those nodes uncertain, or give PuppetDB's exports with --puppetdb",
			})
		}
	}
	return found
}

// rankDoubts lists each uncertainty with its nodes and probes, first what costs the most nodes.
func rankDoubts(results []*nodeResult, uncertain uncertainNodes) (ranked []rules.Doubt) {
	reached := map[Uncertainty][]*nodeResult{}
	for _, n := range results {
		for _, u := range slices.Concat(uncertain[n], n.effect().unknownValues) {
			reached[u] = append(reached[u], n)
		}
	}
	for u, results := range reached {
		doubt := rules.Doubt{What: u.What, Why: u.Why, Remedy: u.Remedy}
		doubt.Nodes, doubt.Probes = namesOf(results)
		ranked = append(ranked, doubt)
	}
	slices.SortFunc(ranked, func(a, b rules.Doubt) int {
		return cmp.Or(len(b.Nodes)-len(a.Nodes), len(b.Probes)-len(a.Probes),
			strings.Compare(a.What, b.What), strings.Compare(a.Why, b.Why), strings.Compare(a.Remedy, b.Remedy))
	})
	return ranked
}

// unknownValueNotes names the unknown values on which the comparison rests, those of the most nodes first.
func unknownValueNotes(nodes []*nodeResult) []string {
	const shown = 5
	counts := map[string]int{}
	for _, n := range nodes {
		if n.comparison == nil {
			continue
		}
		for _, what := range sortedSet(slices.Clone(n.base.UnknownValues)) {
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
	return []string{"not known here, and the same on both sides unless their inputs differ: " + humanize.List(items, shown)}
}
