package index

import (
	"sync"

	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/datafile"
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

// TakePlacements makes an edited index list the data files as an earlier one does, which saves matching each path
// against the hierarchy again. The two must have the same hiera.yaml and environment.conf files.
func (ix *Index) TakePlacements(earlier *Index) {
	adopt := func(list []*DataFile) []*DataFile {
		adopted := make([]*DataFile, len(list))
		for i, placed := range list {
			adopted[i] = ix.dataFiles.get(placed.Path, func() *DataFile {
				f := &DataFile{Path: placed.Path, Placement: placed.Placement, Module: placed.Module, index: ix}
				f.load = sync.OnceValues(func() (*datafile.Node, error) { return ix.loadData(f) })
				return f
			})
		}
		return adopted
	}
	ix.siteData = sync.OnceValue(func() []*DataFile { return adopt(earlier.SiteData()) })
	ix.allData = sync.OnceValue(func() []*DataFile { return adopt(earlier.AllData()) })
}

// IsMeant reports whether a reference is likely to be meant as one. A word in the data that spells a class may not be.
func (ix *Index) IsMeant(r Reference) bool { return r.Use != Spells || ix.suppliesNames(r) }
