package plugins

import (
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/trace"
)

// Type returns the custom resource type of a lower-case name, or nil.
func (l *Loader) Type(reads *trace.Set, name string) *restype.Type {
	if l.env.FindPlugin(reads, "lib/puppet/type/"+name+".rb") == "" {
		return nil
	}
	return &restype.Type{Name: name, Open: true, Namevars: []string{"name"}}
}
