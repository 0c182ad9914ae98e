package value

import (
	"slices"
	"strconv"
	"strings"

	"puppet-impact/internal/base/secret"
)

// Guard returns v with all that is secret in it marked, for showing: the marks that it has, what stands under a
// secret's name, and the credentials inside its text. name is that of the key or parameter that holds v, or "".
//
// A secret number becomes a string, since only strings carry marks. So the result is not to be computed with or compared.
func Guard(name string, v Value) Value { return guard(v, SecretName(name)) }

// GuardNumbers returns v with its long numbers as secret strings. It is for showing a value from private data,
// whose strings carry their marks already.
func GuardNumbers(v Value) Value {
	return Replace(v, func(leaf Value) Value {
		if n, isNumber := leaf.(Int); isNumber && isLongNumber(n) {
			return guard(n, true)
		}
		return nil
	})
}

// Show returns a value as a manifest would have it, with each secret masked. name is as for Guard.
func Show(name string, v Value) string { return Inspect(withMasks(Guard(name, v))) }

// withMasks replaces secret spans before a string is quoted: quoting it first could move them.
func withMasks(v Value) Value {
	return mapStrings(v, func(s *String) *String {
		if s.IsSecret() {
			return Str(s.Masked())
		}
		return s
	})
}

// guard is Guard for a value that does or does not stand under a secret's name. It returns v itself if there
// is nothing to mark.
func guard(v Value, named bool) Value {
	switch v := v.(type) {
	case Int:
		if named && isLongNumber(v) {
			return SecretStr(strconv.FormatInt(int64(v), 10))
		}
	case *Array, *Hash:
		return guardCollection(v, named)
	case *Deferred:
		if v.Arguments != nil {
			return &Deferred{Name: v.Name, Arguments: guard(v.Arguments, false).(*Array)}
		}
	}
	if named {
		return MarkNamed(v)
	}
	return mapStrings(v, markCredentials)
}

func markCredentials(s *String) *String { return s.hidingFound(secret.Find(s.Text)) }

func guardCollection(v Value, named bool) (guarded Value) {
	cache := cacheOf(v)
	if !named && cache.knows(knownPlain) {
		return v
	}
	if array, isArray := v.(*Array); isArray {
		guarded = guardArray(array, named)
	} else {
		guarded = guardHash(v.(*Hash), named)
	}
	if !named && guarded == v {
		summarise(v) // the bit must not be the first that is set
		cache.bits.Or(knownPlain)
	}
	return guarded
}

func guardArray(array *Array, named bool) Value {
	var items []Value
	for i, item := range array.Items {
		if guarded := guard(item, named); isReplaced(item, guarded) {
			if items == nil {
				items = slices.Clone(array.Items)
			}
			items[i] = guarded
		}
	}
	if items == nil {
		return array
	}
	return NewArray(items...)
}

func guardHash(hash *Hash, named bool) Value {
	var entries []Entry
	for i, entry := range hash.Entries {
		if guarded := guard(entry.Value, named || holdsSecretName(hash, entry.Key)); isReplaced(entry.Value, guarded) {
			if entries == nil {
				entries = slices.Clone(hash.Entries)
			}
			entries[i].Value = guarded
		}
	}
	if entries == nil {
		return hash
	}
	return NewHash(entries...)
}

// isReplaced avoids == on types and rich values, whose Go types need not be comparable.
func isReplaced(original, guarded Value) bool {
	if kind := original.Kind(); kind == KindType || kind == KindRich {
		return HasSecret(guarded)
	}
	return original != guarded
}

// holdsSecretName reports whether a key of a hash names a secret, or is the value of a pair that does, as in
// {name => DB_PASSWORD, value => hunter2}.
func holdsSecretName(hash *Hash, key Value) bool {
	text, ok := key.(*String)
	if !ok {
		return false
	}
	if !strings.EqualFold(text.Text, "value") {
		return SecretName(text.Text)
	}
	return slices.ContainsFunc(hash.Entries, func(sibling Entry) bool {
		label, _ := sibling.Key.(*String)
		name, _ := sibling.Value.(*String)
		return label != nil && name != nil && slices.Contains(pairLabels, strings.ToLower(label.Text)) && SecretName(name.Text)
	})
}

var pairLabels = []string{"name", "key", "setting", "variable"}

// isLongNumber tells a PIN from a count.
func isLongNumber(n Int) bool { return n >= 1000 }

// SecretNumbers returns, as text, the numbers in v that are Sensitive or stand under a secret's name. A number
// carries no mark into the text that it is written to, so it has to be searched for there.
func SecretNumbers(name string, v Value) []string {
	var found []string
	var visit func(v Value, named bool)
	visit = func(v Value, named bool) {
		switch v := v.(type) {
		case Int:
			if named && isLongNumber(v) {
				found = append(found, strconv.FormatInt(int64(v), 10))
			}
		case *Sensitive:
			visit(v.Value, true)
		case *Array:
			for _, item := range v.Items {
				visit(item, named)
			}
		case *Hash:
			for _, entry := range v.Entries {
				if MayHoldNumber(entry.Value) {
					visit(entry.Value, named || holdsSecretName(v, entry.Key))
				}
			}
		}
	}
	if MayHoldNumber(v) {
		visit(v, SecretName(name))
	}
	return found
}

// MayHoldNumber is a quick test of whether SecretNumbers can find anything in v.
func MayHoldNumber(v Value) bool { return summarise(v).hasLongNumber }
