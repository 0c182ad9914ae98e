// Package harm lists the rules about changes that compile and still do harm. Each is quiet unless it is sure.
package harm

import (
	"slices"

	"puppet-impact/analyzers/harm/content"
	"puppet-impact/analyzers/harm/drift"
	"puppet-impact/analyzers/harm/meaning"
	"puppet-impact/analyzers/harm/pins"
)

// Checks are the rules of the packages below this one.
var Checks = slices.Concat(content.Checks, drift.Checks, meaning.Checks, pins.Checks)
