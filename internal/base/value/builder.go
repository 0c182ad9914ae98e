package value

import (
	"strings"

	"puppet-impact/internal/base/rubytext"
)

// Builder joins text, keeping secret spans and leaving holes for unknowns. The zero value is ready to use.
type Builder struct {
	// startsWithBytes says that the first piece is a string of bytes. Ruby gives joined text the encoding of that piece.
	startsWithBytes bool
	text            strings.Builder
	secrets         []Span
	parts           []Value
}

// Grow makes room for n more bytes.
func (b *Builder) Grow(n int) { b.text.Grow(n) }

// Len returns the number of bytes written since the last hole.
func (b *Builder) Len() int { return b.text.Len() }

// WriteText adds plain text.
func (b *Builder) WriteText(text string) { b.text.WriteString(text) }

// WriteSpans adds text of which the given spans are secret.
func (b *Builder) WriteSpans(text string, secrets []Span) {
	at := b.text.Len()
	for _, span := range secrets {
		if last := len(b.secrets) - 1; last >= 0 && b.secrets[last].End == at+span.Start {
			b.secrets[last].End = at + span.End
		} else {
			b.secrets = append(b.secrets, Span{at + span.Start, at + span.End})
		}
	}
	b.text.WriteString(text)
}

// WriteString adds a string with its secrets.
func (b *Builder) WriteString(s *String) {
	if s.IsBytes() && b.text.Len() == 0 {
		b.startsWithBytes = true
	}
	b.WriteSpans(s.Text, s.Secrets())
}

// WriteUnknown adds a hole.
func (b *Builder) WriteUnknown(u *Unknown) {
	for _, part := range u.Parts {
		b.Write(part)
	}
	if u.Parts == nil {
		b.flush()
		b.parts = append(b.parts, u)
	}
}

func (b *Builder) flush() {
	if b.text.Len() > 0 {
		b.parts = append(b.parts, StrWithSecrets(b.text.String(), b.secrets))
		b.text.Reset()
		b.secrets = nil
	}
}

// Value returns the result: a *String, or an *Unknown if there is a hole in it.
func (b *Builder) Value() Value {
	if b.parts == nil {
		text := StrWithSecrets(b.text.String(), b.secrets)
		if b.startsWithBytes && rubytext.IsASCII(text.Text) {
			return text.AsBytes()
		}
		return text
	}
	b.flush()
	unknown := Derive("text", b.parts...)
	unknown.Parts = b.parts
	return unknown
}
