package change

import (
	"slices"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/fileserver"
	"puppet-impact/internal/change/build"
	"puppet-impact/internal/compile/compiler"
)

// summary is what must be known of one compile when its catalog is gone. The exported fields are kept
// between runs, so they hold no value from a catalog.
type summary struct {
	Labels map[string]string
	// SkippedCode is the code that did not run, and that no trace covers.
	SkippedCode []skippedCode
	// AbsentData are the sources of data that are not available, and that could have answered a lookup.
	AbsentData []Uncertainty
	// UnknownSources are the causes for which the agent may fetch any served file.
	UnknownSources []Uncertainty
	// UnknownValues name the values that could not be worked out.
	UnknownValues []string
	// SetVariables and UnsetVariables are those of the Hiera hierarchy that the node has, and has not.
	SetVariables, UnsetVariables []string
	// Stubbed names the functions that a stub answered for.
	Stubbed []string
	// Queries say which resources the node asked PuppetDB about.
	Queries []queryScope
	// Classless says that the node gets no class, so that it must be classified elsewhere.
	Classless bool
	// CopiesModes says that the agent gives some file the mode of its source.
	CopiesModes bool
	// LooksUp says that the node consulted Hiera, so its trace names all its data files.
	LooksUp bool
	// Deferred names the functions that the agent calls.
	Deferred []string
	// Exports and Collects name types.
	Exports, Collects []string

	reads *trace.Set
	// problem is why the node gets nothing applied. The agent's part is only found out in a comparison.
	problem *build.Problem
	// pastLimit says that the problem is one of this tool's limits, which Puppet does not have.
	pastLimit bool
}

// summarize takes a nil skipReader where it does not matter what skipped code can reach.
func summarize(b *build.Build, inputs *trace.Table, skips *skipReader) summary {
	s := summary{Labels: labelsOf(b.Node), Collects: b.Collects, Queries: scopesOf(b.Queries), reads: b.Reads}
	s.Stubbed = b.Stubbed
	s.SkippedCode = skips.read(b.Skipped)
	for _, cause := range b.AbsentData {
		s.AbsentData = append(s.AbsentData, uncertaintyOf(cause))
	}
	for _, cause := range b.Unknowns {
		s.UnknownValues = append(s.UnknownValues, cause.What)
	}
	for _, variable := range b.HierarchyVariables {
		if variable.Set {
			s.SetVariables = append(s.SetVariables, variable.Name)
		} else {
			s.UnsetVariables = append(s.UnsetVariables, variable.Name)
		}
	}
	all := inputs.Inputs()
	s.LooksUp = slices.ContainsFunc(b.Reads.IDs(), func(id trace.ID) bool { return all[id].Kind == trace.DataFile })
	if b.Catalog == nil {
		s.problem = b.Problem()
		s.pastLimit = b.Err.Code == compiler.Limit
		return s
	}

	s.Classless = !hasClasses(b.Catalog) && len(s.SkippedCode) == 0
	s.Deferred = deferredCalls(b.Catalog)
	s.CopiesModes = slices.ContainsFunc(b.Catalog.Resources, copiesMode)
	if len(b.Unknowns)+len(b.Skipped) > 0 {
		for _, cause := range fileserver.UnknownSources(b.Catalog) {
			s.UnknownSources = append(s.UnknownSources, uncertaintyOf(cause).and("it decides which file is served"))
		}
	}
	for _, r := range b.Catalog.Exports {
		s.Exports = append(s.Exports, r.Type)
	}
	s.Exports = sortedSet(s.Exports)
	return s
}

// consults reports whether the node's Hiera hierarchy has a data file.
func (s *summary) consults(inputs *trace.Table, name string) bool {
	id, known := inputs.Find(trace.Input{Kind: trace.DataFile, Path: name})
	return known && s.reads.Has(id)
}

func hasClasses(c *catalog.Catalog) bool {
	return slices.ContainsFunc(c.Resources, func(r *catalog.Resource) bool {
		return r.Kind == catalog.Class && r.Title != "main" && r.Title != "Settings"
	})
}

func copiesMode(r *catalog.Resource) bool {
	return r.Type == "File" && r.Param("source_permissions") != nil && r.Text("source_permissions") != "ignore"
}
