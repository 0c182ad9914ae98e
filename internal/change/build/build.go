// Package build is the one way in which any command compiles a node: with the facts as its revision sees
// them, with what other nodes export, and with the files that its agent would fetch added to the trace.
package build

import (
	"context"
	"maps"

	"puppet-impact/internal/base/value"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/diff"
	"puppet-impact/internal/catalog/fileserver"
	"puppet-impact/internal/catalog/graph"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/source/fleet"
)

// Revision compiles nodes at one revision. It is safe for concurrent use.
type Revision struct {
	*project.Side
	// Files answers for the revision's file server.
	Files *fileserver.Server
}

// At returns a side, ready to compile nodes.
func At(side *project.Side) *Revision {
	return &Revision{Side: side, Files: fileserver.New(side.Environment)}
}

// Apart is At with a compiler of its own, which records no coverage.
func Apart(side *project.Side) *Revision {
	own := *side
	own.CompilerOptions.Coverage = nil
	own.Compiler = compiler.New(own.Environment, own.CompilerOptions)
	return At(&own)
}

// WithStubs returns the revision with further functions stubbed. The stubs of the settings win over them.
func (r *Revision) WithStubs(functions map[string]value.Value) *Revision {
	if len(functions) == 0 {
		return r
	}
	own := *r.Side
	own.CompilerOptions.Functions = maps.Clone(functions)
	maps.Copy(own.CompilerOptions.Functions, r.CompilerOptions.Functions)
	own.Compiler = compiler.New(own.Environment, own.CompilerOptions)
	return &Revision{Side: &own, Files: r.Files}
}

// Build is one compile of one node. It belongs to one goroutine.
type Build struct {
	*compiler.Result
	// Node is as the revision sees it.
	Node *inventory.Node
	// Agent is the catalog with what is needed to tell what an agent does with it.
	Agent diff.Side
}

// Compile compiles a node. With nil exports its exported collectors do nothing, as on a server without PuppetDB.
func (r *Revision) Compile(ctx context.Context, node *inventory.Node, exports fleet.Exports) *Build {
	node = r.Node(node)
	tools := r.tools()
	native := tools.compiler
	if exports != nil {
		native = native.WithExports(exports.From)
	}
	result := native.Compile(ctx, node)
	result.Err = nameExporters(result.Err, node.Name, exports)
	return tools.finish(result, node)
}

// Adopt returns the build for a catalog from another source, such as a file or real Puppet. r may be nil,
// and then custom types and served files are not known.
func (r *Revision) Adopt(result *compiler.Result) *Build {
	b := &Build{Result: result, Agent: diff.Side{Catalog: result.Catalog}}
	if r != nil {
		b.Agent.Types = r.Compiler.NativeType
		b.Agent.Files = r.Files
	}
	return b
}

// toolset is all that keeps results from one compile for the next.
type toolset struct {
	compiler *compiler.Compiler
	files    *fileserver.Server
}

// tools returns those of the revision or, with the caches off, new ones that share nothing with other nodes.
func (r *Revision) tools() toolset {
	if caching.On() {
		return toolset{r.Compiler, r.Files}
	}
	env := environment.New(r.Environment.Tree, r.Environment.Config)
	return toolset{compiler.New(env, r.CompilerOptions), fileserver.New(env)}
}

// finish adds to the trace what the agent asks the server for: served files, and the providers that resources name.
func (t toolset) finish(result *compiler.Result, node *inventory.Node) *Build {
	b := &Build{Result: result, Node: node}
	if result.Catalog == nil {
		return b
	}
	b.Agent = diff.Side{Catalog: result.Catalog, Types: t.compiler.NativeType, Files: t.files}
	t.files.Record(result.Reads, result.Catalog)
	t.recordProviders(result.Reads, result.Catalog)
	return b
}

func (t toolset) recordProviders(reads *trace.Set, c *catalog.Catalog) {
	for _, r := range c.Resources {
		if r.Kind == catalog.Native && r.Param("provider") != nil {
			restype.ValidateProvider(reads, r, t.compiler.NativeType(r.Type))
		}
	}
}

// Graph returns the agent's graph. The build must have a catalog.
func (b *Build) Graph() *graph.Graph { return b.Agent.Graph() }

// Problem is why a node gets nothing applied.
type Problem struct {
	// Pos can be nil.
	Pos     *catalog.Pos
	Message string
	// OnAgent says that the catalog compiles, and that the agent refuses it or finds a cycle in it.
	OnAgent bool
}

// Problem returns the first reason for which the node gets nothing applied, or nil.
func (b *Build) Problem() *Problem {
	if b.Err != nil {
		return &Problem{Pos: b.Err.Pos, Message: b.Err.Message}
	}
	if refusals := b.Graph().Refusals(); len(refusals) > 0 {
		return refused(refusals[0])
	}
	return b.cycle()
}

func refused(refusal restype.Refusal) *Problem {
	return &Problem{Pos: refusal.Pos(), Message: "the agent refuses " + refusal.Resource.ShownRef() + ": " + refusal.Message, OnAgent: true}
}

// cycle returns the first dependency cycle, or nil.
func (b *Build) cycle() *Problem {
	g := b.Graph()
	cycles := g.Cycles()
	if len(cycles) == 0 {
		return nil
	}
	return &Problem{Pos: g.Pos(cycles[0][0]), Message: "the agent finds a dependency cycle: " + g.Spell(cycles[0]), OnAgent: true}
}

// String returns the message with its place.
func (p *Problem) String() string {
	if p.Pos == nil {
		return p.Message
	}
	return p.Pos.String() + ": " + p.Message
}
