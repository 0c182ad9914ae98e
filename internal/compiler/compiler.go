// Package compiler compiles Puppet catalogs.
package compiler

import (
	"context"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/environment"
	"puppet-impact/internal/fleet"
	"puppet-impact/internal/value"
)

// Options are what a server would know that the repo does not say.
type Options struct {
	// Functions are stubs: a call of one of these names returns its value, whatever the arguments.
	Functions map[string]value.Value
	// Query answers puppetdb_query. Without it, or when it returns nil, the answer is unknown.
	Query func(ctx context.Context, query value.Value) (value.Value, error)
}

// Exports returns the resources of one type, such as "Haproxy::Balancermember", that nodes other than
// the named one export, in a stable order.
type Exports func(ctx context.Context, node, typeName string) ([]*catalog.Resource, error)

// Compiler compiles the nodes of one revision. It is safe for concurrent use.
type Compiler struct{ exports Exports }

// New returns a compiler that has read nothing yet.
func New(*environment.Environment, Options) *Compiler { return &Compiler{} }

// WithExports returns a compiler that shares all that c has loaded, and collects exported resources.
// Without it exported collectors do nothing, as on a server without storeconfigs.
func (c *Compiler) WithExports(exports Exports) *Compiler { return &Compiler{exports: exports} }

// Compile compiles one node.
func (c *Compiler) Compile(context.Context, *fleet.Node) *Result {
	return &Result{Err: &Error{Code: Limit, Message: "not compiled"}}
}

// NativeType is the restype.Lookup of this revision.
func (c *Compiler) NativeType(name string) *restype.Type { return restype.Known(name) }
