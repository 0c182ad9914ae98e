package gitfs

import (
	"errors"
	"path"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/zeebo/xxh3"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/gitrules"
)

// checkOut returns a tree of stored files as r10k's checkout gives them to the server. Only the tree's own
// .gitattributes files count, since the server has none of this user's configuration.
func checkOut(root *entry) *Snapshot {
	return &Snapshot{root: checkOutDir(".", root, inherited{}), stored: root}
}

// inherited is the attribute rules that hold in a folder.
type inherited struct {
	attributes gitrules.Attributes
	// digest is equal for equal rules, and 0 for none.
	digest uint64
}

func checkOutDir(name string, stored *entry, rules inherited) *entry {
	dir := *stored
	dir.rules = rules.digest
	dir.children = sync.OnceValues(func() ([]*entry, error) {
		children, err := stored.children()
		if err != nil {
			return nil, err
		}
		if i, ok := search(children, ".gitattributes"); ok && children[i].isRegular() {
			text, err := children[i].content()
			if err != nil {
				return nil, err
			}
			rules = inherited{rules.attributes.With(name, string(text)), xxh3.HashSeed(append([]byte(name+"\x00"), text...), rules.digest)}
		}
		converted := make([]*entry, len(children))
		for i, child := range children {
			switch {
			case child.mode == filemode.Dir:
				converted[i] = checkOutDir(path.Join(name, child.name), child, rules)
			case child.isRegular() && rules.digest != 0:
				converted[i] = checkOutFile(path.Join(name, child.name), child, rules)
			default:
				converted[i] = child
			}
		}
		return converted, nil
	})
	return &dir
}

func checkOutFile(name string, stored *entry, rules inherited) *entry {
	file := *stored
	file.rules = rules.digest
	file.conversion = func() conversion { return conversionOf(rules.attributes.Of(name), false) }
	file.content = func() ([]byte, error) {
		c := file.conversion()
		if c.opaque() == "" && !c.ident {
			data, err := stored.content()
			return c.toCheckout(data, Hash{}), err
		}
		hash, err := stored.blobHash()
		if err != nil && !errors.Is(err, files.ErrTooLarge) {
			return nil, err
		}
		if filter := c.opaque(); filter != "" && err == nil {
			return nil, &files.FilteredError{Path: name, Filter: filter, Identity: hash.String()}
		}
		data, err := stored.content()
		return c.toCheckout(data, hash), err
	}
	return &file
}

// checkedOutAlike reports whether the attributes of two files convert equal content to equal content.
func checkedOutAlike(a, b *entry) bool {
	effect := func(e *entry) conversion {
		if e.conversion == nil {
			return conversion{}
		}
		c := e.conversion()
		if !c.crlf {
			c.text = neverText
		}
		return c
	}
	return a.rules == b.rules || effect(a) == effect(b)
}
