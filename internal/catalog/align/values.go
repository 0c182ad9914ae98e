package align

import (
	"slices"
	"strings"
	"unicode/utf8"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/catjson"
)

// parameters gives r the other's value of each parameter that differs only by what r's source loses,
// or by what the other's could not work out.
func (p *Pair) parameters(r, other *catalog.Resource, stored bool) {
	if stored {
		dropAddedAlias(r, other)
	}
	for _, theirs := range other.Params {
		own := r.Param(theirs.Name)
		switch unknown := value.FirstUnknown(theirs.Value); {
		case unknown != nil:
			if !slices.Contains(p.Unknowns, unknown.Cause) {
				p.Unknowns = append(p.Unknowns, unknown.Cause)
			}
		case own == nil && stored && theirs.Value.Kind() == value.KindSensitive:
			p.Unkept++
		case own == nil || value.Eql(own.Value, theirs.Value):
			continue
		case stored && (theirs.Name == "tag" || theirs.Name == "alias") && slices.Equal(sortedWords(own.Value), sortedWords(theirs.Value)):
		default:
			own.Value = p.restore(own.Value, theirs.Value)
			continue
		}
		if own == nil {
			r.Params = append(r.Params, theirs)
		} else {
			own.Value = theirs.Value
		}
	}
}

func sortedWords(v value.Value) (words []string) {
	for _, item := range catalog.Items(v) {
		words = append(words, catalog.Word(item))
	}
	slices.Sort(words)
	return words
}

// dropAddedAlias removes the namevar that PuppetDB lists among the aliases.
func dropAddedAlias(r, other *catalog.Resource) {
	alias := r.Param("alias")
	if alias == nil {
		return
	}
	written := sortedWords(other.Get("alias"))
	own := slices.DeleteFunc(catalog.Items(alias.Value), func(item value.Value) bool {
		word := catalog.Word(item)
		repeats := func(param catalog.Param) bool { return param.Name != "alias" && catalog.Word(param.Value) == word }
		return !slices.Contains(written, word) && (slices.ContainsFunc(r.Params, repeats) || word == strings.TrimRight(r.Title, "/"))
	})
	alias.Value = value.NewArray(own...)
	if len(own) == 0 {
		r.Params = slices.DeleteFunc(r.Params, func(param catalog.Param) bool { return param.Name == "alias" })
	}
}

// restore undoes what PuppetDB and the catalog API do to rich values, such as a Sensitive: they turn them into
// strings. Each string in flat that spells the same part of exact is replaced by that part, and so is no difference.
func (p *Pair) restore(flat, exact value.Value) value.Value {
	switch flat := flat.(type) {
	case *value.String:
		if p.standsFor(flat.Text, exact) {
			return exact
		}
	case *value.Array:
		if array, ok := exact.(*value.Array); ok && len(array.Items) == len(flat.Items) {
			items := make([]value.Value, len(flat.Items))
			for i, item := range flat.Items {
				items[i] = p.restore(item, array.Items[i])
			}
			return value.NewArray(items...)
		}
	case *value.Hash:
		if hash, ok := exact.(*value.Hash); ok && hash.Len() == flat.Len() {
			return p.restoreHash(flat, hash)
		}
	}
	return flat
}

func (p *Pair) restoreHash(flat, exact *value.Hash) value.Value {
	entries := make([]value.Entry, len(exact.Entries))
	for i, entry := range exact.Entries {
		own := flat.Get(entry.Key)
		if own == nil {
			own = flat.Field(value.Display(entry.Key))
		}
		if own == nil {
			return flat
		}
		entries[i] = value.Entry{Key: entry.Key, Value: p.restore(own, entry.Value)}
	}
	return value.NewHash(entries...)
}

func (p *Pair) standsFor(text string, exact value.Value) bool {
	// Ruby's own spelling of a Sensitive holds an object's number, which is another in each compile.
	redacted := func(text string) bool { return strings.Contains(text, value.Redacted) }
	var unkept bool
	switch exact := exact.(type) {
	case *value.String:
		unkept = exact.Text != text && (!utf8.ValidString(exact.Text) && utf8.ValidString(text) || redacted(text) && sameButForNumbers(text, exact.Text))
	case *value.Sensitive:
		unkept = redacted(text)
	case *value.Deferred:
		if text == value.Display(exact) && !redacted(text) {
			return true
		}
		unkept = strings.HasPrefix(text, "Deferred({'name' => "+value.Quote(exact.Name)) && value.HasSecret(exact)
	case *value.Regexp, value.Rich, value.Type:
		return text == value.Display(exact) || text == flattened(exact)
	default:
		return exact == value.Default && text == "default"
	}
	if unkept {
		p.Unkept++
	}
	return unkept
}

// flattened spells a rich value as the catalog API does. It goes by the value's data, which is all
// that is known of one that was read from a catalog.
func flattened(v value.Value) string {
	data, ok := catjson.Data(v).(*value.Hash)
	if !ok {
		return value.Display(v)
	}
	text := catalog.Word(data.Field("__pvalue"))
	switch catalog.Word(data.Field("__ptype")) {
	case "Regexp":
		return "/" + text + "/"
	case "Default":
		return "default"
	case "Binary", "SemVer", "URI":
		return text
	}
	return value.Display(v)
}

func sameButForNumbers(a, b string) bool {
	withoutNumber := func(text string) string { return strings.TrimRight(text, "0123456789>") }
	return strings.HasPrefix(a, "#<") && withoutNumber(a) == withoutNumber(b)
}
