package catjson

import (
	"slices"
	"strings"

	"puppet-impact/internal/catalog"
)

// writtenTags are the tags of a container. Its contents repeat them, which makes a third of a catalog's text.
type writtenTags struct {
	names []string
	json  []byte
}

func (w *writer) tags(tags *catalog.Tags) *writer {
	if own, container := tags.Parts(); container != nil {
		rest := w.tagsOfContainer(container)
		names := w.shownTags(own)
		if len(names) > 0 && len(rest.names) > 0 &&
			!slices.ContainsFunc(names, func(name string) bool { return slices.Contains(rest.names, name) }) {
			w.texts(names)
			w.out[len(w.out)-1] = ','
			w.out = append(w.out, rest.json[1:]...)
			return w
		}
	}
	return w.texts(w.shownTags(tags))
}

func (w *writer) tagsOfContainer(tags *catalog.Tags) writtenTags {
	written, ok := w.inherited[tags]
	if !ok {
		start := len(w.out)
		written.names = w.hideSecrets(w.lister.Of(tags))
		written.json = slices.Clone(w.texts(written.names).out[start:])
		w.out, w.inherited[tags] = w.out[:start], written
	}
	return written
}

// shownTags returns a list that is valid until the next call.
func (w *writer) shownTags(tags *catalog.Tags) []string {
	w.scratch = w.lister.Append(w.scratch[:0], tags)
	return w.hideSecrets(w.scratch)
}

func (w *writer) hideSecrets(tags []string) []string {
	if w.inTitles == nil {
		return tags
	}
	return slices.DeleteFunc(slices.Clone(tags), func(tag string) bool {
		return slices.ContainsFunc(w.inTitles, func(secret string) bool { return strings.Contains(tag, strings.ToLower(secret)) })
	})
}
