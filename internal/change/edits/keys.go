package edits

import (
	"maps"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
)

// KeyValues returns the old and the new value of a top-level key. One that is absent is nil.
func (e *Edit) KeyValues(key string) (old, current value.Value) {
	return e.dataIn(e.Versions().Before).Field(key), e.dataIn(e.Versions().After).Field(key)
}

// dataIn returns the keys of a data file, which may be absent or not load.
func (e *Edit) dataIn(blob *files.Blob) *value.Hash {
	if blob == nil {
		return value.EmptyHash
	}
	root, err := e.server.Hiera(blob.Path).Of(blob)
	if err != nil {
		return value.EmptyHash
	}
	if hash, isHash := root.Value.(*value.Hash); isHash {
		return hash
	}
	return value.EmptyHash
}

// KeyWords are the words of one edited key. Those of its hunk would not tell it from an edited neighbour.
type KeyWords struct {
	// Differing are those on one side only. Mentions are those, and the words of the key's name.
	Differing, Mentions Words
}

// KeyWords returns the words of a top-level key.
func (e *Edit) KeyWords(key string) KeyWords {
	return e.keyWords.Get(trace.Untracked, key, func(*trace.Set) KeyWords {
		old, current := e.KeyValues(key)
		words := KeyWords{Differing: DifferingWords(textOfKey(key, old), textOfKey(key, current)), Mentions: WordsOf(key)}
		maps.Copy(words.Mentions, words.Differing)
		return words
	})
}

// textOfKey returns a key with all the scalars of its value, or "" if it has no value.
func textOfKey(key string, v value.Value) string {
	if v == nil {
		return ""
	}
	texts := []string{key}
	value.Leaves(v, func(leaf value.Value) { texts = append(texts, value.Display(leaf)) })
	return strings.Join(texts, " ")
}
