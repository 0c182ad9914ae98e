package value

import (
	"strings"
	"testing"

	"puppet-impact/internal/base/caching"
)

// largeHash returns a collection that is large enough for notes, with a large one inside.
func largeHash(last Value) *Hash {
	padding := Str(strings.Repeat("x", largeSize))
	return NewHash(Entry{Str("a"), padding}, Entry{Str("b"), NewArray(padding, last)})
}

func TestDigestOfALargeCollectionIsThatOfItsContent(t *testing.T) {
	noted := largeHash(Str("one"))
	first := DigestOf("", noted)
	for name, same := range map[string]Value{"itself": noted, "an equal one": largeHash(Str("one")), "a copy": Fresh(noted)} {
		if DigestOf("", same) != first {
			t.Errorf("%s has another digest", name)
		}
	}
	if DigestOf("", largeHash(Str("two"))) == first {
		t.Error("another value in the inner array has the same digest")
	}
	defer caching.TurnOff()()
	if DigestOf("", noted) != first {
		t.Error("the digest is another with the caches off")
	}
}

func TestOnlyAFingerprintCoversSecretSpans(t *testing.T) {
	texts := []*String{Str("user:word"), SecretStr("user:word"), StrWithSecrets("user:word", []Span{{5, 9}})}
	fingerprints := map[Digest]bool{}
	for _, text := range texts {
		fingerprints[Fingerprint(Digest{}, largeHash(text))] = true
		if DigestOf("", largeHash(text)) != DigestOf("", largeHash(texts[0])) {
			t.Errorf("the spans %v change the digest", text.Secrets())
		}
	}
	if len(fingerprints) != len(texts) {
		t.Errorf("%d fingerprints for %d ways to mark a text", len(fingerprints), len(texts))
	}
}

func TestACollectionThatWasPlainIsStillMaskedUnderASecretName(t *testing.T) {
	words := NewArray(Str("hunter2"), Int(123456))
	if Guard("words", words) != Value(words) {
		t.Fatal("a plain array was marked")
	}
	if shown := Show("password", words); strings.Contains(shown, "hunter2") || strings.Contains(shown, "123456") {
		t.Errorf("shown as %s", shown)
	}
	if numbers := SecretNumbers("password", words); len(numbers) != 1 {
		t.Errorf("the secret numbers are %v", numbers)
	}
}
