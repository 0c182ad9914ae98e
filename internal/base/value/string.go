package value

import (
	"strings"

	"puppet-impact/internal/base/secret"
)

// Span is a range of bytes in a string.
type Span struct{ Start, End int }

// String is a string, with the spans of it that are secret.
//
// Text is the real text, secrets included: whatever is shown to people goes through Masked.
type String struct {
	Text string
	// A pointer keeps the plain strings, which are nearly all of them, in a smaller size class.
	marks *marks
}

type marks struct {
	secrets []Span
	bytes   bool
	// byName says that the string is secret only because of the name that it stands under. A string that is
	// computed from it does not inherit this.
	byName bool
}

// Empty is the empty string.
var Empty = Str("")

// Mask stands for a secret span in text that is shown.
const Mask = secret.Mask

// Str returns a string without secrets.
func Str(text string) *String { return &String{Text: text} }

// SecretStr returns a string that is secret from end to end.
func SecretStr(text string) *String {
	if text == "" {
		return Empty
	}
	return StrWithSecrets(text, []Span{{0, len(text)}})
}

// StrWithSecrets returns a string with the given spans, which must be sorted and disjoint.
func StrWithSecrets(text string, secrets []Span) *String {
	if len(secrets) == 0 {
		return Str(text)
	}
	return &String{Text: text, marks: &marks{secrets: secrets}}
}

// AsBytes returns the string as one that Ruby made without an encoding. That changes nothing but how a catalog
// writes it. A slice of it, and text that starts with it, are bytes too.
func (s *String) AsBytes() *String {
	return &String{Text: s.Text, marks: &marks{secrets: s.Secrets(), bytes: true}}
}

// IsBytes reports whether the string came from AsBytes.
func (s *String) IsBytes() bool { return s.marks != nil && s.marks.bytes }

// Kind implements Value.
func (*String) Kind() Kind { return KindString }

// IsSecret reports whether any span is secret.
func (s *String) IsSecret() bool { return s.marks != nil && s.marks.secrets != nil }

// Secrets returns the secret spans in order. The caller must not change them.
func (s *String) Secrets() []Span {
	if s.marks == nil {
		return nil
	}
	return s.marks.secrets
}

// Derive returns a string that was computed from s, and so is wholly secret if any of s is.
func (s *String) Derive(text string) *String {
	switch {
	case text == s.Text:
		return s
	case s.IsSecret():
		return SecretStr(text)
	}
	return Str(text)
}

// Slice returns the bytes from start to end, with the secrets that lie there.
func (s *String) Slice(start, end int) *String {
	var kept []Span
	for _, span := range s.Secrets() {
		if from, to := max(span.Start, start), min(span.End, end); from < to {
			kept = append(kept, Span{from - start, to - start})
		}
	}
	if s.IsBytes() {
		return StrWithSecrets(s.Text[start:end], kept).AsBytes()
	}
	return StrWithSecrets(s.Text[start:end], kept)
}

// Masked returns the text with Mask in place of each secret span.
func (s *String) Masked() string {
	if !s.IsSecret() {
		return s.Text
	}
	var out strings.Builder
	at := 0
	for _, span := range s.marks.secrets {
		out.WriteString(s.Text[at:span.Start])
		out.WriteString(Mask)
		at = span.End
	}
	out.WriteString(s.Text[at:])
	return out.String()
}
