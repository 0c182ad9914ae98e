package hiera

import (
	"slices"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/datafile"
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
	common := sync.OnceValue(pass.CommonData)
	for _, e := range inScope.Of(pass).entries {
		if !e.File.IsCertain() || e.File.Module != "" || e.File.Reach == hierasim.Everyone || value.HasSecret(e.Value.Value) || hasAnchor(e) {
			continue
		}
		if !slices.ContainsFunc(common(), func(f *index.DataFile) bool { return isSame(f.Root().Field(e.Name), e.Value) }) {
			continue
		}
		// Files of single nodes lie below nothing.
		groups := index.Filter(pass.Holders(e.Name), func(other index.Entry) bool { return other.File.Module == "" && other.File.Reach != hierasim.OneNode })
		if below, ok := sameBelow(e, groups); ok {
			pass.Report(analyzers.Finding{
				At: e.At(), Key: e.Name, Group: e.Name, HideValue: isSecretElsewhere(pass.Repo, e.Name),
				Remedy:  "remove it, unless it is there to pin the value",
				Message: e.Name + " has the same value in " + below.File.Path + ", so this override changes nothing",
				Related: below.At().Related("the same value"),
			})
		}
	}
}, inScope)

func isSame(a, b *datafile.Node) bool { return a != nil && value.Identical(a.Value, b.Value) }

// sameBelow returns the entry that every node would get without e, if all that could come between is the same.
func sameBelow(e index.Entry, others []index.Entry) (common index.Entry, ok bool) {
	for _, other := range others {
		isRival := other.File.Rank == e.File.Rank && other.File != e.File && e.File.Level.Locator != hierasim.Paths
		switch {
		case other.File.Layer != e.File.Layer || other.File.Loose:
			return common, false
		case other.File.Rank <= e.File.Rank && !isRival:
		case !value.Identical(other.Value.Value, e.Value.Value):
			return common, false
		case other.File.Reach == hierasim.Everyone && !isRival:
			common = other
			ok = true
		}
	}
	return common, ok
}
