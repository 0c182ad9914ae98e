package plugins

import (
	"path"

	"puppet-impact/internal/files"
	"puppet-impact/internal/trace"
)

// Type is a custom resource type. It is immutable.
type Type struct {
	Name string
	File *files.Blob
	// Attributes are its parameters, properties and checks, without the metaparameters.
	Attributes []string
	// Certain is false when the type may have attributes or namevars that were not found.
	Certain  bool
	Namevars []string
	// Isomorphic is whether two resources with the same namevars are duplicates.
	Isomorphic bool
}

// Type returns the custom resource type of a lower-case name, or nil.
func (l *Loader) Type(reads *trace.Set, name string) *Type {
	for _, module := range l.homesOf(reads, name, false) {
		if blob, err := l.env.Tree.Read(reads, trace.Ruby, path.Join(module.Dir, "lib/puppet/type", name+".rb")); err == nil {
			return &Type{Name: name, File: blob}
		}
	}
	return nil
}
