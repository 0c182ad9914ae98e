package change

import (
	"context"
	"slices"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/catalog/fileserver"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/rules"
)

// side is a revision at work.
type side struct {
	*project.Side
	files    *fileserver.Server
	repo     *analyzers.Repo
	analysis *analyzers.Run
}

func newSide(s *project.Side) *side { return &side{Side: s, files: fileserver.New(s.Environment)} }

func (s *side) revision() rules.Revision {
	return rules.Revision{Name: s.Name, Commit: s.Commit, Branch: s.Branch}
}

// build is one compile of one node. It belongs to one goroutine.
type build struct {
	*compiler.Result
	node  *inventory.Node
	agent diff.Side
}

// build compiles a node, and adds the files that its agent would fetch to the trace.
func (s *side) build(ctx context.Context, node *inventory.Node, exports fleet.Exports) *build {
	b := &build{Result: s.Compiler.WithExports(exports.From).Compile(ctx, node), node: node}
	if b.Catalog != nil {
		s.files.Record(b.Reads, b.Catalog)
		s.recordProviders(b.Reads, b.Catalog)
		b.agent = diff.Side{Catalog: b.Catalog, Types: s.Compiler.NativeType, Files: s.files}
	}
	return b
}

// recordProviders adds to a trace where the agent finds the providers that resources name.
func (s *side) recordProviders(reads *trace.Set, c *catalog.Catalog) {
	for _, r := range c.Resources {
		if r.Kind == catalog.Native && r.Param("provider") != nil {
			restype.ValidateProvider(reads, r, s.Compiler.NativeType(r.Type))
		}
	}
}

// rejected reports whether the agent would apply nothing of a catalog that compiled.
func (b *build) rejected() bool {
	return b.Catalog != nil && (len(b.agent.Graph().Refusals()) > 0 || len(b.agent.Graph().Cycles()) > 0)
}

// summary is all that must be known of a node that the change does not reach.
type summary struct {
	Labels  map[string]string
	StandIn bool
	// Gaps are the causes of the code that was skipped, of which nothing is known.
	Gaps      []doubt
	Classless bool
	// Unknowns name the values that could not be worked out.
	Unknowns []string
	// AbsentData are the sources of data that were taken to override nothing.
	AbsentData []doubt
	// UnknownSources are the causes for which the agent may fetch any served file.
	UnknownSources []doubt
	// CopiesModes says that the agent gives some file the mode of its source.
	CopiesModes bool
	// LooksUp says that the node consulted Hiera, so its trace names all its data files.
	LooksUp bool
	// Deferred names the functions that the agent calls.
	Deferred []string
	// Exports and Collects name types.
	Exports, Collects []string

	reads *trace.Set
	err   *compiler.Error
}

func summarize(b *build, inputs *trace.Table) summary {
	s := summary{
		Labels: labelsOf(b.node), StandIn: b.node.StandIn, Gaps: gapsOf(b.Result),
		AbsentData: absentDataOf(b.Result), Collects: b.Collects, reads: b.Reads, err: b.Err,
	}
	for _, cause := range b.Unknowns {
		s.Unknowns = append(s.Unknowns, cause.What)
	}
	all := inputs.Inputs()
	s.LooksUp = slices.ContainsFunc(b.Reads.IDs(), func(id trace.ID) bool { return all[id].Kind == trace.DataFile })
	if b.Catalog == nil {
		return s
	}
	s.Classless = !hasClasses(b.Catalog) && len(s.Gaps) == 0
	s.Deferred = deferredCalls(b.Catalog)
	if len(b.Unknowns)+len(b.Skipped) > 0 {
		for _, cause := range fileserver.UnknownSources(b.Catalog) {
			s.UnknownSources = append(s.UnknownSources, doubt{cause.What, cause.Why + ", and it decides which file is served", cause.Remedy})
		}
	}
	s.CopiesModes = slices.ContainsFunc(b.Catalog.Resources, copiesMode)
	for _, r := range b.Catalog.Exports {
		s.Exports = append(s.Exports, r.Type)
	}
	s.Exports = sortedSet(s.Exports)
	return s
}

func copiesMode(r *catalog.Resource) bool {
	return r.Type == "File" && r.Param("source_permissions") != nil && r.Text("source_permissions") != "ignore"
}
