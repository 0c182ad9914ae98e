package setup

import (
	"fmt"
	"path"
	"slices"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project"
	"puppet-impact/internal/puppet/datafile"
)

// AbsentKeys returns the keys of the Hiera data that this machine has and the repo does not. unlisted names
// the sources that may have further keys, such as backends. A datadir that is not here is an error, since
// a key that is missing from the list is taken to be in no absent data.
func AbsentKeys(w *project.Workspace) (keys, unlisted []string, err error) {
	data := w.Head.Compiler.Data()
	tree := w.Head.Environment.Tree
	if keys, unlisted, err = data.PrivateKeys(); err != nil {
		return nil, nil, err
	}
	for _, layer := range siteLayers {
		for _, dir := range data.Datadirs(layer, "") {
			if !files.InRepo(dir) && !tree.IsDir(trace.Untracked, dir) {
				return nil, nil, fmt.Errorf("the data in %s is not here; map it with --path-map %[1]s=DIR, to an empty folder if it holds nothing", dir)
			}
		}
		config, _ := data.Config(layer, "") // PrivateKeys has reported one that does not load
		if config == nil {
			continue
		}
		for _, level := range config.Levels {
			dir, _ := tree.Resolve(trace.Untracked, hierasim.InEnvironment(level.Datadir.Text, w.Head.Environment.Name))
			if !level.IsCustom() || files.InRepo(dir) {
				continue
			}
			found, err := keysBelow(tree, dir)
			if err != nil {
				return nil, nil, err
			}
			keys = append(keys, found...)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys), unlisted, nil
}

// keysBelow returns the top-level keys of all the YAML in the datadir of a custom backend. Which of the
// files the backend reads is its own affair, and a key too many only costs certainty.
func keysBelow(tree *files.Tree, dir string) (keys []string, _ error) {
	names, _ := tree.Walk(trace.Untracked, dir) // a datadir that depends on the node is among the unlisted
	for _, name := range names {
		if !slices.Contains([]string{".yaml", ".yml", ".eyaml"}, path.Ext(name)) {
			continue
		}
		blob, err := tree.Read(trace.Untracked, trace.Bytes, name)
		if err != nil {
			return nil, err
		}
		root, err := datafile.ParseYAML(name, blob.Text, datafile.Options{MarkSecrets: true})
		if err != nil {
			return nil, err
		}
		for _, pair := range root.Pairs {
			if key, ok := pair.Name(); ok {
				keys = append(keys, key)
			}
		}
	}
	return keys, nil
}
