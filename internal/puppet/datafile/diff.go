package datafile

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/value"
)

// Action is what became of a key.
type Action string

// The actions.
const (
	Added    Action = "added"
	Removed  Action = "removed"
	Modified Action = "modified"
)

// KeyChange is a top-level key that differs between two versions of a data file.
type KeyChange struct {
	Key    string
	Action Action
	// OldLine and NewLine are the first lines at which the value differs, or 0 on a side without the key.
	OldLine, NewLine int
}

// Changes is how two versions of a data file differ to Hiera. The zero value is an inert edit.
type Changes struct {
	// Keys are sorted by name. A version that does not load has no keys.
	Keys []KeyChange
	// Loadability says that whether the file loads may have changed, which matters to every node
	// that consults it.
	Loadability bool
}

// Diff compares two versions of a Hiera data file, of which nil is an absent one. The order inside
// values counts, and so do types. Comments, layout and the order of top-level keys do not.
func (s Server) Diff(before, after *files.Blob) Changes {
	oldKeys, oldState := s.topLevel(before)
	newKeys, newState := s.topLevel(after)
	changes := Changes{Loadability: oldState != newState}
	for key, old := range oldKeys {
		switch now, ok := newKeys[key]; {
		case !ok:
			changes.Keys = append(changes.Keys, KeyChange{Key: key, Action: Removed, OldLine: old.Key.Line})
		case !value.Identical(old.Value.Value, now.Value.Value):
			oldLine, newLine := firstDifference(old, now)
			changes.Keys = append(changes.Keys, KeyChange{Key: key, Action: Modified, OldLine: oldLine, NewLine: newLine})
		}
	}
	for key, now := range newKeys {
		if _, ok := oldKeys[key]; !ok {
			changes.Keys = append(changes.Keys, KeyChange{Key: key, Action: Added, NewLine: now.Key.Line})
		}
	}
	slices.SortFunc(changes.Keys, func(a, b KeyChange) int { return strings.Compare(a.Key, b.Key) })
	return changes
}

type loadState uint8

const (
	loads loadState = iota
	// A key that is not a string fails in a module's data only.
	hasOddKey
	// A document that is not a hash fails only in a strict Puppet.
	notHash
	broken
)

func (s Server) topLevel(blob *files.Blob) (map[string]Pair, loadState) {
	if blob == nil {
		return nil, loads
	}
	root, err := s.Hiera(blob.Path).Of(blob)
	switch {
	case err != nil:
		return nil, broken
	case root.Style != Mapping && (IsJSON(blob.Path) || !root.IsBlank()):
		return nil, notHash
	}
	keys := make(map[string]Pair, len(root.Pairs))
	state := loads
	for _, pair := range root.Pairs {
		if name, ok := pair.Name(); ok {
			keys[name] = pair
		} else {
			state = hasOddKey
		}
	}
	return keys, state
}

// firstDifference takes two members whose keys or values differ. An item of a sequence has no Key.
// Where one side has more members, the other side's line is that of its last one.
func firstDifference(old, now Pair) (oldLine, newLine int) {
	if old.Key != nil && !value.Identical(old.Key.Value, now.Key.Value) || old.Value.Style != now.Value.Style && max(old.Value.Style, now.Value.Style) >= Sequence {
		return old.line(), now.line()
	}
	if old.Value.Style < Sequence {
		if old.Value.Alias != nil && now.Value.Alias != nil {
			return old.Value.Alias.Line, now.Value.Alias.Line
		}
		return scalarDifference(old.Value, now.Value)
	}
	oldMembers := old.Value.members()
	newMembers := now.Value.members()
	common := min(len(oldMembers), len(newMembers))
	for i, a := range oldMembers[:common] {
		b := newMembers[i]
		if !value.Identical(a.Value.Value, b.Value.Value) || a.Key != nil && !value.Identical(a.Key.Value, b.Key.Value) {
			return firstDifference(a, b)
		}
	}
	lineAt := func(parent Pair, members []Pair) int {
		if len(members) == 0 {
			return parent.line()
		}
		return members[min(common, len(members)-1)].line()
	}
	return lineAt(old, oldMembers), lineAt(now, newMembers)
}

// scalarDifference goes into block scalars, which often hold whole files.
func scalarDifference(old, now *Node) (oldLine, newLine int) {
	if old.Style != Block || now.Style != Block || old.Alias != nil || now.Alias != nil {
		return old.Line, now.Line
	}
	oldText := strings.TrimSuffix(old.Text, "\n")
	newText := strings.TrimSuffix(now.Text, "\n")
	oldLines := strings.Split(oldText, "\n")
	newLines := strings.Split(newText, "\n")
	same := 0
	for same < min(len(oldLines), len(newLines)) && oldLines[same] == newLines[same] {
		same++
	}
	return old.Line + min(same+1, len(oldLines)), now.Line + min(same+1, len(newLines))
}

func (p Pair) line() int {
	if p.Key != nil {
		return p.Key.Line
	}
	return p.Value.Line
}

func (n *Node) members() []Pair {
	if n.Style == Mapping {
		return n.Pairs
	}
	members := make([]Pair, len(n.Items))
	for i, item := range n.Items {
		members[i].Value = item
	}
	return members
}
