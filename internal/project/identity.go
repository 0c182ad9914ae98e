package project

import (
	"fmt"
	"path/filepath"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
)

// Setup spells all that a compile on a side depends on, apart from the node and the files that it reads.
// A kept trace is valid only for the same text, which may hold secrets. localFiles count by their content.
func (w *Workspace) Setup(side *Side) (text string, localFiles []string) {
	settings := ""
	if blob, err := w.Head.Environment.Tree.Read(trace.Untracked, trace.Bytes, w.Settings.File); err == nil {
		settings = blob.Text
	}
	if w.options.EyamlKey != "" {
		localFiles = append(localFiles, w.Local(w.options.EyamlKey))
	}
	// A module is read where it lies unless its pin changes, and a trace holds the paths that were read.
	var inPlace []string
	for _, module := range side.Modules {
		if module.Copy.inPlace {
			inPlace = append(inPlace, module.Name)
		}
	}
	return fmt.Sprintf("%q %#v %#v %q %t %q", w.Dir, side.config, side.access, settings, w.dataIsUnread(), inPlace), localFiles
}

// LocalPath returns the path on disk from which the side reads a file or folder, or "" if git supplies it.
func (s *Side) LocalPath(name string) string {
	if files.InRepo(name) {
		return s.files.LocalPath(name)
	}
	return filepath.FromSlash(name)
}
