package modcache

import (
	"context"
	"errors"
	"slices"

	"puppet-impact/internal/base/parallel"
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

// ErrUnsupportedSource is the error for a module from Subversion or a tarball. The pin may well be sound.
var ErrUnsupportedSource = errors.New("only modules from a Forge or from git can be fetched; install this one with r10k")

// Fetch brings in what the cache lacks, and resolves floating pins anew. The outcomes match wants.
func (f *Fetcher) Fetch(ctx context.Context, wants []Want) []Outcome {
	outcomes := make([]Outcome, len(wants))
	// A job is the indexes of one release on the Forge, or of all pins of one git remote.
	var jobs [][]int
	jobOfRemote := map[string]int{}
	for i, want := range wants {
		job, isKnownRemote := jobOfRemote[want.Origin]
		switch {
		case f.Cache == "":
			outcomes[i].Err = errors.New("there is no folder for a cache; set HOME or XDG_CACHE_HOME")
		case !want.Floats() && f.Cache.Find(want) != "":
		case want.Source == puppetfile.Forge:
			jobs = append(jobs, []int{i})
		case want.Source != puppetfile.Git:
			outcomes[i].Err = ErrUnsupportedSource
		case isKnownRemote:
			jobs[job] = append(jobs[job], i)
		default:
			jobOfRemote[want.Origin] = len(jobs)
			jobs = append(jobs, []int{i})
		}
	}
	err := parallel.Each(ctx, parallelDownloads, len(jobs), func(ctx context.Context, job int) error {
		f.run(ctx, jobs[job], wants, outcomes)
		return nil
	})
	// An interrupt or a bug leaves jobs undone.
	for _, i := range slices.Concat(jobs...) {
		if outcomes[i] == (Outcome{}) {
			outcomes[i].Err = err
		}
	}
	return outcomes
}

// run fills in the outcomes at the indexes of one job.
func (f *Fetcher) run(ctx context.Context, job []int, wants []Want, outcomes []Outcome) {
	first := wants[job[0]]
	if first.Source == puppetfile.Forge {
		version, err := f.Forge.fetch(ctx, f.Cache, first)
		outcomes[job[0]] = Outcome{version, err}
		return
	}
	clone, err := f.clone(ctx, first.Origin)
	defer clone.remove()
	for _, i := range job {
		outcomes[i].Err = err
		if err == nil {
			outcomes[i].Resolved, outcomes[i].Err = clone.export(f.Cache, wants[i])
		}
	}
}
