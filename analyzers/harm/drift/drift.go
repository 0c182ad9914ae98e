// Package drift holds the rules about catalogs that never settle: those with which each run of the agent changes or
// complains of something.
package drift

import (
	"puppet-impact/analyzers"
	"puppet-impact/internal/catalog"
)

// Checks are the rules of this package.
var Checks = []*analyzers.Check{
	conflictingResources, fileLineNewline, fragmentWithoutTarget, purgedByCase, templatePath, twoOwners, unguardedExec, volatileFact,
}

// isEnforced reports whether the agent certainly applies a resource at each run.
func isEnforced(r *catalog.Resource) bool {
	return r.Get("schedule") == nil && (r.Get("noop") == nil || isOff(r, "noop"))
}

// isOff reports whether a Boolean attribute is set, and false.
func isOff(r *catalog.Resource, attribute string) bool {
	word := catalog.Word(r.Get(attribute))
	return word == "false" || word == "no"
}

// isOnByDefault reports whether an attribute whose default is true certainly is so.
func isOnByDefault(r *catalog.Resource, attribute string) bool {
	return r.Get(attribute) == nil || catalog.IsTrue(r.Get(attribute))
}

// isPresent reports whether a resource certainly is not being removed.
func isPresent(r *catalog.Resource) bool {
	ensure := r.Text("ensure")
	return r.Get("ensure") == nil || ensure != "" && ensure != "absent"
}
