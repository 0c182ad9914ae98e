// Package served answers for the file server: it finds the content behind puppet:/// sources.
package served

import (
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/files"
	"puppet-impact/internal/trace"
)

// Server serves one revision. It is safe for concurrent use.
type Server struct {
	Tree *files.Tree
	// Module returns the directory of a module, and records what it read to find it.
	Module func(reads *trace.Set, name string) (dir string, ok bool)
}

// Record adds to a trace all that the agent would fetch for a catalog, and what it would not find.
func (s *Server) Record(reads *trace.Set, c *catalog.Catalog) {}
