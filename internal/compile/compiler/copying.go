package compiler

import (
	"slices"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

// Puppet gives each parameter of a class or define a deep copy of its value. That is slow, and shows only in the anchors
// that to_yaml writes for an object that occurs twice. So a compile makes no copies at first, and is repeated with
// copies if it writes such an anchor for something that a parameter held.

// copying is the part of a compile that decides on those copies.
type copying struct {
	copiesParameters bool
	// uncopied are the values that parameters were given in place of copies.
	uncopied []value.Value
}

// copyForParameter returns what a parameter of a class or define holds when it is given v.
func (c *compilation) copyForParameter(pos *catalog.Pos, v value.Value) value.Value {
	if kind := v.Kind(); kind != value.KindArray && kind != value.KindHash {
		return v
	}
	size := sizeOf(v)
	if size > value.MaxCopiedSize {
		return v
	}
	if c.copiesParameters {
		c.build(pos, size)
		return value.Fresh(v)
	}
	v = value.Unshared(v)
	c.uncopied = append(c.uncopied, v)
	return v
}

// needsCopies reports whether the finished compile may have had another result with copies.
func (c *compilation) needsCopies() bool {
	if c.rubySession == nil || len(c.rubySession.SeenTwice()) == 0 {
		return false
	}
	return slices.ContainsFunc(c.uncopied, func(v value.Value) bool { return value.HoldsAnyOf(v, c.rubySession.SeenTwice()) })
}
