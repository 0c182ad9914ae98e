package types

import "puppet-impact/internal/base/value"

// MeetsRequirement reports whether a version lies in a range, as metadata.json spells the two. ok is false if either
// cannot be read.
func MeetsRequirement(version, requirement string) (meets, ok bool) {
	wanted, err := parseRange(value.Str(requirement))
	given := asVersion(value.Str(version))
	if err != nil || given == nil {
		return false, false
	}
	return wanted.includes(given), true
}
