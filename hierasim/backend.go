package hierasim

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/trace"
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
	if v = b.answers[key]; v == nil {
		if v, err = ask(); err == nil {
			b.answers[key] = v
		}
	}
	return v, err
}

func (q *query) inBackend(st *state, level *filledLevel, src *source) (found, error) {
	b := st.backend(level, src)
	if b.absence == nil && (level.Kind == Hiera3Backend || level.Function == "hocon_data") {
		b.absence = backendAbsence(level, "this program does not have it")
	}
	if b.absence != nil {
		return q.inAbsent(level, src, b.absence)
	}
	v, err := q.askBackend(b)
	switch {
	case err != nil:
		return found{}, fmt.Errorf("%s: %w", level.Function, err)
	case v == nil:
		return found{}, nil
	case isOpaque(v) && q.answersNothing(b):
		b.absence = backendAbsence(level, v.(*value.Unknown).Cause.Why)
		return q.inAbsent(level, src, b.absence)
	case b.Kind == DataHash || b.Kind == Hiera4Function:
		v, err = q.inHash(b, v)
	case b.Kind == DataDig:
		v = bury(v, q.key.segments)
	}
	if v != nil && value.SecretName(q.key.root.name) {
		v = value.MarkNamed(v)
	}
	return found{value: v}, err
}

func (q *query) askBackend(b *Backend) (value.Value, error) {
	switch b.Kind {
	case LookupKey:
		return b.remember(q.key.root, func() (value.Value, error) { return q.call(b, value.Str(q.key.root.name)) })
	case DataDig:
		return b.remember(q.key, func() (value.Value, error) {
			return q.call(b, append([]value.Value{value.Str(q.key.root.name)}, q.key.segments...)...)
		})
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

// absence is a source of data that the server has and this program cannot ask.
type absence struct {
	level             *filledLevel
	what, why, remedy string
	// content is the file that it reads, if that is in the repo but encrypted as a whole.
	content value.Value
}

func backendAbsence(level *filledLevel, why string) *absence {
	return &absence{level: level, what: "Hiera backend " + level.Function, why: "it cannot run here: " + why}
}

func (q *query) outsideAbsence(level *filledLevel, src *source) *absence {
	if i := slices.IndexFunc(q.absent, func(a *absence) bool { return a.level.Level == level.Level }); i >= 0 {
		return q.absent[i]
	}
	if level.Locator == URIs {
		return backendAbsence(level, "its uri is unknown")
	}
	dir := level.Datadir.Text
	if !strings.HasPrefix(src.path, level.datadir) {
		dir, _ = splitStatic(src.path)
	} else if strings.HasPrefix(dir, "../") {
		dir = level.datadir
	} else if target, _ := q.data.tree.Resolve(q.reads, path.Dir(src.path)); files.InRepo(dir) && !files.InRepo(target) {
		dir = target // a symlink leads there
	}
	return &absence{level: level, what: "Hiera data in " + dir, why: "it is not in the repo", remedy: "map " + dir + " to a local folder, or "}
}

// inAbsent answers for a source that cannot be asked. It is taken to lack a key unless there is a sign
// that it has it, so that one private source does not make every parameter of every node unknown.
func (q *query) inAbsent(level *filledLevel, src *source, a *absence) (found, error) {
	root := q.key.root
	if step := q.explanation.current(); step != nil {
		step.Outcome = NotHere
	}
	if confined, covers := a.confinement(root); confined {
		if covers && root.name != OptionsKey {
			q.doubts = append(q.doubts, a.unknown(root, level.options))
		}
		return found{}, nil
	}
	if src.state == present && level.Locator != NoLocation && level.Locator != URIs {
		if blob, err := q.data.tree.Read(q.reads, trace.Bytes, src.path); err == nil && isPlainText(blob.Text) {
			if strings.Contains(blob.Text, root.name) {
				q.doubts = append(q.doubts, a.unknown(root, value.Str(blob.Text)))
			}
			return found{}, nil
		} else if err == nil {
			a.content = value.Str(blob.Text)
		}
	}
	if !slices.ContainsFunc(q.absent, func(other *absence) bool { return other.level.Level == level.Level }) {
		q.absent = append(q.absent, a)
	}
	return found{}, nil
}

// isPlainText tells a file whose keys can be seen from one that is encrypted as a whole.
func isPlainText(text string) bool {
	return !strings.Contains(text, "\x00") && !strings.HasPrefix(text, "-----BEGIN ") && !strings.HasPrefix(text, "$ANSIBLE_VAULT")
}

// confinement reads confine_to_keys, by which the backends for Vault and its like are limited to some keys.
func (a *absence) confinement(root *Key) (confined, covers bool) {
	patterns, ok := a.level.options.Field("confine_to_keys").(*value.Array)
	if !ok {
		return false, false
	}
	return true, slices.ContainsFunc(patterns.Items, func(source value.Value) bool {
		pattern, err := regex.Compile(value.Display(source), 0)
		if err != nil {
			return true
		}
		matches, err := pattern.Match(root.name)
		return matches || err != nil
	})
}

func (a *absence) unknown(root *Key, content value.Value) *value.Unknown {
	cause := &value.Cause{
		Source: value.Outside,
		What:   "key " + root.name,
		Why:    "it may come from " + a.what + ", and " + a.why,
		Remedy: a.remedy + "give " + root.name + " a value under stubs.keys in the settings",
	}
	return value.NewUnknown(cause, "absent key", value.Str(a.what), value.Str(root.name), content)
}

// unavailable returns the unknown value of a key that Lookup did not find, if a source that is absent
// here could have it on the server, and nil otherwise.
func (s *Session) unavailable(key *Key) value.Value {
	if len(s.absent) == 0 {
		return nil
	}
	var contents []value.Value
	for _, a := range s.absent {
		contents = append(contents, a.level.options)
		if a.content != nil {
			contents = append(contents, a.content)
		}
	}
	v, _ := Dig(s.absent[0].unknown(key.root, value.NewArray(contents...)), key.segments) // digging into an unknown cannot fail
	return v
}

// Assumptions lists the absent sources that lookups passed over. Each was taken to hold only the keys
// that nothing else has and that have no default.
func (s *Session) Assumptions() (causes []*value.Cause) {
	for _, a := range s.absent {
		causes = append(causes, &value.Cause{
			Source: value.Outside, What: a.what, Why: a.why, Remedy: a.remedy + "give its keys values under stubs.keys in the settings",
		})
	}
	return causes
}
