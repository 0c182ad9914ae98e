package files

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// FilteredError is the error for a file whose content a filter keeps out of git's reach: an attribute, as with
// git-crypt and LFS, or that of a partial clone. The file exists, and its content is unknown.
type FilteredError struct {
	Path string
	// Filter is the name in .gitattributes, or "" for a file that the clone lacks.
	Filter string
	// Identity is equal for two files that must have the same content. It reveals nothing of that content.
	Identity string
}

// Error completes "the file is".
func (e *FilteredError) Error() string {
	if e.Filter == "" {
		return "not in this clone"
	}
	return "stored through the git filter " + e.Filter
}

// Remedy says how to supply the content.
func (e *FilteredError) Remedy() string {
	if e.Filter == "" {
		return "use a full clone"
	}
	return "compare folders in which the filter has been applied, with --base-dir"
}

// Unwrap makes the file count as one that the server has and this machine cannot read.
func (e *FilteredError) Unwrap() error { return ErrOutside }

// recognizeFiltered returns a *FilteredError for a file on disk that is still in its stored form, as in a
// checkout that is locked or was made without LFS.
func recognizeFiltered(name, text string) error {
	var filter string
	switch {
	case strings.HasPrefix(text, "\x00GITCRYPT\x00"):
		filter = "git-crypt"
	case strings.HasPrefix(text, "version https://git-lfs.github.com/spec/v1\n"):
		filter = "lfs"
	default:
		return nil
	}
	return &FilteredError{Path: name, Filter: filter, Identity: fmt.Sprintf("%x", sha256.Sum256([]byte(text)))}
}
