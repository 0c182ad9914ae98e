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
	data := appendText(make([]byte, 0, 256), label)
	for _, v := range values {
		data = appendValue(data, v)
	}
	return Digest(xxh3.Hash128(data))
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
	cache := cacheIfLarge(v)
	if cache == nil {
		f.addWhole(v)
		return f
	}
	digest := cache.noted().fingerprint
	if digest == (Digest{}) {
		start := len(f.data)
		f.addParts(v)
		digest = Digest(xxh3.Hash128(f.data[start:]))
		f.data = f.data[:start]
		updated := *cache.noted()
		updated.fingerprint = digest
		cache.notes.Store(&updated)
	}
	f.data = appendDigest(append(f.data, markOfDigest), digest)
	return f
}

// The marks in a fingerprint's data, which no kind of value has.
const (
	markOfNil = math.MaxUint8 - iota
	markOfSecrets
	markOfDigest
)

func (f *Fingerprinter) addWhole(v Value) {
	f.data = appendValue(f.data, v)
	if HasSecret(v) {
		f.data = append(f.data, secretsOf(v)...)
	}
}

// addParts adds a collection part by part, so that a large part adds its own fingerprint and is not walked again.
func (f *Fingerprinter) addParts(collection Value) {
	f.data = append(f.data, byte(collection.Kind()))
	for part := range children(collection) {
		f.Value(part)
	}
}

func appendDigest(data []byte, digest Digest) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(data, digest.Hi), digest.Lo)
}

// Sum returns the digest.
func (f *Fingerprinter) Sum() Digest {
	defer fingerprinters.Put(f)
	return Digest(xxh3.Hash128(f.data))
}

func secretsOf(v Value) []byte {
	marks := []byte{markOfSecrets}
	Leaves(v, func(leaf Value) {
		if s, ok := leaf.(*String); ok {
			for _, span := range s.Secrets() {
				marks = binary.AppendUvarint(binary.AppendUvarint(append(marks, 1), uint64(span.Start)), uint64(span.End))
			}
		}
		marks = append(marks, byte(2+TaintOf(leaf)))
	})
	return marks
}

func appendText(data []byte, text string) []byte {
	return append(binary.AppendUvarint(data, uint64(len(text))), text...)
}

func appendValue(data []byte, v Value) []byte {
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
