package project

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"puppet-impact/internal/project/puppetfile"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/source/gitfs"
)

// versionIn returns the version in the metadata of a local module, or "".
func versionIn(local string) string {
	var metadata environment.Metadata
	if data, err := fs.ReadFile(gitfs.Folder(local), "metadata.json"); err != nil || json.Unmarshal(data, &metadata) != nil {
		return ""
	}
	return metadata.Version
}

// fitOf judges an installed copy by its git checkout, or else by the version in its metadata.
func fitOf(installed Copy, pin puppetfile.Pin) Fit {
	if pin.Floats() {
		return MayFit
	}
	if pin.Source == puppetfile.Git && installed.local != "" {
		if _, err := os.Stat(filepath.Join(installed.local, ".git")); err == nil {
			return fitOfCheckout(installed.local, pin.Version)
		}
	}
	release := strings.TrimPrefix(pin.Version, "v")
	switch {
	case installed.Version == release:
		return Fits
	case installed.Version != "" && pin.Source == puppetfile.Forge:
		return Misfits
	}
	return MayFit
}

func fitOfCheckout(local, ref string) Fit {
	repo, err := gitfs.Open(local, gitfs.NoEnv)
	if err != nil {
		return MayFit
	}
	defer repo.Close()
	head, noHead := repo.Resolve("HEAD")
	pinned, noRef := repo.Resolve(ref)
	switch {
	case noHead != nil:
		return MayFit
	case noRef == nil && head == pinned:
		return Fits
	}
	return Misfits
}

// controlBranch is the branch that r10k would deploy a side from. It names an environment after its branch.
func (s *Side) controlBranch() string { return cmp.Or(s.Branch, s.config.Name) }
