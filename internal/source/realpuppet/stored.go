package realpuppet

import (
	"context"

	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/source/puppetdb"
)

// Stored answers with what Puppet last compiled for each node, which PuppetDB has kept.
type Stored struct{ DB *puppetdb.Client }

// Compile implements Engine. The Result is nil for a node without a catalog.
func (s Stored) Compile(ctx context.Context, node *inventory.Node) (*compiler.Result, error) {
	stored, err := s.DB.Catalog(ctx, node.Name)
	if stored == nil {
		return nil, err
	}
	return &compiler.Result{Catalog: stored}, nil
}

func (s Stored) String() string { return "the catalogs in " + s.DB.String() }

// Collects is true.
func (Stored) Collects() bool { return true }

// Close does nothing.
func (Stored) Close() error { return nil }
