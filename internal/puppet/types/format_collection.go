package types

import (
	"strings"
	"unicode/utf8"

	"puppet-impact/internal/base/rubytext"
	"puppet-impact/internal/base/value"
)

// indentation is where a collection stands among those that hold it, for the # flag.
type indentation struct {
	level         int
	first, broken bool
}

func (at indentation) padding() string { return strings.Repeat("  ", at.level) }

// opening returns what comes before the first item, and the delimiter that follows the last.
func (f format) opening(at indentation, delimiter byte) (opening, closing string) {
	if (at.broken || f.alt()) && at.level > 0 && !at.first {
		opening = "\n" + at.padding()
	}
	if i := strings.IndexAny(f.flags, openers); i >= 0 {
		delimiter = f.flags[i]
	} else if strings.Contains(f.flags, " ") {
		return opening, ""
	}
	return opening + string(delimiter), string(closers[strings.IndexByte(openers, delimiter)])
}

// item converts a value inside a collection that has the format f. Nested collections keep to m.
func (m formatMap) item(v value.Value, f format, at indentation) (string, error) {
	switch {
	case anyCollection.Accepts(v), is[*Object](v), is[*value.Deferred](v):
		return m.convert(v, at)
	case f.items == nil:
		return itemFormats.convert(v, at)
	}
	return f.items.convert(v, at)
}

func (m formatMap) array(array *value.Array, f format, at indentation) (string, error) {
	if !f.isOneOf("asp") {
		return "", f.illegal(array, "asp")
	}
	inside := indentation{level: at.level + 1, broken: f.alt()}
	items := make([]string, len(array.Items))
	run := 0
	tooWide := false
	length := len(items) * len(textOr(f.separator, ""))
	for i, item := range array.Items {
		var err error
		items[i], err = m.item(item, f, inside)
		if err != nil {
			return "", err
		}
		if length += len(items[i]); length > value.MaxSize {
			return "", value.ErrTooLong
		}
		run += utf8.RuneCountInString(items[i])
		if anyCollection.Accepts(item) {
			run = 0
		}
		tooWide = tooWide || f.alt() && f.width() > 0 && run > f.width()
	}
	opening, closing := f.opening(at, '[')
	var out strings.Builder
	out.WriteString(opening)
	for i, text := range items {
		scalar := !anyCollection.Accepts(array.Items[i])
		gap := textOr(f.separator, ", ")
		switch {
		case i == 0 && tooWide && scalar:
			gap = " "
		case i == 0:
			gap = ""
		case scalar && (tooWide || f.alt() && anyCollection.Accepts(array.Items[i-1])):
			gap = trimGap(gap) + "\n" + inside.padding()
		case strings.HasPrefix(text, "\n"):
			gap = trimGap(gap)
		}
		out.WriteString(gap + text)
	}
	return out.String() + closing, nil
}

// trimGap drops the blanks at the end of a separator that a line break is about to follow.
func trimGap(gap string) string {
	if strings.HasSuffix(gap, "\n") {
		return gap
	}
	return strings.TrimRight(gap, rubytext.Blanks)
}

func (m formatMap) hash(hash *value.Hash, f format, at indentation) (string, error) {
	if f.verb == 'a' {
		pairs, _ := Items(hash)
		return m.convert(value.NewArray(pairs...), at)
	}
	if !f.isOneOf("hsp") {
		return "", f.illegal(hash, "hasp")
	}
	inside := indentation{level: at.level + 1, first: true}
	opening, closing := f.opening(at, '{')
	gap := textOr(f.separator, ", ")
	padding := ""
	if f.alt() {
		opening += "\n"
		gap = trimGap(gap) + "\n"
		padding = inside.padding()
		closing = "\n" + at.padding() + closing
	}
	entries := make([]string, hash.Len())
	length := hash.Len() * len(gap)
	for i, entry := range hash.Entries {
		key, err := m.item(entry.Key, f, inside)
		if err != nil {
			return "", err
		}
		text, err := m.item(entry.Value, f, inside)
		if err != nil {
			return "", err
		}
		entries[i] = padding + key + textOr(f.pairSeparator, " => ") + text
		if length += len(entries[i]); length > value.MaxSize {
			return "", value.ErrTooLong
		}
	}
	return opening + strings.Join(entries, gap) + closing, nil
}
