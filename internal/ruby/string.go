package ruby

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
)

// String is a String: UTF-8 text unless it is binary. Spans of it may be secret, and it may have holes
// where an unknown was written into it.
type String struct {
	header
	text string
	// grow holds text once it has been appended to, which keeps a run of appends linear.
	grow   *strings.Builder
	marks  *marks
	binary bool
}

type marks struct {
	secrets []value.Span
	// parts is the text up to and including the last hole. The String's own text and secrets follow it.
	parts []value.Value
}

// NewString returns a UTF-8 string.
func NewString(text string) *String { return &String{text: text} }

// NewFrozenString returns a UTF-8 string that refuses changes.
func NewFrozenString(text string) *String { return &String{header: header{frozen: true}, text: text} }

// WithClass makes s an instance of a subclass of String.
func (s *String) WithClass(class *Class) *String {
	s.class = class
	return s
}

// NewBinary returns a string whose encoding is ASCII-8BIT.
func NewBinary(bytes string) *String { return &String{text: bytes, binary: true} }

// Text returns the bytes, secrets included. It aborts if the string has holes.
func (s *String) Text() string {
	if s.hasHoles() {
		panic(dependsOn(s.export().(*value.Unknown)))
	}
	return s.text
}

// IsBinary reports whether the encoding is ASCII-8BIT.
func (s *String) IsBinary() bool { return s.binary }

func (s *String) hasHoles() bool { return s.marks != nil && s.marks.parts != nil }

func (s *String) secrets() []value.Span {
	if s.marks == nil {
		return nil
	}
	return s.marks.secrets
}

func (s *String) marked() *marks {
	if s.marks == nil {
		s.marks = &marks{}
	}
	return s.marks
}

// like returns a new string in the encoding of s.
func (s *String) like(text string) *String { return &String{text: text, binary: s.binary} }

// copy returns a plain, unfrozen string with the same content and marks.
func (s *String) copy() *String {
	c := &String{}
	c.replace(s)
	return c
}

func (s *String) replace(other *String) {
	m := other.marks
	s.text = other.text
	s.binary = other.binary
	s.grow = nil
	s.marks = nil
	if m != nil {
		s.marks = &marks{slices.Clip(m.secrets), slices.Clip(m.parts)}
	}
}

func (s *String) appendText(text string) {
	if s.text == "" {
		s.text = text
		s.grow = nil
		return
	}
	s.builder(len(text)).WriteString(text)
	s.text = s.grow.String()
}

func (s *String) appendByte(b byte) {
	if s.text == "" {
		s.grow = nil
	}
	s.builder(1).WriteByte(b)
	s.text = s.grow.String()
}

// builder returns grow, which it makes if so many bytes are the first to be appended.
func (s *String) builder(added int) *strings.Builder {
	if s.grow == nil {
		s.grow = &strings.Builder{}
		s.grow.Grow(max(64, 2*(len(s.text)+added)))
		s.grow.WriteString(s.text)
	}
	return s.grow
}

func (s *String) appendSpans(text string, secrets []value.Span) {
	for _, span := range secrets {
		m := s.marked()
		m.secrets = append(m.secrets, value.Span{Start: len(s.text) + span.Start, End: len(s.text) + span.End})
	}
	s.appendText(text)
}

// appendPart adds a *value.String, or a hole for a *value.Unknown.
func (s *String) appendPart(part value.Value) {
	switch part := part.(type) {
	case *value.String:
		s.appendSpans(part.Text, part.Secrets())
	case *value.Unknown:
		for _, inner := range part.Parts {
			s.appendPart(inner)
		}
		if part.Parts == nil {
			m := s.marked()
			m.parts = append(m.parts, value.StrWithSecrets(s.text, m.secrets), part)
			s.text = ""
			s.grow = nil
			m.secrets = nil
		}
	}
}

// append adds other with its secrets and holes.
func (s *String) append(other *String) {
	text := other.text
	m := other.marks
	if m == nil {
		s.appendText(text)
		return
	}
	secrets := m.secrets
	for _, part := range m.parts {
		s.appendPart(part)
	}
	s.appendSpans(text, secrets)
}

// export returns a *value.String, or a *value.Unknown if s has holes.
func (s *String) export() value.Value {
	if s.marks == nil {
		return value.Str(s.text)
	}
	var b value.Builder
	for _, part := range s.marks.parts {
		b.Write(part)
	}
	b.WriteSpans(s.text, s.marks.secrets)
	return b.Value()
}

// markWhole makes all of the text secret.
func (s *String) markWhole() *String {
	marked := value.MarkSecret(s.export())
	s.text = ""
	s.grow = nil
	s.marks = nil
	s.appendPart(marked)
	return s
}

// slice returns the bytes from start to end, with the secrets that lie there.
func (s *String) slice(start, end int) *String {
	if s.marks == nil {
		return s.like(s.text[start:end])
	}
	part := s.like("")
	part.appendPart(value.StrWithSecrets(s.Text(), s.secrets()).Slice(start, end))
	return part
}
