package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/datafile"
)

// Read returns the settings in the nearest file at or above a folder of the repo, or the defaults if there
// is none. source is the text of all the files that they come from.
func Read(tree *files.Tree, dir string) (s *Settings, source string, err error) {
	name := path.Join(dir, FileName)
	blob, err := tree.Read(trace.Untracked, trace.Bytes, name)
	misnamed := strings.TrimSuffix(name, "yaml") + "yml"
	switch {
	case err == nil:
		return parseWithKeys(tree, name, blob.Text)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, "", fmt.Errorf("%w; make it a plain file in the repo", err)
	case tree.IsFile(trace.Untracked, misnamed):
		return nil, "", fmt.Errorf("%s would not be read; rename it to %s", misnamed, FileName)
	case dir == ".":
		return new(Settings), "", nil
	}
	return Read(tree, path.Dir(dir))
}

func parseWithKeys(tree *files.Tree, name, text string) (s *Settings, source string, err error) {
	s, err = Parse(name, text)
	if err != nil || s.AbsentKeysFile == "" {
		return s, text, err
	}
	blob, err := tree.Read(trace.Untracked, trace.Bytes, s.AbsentKeysFile)
	if err != nil {
		return nil, "", fmt.Errorf("%w; write it with `puppet-impact keys`, or correct absent_keys_file in %s", err, name)
	}
	document, err := datafile.ParseYAML(s.AbsentKeysFile, blob.Text, datafile.Options{})
	if err != nil {
		return nil, "", fmt.Errorf("%w; write it again with `puppet-impact keys`", err)
	}
	r := reader{Settings: &Settings{File: s.AbsentKeysFile}}
	listed := r.keyList(document)
	if r.err != nil {
		return nil, "", r.err
	}
	// The list is not nil even if it is empty, since that states that the absent data holds nothing.
	s.AbsentKeys = slices.Insert(listed, 0, s.AbsentKeys...)
	return s, text + "\x00" + blob.Text, nil
}
