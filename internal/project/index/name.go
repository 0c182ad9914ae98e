package index

import (
	"slices"
	"strings"
)

// Name is a name as code spells it: pieces of text, with a part that is computed between each two.
// 'ntp' is {"ntp"}, "role::${x}" is {"role::", ""}, and $x alone is {"", ""}.
type Name []string

// anyName is a name of which nothing is known.
func anyName() Name { return Name{"", ""} }

// IsDynamic reports whether a part of the name is computed.
func (n Name) IsDynamic() bool { return len(n) > 1 }

// Prefix returns the text before the first computed part, which is all of a name that is written out.
func (n Name) Prefix() string { return n[0] }

// Suffix returns the text after the last computed part.
func (n Name) Suffix() string { return n[len(n)-1] }

// String returns the name with a * for each computed part.
func (n Name) String() string { return strings.Join(n, "*") }

// Matches reports whether the computed parts can be filled in to give text.
func (n Name) Matches(text string) bool {
	rest, ok := strings.CutPrefix(text, n.Prefix())
	if !ok || !n.IsDynamic() {
		return ok && rest == ""
	}
	for _, piece := range n[1 : len(n)-1] {
		_, rest, ok = strings.Cut(rest, piece)
		if !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, n.Suffix())
}

// join returns the name that is n followed by other.
func (n Name) join(other Name) Name {
	joined := slices.Concat(n, other[1:])
	joined[len(n)-1] += other[0]
	return joined
}

// withPrefix returns the name with another first piece.
func (n Name) withPrefix(prefix string) Name { return slices.Concat(Name{prefix}, n[1:]) }

// canonical returns the name as Puppet files a class, a type or a function.
func (n Name) canonical() Name {
	lower := make(Name, len(n))
	for i, piece := range n {
		lower[i] = strings.ToLower(piece)
	}
	lower[0] = strings.TrimPrefix(strings.TrimLeft(lower[0], "@"), "::")
	return lower
}
