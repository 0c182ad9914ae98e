package project

import (
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/environment"
)

// Edited returns the side with other content for some of its files, by their real paths. It keeps the layout and
// the modules, so it is cheap enough for each keystroke. Its compiler is its own, and records no coverage.
func (s *Side) Edited(blobs map[string]*files.Blob) *Side {
	edited := *s
	edited.Environment = environment.New(s.Environment.Tree.Edited(blobs), s.installed.Config)
	edited.CompilerOptions.Coverage = nil
	edited.Compiler = compiler.New(edited.Environment, edited.CompilerOptions)
	return &edited
}
