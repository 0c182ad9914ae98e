package hierasim

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
)

// Config is a hiera.yaml of version 3, 4 or 5, in the terms of version 5. It is immutable.
type Config struct {
	Path    string
	Version int
	Levels  []*Level
	// Defaults is a module's default_hierarchy, and Plans the plan_hierarchy, which no compile reads.
	Defaults, Plans []*Level
	// Warnings lists the YAML that only Puppet Server reads so.
	Warnings []datafile.Warning
	// hashMerge is the merge_behavior of version 3, if it is not native.
	hashMerge Merge
}

// BackendKind is the way in which a level's function is called.
type BackendKind string

// The kinds of backend, named as in hiera.yaml.
const (
	DataHash       BackendKind = "data_hash"
	LookupKey      BackendKind = "lookup_key"
	DataDig        BackendKind = "data_dig"
	Hiera3Backend  BackendKind = "hiera3_backend"
	Hiera4Function BackendKind = "v4_data_hash"
)

// Locator is what a level's locations are.
type Locator uint8

// The locators.
const (
	NoLocation Locator = iota
	Paths
	Globs
	URIs
	MappedPaths
)

// Level is one entry of a hierarchy.
type Level struct {
	Name      string
	Kind      BackendKind
	Function  string
	Datadir   Template
	Locator   Locator
	Locations []Template
	// Mapped is the variable that MappedPaths goes through, and Item the name of each of its items.
	Mapped Template
	Item   string
	// Options is nil when there are none.
	Options *value.Hash
	// extension is added to paths that lack it, in versions 3 and 4.
	extension string
	// perNode says that some location names one node.
	perNode bool
}

// Template is text with %{} in it, and where the configuration has it. Line is 0 for a default.
type Template struct {
	Text         string
	Line, Column int
}

func commonLevel() *Level {
	return &Level{
		Name: "Common", Kind: DataHash, Function: yamlData,
		Datadir: Template{Text: "data"}, Locator: Paths, Locations: []Template{{Text: "common.yaml"}},
	}
}

// variables returns the distinct names that the levels interpolate.
func (c *Config) variables() []string {
	var names []string
	for _, level := range slices.Concat(c.Levels, c.Defaults) {
		for _, template := range slices.Concat(level.Locations, []Template{level.Datadir}) {
			names = append(names, variablesOf(template.Text)...)
		}
		if level.Locator == MappedPaths {
			names = append(names, level.Mapped.Text)
		}
		if level.Options != nil {
			value.Leaves(level.Options, func(leaf value.Value) {
				if s, ok := leaf.(*value.String); ok {
					names = append(names, variablesOf(s.Text)...)
				}
			})
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func variablesOf(text string) (names []string) {
	for token := range Tokens(text) {
		if token.Argument != "" {
			names = append(names, token.Argument)
		}
	}
	return names
}

var configParsers = [...]map[Layer]*files.Parser[*Config]{
	datafile.Server8: configParsersOf(datafile.Server8),
	datafile.Server7: configParsersOf(datafile.Server7),
}

func configParsersOf(server datafile.Server) map[Layer]*files.Parser[*Config] {
	parsers := map[Layer]*files.Parser[*Config]{}
	for _, layer := range []Layer{GlobalLayer, EnvironmentLayer, ModuleLayer} {
		parsers[layer] = &files.Parser[*Config]{Kind: trace.Document, Parse: func(blob *files.Blob) (*Config, error) {
			return parseConfig(blob.Path, blob.Text, layer, server)
		}}
	}
	return parsers
}

// ParseConfig reads the hiera.yaml of a layer, and refuses what Puppet 8 refuses with a *datafile.Error.
func ParseConfig(name, text string, layer Layer) (*Config, error) {
	return parseConfig(name, text, layer, datafile.Server8)
}

func parseConfig(name, text string, layer Layer, server datafile.Server) (*Config, error) {
	root, err := datafile.ParseYAML(name, text, server.HieraOptions())
	if err != nil {
		return nil, err
	}
	warnings := root.Warnings
	if root.Style != datafile.Mapping {
		root = &datafile.Node{Value: value.EmptyHash, Style: datafile.Mapping, Line: 1, Column: 1}
	}
	r := configReader{Config: &Config{Path: name, Version: 3, Warnings: warnings}, layer: layer}
	version := given(root, "version")
	if version != nil {
		r.Version, _ = strconv.Atoi(version.Text)
		if version.Value.Kind() != value.KindInt || r.Version < 3 || r.Version > 5 {
			r.refuse(version, "version must be 3, 4 or 5, without quotes")
		}
	}
	switch {
	case r.Version == 5:
		r.version5(root)
	case r.Version == 4 && layer == GlobalLayer:
		r.refuse(version, "the global layer cannot have version 4")
	case r.Version == 4:
		r.version4(root)
	default:
		r.version3(root)
	}
	if r.err != nil {
		return nil, r.err
	}
	for _, level := range r.Levels {
		level.perNode = slices.ContainsFunc(level.Locations, func(t Template) bool { return level.reach(t) == OneNode })
	}
	return r.Config, nil
}

// configReader keeps the first problem and reads on, so that its methods need not return one.
type configReader struct {
	*Config
	layer Layer
	err   *datafile.Error
}

func (r *configReader) refuse(at *datafile.Node, format string, args ...any) {
	if r.err == nil {
		r.err = &datafile.Error{File: r.Path, Line: at.Line, Column: at.Column, Cause: fmt.Sprintf(format, args...)}
	}
}

// given returns a field that Puppet fills in when it is empty.
func given(n *datafile.Node, key string) *datafile.Node {
	if field := n.Field(key); field != nil && !field.IsBlank() {
		return field
	}
	return nil
}

// mapping checks that n is a hash with none but the allowed keys.
func (r *configReader) mapping(n *datafile.Node, what string, allowed ...string) {
	if n.Style != datafile.Mapping {
		r.refuse(n, "%s must be a hash", what)
	}
	for _, pair := range n.Pairs {
		if name, _ := pair.Name(); !slices.Contains(allowed, name) && r.err == nil {
			r.refuse(pair.Key, "%s has the unknown key %q", what, pair.Key.Text)
			r.err.Remedy = "it takes " + strings.Join(allowed, ", ")
		}
	}
}

func (r *configReader) list(n *datafile.Node, what string) []*datafile.Node {
	if n.Style != datafile.Sequence {
		r.refuse(n, "%s must be a list", what)
	}
	return n.Items
}

// text returns the zero Template for a nil node.
func (r *configReader) text(n *datafile.Node, what string) Template {
	if n == nil {
		return Template{}
	}
	s, ok := n.Value.(*value.String)
	if !ok || s.Text == "" {
		r.refuse(n, "%s must be a string that is not empty", what)
		return Template{}
	}
	return Template{Text: s.Text, Line: n.Line, Column: n.Column}
}

func (r *configReader) field(n *datafile.Node, key string) Template { return r.text(n.Field(key), key) }

func (r *configReader) texts(nodes []*datafile.Node, what string) []Template {
	templates := make([]Template, len(nodes))
	for i, n := range nodes {
		templates[i] = r.text(n, "each of "+what)
	}
	return templates
}

// oneOf returns which of keys n has, or "".
func (r *configReader) oneOf(n *datafile.Node, keys []string) (found string) {
	for _, key := range keys {
		if field := n.Field(key); field != nil && found != "" {
			r.refuse(field, "%s cannot stand beside %s", key, found)
		} else if field != nil {
			found = key
		}
	}
	return found
}

var (
	functionKeys = []string{string(DataHash), string(LookupKey), string(DataDig), string(Hiera3Backend), string(Hiera4Function)}
	locationKeys = []string{"path", "paths", "glob", "globs", "uri", "uris", "mapped_paths"}
	optionName   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z](:?[\w-]*[[:alnum:]])?$`) })
)

func (r *configReader) version5(root *datafile.Node) {
	r.mapping(root, "the file", "version", "defaults", "hierarchy", "default_hierarchy", "plan_hierarchy")
	defaults := Level{Kind: DataHash, Function: yamlData, Datadir: Template{Text: "data"}}
	if n := given(root, "defaults"); n != nil {
		r.mapping(n, "defaults", slices.Concat([]string{"datadir", "options"}, functionKeys[:3])...)
		defaults.Function = ""
		r.backend(&defaults, n)
	}
	if n := given(root, "hierarchy"); n != nil {
		r.Levels = r.hierarchy(n, "hierarchy", defaults)
	} else {
		common := commonLevel()
		defaults.Name = common.Name
		defaults.Locator = common.Locator
		defaults.Locations = common.Locations
		r.Levels = []*Level{&defaults}
		r.checkBackend(&defaults, root)
	}
	if n := root.Field("plan_hierarchy"); n != nil {
		r.Plans = r.hierarchy(n, "plan_hierarchy", defaults)
	}
	if n := root.Field("default_hierarchy"); n != nil {
		if r.layer != ModuleLayer {
			r.refuse(n, "only a module can have a default_hierarchy")
		}
		r.Defaults = r.hierarchy(n, "default_hierarchy", defaults)
	}
}

func (r *configReader) hierarchy(list *datafile.Node, what string, defaults Level) (levels []*Level) {
	names := map[string]bool{}
	for _, n := range r.list(list, what) {
		r.mapping(n, "a level", slices.Concat([]string{"name", "datadir", "options"}, locationKeys, functionKeys)...)
		level := defaults
		level.Name = r.levelName(n, names)
		r.backend(&level, n)
		r.locations(&level, n)
		r.checkBackend(&level, n)
		if level.Kind == Hiera3Backend {
			level.adoptBackend(level.Function)
		}
		levels = append(levels, &level)
	}
	return levels
}

func (r *configReader) levelName(n *datafile.Node, taken map[string]bool) string {
	name := r.field(n, "name").Text
	switch {
	case name == "":
		r.refuse(n, "a level has no name")
	case taken[name]:
		r.refuse(n.Field("name"), "two levels are named %q", name)
	}
	taken[name] = true
	return name
}

// backend reads the keys that a level and the defaults have in common.
func (r *configReader) backend(level *Level, n *datafile.Node) {
	if key := r.oneOf(n, functionKeys); key != "" {
		level.Kind = BackendKind(key)
		level.Function = r.field(n, key).Text
	}
	level.Datadir = cmp.Or(r.field(n, "datadir"), level.Datadir)
	options := n.Field("options")
	if options == nil {
		return
	}
	level.Options, _ = options.Value.(*value.Hash)
	if level.Options == nil || holdsSymbol(options.Value) {
		r.refuse(options, "options must be a hash of plain data")
	}
	for _, pair := range options.Pairs {
		if name, _ := pair.Name(); name == "path" || name == "uri" || !optionName().MatchString(name) {
			r.refuse(pair.Key, "an option cannot be named %q", pair.Key.Text)
		}
	}
}

func (r *configReader) checkBackend(level *Level, n *datafile.Node) {
	switch {
	case level.Function == "":
		r.refuse(n, "level %q has no data_hash, lookup_key or data_dig, and the defaults give none", level.Name)
	case level.Kind != Hiera3Backend:
	case r.layer != GlobalLayer:
		r.refuse(n, "only the global layer can have a hiera3_backend")
	case level.Function == "yaml" || level.Function == "json" || level.Function == "hocon":
		r.refuse(n, "use \"data_hash: %s_data\" instead of this hiera3_backend", level.Function)
	}
}

func (r *configReader) locations(level *Level, n *datafile.Node) {
	key := r.oneOf(n, locationKeys)
	if key == "" {
		return
	}
	single, isList := strings.CutSuffix(key, "s")
	level.Locator = map[string]Locator{"path": Paths, "glob": Globs, "uri": URIs, "mapped_path": MappedPaths}[single]
	if !isList {
		level.Locations = []Template{r.field(n, key)}
		return
	}
	level.Locations = r.texts(r.list(n.Field(key), key), key)
	switch all := level.Locations; {
	case level.Locator == MappedPaths && len(all) == 3:
		level.Mapped = all[0]
		level.Item = all[1].Text
		level.Locations = all[2:]
	case level.Locator == MappedPaths:
		r.refuse(n.Field(key), "mapped_paths takes a variable, a name for its items and a path")
	case len(all) == 0:
		r.refuse(n.Field(key), "%s must not be empty", key)
	}
}
