package restype

import (
	"maps"
	"slices"
)

// KnownNames returns the names of the types that Known finds, sorted.
func KnownNames() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(coreTypes())), maps.Keys(bundledTypes()))
	slices.Sort(names)
	return names
}
