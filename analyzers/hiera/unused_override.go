package hiera

import (
	"slices"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/value"
	"puppet-impact/rules"
)

var unusedOverride = analyzers.New(analyzers.Doc{
	ID:       "unused/override",
	Severity: rules.Note,
	Summary:  "A key overrides a value with the same value",
	Why:      "The line changes nothing today, and keeps its nodes from getting the next edit of the common value. Remove it, unless that is the purpose.",
	Quiet:    "A key that some level in between sets to another value, and secrets.",
	Bad: `
-- data/common.yaml --
ntp::servers: [ntp.example.com]
-- data/os/Debian.yaml --
ntp::servers: [ntp.example.com]`,
	Good: `
-- data/os/Debian.yaml --
ntp::servers: [debian.pool.ntp.org]`,
}, func(pass *analyzers.Pass) {
	c := shared.Of(pass)
	// Files of single nodes are most of a large repo, and lie below nothing.
	groups := sync.OnceValue(func() map[string][]entry {
		return indexKeys(c.place(slices.DeleteFunc(slices.Clone(c.AllFiles()), func(name string) bool {
			placement, ok := c.data.Place(name)
			return !ok || placement.Reach == hierasim.OneNode
		})))
	})
	for _, e := range c.entries() {
		if !e.file.isCertain() || e.file.module != "" || e.file.Reach == hierasim.Everyone || value.HasSecret(e.Value.Value) || e.hasAnchor() {
			continue
		}
		if common, ok := sameBelow(e, groups()[e.key]); ok {
			pass.Report(analyzers.Finding{
				At: e.at(), Key: e.key, Remedy: "remove it, unless it is there to pin the value",
				Message: e.key + " has the same value in " + common.file.path + ", so this override changes nothing",
				Related: common.at().Related("the same value"),
			})
		}
	}
}, shared)

// sameBelow returns the entry that every node would get without e, if all that could come between is the same.
func sameBelow(e entry, others []entry) (common entry, ok bool) {
	for _, other := range others {
		isRival := other.file.Rank == e.file.Rank && other.file != e.file && e.file.Level.Locator != hierasim.Paths
		switch {
		case other.file.Layer != e.file.Layer || other.file.Loose:
			return common, false
		case other.file.Rank <= e.file.Rank && !isRival:
		case !value.Identical(other.Value.Value, e.Value.Value):
			return common, false
		case other.file.Reach == hierasim.Everyone && !isRival:
			common = other
			ok = true
		}
	}
	return common, ok
}
