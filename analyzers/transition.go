package analyzers

import (
	"context"

	"puppet-impact/internal/catalog"

	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

// Start is StartContext without a context.
func Start(repo *Repo, checks []*Check, options Options) (*Run, error) {
	return StartContext(context.Background(), repo, checks, options)
}

// Affected calls Narrow, and returns the scope that it sets.
func Affected(base, head *Repo, changed []string) func(string) bool {
	Narrow(base, head, changed)
	return head.Scope
}

// Literal is index.Literal.
func Literal(e syntax.Expr) (string, bool) { return index.Literal(e) }

// IsData is index.HasDataExtension.
func IsData(name string) bool { return index.HasDataExtension(name) }

// At is LocationOf.
func (r *Repo) At(pos *catalog.Pos) rules.Location { return r.LocationOf(pos) }
