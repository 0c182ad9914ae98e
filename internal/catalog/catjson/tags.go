package catjson

import (
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/catalog"
)

// tagWriter quotes each tag once. Resources repeat the tags of their containers, which makes a third
// of a catalog's text.
type tagWriter struct {
	catalog.TagLister
	// quoted holds each name with a comma after it, and ends where each stops. One that is hidden is empty.
	quoted []byte
	ends   []int
}

var tagWriters = sync.Pool{New: func() any { return new(tagWriter) }}

func newTagWriter() *tagWriter {
	t := tagWriters.Get().(*tagWriter)
	t.Reset()
	t.quoted = t.quoted[:0]
	t.ends = append(t.ends[:0], 0)
	return t
}

func (w *writer) tags(tags *catalog.Tags) *writer {
	t := w.tagWriter
	list := t.List(tags)
	for _, name := range t.Names[len(t.ends)-1:] {
		if !slices.ContainsFunc(w.guard.unmarked, func(secret string) bool { return strings.Contains(name, strings.ToLower(secret)) }) {
			t.quoted = append(appendQuoted(t.quoted, name), ',')
		}
		t.ends = append(t.ends, len(t.quoted))
	}
	out := append(w.out, '[') //nolint:gocritic // a local slice keeps the loop free of write barriers
	for _, number := range list {
		out = append(out, t.quoted[t.ends[number]:t.ends[number+1]]...)
	}
	if out[len(out)-1] == ',' {
		out = out[:len(out)-1]
	}
	w.out = out
	return w.raw("]")
}
