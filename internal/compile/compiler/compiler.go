// Package compiler compiles Puppet catalogs.
//
// A Compiler serves one revision. It translates each class, define, function and template once into
// closures, with local variables in numbered slots and other names bound to lazies. Those are
// immutable and shared. All that belongs to one node is in a compilation, which runs on one goroutine.
//
// What cannot be worked out is never made up. It is an unknown value, and Result lists the code that was skipped
// and the checks that were taken to pass because of one. Only a Probe makes things up, and says so.
//
// Inside the package an error unwinds the Go stack as a panic with an *Error, and so do return, next
// and break. compilation.guard turns them into errors wherever control leaves the package.
package compiler

import (
	"context"
	"sync"
	"sync/atomic"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/coverage"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/compile/plugins"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/inventory"
)

// Options are what a server would know that the repo does not say.
type Options struct {
	// Functions are stubs: a call of one of these names returns its value, whatever the arguments.
	Functions map[string]value.Value
	// Calls are stubs for calls with certain arguments. They win over Functions.
	Calls []CallStub
	// ServerFacts and ServerSettings state the server's facts, such as servername, and its $settings.
	// Those that are not stated are unknown.
	ServerFacts, ServerSettings map[string]value.Value
	// Coverage, if set, records which parts of the files that it watches have run.
	Coverage *coverage.Recorder
	Hiera    hierasim.Options
	// Query answers puppetdb_query. Without it, or when it returns nil, the answer is unknown.
	Query func(ctx context.Context, query value.Value) (value.Value, error)
}

// CallStub is what a function returns for certain arguments.
type CallStub struct {
	Function  string
	Arguments []value.Value
	Result    value.Value
}

// Exports returns the resources of one type, such as "Haproxy::Balancermember", that nodes other than
// the named one export, in a stable order.
type Exports func(ctx context.Context, node, typeName string) ([]*catalog.Resource, error)

// Compiler compiles the nodes of one revision. It is safe for concurrent use.
type Compiler struct {
	*revision
	exports Exports
}

// revision is what all compiles of one revision share.
type revision struct {
	env     *environment.Environment
	options Options
	server  server
	// statedEnvironments is the folder of the server's environments, or "" unless the options name an unusual one.
	statedEnvironments string
	budget             budget
	ruby               *plugins.Loader
	data               *hierasim.Data

	serials       atomic.Uint32
	site          *lazy[found[*site]]
	classes       registry[string, found[*definition]]
	resourceTypes registry[string, found[*resourceType]]
	typeNames     registry[string, namedType]
	functions     registry[functionName, found[function]]
	templates     registry[string, found[*template]]
	manifests     trace.Memo[moduleFile, found[[]*definition]]
	inlineEPP     trace.Memo[string, found[*template]]
	contents      trace.Memo[string, value.Value]

	// mainManifests is zero except in one of the variants, which are the revisions that probes have asked for.
	mainManifests mainManifests
	variants      trace.Memo[mainManifests, *revision]

	aliasLock sync.Mutex
	aliases   map[string]*alias

	// typeCount numbers the resource types, after the three that are no real types.
	typeCount atomic.Uint32
	// usualSize is the size of the last catalog, which is the best guess for the next.
	usualSize atomic.Uint32
}

// New returns a compiler that has read nothing yet.
func New(env *environment.Environment, options Options) *Compiler {
	r := &revision{env: env, options: options, budget: defaultBudget, aliases: map[string]*alias{}}
	r.server = r.describeServer()
	r.statedEnvironments = r.environmentsAsStated()
	r.typeCount.Store(callsType.index)
	r.site = newLazy(&r.serials, r.loadSite)
	r.classes.init(&r.serials, r.findClass)
	r.resourceTypes.init(&r.serials, r.findResourceType)
	r.typeNames.init(&r.serials, r.findTypeName)
	r.functions.init(&r.serials, r.findFunction)
	r.templates.init(&r.serials, r.findEPP)
	r.ruby = plugins.NewLoader(env, plugins.Options{ServerVersion: r.serverVersion(), Coverage: options.Coverage, Alias: r.resolveType})
	r.data = r.newData()
	return &Compiler{revision: r}
}

// serverVersion returns the version as it is stated, or as far as it is known.
func (r *revision) serverVersion() value.Value {
	if stated, isStated := r.options.ServerFacts["serverversion"].(*value.String); isStated {
		return stated
	}
	return r.unknownVersion()
}

// isStrict reports whether the server refuses what it can also merely warn about, as Puppet 8 does by default.
func (r *revision) isStrict() bool { return r.env.Strict == "error" }

// WithExports returns a compiler that shares all that c has loaded, and collects exported resources.
// Without it exported collectors do nothing, as on a server without storeconfigs.
func (c *Compiler) WithExports(exports Exports) *Compiler {
	return &Compiler{revision: c.revision, exports: exports}
}

// Compile compiles one node. It does so a second time if the result depends on Puppet's copying of parameters, which
// the first compile leaves out for speed.
func (c *Compiler) Compile(ctx context.Context, node *inventory.Node) *Result {
	run := c.newCompilation(ctx, node)
	result := run.compile(run.evaluateNode)
	if !run.needsCopies() {
		return result
	}
	run = c.newCompilation(ctx, node)
	run.copiesParameters = true
	run.reads.AddAll(result.Reads)
	return run.compile(run.evaluateNode)
}

// NativeType is the restype.Lookup of this revision.
func (c *Compiler) NativeType(name string) *restype.Type {
	if t := c.resourceTypes.of(name).load(trace.Untracked); t.value != nil && !t.notInstalled {
		return t.value.native
	}
	return nil
}

// Data returns the revision's Hiera.
func (c *Compiler) Data() *hierasim.Data { return c.data }

// Ruby returns the revision's loader of Ruby plugins.
func (c *Compiler) Ruby() *plugins.Loader { return c.ruby }
