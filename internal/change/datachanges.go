package change

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/change/edits"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/rules"
)

// A value that takes more than this many bytes on one line gets a diff as well.
const longValue = 100

// dataChanges describes each edited key of the repo's own data. It needs no node, and names those that it has.
func (c *checker) dataChanges(nodes []*nodeResult) (changes []rules.DataChange) {
	readers := map[*datafile.KeyChange][]string{}
	for _, n := range nodes {
		for _, read := range n.effect().affected {
			if read.Key != nil {
				readers[read.Key] = append(readers[read.Key], n.name)
			}
		}
	}
	for _, e := range c.edits.All {
		if !e.HoldsData() || e.Pin != nil || e.Keys().Loadability {
			continue
		}
		for i := range e.Keys().Keys {
			key := &e.Keys().Keys[i]
			old, current := e.KeyValues(key.Key)
			change := describeValues(key.Key, old, current)
			change.Key = key.Key
			change.File = e.Path
			change.Line = edits.AffectedRead{Edit: e, Key: key}.Line()
			change.Sets = c.parameterSetBy(key.Key)
			change.Nodes = readers[key]
			changes = append(changes, change)
		}
	}
	return changes
}

// describeValues writes the two values of a key, either of which may be nil.
func describeValues(key string, old, current value.Value) (change rules.DataChange) {
	var oldLines, newLines string
	if old != nil {
		change.Old, oldLines = spell(key, old)
	}
	if current != nil {
		change.New, newLines = spell(key, current)
	}
	if old == nil || current == nil || max(len(change.Old), len(change.New)) <= longValue {
		return change
	}
	unified := udiff.Unified("", "", oldLines, newLines)
	if start := strings.Index(unified, "@@"); start >= 0 {
		change.Diff = unified[start:]
	}
	return change
}

// spell writes a value on one line and on many, both masked. Ciphertext tells a reader nothing, so it is masked too.
func spell(key string, v value.Value) (oneLine, lines string) {
	v = value.Replace(value.Guard(key, v), func(leaf value.Value) value.Value {
		if text, isText := leaf.(*value.String); isText && strings.Contains(text.Text, "ENC[") {
			return value.MarkSecret(text)
		}
		return nil
	})
	if text, isText := v.(*value.String); isText {
		return value.Show(key, v), strings.TrimSuffix(text.Masked(), "\n") + "\n"
	}
	return value.Show(key, v), string(datafile.JSONWriter{Indent: "  "}.Append(nil, v)) + "\n"
}

// parameterSetBy names the class parameter that a key is the automatic lookup of, or returns "".
func (c *checker) parameterSetBy(key string) string {
	cut := strings.LastIndex(key, "::")
	if cut <= 0 {
		return ""
	}
	class := key[:cut]
	parameter := key[cut+len("::"):]
	repo := c.linter.head
	if !repo.IsClass(class) || repo.ClassOrDefine(class).Param(parameter) == nil {
		return ""
	}
	return "$" + parameter + " of class " + class
}

// classLookups knows which keys the classes of a revision look up in their code.
type classLookups struct {
	index   *index.Index
	byClass trace.Memo[*index.Definition, keyLookups]
}

// keyLookups are the keys that one class spells out, and its lookups of keys that are computed in part.
type keyLookups struct {
	literal  map[string]bool
	computed []index.Name
}

// has reports whether a class looks a key up. Its parameters do not count, since a change tells which of those differ.
func (l *classLookups) has(class, key string) bool {
	d := l.index.ClassOrDefine(class)
	if d == nil || strings.HasPrefix(key, class+"::") && d.Param(strings.TrimPrefix(key, class+"::")) != nil {
		return false
	}
	lookups := l.byClass.Get(trace.Untracked, d, func(*trace.Set) keyLookups { return keyLookupsIn(l.index.References(d)) })
	return lookups.literal[key] || slices.ContainsFunc(lookups.computed, func(name index.Name) bool { return name.Matches(key) })
}

func keyLookupsIn(references []index.Reference) keyLookups {
	lookups := keyLookups{literal: map[string]bool{}}
	for _, r := range references {
		switch {
		case r.Kind != index.Key || r.IsOpen():
		case r.Name.IsDynamic():
			lookups.computed = append(lookups.computed, r.Name)
		default:
			lookups.literal[r.Name.Prefix()] = true
		}
	}
	return lookups
}
