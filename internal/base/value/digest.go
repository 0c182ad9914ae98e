package value

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/zeebo/xxh3"
)

// Digest identifies values in memory. It is a plain hash, from which a weak secret can be guessed,
// so it is never shown or stored.
type Digest xxh3.Uint128

// DigestOf returns a digest that is the same for the same label and Identical values.
func DigestOf(label string, values ...Value) Digest {
	f := fingerprinters.Get().(*Fingerprinter) // for its buffer
	f.data = appendText(f.data[:0], label)
	for _, v := range values {
		f.data = appendValue(f.data, v)
	}
	return f.Sum()
}

// Then extends a digest by another.
func (d Digest) Then(next Digest) Digest {
	var data [32]byte
	for i, word := range [...]uint64{d.Hi, d.Lo, next.Hi, next.Lo} {
		binary.LittleEndian.PutUint64(data[8*i:], word)
	}
	return Digest(xxh3.Hash128(data[:]))
}

// Fingerprint extends a digest by values. Unlike DigestOf it also covers which of their spans are secret.
func Fingerprint(before Digest, values ...Value) Digest {
	f := NewFingerprinter(before)
	for _, v := range values {
		f.Value(v)
	}
	return f.Sum()
}

// Fingerprinter makes a Fingerprint piece by piece. It must not be used after Sum.
type Fingerprinter struct{ data []byte }

var fingerprinters = sync.Pool{New: func() any { return new(Fingerprinter) }}

// NewFingerprinter starts after a digest.
func NewFingerprinter(before Digest) *Fingerprinter {
	f := fingerprinters.Get().(*Fingerprinter)
	f.data = appendDigest(f.data[:0], before)
	return f
}

// Text adds a name.
func (f *Fingerprinter) Text(text string) *Fingerprinter {
	f.data = appendText(f.data, text)
	return f
}

// Value adds a value, which may be nil.
func (f *Fingerprinter) Value(v Value) *Fingerprinter {
	f.data = appendValue(f.data, v)
	if HasSecret(v) {
		f.data = appendSecrets(append(f.data, markOfSecrets), v)
	}
	return f
}

// Sum returns the digest.
func (f *Fingerprinter) Sum() Digest {
	defer fingerprinters.Put(f)
	return Digest(xxh3.Hash128(f.data))
}

// The marks in a digest's data, which no kind of value has.
const (
	markOfNil = math.MaxUint8 - iota
	markOfSecrets
	markOfDigest
)

// appendSecrets adds where the secrets in a value lie.
func appendSecrets(data []byte, v Value) []byte {
	if !HasSecret(v) {
		return append(data, 0)
	}
	data = append(data, 1)
	if s, ok := v.(*String); ok {
		data = binary.AppendUvarint(data, uint64(len(s.Secrets())))
		for _, span := range s.Secrets() {
			data = binary.AppendUvarint(binary.AppendUvarint(data, uint64(span.Start)), uint64(span.End))
		}
	}
	for child := range children(v) {
		data = appendSecrets(data, child)
	}
	return data
}

func appendDigest(data []byte, digest Digest) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(data, digest.Hi), digest.Lo)
}

func appendText(data []byte, text string) []byte {
	return append(binary.AppendUvarint(data, uint64(len(text))), text...)
}

// appendValue adds a large collection as its digest, which is taken once.
func appendValue(data []byte, v Value) []byte {
	cache := cacheIfLarge(v)
	if cache == nil {
		return appendContent(data, v)
	}
	digest := cache.noted().digest
	if digest == (Digest{}) {
		start := len(data)
		data = appendContent(data, v)
		digest = Digest(xxh3.Hash128(data[start:]))
		data = data[:start]
		cache.noteDigest(digest)
	}
	return appendDigest(append(data, markOfDigest), digest)
}

func appendContent(data []byte, v Value) []byte {
	if v == nil {
		return append(data, markOfNil)
	}
	data = append(data, byte(v.Kind()))
	switch v := v.(type) {
	case Bool:
		if v {
			return append(data, 1)
		}
		return append(data, 0)
	case Int:
		return binary.AppendVarint(data, int64(v))
	case Float:
		return binary.AppendUvarint(data, math.Float64bits(float64(v)))
	case *String:
		return appendText(data, v.Text)
	case *Array:
		data = binary.AppendUvarint(data, uint64(len(v.Items)))
		for _, item := range v.Items {
			data = appendValue(data, item)
		}
	case *Hash:
		data = binary.AppendUvarint(data, uint64(v.Len()))
		for _, entry := range v.Entries {
			data = appendValue(appendValue(data, entry.Key), entry.Value)
		}
	case *Regexp:
		return append(appendText(data, v.Source), byte(v.Flags))
	case *Sensitive:
		return appendValue(data, v.Value)
	case *Deferred:
		return appendValue(appendText(data, v.Name), v.arguments())
	case *Unknown:
		return binary.AppendUvarint(binary.AppendUvarint(data, v.Origin.Hi), v.Origin.Lo)
	case Titled:
		names := v.Names()
		return appendValue(appendText(appendText(append(data, 1), names.Type), names.Title), Bool(names.Bound))
	case Type:
		return appendText(append(data, 0), v.String())
	case Rich:
		return appendValue(data, v.Data())
	}
	return data
}
