package hierasim

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
)

// Required is for a key that Lookup did not find, and without which the compile fails. It returns an
// unknown value if data that is not here could have the key on the server, and nil otherwise.
func (s *Session) Required(key *Key) value.Value {
	if v := s.unavailable(key); v != nil {
		return v
	}
	a := s.withheldSource()
	if a == nil {
		return nil
	}
	v, _ := Dig(a.unknown(key.root, value.Undef), key.segments) // digging into an unknown cannot fail
	return v
}

func (s *Session) withheldSource() *absence {
	if s.data.options.Unread {
		return &absence{what: "the site's data", why: "no hiera.yaml here reads that", remedy: "name the server's with --global-hiera, or "}
	}
	for _, o := range []*owner{s.data.global, s.data.environment} {
		if view := s.state(o).view; view != nil {
			for _, level := range view.levels {
				if name := s.withheldIn(level); name != "" {
					return &absence{what: "Hiera data in " + name, why: "it is kept out of the repo", remedy: "put a copy there, or "}
				}
			}
		}
	}
	return nil
}

// withheldIn returns a file or folder of a level that the repo lacks on purpose, or "".
func (s *Session) withheldIn(level *filledLevel) string {
	if level.Locator == Globs {
		for _, location := range level.Locations {
			if name := s.data.withheld(s.reads, join(level.datadir, location.Text), location.Text); name != "" {
				return name
			}
		}
	}
	for i, src := range level.sources {
		if src.state == missing {
			if name := s.data.withheld(s.reads, src.path, level.originals[i]); name != "" {
				return name
			}
		}
	}
	return ""
}

// withheld returns the missing part of a path if git ignores that, or if it is a folder that the
// location, and not a variable in it, gives a name such as private.
func (d *Data) withheld(reads *trace.Set, name, location string) string {
	missing := d.tree.FirstMissing(reads, name)
	if folder := path.Base(missing); soundsPrivate(folder) && strings.Contains(location, folder+"/") || d.tree.Withheld(reads, name) {
		return missing
	}
	return ""
}

func soundsPrivate(name string) bool {
	return slices.ContainsFunc([]string{"private", "secret", "secure", "vault"}, func(word string) bool { return strings.Contains(name, word) })
}
