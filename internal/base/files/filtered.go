package files

import "fmt"

// FilteredError is the error for a file that git stores in another form than the server reads, as with
// git-crypt and LFS. The file exists, and its content is unknown.
type FilteredError struct {
	Path   string
	Filter string
	// Identity is equal for two files that must have the same content. It reveals nothing of that content.
	Identity string
}

func (e *FilteredError) Error() string {
	return fmt.Sprintf("%s is stored through the git filter %s", e.Path, e.Filter)
}
