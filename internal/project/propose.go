package project

import (
	"fmt"
	"path/filepath"
	"slices"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/settings"
)

// ProposeSettings returns the local path and the text of a first settings file.
func (w *Workspace) ProposeSettings() (local, text string) {
	return filepath.Join(w.Dir, w.SettingsDir(), settings.FileName), fmt.Sprintf("version: %d\npuppet_version: %s\n", settings.Version, w.Head.Version)
}

// Missing lists what the head refers to and this machine lacks, each with the way to supply it. It leaves
// out what Notes say, and what only compiling shows.
func (w *Workspace) Missing() (missing []string) {
	env := w.Head.Environment
	data := w.Head.Compiler.Data()
	add := func(format string, args ...any) { missing = append(missing, fmt.Sprintf(format, args...)) }
	if _, err := env.Manifests(trace.Untracked); err != nil {
		add("%v", err)
	}
	for _, dir := range env.Unreachable(trace.Untracked) {
		add("the module folder %s is not here; map it with --path-map %[1]s=DIR", dir)
	}
	decrypts := false
	for _, layer := range []hierasim.Layer{hierasim.GlobalLayer, hierasim.EnvironmentLayer} {
		config, err := data.Config(layer, "")
		if err != nil {
			add("%v", err)
		} else if config != nil {
			decrypts = decrypts || slices.ContainsFunc(config.Levels, (*hierasim.Level).Decrypts)
		}
		for _, dir := range data.Datadirs(layer, "") {
			if _, err := env.Tree.Stat(trace.Untracked, dir); !files.InRepo(dir) && err != nil {
				add("the data in %s is not here; map it with --path-map %[1]s=DIR, or give stubs for the keys that matter", dir)
			}
		}
	}
	if decrypts && w.Options().EyamlKey == "" {
		add("eyaml values are compared as ciphertext, which is enough to see that one changed; --eyaml-key decrypts them")
	}
	return missing
}
