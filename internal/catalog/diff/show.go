package diff

import (
	"slices"
	"strings"
	"unicode/utf8"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

const longestDiffed = 2 << 20

// show words the difference between two values, of which one may be nil. hidesContent is whether the
// resource does so on either side.
func (c *comparison) show(name string, old, current value.Value, hidesContent bool) Attribute {
	attribute := Attribute{Name: name}
	spell := func(describe func(value.Value) string) {
		if old != nil {
			attribute.Old = describe(old)
		}
		if current != nil {
			attribute.New = describe(current)
		}
	}
	either := func(test func(value.Value) bool) bool {
		return old != nil && test(old) || current != nil && test(current)
	}
	old = unwrapRendered(old)
	current = unwrapRendered(current)
	if either(isConcealed) || name == "content" && hidesContent {
		attribute.Withheld = Secret
		spell(func(value.Value) string { return value.Mask })
		return attribute
	}
	old = c.maskOneSided(old)
	current = c.maskOneSided(current)
	switch {
	case either(isBinary):
		attribute.Withheld = Binary
		spell(sizeOf)
	case either(func(v value.Value) bool { text, _ := catalog.Text(v); return len(text) > longestDiffed }):
		attribute.Withheld = TooLong
		spell(sizeOf)
	case either(isMultiline) && !either(func(v value.Value) bool { return !isText(v) }):
		attribute.Diff, attribute.Withheld = c.hunks(old, current)
		if attribute.Diff != "" {
			break
		}
		fallthrough
	default:
		old, current = mirror(old, current), mirror(current, old)
		spell(func(v value.Value) string { return value.Show("", v) })
		if either(value.HasUnknown) {
			attribute.Withheld = Unknown
		} else if either(value.HasSecret) {
			attribute.Withheld = Secret
		}
	}
	return attribute
}

// unwrapRendered unwraps the result of a template that is Sensitive only because it interpolates a Sensitive
// value. That value's span stays marked, and the rest can be shown. Text that the code itself wrapped in
// Sensitive is marked from end to end, so unwrapping it shows nothing.
func unwrapRendered(v value.Value) value.Value {
	if s, ok := catalog.Unwrap(v).(*value.String); ok && s.IsSecret() {
		return s
	}
	return v
}

func isConcealed(v value.Value) bool {
	if s, ok := v.(*value.String); ok {
		return s.IsWhollySecret()
	}
	return v.Kind() == value.KindSensitive
}

func isText(v value.Value) bool { return v.Kind() == value.KindString || v.Kind() == value.KindUnknown }

func isMultiline(v value.Value) bool {
	if unknown, ok := v.(*value.Unknown); ok {
		return slices.ContainsFunc(unknown.Parts, isMultiline)
	}
	text, _ := catalog.Text(v)
	return strings.Contains(text, "\n")
}

func isBinary(v value.Value) bool {
	// Text in an older encoding is no less readable for a few bad bytes, so long as it has lines.
	text, _ := catalog.Text(v)
	return catalog.IsBinary(v) || strings.Contains(text, "\x00") || !utf8.ValidString(text) && !strings.Contains(text, "\n")
}

func sizeOf(v value.Value) string {
	if text, ok := catalog.Text(v); ok && !value.HasSecret(v) {
		return "(" + humanize.Count(len(text), "byte") + ")"
	}
	return "(data)"
}

// maskOneSided marks the secrets that a value's own marks miss: numbers, which carry none, and text that only
// one of the catalogs treats as secret, as when the change adds or removes a Sensitive.
func (c *comparison) maskOneSided(v value.Value) value.Value {
	if c.oneSided == nil {
		c.oneSided = append([]string{}, slices.Concat(c.before.Catalog.SecretNumbers(), c.after.Catalog.SecretNumbers())...)
		old := c.before.Catalog.Secrets()
		current := c.after.Catalog.Secrets()
		for _, secret := range slices.Concat(old, current) {
			_, inOld := slices.BinarySearch(old, secret)
			if _, inCurrent := slices.BinarySearch(current, secret); inOld != inCurrent {
				c.oneSided = append(c.oneSided, secret)
			}
		}
	}
	if v == nil || len(c.oneSided) == 0 {
		return v
	}
	return value.MarkOccurrences(v, c.oneSided)
}

// mirror marks the parts of v that stand where its counterpart in the other revision has a secret. Such a part
// is the old or the new value of that secret, although this revision does not mark it.
func mirror(v, counterpart value.Value) value.Value {
	if v == nil || counterpart == nil || !value.HasSecret(counterpart) {
		return v
	}
	switch other := counterpart.(type) {
	case *value.String:
		if s, ok := v.(*value.String); ok {
			return mirrorText(s, other)
		}
	case *value.Array:
		if array, ok := v.(*value.Array); ok {
			items := slices.Clone(array.Items)
			for i := range min(len(items), len(other.Items)) {
				items[i] = mirror(items[i], other.Items[i])
			}
			return value.NewArray(items...)
		}
	case *value.Hash:
		if hash, ok := v.(*value.Hash); ok {
			entries := slices.Clone(hash.Entries)
			for i, entry := range entries {
				entries[i].Value = mirror(entry.Value, other.Get(entry.Key))
			}
			return value.NewHash(entries...)
		}
	case *value.Sensitive:
		return value.NewSensitive(v)
	}
	return v
}

// mirrorText is mirror for strings. If other is "user:«old»@host" and s is "user:new@host", it marks "new": what
// lies between the text that leads up to other's first secret and the text after its last. It leaves s alone if s
// has secrets of its own or starts otherwise.
func mirrorText(s, other *value.String) *value.String {
	secrets := other.Secrets()
	if s.Text == other.Text {
		return s.Hiding(secrets...)
	}
	if secrets == nil || s.IsSecret() {
		return s
	}
	rest, ok := strings.CutPrefix(s.Text, other.Text[:secrets[0].Start])
	if !ok {
		return s
	}
	hidden := strings.TrimSuffix(rest, other.Text[secrets[len(secrets)-1].End:])
	return s.Hiding(value.Span{Start: secrets[0].Start, End: secrets[0].Start + len(hidden)})
}
