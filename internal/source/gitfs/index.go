package gitfs

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/index"
)

var errBare = errors.New("a bare repository has no index or working tree; name a commit with --head")

// staging is the index.
type staging struct {
	root *entry
	// files holds every entry, also the unmerged ones and those that are only announced by `git add -N`.
	files    map[string]*index.Entry
	written  time.Time
	unmerged string
}

// Index returns what is staged, which is what `git commit` would record.
func (r *Repo) Index() (*Snapshot, error) {
	staged, err := r.index()
	if err != nil {
		return nil, err
	}
	if staged.unmerged != "" {
		return nil, fmt.Errorf("%s has a merge conflict; resolve it and `git add` it", staged.unmerged)
	}
	return checkOut(staged.root), nil
}

func (r *Repo) readIndex() (*staging, error) {
	if r.Dir == "" {
		return nil, errBare
	}
	info, err := os.Stat(r.indexFile)
	if errors.Is(err, fs.ErrNotExist) {
		return &staging{root: Empty().root}, nil
	}
	if err != nil {
		return nil, err
	}
	entries, err := r.decodeIndex()
	if err != nil {
		return nil, err
	}
	staged := &staging{files: make(map[string]*index.Entry, len(entries)), written: info.ModTime()}
	var committed []*index.Entry
	for _, e := range entries {
		// A sparse index names whole directories, with a slash at the end.
		staged.files[strings.TrimSuffix(e.Name, "/")] = e
		switch {
		// go-git's constant index.Merged is 1, but a merged entry has stage 0.
		case e.Stage != 0:
			staged.unmerged = e.Name
		case !e.IntentToAdd:
			committed = append(committed, e)
		}
	}
	staged.root = r.nest("", committed)
	return staged, nil
}

func (r *Repo) decodeIndex() ([]*index.Entry, error) {
	data, err := os.ReadFile(r.indexFile)
	if err != nil {
		return nil, err
	}
	if r.isSplit(data) {
		return nil, errors.New("a split index cannot be read; run `git config core.splitIndex false && git update-index --no-split-index`")
	}
	// The entries come first, so they are complete when go-git fails on what follows them.
	var decoded index.Index
	switch err := index.NewDecoder(bytes.NewReader(data)).Decode(&decoded); {
	case err == nil:
	case errors.Is(err, index.ErrInvalidChecksum) && bytes.HasSuffix(data, plumbing.ZeroHash[:]): // index.skipHash
	case errors.Is(err, index.ErrUnknownExtension) && bytes.Contains(data, []byte("sdir\x00\x00\x00\x00")): // index.sparse
	default:
		return nil, fmt.Errorf("the index %s cannot be read (%w); remove it and run `git reset`, which unstages everything", r.indexFile, err)
	}
	return decoded.Entries, nil
}

// isSplit reports whether an index refers to a shared one, in which most of its entries are.
func (r *Repo) isSplit(data []byte) bool {
	siblings, _ := os.ReadDir(filepath.Dir(r.indexFile))
	for _, sibling := range siblings {
		digits, isShared := strings.CutPrefix(sibling.Name(), "sharedindex.")
		if hash := plumbing.NewHash(digits); isShared && bytes.Contains(data, hash[:]) {
			return true
		}
	}
	return false
}

// nest returns the directory of entries that are in the index's order and all start with prefix.
func (r *Repo) nest(prefix string, entries []*index.Entry) *entry {
	var children []*entry
	for len(entries) > 0 {
		first := entries[0]
		n := 1
		if name, rest, _ := strings.Cut(first.Name[len(prefix):], "/"); rest == "" {
			children = append(children, r.stored(prefix+name, first.Mode, first.Hash))
		} else {
			below := prefix + name + "/"
			for n < len(entries) && strings.HasPrefix(entries[n].Name, below) {
				n++
			}
			children = append(children, r.nest(below, entries[:n]))
		}
		entries = entries[n:]
	}
	return newDir(path.Base(prefix), children)
}
