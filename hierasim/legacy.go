package hierasim

import (
	"cmp"
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
)

const (
	serverEnvironments = "/etc/puppetlabs/code/environments"
	// The datadir that version 3 implies.
	hiera3Datadir = serverEnvironments + "/%{::environment}/hieradata"
)

// adoptBackend gives a level the function that stands for a backend of version 3 or 4.
func (l *Level) adoptBackend(name string) {
	l.Kind = Hiera3Backend
	l.Function = name
	l.extension = "." + name
	switch name {
	case "yaml", "json":
		l.Kind = DataHash
		l.Function = name + "_data"
	case "hocon":
		l.Kind = DataHash
		l.Function = "hocon_data"
		l.extension = ".conf"
	case "eyaml":
		l.Kind = LookupKey
		l.Function = eyamlLookupKey
	}
	if l.Options != nil {
		if extension, ok := l.Options.Field("extension").(*value.String); ok {
			l.extension = "." + extension.Text
		}
	}
	if l.Kind == DataHash {
		l.Options = nil
	}
}

func (l *Level) withExtension(name string) string {
	if strings.HasSuffix(name, l.extension) {
		return name
	}
	return name + l.extension
}

func (r *configReader) version4(root *datafile.Node) {
	r.mapping(root, "the file", "version", "datadir", "hierarchy")
	datadir := cmp.Or(r.text(given(root, "datadir"), "datadir"), Template{Text: "data"})
	list := given(root, "hierarchy")
	if list == nil {
		r.Levels = []*Level{commonLevel()}
		r.Levels[0].Datadir = datadir
		return
	}
	names := map[string]bool{}
	for _, n := range r.list(list, "hierarchy") {
		r.mapping(n, "a level", "name", "backend", "datadir", "path", "paths")
		level := &Level{Name: r.levelName(n, names), Datadir: cmp.Or(r.field(n, "datadir"), datadir), Locator: Paths}
		level.Locations = []Template{cmp.Or(r.field(n, "path"), r.field(n, "name"))}
		if paths := n.Field("paths"); paths != nil {
			level.Locations = r.texts(r.list(paths, "paths"), "paths")
		}
		level.adoptBackend(r.field(n, "backend").Text)
		if level.Kind != DataHash {
			r.refuse(n, "the backend of a level must be yaml, json or hocon")
		}
		r.Levels = append(r.Levels, level)
	}
}

// version3 makes a level of each backend, since Hiera 3 searches all the hierarchy in one before the next.
func (r *configReader) version3(root *datafile.Node) {
	hierarchy := r.oneOrMany(root, "hierarchy", "nodes/%{::trusted.certname}", "common")
	keys := []string{"version", "backends", "hierarchy", "logger", "merge_behavior", "deep_merge_options"}
	for _, backend := range r.oneOrMany(root, "backends", "yaml") {
		if slices.Contains(keys, backend.Text) {
			r.refuse(root.Field("backends"), "the backend %s is listed twice", backend.Text)
		}
		keys = append(keys, backend.Text)
		level := &Level{Name: backend.Text, Datadir: Template{Text: hiera3Datadir}, Locator: Paths, Locations: hierarchy}
		if section := root.Field(backend.Text); section != nil {
			level.Options, _ = section.Value.(*value.Hash)
			if level.Options == nil {
				r.refuse(section, "the settings of the backend %s must be a hash", backend.Text)
			}
			level.Datadir = cmp.Or(r.text(given(section, "datadir"), "datadir"), level.Datadir)
		}
		level.adoptBackend(backend.Text)
		r.Levels = append(r.Levels, level)
	}
	r.mapping(root, "a file without \"version: 5\"", keys...)
	r.field(root, "logger")
	r.mergeBehavior(root)
}

func (r *configReader) oneOrMany(root *datafile.Node, key string, defaults ...string) (templates []Template) {
	switch n := given(root, key); {
	case n == nil:
		for _, text := range defaults {
			templates = append(templates, Template{Text: text})
		}
		return templates
	case n.Style == datafile.Sequence:
		return r.texts(n.Items, key)
	default:
		return []Template{r.text(n, key)}
	}
}

func (r *configReader) mergeBehavior(root *datafile.Node) {
	n := given(root, "merge_behavior")
	behavior := strings.ToLower(r.text(n, "merge_behavior").Text)
	if behavior == "" || behavior == "native" {
		return
	}
	strategy, ok := map[string]string{"deep": "reverse_deep", "deeper": "unconstrained_deep"}[behavior]
	if !ok {
		r.refuse(n, "merge_behavior must be native, deep or deeper")
		return
	}
	spec := value.NewHash(value.Entry{Key: value.Str("strategy"), Value: value.Str(strategy)})
	if options := given(root, "deep_merge_options"); options != nil {
		hash, ok := options.Value.(*value.Hash)
		if !ok {
			r.refuse(options, "deep_merge_options must be a hash")
			return
		}
		spec = spec.Merge(hash)
	}
	var err error
	r.hashMerge, err = ParseMerge(spec)
	if err != nil {
		r.refuse(n, "%v", err)
	}
}

// legacyVariable reads a variable as Hiera 3 does: it adds three, and takes an empty string for undef.
func legacyVariable(scope Scope, name string) value.Value {
	var v value.Value
	switch name {
	case "calling_class":
		v = value.Str(scope.CallingClass())
	case "calling_class_path":
		v = value.Str(strings.ReplaceAll(scope.CallingClass(), "::", "/"))
	case "calling_module":
		v = cmp.Or[value.Value](scope.Variable("module_name"), value.Undef)
	default:
		v = scope.Variable(name)
	}
	if s, ok := v.(*value.String); ok && s.Text == "" {
		return value.Undef
	}
	return v
}
