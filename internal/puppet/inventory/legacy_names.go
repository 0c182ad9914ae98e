package inventory

import (
	"maps"
	"slices"
	"sync"
)

// LegacyFacts returns the legacy facts with a fixed name, sorted. The caller must not change them.
func LegacyFacts() []string { return legacyNames() }

var legacyNames = sync.OnceValue(func() []string { return slices.Sorted(maps.Keys(modernFacts)) })
