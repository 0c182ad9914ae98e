package gitfs

import "github.com/go-git/go-git/v5/plumbing/filemode"

// WithText returns s with a file at name that holds text, in place of whatever was there.
func (s *Snapshot) WithText(name, text string) *Snapshot {
	leaf := &entry{mode: filemode.Regular, content: func() ([]byte, error) { return []byte(text), nil }}
	return &Snapshot{root: replace(s.root, s.root.name, name, leaf)}
}
