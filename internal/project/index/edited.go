package index

import (
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/environment"
)

// Edited returns the index of a revision that has the same files as that of ix, some with other content.
// It shares the lists of files.
func (ix *Index) Edited(env *environment.Environment, c *compiler.Compiler) *Index {
	edited := New(env, c)
	edited.Top = ix.Top
	edited.allFiles = ix.allFiles
	edited.linkedModules = ix.linkedModules
	edited.ownCode = ix.ownCode
	return edited
}

// IsMeant reports whether a reference is likely to be meant as one. A word in the data that spells a class may not be.
func (ix *Index) IsMeant(r Reference) bool { return r.Use != Spells || ix.suppliesNames(r) }
