package hierasim

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
)

// view is a hierarchy with its variables filled in and its files loaded. Nodes that agree on the
// variables share one.
type view struct {
	levels, defaults []*filledLevel
	legacyScope      bool
	// rechecked are the variables that another scope, or later code, could give another value.
	rechecked []binding
	// filesOnly says that a key which no loaded file holds is not found: no source is a function or fails.
	filesOnly bool
	// absent are the sources of absent data.
	absent []*absence
	// variables are those of the locations.
	variables []Variable
	// referring are the files that interpolate lookups.
	referring []*file
	err       error
}

type binding struct {
	variable *expression
	value    value.Value
}

// filledLevel is a level of a view.
type filledLevel struct {
	*Level
	format format
	// module is the one whose hierarchy has the level, or "".
	module  string
	datadir string
	// unknowns are those in datadir.
	unknowns []value.Value
	options  *value.Hash
	sources  []*source
	// existing are the sources that are not missing, which in a deep hierarchy are few.
	existing []*source
	// originals are the templates that the sources come from.
	originals []string
	// serverOrder has the sources in the order that JRuby gives the matches of globs. It is nil if that is the same.
	serverOrder []*source
}

// sourcesFor returns the level's sources that exist, from the first that may have a key.
func (l *filledLevel) sourcesFor(root *Key) []*source {
	sources := l.existing
	for len(sources) > 0 && sources[0].file != nil && sources[0].file.entries[root] == nil {
		sources = sources[1:]
	}
	return sources
}

// sources yields the sources of all levels, with the candidates in place of a path that is undecided.
func (v *view) sources(yield func(*source) bool) {
	for _, level := range slices.Concat(v.levels, v.defaults) {
		for _, src := range level.sources {
			if src.undecided == nil && !yield(src) {
				return
			}
			for _, candidate := range src.candidates {
				if !yield(candidate) {
					return
				}
			}
		}
	}
}

func (v *view) holdsIn(scope Scope) bool {
	for _, b := range v.rechecked {
		now, err := Dig(variable(scope, b.variable.root, v.legacyScope), b.variable.segments)
		if err != nil || now != b.value && (now == nil || b.value == nil || !value.Identical(now, b.value)) {
			return false
		}
	}
	return true
}

// refresh gives a layer the view for the query's scope.
func (q *query) refresh(st *state) error {
	if st.view == nil || !st.view.holdsIn(q.scope) {
		st.view = q.viewOf(st.layer)
		st.backends = nil
		st.passedOver = false
		for _, v := range st.view.variables {
			q.variables = withVariable(q.variables, v)
		}
		for _, a := range st.view.absent {
			q.assumeSameContent(a)
		}
	}
	return st.view.err
}

func (q *query) viewOf(l *layer) *view {
	fill := func(reads *trace.Set) *view { return q.newFiller(l, reads).view() }
	if l.perNode {
		return fill(q.reads)
	}
	values := make([]value.Value, 0, 16)
	for _, e := range l.variables {
		root := variable(q.scope, e.root, l.config.Version == 3)
		v, err := Dig(root, e.segments)
		// A value with %{} in it brings in variables that the configuration does not show.
		if err != nil || v != nil && (isDynamic(v, false) || value.TaintOf(v) != 0) {
			return fill(q.reads)
		}
		values = append(values, v, value.Bool(root == nil))
	}
	return cached(&l.views, q.reads, value.DigestOf("", values...), fill)
}

// filler makes a view.
type filler struct {
	interpolator
	layer    *layer
	reads    *trace.Set
	bindings []binding
	// variables are those that the locations have used so far.
	variables []Variable
}

func (q *query) newFiller(l *layer, reads *trace.Set) *filler {
	f := &filler{layer: l, reads: reads}
	f.query = &query{Session: q.Session, scope: q.scope, legacyScope: l.config.Version == 3}
	f.rechecked = &f.bindings
	return f
}

func (f *filler) view() *view {
	v := &view{legacyScope: f.legacyScope}
	v.levels, v.err = f.fillAll(f.layer.config.Levels)
	if v.err == nil {
		v.defaults, v.err = f.fillAll(f.layer.config.Defaults)
	}
	v.rechecked = f.bindings
	v.filesOnly = v.err == nil
	v.variables = f.variables
	for src := range v.sources {
		isFunction := src.state == present && src.file == nil
		if src.err != nil || isFunction {
			v.filesOnly = false
		}
		if src.absence != nil {
			v.absent = append(v.absent, src.absence)
		}
		if src.file != nil && src.file.references != nil {
			v.referring = append(v.referring, src.file)
		}
	}
	return v
}

func (f *filler) fillAll(levels []*Level) ([]*filledLevel, error) {
	filled := make([]*filledLevel, len(levels))
	for i, level := range levels {
		l := &filledLevel{Level: level, format: formatOf(level), module: f.layer.module, options: value.EmptyHash}
		if err := f.fill(l); err != nil {
			return nil, err
		}
		filled[i] = l
	}
	return filled, nil
}

func (f *filler) fill(l *filledLevel) (err error) {
	f.lenient = false
	f.inLocation = f.locationVariable
	base, datadir := f.data.datadirOf(f.reads, f.layer, l.Level)
	l.datadir, l.unknowns, err = f.template(datadir)
	if err != nil {
		return err
	}
	l.datadir = join(base, l.datadir)
	if l.Options != nil {
		inOptions := f.interpolator
		inOptions.inLocation = nil
		options, err := inOptions.value(l.Options)
		if err != nil {
			return located(err, f.layer.config.Path, 1)
		}
		l.options = options.(*value.Hash)
	}
	// Only in the locations of version 5 does a strict Puppet forgive an undefined variable.
	f.lenient = f.layer.config.Version == 5
	switch l.Locator {
	case NoLocation:
		l.addSources(Template{}, []*source{l.withoutFile("")}, nil)
		return nil
	case MappedPaths:
		return f.addMapped(l)
	}
	return f.addAll(l, l.Locations)
}

func (f *filler) addAll(l *filledLevel, locations []Template) error {
	for _, location := range locations {
		if err := f.add(l, location); err != nil {
			return err
		}
	}
	return nil
}

// maxBackendCandidates is the most files that a backend function is asked about in place of one unknown path.
const maxBackendCandidates = 64

// hole stands for an unknown in a path.
const hole = "\x00"

func (f *filler) template(t Template) (text string, unknowns []value.Value, err error) {
	if !strings.Contains(t.Text, "%{") {
		return t.Text, nil, nil
	}
	filled, err := f.value(value.Str(t.Text))
	switch filled := filled.(type) {
	case *value.String:
		return strings.ReplaceAll(filled.Text, hole, ""), nil, nil
	case *value.Unknown:
		for _, part := range filled.Parts {
			if s, ok := part.(*value.String); ok {
				text += s.Text
			} else {
				text += hole
			}
		}
		return text, []value.Value{filled}, nil
	}
	return "", nil, located(err, f.layer.config.Path, max(t.Line, 1))
}

func (f *filler) add(l *filledLevel, location Template) error {
	name, unknowns, err := f.template(location)
	if err != nil {
		return err
	}
	unknowns = append(unknowns, l.unknowns...)
	full := join(l.datadir, l.withExtension(name))
	var sources, serverOrder []*source
	switch {
	case l.Locator == URIs && unknowns != nil:
		sources = []*source{l.unrunnable(strings.ReplaceAll(name, hole, "*"), "its uri is unknown", "")}
	case l.Locator == URIs:
		sources = []*source{l.withoutFile(name)}
	case unknowns != nil:
		src := &source{path: strings.ReplaceAll(full, hole, "*"), undecided: value.Derive("path", unknowns...)}
		src.candidates, _, err = f.matches(l, widen(full, l.Locator == Globs, anyPath), src.path, location)
		if l.IsCustom() && (path.Ext(name) == "" || len(src.candidates) > maxBackendCandidates) {
			// A function of the site's own may take a folder for its path, and must run once for each candidate and key.
			src = l.unrunnable(src.path, "its path is unknown", "")
		}
		sources = []*source{src}
	case strings.HasPrefix(name, "/") && !strings.HasPrefix(location.Text, "/") && f.data.isOutside(f.reads, full):
		// An empty variable at the start makes a path absolute by accident. No server has a file there.
		sources = []*source{{path: full, state: missing}}
	case l.Locator == Globs:
		sources, serverOrder, err = f.matches(l, full, full, location)
	default:
		sources = []*source{f.source(l, full, location)}
	}
	l.addSources(location, sources, serverOrder)
	return err
}

// addSources appends the sources of one location. serverOrder is nil if the server has them in the same order.
func (l *filledLevel) addSources(location Template, sources, serverOrder []*source) {
	switch {
	case serverOrder != nil && l.serverOrder == nil:
		l.serverOrder = slices.Concat(l.sources, serverOrder)
	case serverOrder != nil:
		l.serverOrder = append(l.serverOrder, serverOrder...)
	case l.serverOrder != nil:
		l.serverOrder = append(l.serverOrder, sources...)
	}
	l.sources = append(l.sources, sources...)
	for _, src := range sources {
		l.originals = append(l.originals, location.Text)
		if src.state != missing {
			l.existing = append(l.existing, src)
		}
	}
}

// source returns the source for one file of a level.
func (f *filler) source(l *filledLevel, name string, location Template) *source {
	key := sourceKey{path: name, format: l.format, module: f.layer.module}
	src := f.data.sources.Get(f.reads, key, func(reads *trace.Set) *source { return f.data.load(reads, key) })
	filtered, isFiltered := errors.AsType[*files.FilteredError](src.err)
	switch {
	case src.state == missing:
		return cmp.Or(f.withheldSource(l, name, location), src)
	case isFiltered:
		return f.filteredSource(l, filtered)
	case errors.Is(src.err, files.ErrOutside):
		return f.outsideSource(l, name)
	case src.file != nil && l.misuse() != nil:
		return &source{path: name, err: located(l.misuse(), f.layer.config.Path, max(location.Line, 1))}
	}
	return src
}

// matches returns the sources for the files that a glob finds, and before them one for any absent data that it
// could find as well. shown is the glob as people should see it. serverOrder is as in filledLevel.
func (f *filler) matches(l *filledLevel, pattern, shown string, location Template) (sources, serverOrder []*source, err error) {
	result := f.data.glob(f.reads, pattern)
	var unseen []*source
	if result.outside {
		unseen = append(unseen, f.outsideSource(l, shown))
	} else if withheld := f.withheldSource(l, shown, location); withheld != nil {
		unseen = append(unseen, withheld)
	} else {
		for _, name := range f.data.withheldMatches(f.reads, pattern) {
			unseen = append(unseen, l.absentSource(name, keptOut(name), ""))
		}
	}
	sourcesOf := func(names []string) []*source {
		sources := slices.Clone(unseen)
		for _, name := range names {
			sources = append(sources, f.source(l, name, location))
		}
		return sources
	}
	if !slices.Equal(result.paths, result.serverOrder) {
		serverOrder = sourcesOf(result.serverOrder)
	}
	return sourcesOf(result.paths), serverOrder, result.err
}

func (f *filler) addMapped(l *filledLevel) error {
	mapped, err := f.variable(f.data.expression(l.Mapped.Text), l.Mapped.Text)
	var items []value.Value
	switch mapped := mapped.(type) {
	case nil:
	case *value.Array:
		items = mapped.Items
	case *value.Hash:
		for _, entry := range mapped.Entries {
			items = append(items, value.NewArray(entry.Key, entry.Value))
		}
	case *value.String:
		if mapped.Text != "" {
			items = []value.Value{mapped}
		}
	case *value.Unknown:
		items = []value.Value{mapped}
	default:
		if mapped != value.Undef {
			err = fmt.Errorf("mapped_paths goes through %s, which is %s", l.Mapped.Text, kindName(mapped))
		}
	}
	if err != nil {
		return located(err, f.layer.config.Path, l.Mapped.Line)
	}
	defer func() { f.item = nil }()
	for _, item := range items {
		f.itemName = l.Item
		f.item = item
		if err := f.add(l, l.Locations[0]); err != nil {
			return err
		}
	}
	return nil
}

// withOrder returns the levels of a version 3 layer under those that the call adds.
func (q *query) withOrder(st *state) ([]*filledLevel, error) {
	if len(q.Order) == 0 {
		return st.view.levels, nil
	}
	var added []Template
	for _, name := range q.Order {
		added = append(added, Template{Text: name})
	}
	f := q.newFiller(st.layer, q.reads)
	var levels []*filledLevel
	for _, level := range st.view.levels {
		longer := *level
		longer.sources = nil
		longer.existing = nil
		longer.originals = nil
		longer.serverOrder = nil
		if err := f.addAll(&longer, added); err != nil {
			return nil, err
		}
		longer.sources = append(longer.sources, level.sources...)
		longer.existing = append(longer.existing, level.existing...)
		longer.originals = append(longer.originals, level.originals...)
		levels = append(levels, &longer)
	}
	return levels, nil
}

// join lets an absolute name replace dir, as Ruby's Pathname does.
func join(dir, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

var deployedEnvironment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((?:/[^%]*)?/environments/)(?:%\{(?:::)?(?:server_facts\.)?environment\}|production)(/.*)?$`)
})

// datadirOf returns a level's datadir and the directory that it is relative to. One that names the
// deployed environment by its path on the server is in the repo, unless the user has mapped it.
func (d *Data) datadirOf(reads *trace.Set, l *layer, level *Level) (base string, datadir Template) {
	datadir = level.Datadir
	if l.layer == EnvironmentLayer && strings.HasPrefix(datadir.Text, "../") && !fs.ValidPath(path.Join(l.root, datadir.Text)) {
		// By its path on the server, a folder beside the environment can be mapped.
		return path.Join(serverEnvironments, cmp.Or(d.layout.Environment, "production")), datadir
	}
	if l.layer == ModuleLayer || !path.IsAbs(datadir.Text) {
		return l.root, datadir
	}
	parts := deployedEnvironment().FindStringSubmatch(datadir.Text)
	if parts == nil {
		return l.root, datadir
	}
	if _, err := d.tree.Stat(reads, parts[1]+"production"+parts[2]); !errors.Is(err, files.ErrOutside) {
		return l.root, datadir
	}
	datadir.Text = "." + parts[2]
	return d.layout.Root, datadir
}
