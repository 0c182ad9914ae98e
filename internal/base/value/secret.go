package value

import (
	"maps"
	"slices"
	"strconv"
	"strings"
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
// Strings that only switch something on or off stay plain.
func MarkNamed(v Value) Value {
	return mapStrings(v, func(s *String) *String {
		if isSwitch(s.Text) {
			return s
		}
		return markWhole(s)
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

func markWhole(s *String) *String {
	if spans := s.Secrets(); s.Text == "" || len(spans) == 1 && spans[0] == (Span{0, len(s.Text)}) {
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
				return &Unknown{Origin: leaf.Origin, Cause: leaf.Cause, Parts: parts}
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

func isSwitch(text string) bool {
	switch strings.ToLower(text) {
	case "yes", "no", "true", "false", "on", "off", "absent", "present", "unset", "undef", "none":
		return true
	}
	// A long run of digits is a PIN rather than a count.
	_, err := strconv.ParseUint(text, 10, 8)
	return err == nil
}

var (
	// Endings also match words that were run together, such as dbpassword.
	secretEndings = []string{
		"password", "passwords", "passwd", "passphrase", "secret", "secrets", "token", "tokens", "credential",
		"credentials", "apikey", "privatekey", "secretkey", "authkey", "rootpw", "bindpw", "dbpass", "authpass",
		"requirepass", "masterauth",
	}
	secretWords = []string{"pass", "pw", "pwd", "psk"}
	// "key" and "hash" alone are far more often public keys and checksums.
	secretPairs = map[string][]string{
		"key":    {"private", "priv", "secret", "api", "access", "auth", "encryption", "license", "master", "shared", "signing"},
		"hash":   {"password", "passwd", "pass", "pw"},
		"cookie": {"erlang"},
	}
)

// secretTails holds the last two letters of all those words, which rules out most names at once.
var secretTails = func() (tails [26][26]bool) {
	for _, word := range slices.Concat(secretEndings, secretWords, slices.Collect(maps.Keys(secretPairs))) {
		tails[word[len(word)-2]-'a'][word[len(word)-1]-'a'] = true
	}
	return tails
}()

// SecretName reports whether the last word of a key, parameter or variable name says that its value is a secret.
func SecretName(name string) bool {
	if n := len(name); n > 1 && isLetter(name[n-2]) && isLetter(name[n-1]) && !secretTails[lower(name[n-2])-'a'][lower(name[n-1])-'a'] {
		return false
	}
	rest, word := lastWord(name)
	if slices.Contains(secretWords, word) {
		// proxy_pass and its relatives hold addresses.
		_, before := lastWord(rest)
		return word != "pass" || !slices.Contains([]string{"proxy", "fastcgi", "uwsgi", "scgi", "grpc"}, before)
	}
	if word == "tokens" {
		// server_tokens is how much a web server says of its version.
		_, before := lastWord(rest)
		return before != "server"
	}
	if firsts, ok := secretPairs[word]; ok {
		_, before := lastWord(rest)
		return slices.Contains(firsts, before)
	}
	return slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(word, ending) })
}

func isLetter(c byte) bool { return 'a' <= lower(c) && lower(c) <= 'z' }

// lastWord splits at punctuation and at the humps of camel case, and drops trailing digits.
func lastWord(name string) (rest, word string) {
	end := len(name)
	for end > 0 && !isLetter(name[end-1]) {
		end--
	}
	start := end
	for start > 0 && isLetter(name[start-1]) {
		start--
		if start > 0 && name[start] < 'a' && name[start-1] >= 'a' {
			break
		}
	}
	return name[:start], strings.ToLower(name[start:end])
}

// MarkOccurrences returns v with each occurrence of the given texts secret. It is for text whose
// secrets could not be tracked, such as that of a catalog which Puppet compiled.
func MarkOccurrences(v Value, secrets []string) Value {
	return mapStrings(v, func(s *String) *String {
		var found []Span
		for _, secret := range secrets {
			for at := 0; secret != ""; at += len(secret) {
				i := strings.Index(s.Text[at:], secret)
				if i < 0 {
					break
				}
				at += i
				found = append(found, Span{at, at + len(secret)})
			}
		}
		return s.Hiding(found...)
	})
}

// Hiding returns the string with further secret spans, which may overlap and come in any order.
func (s *String) Hiding(spans ...Span) *String {
	if len(spans) == 0 {
		return s
	}
	var merged []Span
	byStart := func(a, b Span) int { return a.Start - b.Start }
	for _, span := range slices.SortedFunc(slices.Values(slices.Concat(s.Secrets(), spans)), byStart) {
		if last := len(merged) - 1; last >= 0 && span.Start <= merged[last].End {
			merged[last].End = max(merged[last].End, span.End)
		} else if span.Start < span.End {
			merged = append(merged, span)
		}
	}
	return StrWithSecrets(s.Text, merged)
}
