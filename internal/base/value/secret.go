package value

import (
	"slices"

	"puppet-impact/internal/base/secret"
)

// secretHolder is a Rich value that can be made from a secret, such as a Binary or a URI.
type secretHolder interface {
	IsSecret() bool
	// AsSecret returns the same value, marked.
	AsSecret() Value
}

// MarkSecret returns v with every string in it secret, apart from the keys of hashes.
func MarkSecret(v Value) Value { return mapStrings(v, markWhole) }

// MarkNamed returns v as the value of a key, parameter or variable for which SecretName holds.
// Switches and the paths of files stay plain.
func MarkNamed(v Value) Value {
	return mapStrings(v, func(s *String) *String {
		if s.IsWhollySecret() || secret.IsHarmless(s.Text) {
			return s
		}
		marked := markWhole(s)
		marked.marks.byName = !s.IsSecret()
		return marked
	})
}

// MarkResult returns the result of a function that was given args. If they hold a secret, every
// string that the function made is secret. One that it only passed on keeps the marks it had.
func MarkResult(result Value, args ...Value) Value {
	if TaintOfAll(args)&HoldsSecret == 0 {
		return result
	}
	plain := map[string]bool{}
	for _, arg := range args {
		Leaves(arg, func(leaf Value) {
			if s, ok := leaf.(*String); ok && !s.IsSecret() {
				plain[s.Text] = true
			}
		})
	}
	return mapStrings(result, func(s *String) *String {
		if s.IsSecret() || plain[s.Text] {
			return s
		}
		return markWhole(s)
	})
}

// IsWhollySecret reports whether the string is secret from end to end.
func (s *String) IsWhollySecret() bool {
	return s.IsSecret() && s.Secrets()[0] == Span{0, len(s.Text)}
}

func markWhole(s *String) *String {
	if s.Text == "" || s.IsWhollySecret() && !s.IsSecretByName() {
		return s
	}
	if s.IsBytes() {
		return SecretStr(s.Text).AsBytes()
	}
	return SecretStr(s.Text)
}

// mapStrings returns v itself when mark changes nothing in it.
func mapStrings(v Value, mark func(*String) *String) Value {
	var with func(Value) Value
	with = func(leaf Value) Value {
		switch leaf := leaf.(type) {
		case *String:
			if marked := mark(leaf); marked != leaf {
				return marked
			}
		case *Unknown:
			if parts := replaceItems(leaf.Parts, with); parts != nil {
				marked := *leaf
				marked.Parts = parts
				return &marked
			}
		case secretHolder:
			if !leaf.IsSecret() {
				return leaf.AsSecret()
			}
		}
		return nil
	}
	return Replace(v, with)
}

// SecretName reports whether the name of a key, parameter or variable says that its value is a secret.
func SecretName(name string) bool { return secret.IsName(name) }

// IsSecretByName reports whether the string is secret only because of a name that it stands under. Such a
// string may be shown where it serves as a path or as a user's name.
func (s *String) IsSecretByName() bool { return s.marks != nil && s.marks.byName }

// MarkOccurrences returns v with each occurrence of the given texts secret. It is for text whose
// secrets could not be tracked, such as that of a catalog which Puppet compiled.
func MarkOccurrences(v Value, texts []string) Value {
	return mapStrings(v, func(s *String) *String {
		var found []secret.Span
		for _, text := range texts {
			found = append(found, secret.Occurrences(s.Text, text)...)
		}
		return s.hidingFound(found)
	})
}

// Hiding returns the string with further secret spans, which may overlap and come in any order.
func (s *String) Hiding(spans ...Span) *String {
	return s.hidingFound(convertSpans[secret.Span](spans))
}

func (s *String) hidingFound(found []secret.Span) *String {
	if len(found) == 0 {
		return s
	}
	merged := secret.Merge(slices.Concat(convertSpans[secret.Span](s.Secrets()), found))
	return StrWithSecrets(s.Text, convertSpans[Span](merged))
}

func convertSpans[To, From ~struct{ Start, End int }](spans []From) (converted []To) {
	for _, span := range spans {
		converted = append(converted, To(span))
	}
	return converted
}
