package modcache

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"puppet-impact/internal/project/puppetfile"
)

const parallelDownloads = 4

// Fetcher fills a cache.
type Fetcher struct {
	Cache Cache
	Forge *Forge
	// Dir is where a git remote that is a relative path starts from.
	Dir string
}

// Outcome is what became of one Want.
type Outcome struct {
	// Resolved is the release or commit that was fetched, or "" if the cache had it already.
	Resolved string
	Err      error
}

// Fetch brings in what the cache lacks, and resolves floating pins anew. The outcomes match wants.
func (f *Fetcher) Fetch(ctx context.Context, wants []Want) []Outcome {
	outcomes := make([]Outcome, len(wants))
	byRemote := map[string][]int{}
	var group errgroup.Group
	group.SetLimit(parallelDownloads)
	start := func(job func()) { group.Go(func() error { job(); return nil }) }
	for i, want := range wants {
		switch {
		case f.Cache == "":
			outcomes[i].Err = errors.New("there is no folder for a cache; set HOME or XDG_CACHE_HOME")
		case !want.Floats() && f.Cache.Find(want) != "":
		case want.Source == puppetfile.Forge:
			start(func() { outcomes[i].Resolved, outcomes[i].Err = f.Forge.fetch(ctx, f.Cache, want) })
		case want.Source == puppetfile.Git:
			byRemote[want.Origin] = append(byRemote[want.Origin], i)
		default:
			outcomes[i].Err = fmt.Errorf("%s sources cannot be fetched; install it with r10k", want.Source)
		}
	}
	for remote, indexes := range byRemote {
		start(func() {
			clone, err := f.clone(ctx, remote)
			defer clone.remove()
			for _, i := range indexes {
				outcomes[i].Err = err
				if err == nil {
					outcomes[i].Resolved, outcomes[i].Err = clone.export(f.Cache, wants[i])
				}
			}
		})
	}
	// Failures are in the outcomes.
	_ = group.Wait()
	return outcomes
}
