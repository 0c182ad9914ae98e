package project

import (
	"context"
	"path/filepath"
	"slices"

	"puppet-impact/internal/project/modcache"
	"puppet-impact/internal/project/puppetfile"
)

func (w *Workspace) moduleCache() modcache.Cache {
	if w.options.CacheDir == "" {
		return ""
	}
	return modcache.Cache(filepath.Join(w.options.CacheDir, "modules"))
}

// Download is what became of one version of a module in FetchModules.
type Download struct {
	*puppetfile.Module
	modcache.Outcome
}

// FetchModules brings the modules that the sides pin into the cache, except for those that are installed
// at the pinned version. They are used by workspaces that are opened afterwards.
func (w *Workspace) FetchModules(ctx context.Context, forge *modcache.Forge) []Download {
	var downloads []Download
	var wants []modcache.Want
	seen := map[modcache.Want]bool{}
	for _, side := range w.sides() {
		for _, m := range side.Modules {
			want := modcache.WantOf(m.Module, side.controlBranch())
			if !seen[want] && (m.Copy.Place != Installed || m.Copy.Fit != Fits || w.isUnsettled(m.Name)) {
				seen[want] = true
				wants = append(wants, want)
				downloads = append(downloads, Download{Module: m.Module})
			}
		}
	}
	fetcher := modcache.Fetcher{Cache: w.moduleCache(), Forge: forge, Dir: w.Dir}
	for i, outcome := range fetcher.Fetch(ctx, wants) {
		downloads[i].Outcome = outcome
	}
	return downloads
}

func (w *Workspace) isUnsettled(module string) bool {
	return slices.ContainsFunc(w.Unsettled, func(u Unsettled) bool { return u.Module == module })
}
