package hierasim

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
)

// The backends that are built in here.
const (
	yamlData       = "yaml_data"
	jsonData       = "json_data"
	eyamlLookupKey = "eyaml_lookup_key"
)

type format uint8

const (
	// functionFormat is whatever the level's function makes of a location.
	functionFormat format = iota
	yamlFormat
	jsonFormat
	eyamlFormat
)

func formatOf(level *Level) format {
	switch level.Function {
	case yamlData:
		return yamlFormat
	case jsonData:
		return jsonFormat
	case eyamlLookupKey:
		return eyamlFormat
	}
	return functionFormat
}

// Parser returns the parser of the level's files, or nil if it is custom.
func (l *Level) Parser(server datafile.Server) *files.Parser[*datafile.Node] {
	return formatOf(l).parser(server)
}

// IsCustom reports whether a function other than Puppet's own for YAML, eyaml and JSON reads the level's files.
func (l *Level) IsCustom() bool { return formatOf(l) == functionFormat }

// IsJSON reports whether the level's files are JSON.
func (l *Level) IsJSON() bool { return formatOf(l) == jsonFormat }

// Decrypts reports whether the level's files are eyaml.
func (l *Level) Decrypts() bool { return formatOf(l) == eyamlFormat }

func (f format) parser(server datafile.Server) *files.Parser[*datafile.Node] {
	switch f {
	case functionFormat:
		return nil
	case jsonFormat:
		return datafile.HieraJSON
	}
	return server.HieraYAML()
}

// misuse says why a built-in function refuses to be called as a level calls it.
func (l *filledLevel) misuse() error {
	switch {
	case l.format == eyamlFormat && l.Kind != LookupKey:
		return fmt.Errorf("level %q: %s is a lookup_key function", l.Name, l.Function)
	case l.format != eyamlFormat && l.Kind != DataHash:
		return fmt.Errorf("level %q: %s is a data_hash function", l.Name, l.Function)
	case l.format != eyamlFormat && l.options.Len() > 0:
		return fmt.Errorf("level %q: %s takes no options", l.Name, l.Function)
	}
	return nil
}

type presence uint8

const (
	present presence = iota
	missing
	// absent is a location that the server may have, but that cannot be read here.
	absent
)

// source is one location of a level.
type source struct {
	// path is the file or the URI, and is empty for a function without locations.
	path  string
	state presence
	// absence is set in an absent source.
	absence *absence
	// isPrivate says that the values are secret, since those who can read the repo cannot read the file.
	isPrivate bool
	// file is nil for a function.
	file *file
	// err fails the lookups that get as far as this source.
	err error
	// undecided is the unknown that the path depends on, and candidates are the files that it could name.
	undecided  *value.Unknown
	candidates []*source
}

type sourceKey struct {
	path   string
	format format
	module string
}

// file is a data file that loads.
type file struct {
	path    string
	entries map[*Key]*entry
	// names returns the keys, sorted.
	names func() []string
	// references lists, for each key that a value interpolates, where it does.
	references map[*Key][]reference
}

type entry struct {
	datafile.Pair
	value     value.Value
	id        lazyID
	isDynamic bool
	// err says why no lookup can return the value.
	err error
}

type reference struct {
	from *Key
	// named says that the interpolation is the whole value of a key that names a secret.
	named bool
}

func (l *filledLevel) withoutFile(uri string) *source {
	if l.format != functionFormat {
		return &source{path: uri, err: fmt.Errorf("level %q: %s needs a path, paths, glob, globs or mapped_paths", l.Name, l.Function)}
	}
	return &source{path: uri}
}

// load reads a location. A file that is outside or filtered is left with that error, for the level to describe.
func (d *Data) load(reads *trace.Set, key sourceKey) *source {
	src := &source{path: key.path}
	// Secrecy changes no catalog, so finding it out needs no trace.
	if key.module == "" && d.tree.IsFile(trace.Untracked, key.path) {
		target, _ := d.tree.Resolve(trace.Untracked, key.path) // a file that exists resolves
		src.isPrivate = d.isPrivateFile(target)
	}
	if key.format == functionFormat {
		_, src.err = d.tree.Stat(reads, key.path)
	} else {
		src.file, src.err = d.loadFile(reads, key, src.isPrivate)
	}
	if errors.Is(src.err, fs.ErrNotExist) {
		src.state = missing
		src.err = nil
	}
	return src
}

func (d *Data) loadFile(reads *trace.Set, key sourceKey, isPrivate bool) (*file, error) {
	parser := key.format.parser(d.layout.Server)
	blob, err := d.tree.Read(reads, trace.DataFile, key.path)
	if err != nil {
		return nil, err
	}
	if parser != d.layout.Server.Hiera(blob.Path) {
		// The comparison of data files goes by the name, and would misjudge an edit to this file.
		_, _ = d.tree.Read(reads, trace.Bytes, key.path)
	}
	root, err := parser.Of(blob)
	if err != nil {
		return nil, err
	}
	if root.Style != datafile.Mapping && (key.format == jsonFormat || d.strict() && !root.IsBlank()) {
		cause := "the file holds " + kindName(root.Value) + ", not a hash of keys"
		return nil, &datafile.Error{File: blob.Path, Line: root.Line, Column: root.Column, Cause: cause}
	}
	f := &file{path: blob.Path, entries: make(map[*Key]*entry, len(root.Pairs))}
	f.names = sync.OnceValue(f.sortedNames)
	for _, pair := range root.Pairs {
		if name, ok := pair.Name(); ok {
			e := d.index(f, d.root(name), pair, key.format == eyamlFormat)
			if isPrivate && name != OptionsKey {
				e.value = value.MarkSecret(e.value)
			}
		} else if key.module != "" && key.format != eyamlFormat {
			return nil, &datafile.Error{File: blob.Path, Line: pair.Key.Line, Column: pair.Key.Column, Cause: "a key that is not a string, in a module's data"}
		}
	}
	return f, nil
}

func holdsAlias(n *datafile.Node) bool {
	return n.Alias != nil || slices.ContainsFunc(n.Items, holdsAlias) ||
		slices.ContainsFunc(n.Written, func(pair datafile.Pair) bool { return holdsAlias(pair.Value) })
}

func (d *Data) index(f *file, key *Key, pair datafile.Pair, decrypts bool) *entry {
	e := &entry{Pair: pair, value: pair.Value.Value, isDynamic: isDynamic(pair.Value.Value, decrypts)}
	// Puppet's interpolation copies what an alias repeats, so that to_yaml writes no anchor for it.
	if size, _ := value.Measure(e.value); size <= value.MaxCopiedSize && holdsAlias(pair.Value) {
		e.value = value.Fresh(e.value)
	}
	if holdsSymbol(e.value) {
		e.value = withKeywords(e.value)
	}
	e.err = refusalOf(e.value)
	f.entries[key] = e
	key.held.Store(true)
	if !e.isDynamic {
		return e
	}
	value.Leaves(e.value, func(leaf value.Value) {
		if s, ok := leaf.(*value.String); ok {
			d.indexReferences(f, key, s)
		}
	})
	return e
}

func (d *Data) indexReferences(f *file, from *Key, s *value.String) {
	for token := range Tokens(s.Text) {
		if !token.IsLookup() {
			continue
		}
		if f.references == nil {
			f.references = map[*Key][]reference{}
		}
		to := d.Key(token.Argument).root
		to.referred.Store(true)
		f.references[to] = append(f.references[to], reference{from, s.IsSecret() && token.End-token.Start == len(s.Text)})
	}
}

// anyLeaf is value.Leaves for a question, without its allocations.
func anyLeaf(v value.Value, test func(value.Value) bool) bool {
	switch v := v.(type) {
	case *value.Array:
		return slices.ContainsFunc(v.Items, func(item value.Value) bool { return anyLeaf(item, test) })
	case *value.Hash:
		return slices.ContainsFunc(v.Entries, func(e value.Entry) bool { return anyLeaf(e.Key, test) || anyLeaf(e.Value, test) })
	}
	return test(v)
}

func isDynamic(v value.Value, decrypts bool) bool {
	return anyLeaf(v, func(leaf value.Value) bool {
		s, ok := leaf.(*value.String)
		return ok && (strings.Contains(s.Text, "%{") || decrypts && IsEncrypted(s.Text))
	})
}

func holdsSymbol(v value.Value) bool {
	return anyLeaf(v, func(leaf value.Value) bool {
		_, ok := leaf.(datafile.Symbol)
		return ok
	})
}

var (
	errSymbol = &datafile.Problem{Cause: "the value holds a Ruby symbol, which is unquoted text that starts with a colon", Remedy: "put it in quotes"}
	errOddKey = &datafile.Problem{Cause: "the value has a key that is neither a string nor a number, such as on or no", Remedy: "put it in quotes"}
)

func refusalOf(v value.Value) error {
	switch v := v.(type) {
	case datafile.Symbol:
		return errSymbol
	case *value.Array:
		for _, item := range v.Items {
			if err := refusalOf(item); err != nil {
				return err
			}
		}
	case *value.Hash:
		for _, entry := range v.Entries {
			if !IsValidKey(entry.Key) {
				return errOddKey
			}
			if err := refusalOf(entry.Value); err != nil {
				return err
			}
		}
	}
	return nil
}

// IsValidKey reports whether a hash that Hiera returns may have such a key.
func IsValidKey(key value.Value) bool {
	kind := key.Kind()
	return kind == value.KindString || kind == value.KindInt || kind == value.KindFloat || kind == value.KindUnknown
}

// withKeywords replaces the two symbols that are also values of the Puppet language.
func withKeywords(v value.Value) value.Value {
	result, _ := mapLeaves(v, func(leaf value.Value, _ bool) (value.Value, error) {
		switch leaf {
		case datafile.Symbol("undef"):
			return value.Undef, nil
		case datafile.Symbol("default"):
			return value.Default, nil
		}
		return leaf, nil
	})
	return result
}

// mapLeaves returns a copy of v with change applied to all in it that is not a collection.
func mapLeaves(v value.Value, change func(leaf value.Value, isKey bool) (value.Value, error)) (value.Value, error) {
	switch v := v.(type) {
	case *value.Array:
		items := make([]value.Value, len(v.Items))
		for i, item := range v.Items {
			var err error
			items[i], err = mapLeaves(item, change)
			if err != nil {
				return nil, err
			}
		}
		return value.NewArray(items...), nil
	case *value.Hash:
		hash := value.NewHashBuilder(v.Len())
		for _, entry := range v.Entries {
			key, err := change(entry.Key, true)
			if err != nil {
				return nil, err
			}
			item, err := mapLeaves(entry.Value, change)
			if err != nil {
				return nil, err
			}
			hash.Set(key, item)
		}
		return hash.Hash(), nil
	}
	return change(v, false)
}
