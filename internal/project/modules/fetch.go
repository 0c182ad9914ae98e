package modules

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"puppet-impact/internal/project/modcache"
	"puppet-impact/internal/project/puppetfile"
)

func (s Site) cache() modcache.Cache {
	if s.CacheDir == "" {
		return ""
	}
	return modcache.Cache(filepath.Join(s.CacheDir, "modules"))
}

// Download is what became of one version of a module in Fetch.
type Download struct {
	*puppetfile.Module
	modcache.Outcome
	// NewPin says that the head pins this version and the base does not.
	NewPin bool
}

// FailsChange reports whether the download failed for a pin that the change adds. Any other failure only
// makes the module's nodes uncertain: else the change that replaces a deleted release could never pass.
func (d Download) FailsChange() bool {
	return d.Err != nil && d.NewPin && !errors.Is(d.Err, modcache.ErrUnsupportedSource)
}

// Fetch brings the modules that the sides pin into the cache, except for those that are installed at the
// pinned version. A later Install uses them.
func (in *Installation) Fetch(ctx context.Context, forge *modcache.Forge) []Download {
	var downloads []Download
	var wants []modcache.Want
	base := in.Sides[len(in.Sides)-1]
	for _, side := range in.Sides {
		for _, m := range side.Modules {
			want := modcache.WantOf(m.Module, side.controlBranch)
			isUnresolved := slices.ContainsFunc(in.Unresolved, func(u Unresolved) bool { return u.Module == m.Name })
			if slices.Contains(wants, want) || m.Copy.Place == Installed && m.Copy.Fit == Fits && !isUnresolved {
				continue
			}
			before := base.Puppetfile.Module(m.Name)
			wants = append(wants, want)
			downloads = append(downloads, Download{Module: m.Module, NewPin: before == nil || before.Pin != m.Pin})
		}
	}
	fetcher := modcache.Fetcher{Cache: in.site.cache(), Forge: forge, Dir: in.site.Dir}
	for i, outcome := range fetcher.Fetch(ctx, wants) {
		downloads[i].Outcome = outcome
	}
	return downloads
}
