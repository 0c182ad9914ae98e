package types

import (
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"puppet-impact/internal/base/value"
)

// rich makes a struct a value.
type rich struct{}

// Kind implements value.Value.
func (rich) Kind() value.Kind { return value.KindRich }

// tagged is how a catalog holds a value that has a text form.
func tagged(typeName string, v value.Rich) value.Value {
	return value.NewHash(
		value.Entry{Key: value.Str("__ptype"), Value: value.Str(typeName)},
		value.Entry{Key: value.Str("__pvalue"), Value: value.Interpolate(v)},
	)
}

// Binary is a run of bytes.
type Binary struct {
	rich
	Bytes  string
	secret bool
}

// NewBinary returns the bytes of s, which are secret if any of s is.
func NewBinary(s *value.String) *Binary { return &Binary{Bytes: s.Text, secret: s.IsSecret()} }

func (b *Binary) String() string { return base64.StdEncoding.EncodeToString([]byte(b.Bytes)) }

// Size implements value.Sized.
func (b *Binary) Size() int { return len(b.Bytes) }

// Equal implements value.Rich.
func (b *Binary) Equal(other value.Value) bool {
	o, ok := other.(*Binary)
	return ok && b.Bytes == o.Bytes
}

// Data implements value.Rich.
func (b *Binary) Data() value.Value { return tagged("Binary", b) }

// IsSecret reports whether the bytes come from a secret.
func (b *Binary) IsSecret() bool { return b.secret }

// AsSecret returns the same bytes, marked as secret.
func (b *Binary) AsSecret() value.Value { return &Binary{Bytes: b.Bytes, secret: true} }

// wrapped is Base64 in lines of 60 characters.
func (b *Binary) wrapped() string {
	var out strings.Builder
	for line := range slices.Chunk([]byte(b.String()), 60) {
		out.WriteString(string(line) + "\n")
	}
	return out.String()
}

func newBinary(_ int, args []value.Value) (value.Value, error) {
	args = named(args, "value", "format")
	if numbers, ok := args[0].(*value.Array); ok {
		raw := make([]byte, len(numbers.Items))
		for i, n := range numbers.Items {
			raw[i] = byte(n.(value.Int))
		}
		return &Binary{Bytes: string(raw)}, nil
	}
	text := plainText(args[0])
	format := "%B"
	if is[*value.String](args[1]) {
		format = plainText(args[1])
	}
	encoding := base64.StdEncoding.Strict()
	switch format {
	case "%s", "%r":
		if format == "%s" && !utf8.ValidString(text) {
			return nil, errors.New("the string is not valid UTF-8")
		}
		return &Binary{Bytes: text}, nil
	case "%b":
		text = onlyBase64(text)
		encoding = base64.RawStdEncoding
	case "%u":
		if text = strings.NewReplacer("-", "+", "_", "/").Replace(text); !strings.HasSuffix(text, "=") {
			encoding = encoding.WithPadding(base64.NoPadding)
		}
	}
	raw, err := encoding.DecodeString(text)
	if err != nil || strings.ContainsAny(text, "\r\n") {
		return nil, errors.New("invalid base64")
	}
	return &Binary{Bytes: string(raw)}, nil
}

// onlyBase64 keeps what Ruby's lenient decoder reads.
func onlyBase64(text string) string {
	var kept []byte
	for _, c := range []byte(text) {
		if c == '=' && len(kept)%4 >= 2 {
			break
		}
		if c == '+' || '/' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' {
			kept = append(kept, c)
		}
	}
	if len(kept)%4 == 1 {
		kept = kept[:len(kept)-1]
	}
	return string(kept)
}
