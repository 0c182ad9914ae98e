package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/project"
)

// defaultStdinName is what standard input is called without --stdin-filename.
const defaultStdinName = "stdin.pp"

// readStdin makes standard input the one file to check, if the path is "-". It takes the place of the file that
// --stdin-filename names, so that the rules see it among the rest of the repo.
func (l *lintCmd) readStdin() error {
	switch isAsked := slices.Contains(l.targets, stdinPath); {
	case !isAsked && l.stdinName != "":
		return errors.New("--stdin-filename names what standard input holds, so give - as the path")
	case !isAsked:
		return nil
	case len(l.targets) > 1:
		return errors.New("- reads standard input, so it cannot go with other paths")
	case l.fix || l.revision != (project.Revision{}):
		return errors.New("- reads standard input, so it cannot go with --fix, --head or --staged")
	case l.options.Facts == stdinPath:
		return errors.New("standard input cannot hold both the code and the facts; give --facts a path")
	}
	text, err := io.ReadAll(io.LimitReader(l.stdin, files.MaxSize+1))
	if err == nil && len(text) > files.MaxSize {
		err = files.ErrTooLarge
	}
	if err != nil {
		return fmt.Errorf("standard input: %w", err)
	}
	name := cmp.Or(l.stdinName, defaultStdinName)
	if info, err := os.Stat(l.local(name)); err == nil && info.IsDir() {
		return fmt.Errorf("--stdin-filename: %s is a folder; name a file", name)
	}
	// The file need not exist, so the repo is found from the nearest folder above it that does.
	existing := name
	for _, err := os.Stat(l.local(existing)); err != nil && existing != filepath.Dir(existing); _, err = os.Stat(l.local(existing)) {
		existing = filepath.Dir(existing)
	}
	l.targets = []string{name}
	l.options.Targets = []string{existing}
	l.options.Unsaved = map[string]string{name: string(text)}
	return nil
}
