package hierasim

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
)

// optionsPrefix starts an item of Options.AbsentKeys that names an entry of lookup_options.
const optionsPrefix = OptionsKey + "."

// absentKeys is Options.AbsentKeys, made quick to ask.
type absentKeys struct {
	keys map[string]bool
	// tokens holds, for a key, the %{} that its values have.
	tokens map[string][]string
	// options has an entry for each name and pattern that the absent lookup_options may have.
	options *optionTable
	// anyOptions says that there are absent lookup_options whose entries were not named.
	anyOptions bool
}

// newAbsentKeys returns nil for a nil list, which says nothing about the keys.
func newAbsentKeys(list []string) *absentKeys {
	if list == nil {
		return nil
	}
	listed := &absentKeys{keys: make(map[string]bool, len(list)), tokens: map[string][]string{}}
	var options value.HashBuilder
	for _, item := range list {
		if name, ok := strings.CutPrefix(item, optionsPrefix); ok {
			options.Set(value.Str(name), value.EmptyHash)
		} else if key, token, ok := strings.Cut(item, " %{"); ok {
			listed.keys[key] = true
			listed.tokens[key] = append(listed.tokens[key], "%{"+token)
		} else {
			listed.keys[item] = true
		}
	}
	listed.options = newOptionTable(options.Hash())
	listed.anyOptions = listed.keys[OptionsKey] || listed.options.err != nil
	return listed
}

// PrivateKeys lists what Options.AbsentKeys must hold on a machine that lacks the private data which this one has.
// Data is private if the global or the environment layer reads it and the repo does not hold it.
// The keys are sorted. unlisted names the sources that cannot be read here either, whose keys are therefore
// missing from the list. The error is that of a private file which does not load.
func (d *Data) PrivateKeys() (keys, unlisted []string, err error) {
	listed := map[string]bool{}
	for _, layer := range []Layer{GlobalLayer, EnvironmentLayer} {
		l := d.layerNamed(layer, "")
		if l.err != nil {
			return nil, nil, l.err
		}
		if l.config == nil {
			continue
		}
		for _, level := range l.config.Levels {
			if level.IsCustom() && field(level.Options, "confine_to_keys") == nil {
				unlisted = append(unlisted, "the backend "+level.Function)
			}
		}
		for _, p := range d.patterns(l) {
			if p.Level.IsCustom() || !slices.Contains(l.config.Levels, p.Level) {
				continue
			}
			unread, err := d.addPrivateKeys(listed, p)
			if err != nil {
				return nil, nil, err
			}
			unlisted = append(unlisted, unread...)
		}
	}
	slices.Sort(unlisted)
	return slices.Sorted(maps.Keys(listed)), slices.Compact(unlisted), nil
}

// addPrivateKeys adds the keys of the private files that a location can name, and returns what it cannot read.
func (d *Data) addPrivateKeys(listed map[string]bool, p pattern) (unread []string, err error) {
	matched := d.glob(trace.Untracked, p.glob(p.wide))
	if len(matched.paths) == 0 && d.lacks(p) {
		return []string{p.dir}, nil
	}
	unread = d.withheldMatches(trace.Untracked, p.glob(p.narrow))
	for _, name := range matched.paths {
		blob, err := d.tree.Read(trace.Untracked, trace.DataFile, name)
		if errors.Is(err, files.ErrOutside) {
			unread = append(unread, name)
			continue
		}
		if err != nil {
			return nil, err
		}
		if !d.isPrivateFile(blob.Path) {
			continue
		}
		root, err := p.Level.Parser(d.layout.Server).Of(blob)
		if err != nil {
			return nil, err
		}
		addKeys(listed, root)
	}
	return unread, matched.err
}

// isPrivateFile reports whether people who can read the repo cannot read a file. name is as a Blob spells it.
func (d *Data) isPrivateFile(name string) bool {
	return !files.InRepo(name) || d.tree.Ignored(trace.Untracked, name)
}

func addKeys(listed map[string]bool, root *datafile.Node) {
	for _, pair := range root.Pairs {
		name, ok := pair.Name()
		switch {
		case !ok:
		case name != OptionsKey || pair.Value.Style != datafile.Mapping:
			listed[name] = true
			addTokens(listed, name, pair.Value.Value)
		default:
			for _, entry := range pair.Value.Pairs {
				listed[optionsPrefix+entry.Key.Text] = true
			}
		}
	}
}

// addTokens lists what a value interpolates, since an edit of that changes the value.
func addTokens(listed map[string]bool, key string, v value.Value) {
	value.Leaves(v, func(leaf value.Value) {
		s, ok := leaf.(*value.String)
		if !ok {
			return
		}
		for token := range Tokens(s.Text) {
			if token.IsLookup() || token.IsVariable() {
				listed[key+" "+s.Text[token.Start:token.End]] = true
			}
		}
	})
}

// lacks reports whether a location leads to absent data, going by the configuration alone.
func (d *Data) lacks(p pattern) bool {
	name := path.Join(p.dir, p.narrow)
	return d.isOutside(trace.Untracked, p.dir) || d.isOutside(trace.Untracked, name) ||
		p.Level.isPrivate() && !d.tree.IsDir(trace.Untracked, p.datadir) ||
		d.withheld(trace.Untracked, name, p.Location.Text) != "" || d.withheldMatches(trace.Untracked, p.glob(p.narrow)) != nil
}

// MayHaveUnseen reports whether a top-level key could come from elsewhere than the data files that can
// be read here: from a stub, a function, or absent data.
func (d *Data) MayHaveUnseen(key string) bool {
	root := d.root(key)
	if root.stub != nil || root.mergedStub != nil || d.absentKeys != nil && d.absentKeys.keys[key] {
		return true
	}
	layers := []*layer{d.layerNamed(GlobalLayer, ""), d.layerNamed(EnvironmentLayer, "")}
	if root.module != nil {
		layers = append(layers, d.layerOf(trace.Untracked, root.module))
	}
	for _, l := range layers {
		if l.err != nil || l.config != nil && slices.ContainsFunc(l.config.Levels, (*Level).IsCustom) {
			return true
		}
		if d.absentKeys == nil && slices.ContainsFunc(d.patterns(l), d.lacks) {
			return true
		}
	}
	return false
}
