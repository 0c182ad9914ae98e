package hierasim

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
)

// OptionsKey is the key that says how other keys are merged and converted. No lookup finds it.
const OptionsKey = "lookup_options"

// Key is a name to look up, worked out once. It belongs to the Data that made it. Hot paths keep it.
type Key struct {
	name string
	// root is the top-level key, which is the key itself unless it is dotted or quoted.
	root     *Key
	segments []value.Value
	// path is the name of the root and then the segments, as a backend is given them.
	path []value.Value
	err  error

	// The rest is set in roots only.
	module           *owner
	stub, mergedStub value.Value
	id               lazyID
	// held says that the options or some file loaded so far have this key, and referred that some value interpolates it.
	held, referred atomic.Bool
}

// String returns the name as it was given.
func (k *Key) String() string { return k.name }

// Key returns the key for a name as lookup() takes it, where dots dig into the value. A malformed
// name fails when it is looked up.
func (d *Data) Key(name string) *Key {
	if !strings.ContainsAny(name, `.'"`) {
		return d.root(name)
	}
	return d.keys.Get(trace.Untracked, name, func(*trace.Set) *Key {
		root, segments, err := SplitKey(name)
		key := &Key{name: name, root: d.root(root), segments: segments, err: err}
		key.path = slices.Concat(key.root.path, segments)
		return key
	})
}

func (d *Data) root(name string) *Key {
	return d.roots.Get(trace.Untracked, name, func(*trace.Set) *Key {
		key := &Key{name: name, stub: markByName(name, d.options.Stubs[name]), mergedStub: markByName(name, d.options.MergedStubs[name])}
		key.root = key
		key.path = []value.Value{value.Str(name)}
		if module, _, ok := strings.Cut(name, "::"); ok && module != "" {
			key.module = d.module(module)
		}
		key.held.Store(key.stub != nil || key.mergedStub != nil || d.absentKeys != nil && d.absentKeys.keys[name])
		return key
	})
}

// markByName marks the value of a key whose name says that it is a secret. v may be nil.
func markByName(key string, v value.Value) value.Value {
	if v == nil || !value.SecretName(key) {
		return v
	}
	return value.MarkNamed(v)
}

var errKeySyntax = errors.New("syntax error: an empty segment or a stray quote")

// SplitKey returns the top-level key of a dotted name, and the strings and integers that dig into its value.
func SplitKey(name string) (root string, segments []value.Value, err error) {
	if !strings.ContainsAny(name, `.'"`) {
		return name, nil, nil
	}
	for rest, more := name, true; more; {
		var segment value.Value
		if segment, rest = nextSegment(rest); segment == nil {
			return "", nil, errKeySyntax
		}
		segments = append(segments, segment)
		if rest, more = strings.CutPrefix(rest, "."); !more && rest != "" {
			return "", nil, errKeySyntax
		}
	}
	first, ok := segments[0].(*value.String)
	if !ok {
		return "", nil, errors.New("a dotted key cannot start with a number")
	}
	return first.Text, segments[1:], nil
}

const blanks = " \t\r\n\f\v"

func nextSegment(text string) (segment value.Value, rest string) {
	if trimmed := strings.TrimLeft(text, blanks); trimmed != "" && (trimmed[0] == '"' || trimmed[0] == '\'') {
		inside, after, closed := strings.Cut(trimmed[1:], trimmed[:1])
		if !closed || inside == "" {
			return nil, ""
		}
		return value.Str(inside), strings.TrimLeft(after, blanks)
	}
	end := strings.IndexAny(text, `.'"`)
	if end < 0 {
		end = len(text)
	}
	if end == 0 {
		return nil, ""
	}
	word := strings.Trim(text[:end], blanks)
	if n, err := strconv.ParseInt(word, 10, 64); err == nil {
		return value.Int(n), text[end:]
	}
	return value.Str(word), text[end:]
}

// Dig follows segments into v. It returns nil when one is missing, or v is.
func Dig(v value.Value, segments []value.Value) (value.Value, error) {
	for _, segment := range segments {
		index, isIndex := segment.(value.Int)
		switch container := v.(type) {
		case nil:
			return nil, nil
		case *value.Hash:
			v = container.Get(segment)
		case *value.Unknown:
			v = container.Index(segment)
		case *value.Array:
			if !isIndex {
				return nil, errors.New("a dotted name goes into an array with a segment that is not a number")
			}
			if index < 0 || int(index) >= len(container.Items) {
				return nil, nil
			}
			v = container.Items[index]
		default:
			if v == value.Undef {
				return nil, nil
			}
			return nil, fmt.Errorf("a dotted name goes into %s, where a hash is expected", kindName(v))
		}
	}
	return v, nil
}

func kindName(v value.Value) string {
	switch v.Kind() {
	case value.KindUndef:
		return "undef"
	case value.KindBool:
		return "a boolean"
	case value.KindInt, value.KindFloat:
		return "a number"
	case value.KindString:
		return "a string"
	case value.KindArray:
		return "an array"
	case value.KindHash:
		return "a hash"
	case value.KindSensitive:
		return "a Sensitive value"
	}
	return "a value that is not plain data"
}
