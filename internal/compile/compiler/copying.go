package compiler

import (
	"slices"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

// copying is the part of a compile that stands for Puppet's giving each parameter of a class or define a deep copy of
// its value. Copying is slow, so a compile makes no copies at first. It is repeated with them if to_yaml has written
// an anchor, which marks one object in two places, for something that a parameter held.
type copying struct {
	// copiesParameters is set in the repeated compile.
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
