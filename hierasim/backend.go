package hierasim

import (
	"fmt"
	"slices"

	"puppet-impact/internal/base/value"
)

// Backend is a level's function at one location, in one compile. Each call for that location gets
// the same pointer, so a host can keep the function's cache under it.
type Backend struct {
	Kind     BackendKind
	Function string
	// Module is the one whose hiera.yaml names the function, or "".
	Module string
	// Options is the function's options argument, with the path or the uri.
	Options *value.Hash

	query   *query
	answers map[*Key]value.Value
	// absence is set once the function has shown that it cannot run here.
	absence *absence
	// text is then the content of its file, if that can be searched for a key.
	text *string
}

// Interpolate is context.interpolate. It is valid during a call of the function.
func (b *Backend) Interpolate(v value.Value) (value.Value, error) {
	in := interpolator{query: b.query, functions: true}
	return in.value(v)
}

// Explain is context.explain. It is valid during a call of the function, and text must mask secrets.
func (b *Backend) Explain(text func() string) { b.query.explanation.note(text) }

type backendKey struct {
	level  *Level
	source *source
}

func (st *state) backend(level *filledLevel, src *source) *Backend {
	key := backendKey{level.Level, src}
	if st.backends[key] == nil {
		b := &Backend{Kind: level.Kind, Function: level.Function, Module: st.module, Options: level.options, answers: map[*Key]value.Value{}}
		if level.Locator != NoLocation && level.format == functionFormat {
			name := "path"
			if level.Locator == URIs {
				name = "uri"
			}
			b.Options = b.Options.Merge(value.NewHash(value.Entry{Key: value.Str(name), Value: value.Str(src.path)}))
		}
		if st.backends == nil {
			st.backends = map[backendKey]*Backend{}
		}
		st.backends[key] = b
	}
	return st.backends[key]
}

// remember keeps an answer for the rest of the compile. A miss is asked again, as in Puppet.
func (b *Backend) remember(key *Key, ask func() (value.Value, error)) (v value.Value, err error) {
	if known := b.answers[key]; known != nil {
		return known, nil
	}
	v, err = ask()
	if v != nil && err == nil {
		b.answers[key] = v
	}
	return v, err
}

func (q *query) inBackend(st *state, level *filledLevel, src *source) (found, error) {
	b := st.backend(level, src)
	if b.absence == nil && (level.Kind == Hiera3Backend || level.Function == "hocon_data") {
		q.giveUp(b, level, src, "this program does not have it")
	}
	if b.absence != nil {
		return q.inUnrunnable(level, b), nil
	}
	v, err := q.askBackend(b)
	switch {
	case err != nil:
		return found{}, fmt.Errorf("%s: %w", level.Function, err)
	case v == nil:
		return found{}, nil
	case isOpaque(v) && q.answersNothing(b):
		q.giveUp(b, level, src, v.(*value.Unknown).Cause.Why)
		return q.inUnrunnable(level, b), nil
	case isOpaque(v):
		// The function was stopped on its way, and might have gone on to find nothing.
		return found{value: v, unsure: true}, nil
	case b.Kind == DataHash || b.Kind == Hiera4Function:
		v, err = q.inHash(b, v)
	case b.Kind == DataDig:
		v = bury(v, q.key.segments)
	}
	if v != nil && src.isPrivate && !q.isForOptions() {
		v = value.MarkSecret(v)
		q.usedPrivate = true
	}
	return found{value: markByName(q.key.root.name, v)}, err
}

func (q *query) askBackend(b *Backend) (value.Value, error) {
	switch b.Kind {
	case LookupKey:
		return b.remember(q.key.root, func() (value.Value, error) { return q.call(b, q.key.root.path...) })
	case DataDig:
		return b.remember(q.key, func() (value.Value, error) { return q.call(b, q.key.path...) })
	}
	return b.remember(nil, func() (value.Value, error) { return q.call(b) })
}

func (q *query) call(b *Backend, key ...value.Value) (value.Value, error) {
	outer := b.query
	b.query = q
	defer func() { b.query = outer }()
	return q.host.CallBackend(q.scope, b, key)
}

// answersNothing tells a function that cannot run here from one that has an unknown value for one key.
// The first would otherwise hide all the data below it.
func (q *query) answersNothing(b *Backend) bool {
	if b.Kind != LookupKey && b.Kind != DataDig || q.key.root.name == OptionsKey {
		return true
	}
	v, _ := q.call(b, value.Str("puppet_impact_probe")) // a function that can fail does run
	return v != nil && isOpaque(v)
}

func (q *query) inHash(b *Backend, all value.Value) (value.Value, error) {
	hash, ok := all.(*value.Hash)
	if !ok {
		return nil, fmt.Errorf("%s returned %s, not a hash", b.Function, kindName(all))
	}
	v := hash.Field(q.key.root.name)
	if v == nil {
		return nil, nil
	}
	in := interpolator{query: q, functions: true}
	return in.value(v)
}

// maxBuriedIndex bounds the array that stands around what a data_dig function found.
const maxBuriedIndex = 1 << 16

// bury wraps v so that dig finds it.
func bury(v value.Value, segments []value.Value) value.Value {
	for _, segment := range slices.Backward(segments) {
		if index, ok := segment.(value.Int); ok && 0 <= index && index < maxBuriedIndex {
			v = value.NewArray(append(slices.Repeat([]value.Value{value.Undef}, int(index)), v)...)
		} else {
			v = value.NewHash(value.Entry{Key: segment, Value: v})
		}
	}
	return v
}
