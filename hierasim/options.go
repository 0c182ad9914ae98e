package hierasim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/base/limit"
	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
)

// keyOptions is one entry of lookup_options.
type keyOptions struct {
	merge Merge
	// mergeErr fails only the lookups that name no merge of their own.
	mergeErr error
	// convertTo is the type and then the further arguments of new(), or nil.
	convertTo []value.Value
	err       error
	// entry is the value that all this was read from.
	entry value.Value
}

var noOptions = &keyOptions{}

func (o *keyOptions) isSensitive() bool {
	if o.convertTo == nil {
		return false
	}
	name, ok := value.Interpolate(o.convertTo[0]).(*value.String)
	return ok && strings.Contains(name.Text, "Sensitive")
}

func parseKeyOptions(v value.Value) *keyOptions {
	if value.HasUnknown(v) {
		return &keyOptions{entry: v}
	}
	hash, ok := v.(*value.Hash)
	if !ok {
		if v == value.False || v.Kind() == value.KindString {
			return noOptions
		}
		return &keyOptions{err: fmt.Errorf("its entry in lookup_options is %s, not a hash", kindName(v))}
	}
	options := &keyOptions{entry: v}
	options.merge, options.mergeErr = ParseMerge(hash.Field("merge"))
	switch to := hash.Field("convert_to").(type) {
	case nil:
	case *value.Array:
		options.convertTo = to.Items
		if len(to.Items) == 0 {
			options.convertTo = []value.Value{value.Undef}
		}
	default:
		if to != value.Undef {
			options.convertTo = []value.Value{to}
		}
	}
	return options
}

// optionSet is the merged lookup_options that apply to the keys of one module, or of none.
type optionSet struct {
	*optionTable
	// answer is what the set was made from, and environment the part that is not a module's.
	answer, environment found
	optionDoubts
}

// optionDoubts is what the server's lookup_options may have besides the entries that are certain.
type optionDoubts struct {
	possible []possibleOptions
	// unlisted are absent sources that could have any entry, and are taken to have none.
	unlisted []*absence
}

// possibleOptions are the lookup_options of a source that may or may not apply.
type possibleOptions struct {
	table *optionTable
	// condition stands for whether they apply to a key. Its cause names that key, which a stub can settle.
	condition func(root *Key) *value.Unknown
}

func (q *query) addPossibleOptions(answer found, condition *value.Unknown) {
	if hash, ok := answer.value.(*value.Hash); ok {
		forAnyKey := func(*Key) *value.Unknown { return condition }
		q.optionDoubts.possible = append(q.optionDoubts.possible, possibleOptions{q.data.optionTable(hash, answer.shared), forAnyKey})
	}
}

// optionTable is a lookup_options hash, made quick to ask.
type optionTable struct {
	exact    map[string]*keyOptions
	patterns []optionPattern
	// matches is nil in the table of one node, which asks for few keys twice.
	matches *trace.Memo[*Key, *keyOptions]
	// harmless says that no entry fails the lookup of a key that is not found.
	harmless bool
	err      error
}

type optionPattern struct {
	*regex.Regexp
	options *keyOptions
}

func newOptionTable(hash *value.Hash) *optionTable {
	table := &optionTable{exact: make(map[string]*keyOptions, hash.Len()), harmless: true}
	for _, entry := range hash.Entries {
		name, ok := entry.Key.(*value.String)
		if !ok {
			table.err = errors.New("the keys of lookup_options must be strings")
			break
		}
		options := parseKeyOptions(entry.Value)
		table.harmless = table.harmless && options.err == nil && options.mergeErr == nil
		if strings.HasPrefix(name.Text, "^") {
			pattern, err := regex.Compile(name.Text, 0)
			if err != nil {
				table.err = fmt.Errorf("the pattern %q in lookup_options: %w", name.Masked(), err)
				break
			}
			table.patterns = append(table.patterns, optionPattern{pattern, options})
		} else if entry.Value != value.Undef {
			table.exact[name.Text] = options
		}
	}
	return table
}

func (t *optionTable) of(root *Key) (*keyOptions, error) {
	options := t.exact[root.name]
	switch {
	case options != nil || t.patterns == nil:
	case t.matches == nil:
		options = t.match(root.name)
	default:
		options = cached(t.matches, trace.Untracked, root, func(*trace.Set) *keyOptions { return t.match(root.name) })
	}
	options = cmp.Or(options, noOptions)
	return options, options.err
}

func (t *optionTable) match(name string) *keyOptions {
	for _, pattern := range t.patterns {
		if matches, err := pattern.Match(name); err != nil {
			return &keyOptions{err: fmt.Errorf("%w: a pattern in lookup_options: %w", limit.ErrPassed, err)}
		} else if matches {
			return pattern.options
		}
	}
	return nil
}

// environmentNames reports whether the site wrote options for this very key, and so expects data to have it.
func (s *optionSet) environmentNames(root *Key) bool {
	if s.exact[root.name] == nil {
		return false
	}
	hash, ok := s.environment.value.(*value.Hash)
	return ok && hash.Field(root.name) != nil
}

// unknownsAbout returns the operands of an unknown that stands for the options of a key, or nil if its
// options are certain to be the given ones.
func (s *optionSet) unknownsAbout(root *Key, options *keyOptions) (operands []value.Value) {
	if options.entry != nil && value.HasUnknown(options.entry) {
		operands = append(operands, options.entry)
	}
	for _, possible := range s.possible {
		other, _ := possible.table.of(root)
		if other == noOptions {
			continue
		}
		// An empty entry stands for one of absent data, which may be anything.
		if other.entry != value.EmptyHash && other.entry != nil && options.entry != nil && value.Identical(other.entry, options.entry) {
			continue
		}
		operands = append(operands, possible.condition(root), other.entry)
	}
	return operands
}

// optionsFor returns the options for the keys of a module, or for unqualified keys if it is nil.
func (q *query) optionsFor(module *owner) (*optionSet, error) {
	st := q.state(cmp.Or(module, q.data.environment))
	if st.options != nil {
		return st.options, nil
	}
	var err error
	if module == nil {
		st.options, err = q.environmentOptions()
	} else {
		st.options, err = q.moduleOptions(module)
	}
	return st.options, err
}

func (q *query) environmentOptions() (*optionSet, error) {
	meta := q.forOptions()
	answer, err := meta.optionsIn(q.data.global, false)
	if err == nil && !q.globalOnly {
		var own found
		if own, err = meta.optionsIn(q.data.environment, false); err == nil {
			answer, err = q.data.overlay(answer, own)
		}
	}
	if err != nil {
		return nil, err
	}
	return q.data.newOptionSet(answer, answer, meta.optionDoubts)
}

func (q *query) moduleOptions(module *owner) (*optionSet, error) {
	above, err := q.optionsFor(nil)
	if err != nil || q.globalOnly || q.state(module).config == nil && q.state(module).err == nil {
		return above, err
	}
	meta := q.forOptions()
	own, err := meta.optionsIn(module, false)
	switch {
	case err != nil:
		return nil, err
	case own.value == nil && meta.optionDoubts.possible == nil && meta.optionDoubts.unlisted == nil:
		return above, nil
	case own.value == value.Undef:
		// In Puppet a module's empty lookup_options wipe out those of the environment for its keys.
		return q.data.newOptionSet(found{}, found{}, optionDoubts{})
	}
	answer, err := q.data.overlay(above.answer, own)
	if err != nil {
		return nil, err
	}
	doubts := optionDoubts{slices.Concat(above.possible, meta.optionDoubts.possible), slices.Concat(above.unlisted, meta.optionDoubts.unlisted)}
	return q.data.newOptionSet(answer, above.answer, doubts)
}

func (q *query) defaultOptionsFor(module *owner) (*optionSet, error) {
	st := q.state(module)
	if st.defaultOptions != nil {
		return st.defaultOptions, nil
	}
	answer, err := q.forOptions().optionsIn(module, true)
	if err == nil {
		st.defaultOptions, err = q.data.newOptionSet(answer, found{}, optionDoubts{})
	}
	return st.defaultOptions, err
}

func (q *query) forOptions() *query {
	root := q.data.optionsKey
	q.recordKey(root)
	return &query{Session: q.Session, Request: Request{Legacy: q.Legacy, Order: q.Order}, scope: q.scope, key: root, globalOnly: q.globalOnly}
}

// optionsIn returns the lookup_options of one layer: a hash, undef or nothing.
func (q *query) optionsIn(o *owner, defaults bool) (found, error) {
	answer, err := q.inLayer(o, defaults, Hash)
	if err != nil || answer.value == nil || answer.value == value.Undef {
		return answer, err
	}
	hash, ok := answer.value.(*value.Hash)
	if !ok {
		return found{}, fmt.Errorf("lookup_options in the %s layer is %s, not a hash", o.layer, kindName(answer.value))
	}
	if o.layer != ModuleLayer {
		return answer, nil
	}
	for _, entry := range hash.Entries {
		if name, ok := entry.Key.(*value.String); ok && !inModule(strings.TrimPrefix(name.Text, "^"), o.module) {
			return found{}, fmt.Errorf("the lookup_options of module %s name %q, which does not start with %s::", o.module, name.Masked(), o.module)
		}
	}
	return answer, nil
}

func inModule(key, module string) bool {
	rest, ok := strings.CutPrefix(key, module)
	return ok && strings.HasPrefix(rest, "::")
}

// overlay puts the options of a higher layer over those of a lower one.
func (d *Data) overlay(high, low found) (found, error) {
	switch {
	case high.value == nil || high.value == value.Undef:
		return low, nil
	case low.value == nil || low.value == value.Undef:
		return high, nil
	}
	return d.combine(mergeKey{Hash, both, high.value, low.value}, high.shared && low.shared)
}

func (d *Data) newOptionSet(answer, environment found, doubts optionDoubts) (*optionSet, error) {
	hash, ok := answer.value.(*value.Hash)
	if !ok {
		hash = value.EmptyHash
	}
	set := &optionSet{optionTable: d.optionTable(hash, answer.shared || !ok), answer: answer, environment: environment, optionDoubts: doubts}
	if set.err != nil {
		return nil, set.err
	}
	return set, nil
}

// optionTable keeps the table of a hash that many nodes share.
func (d *Data) optionTable(hash *value.Hash, shared bool) *optionTable {
	if !shared {
		return newOptionTable(hash)
	}
	return cached(&d.optionTables, trace.Untracked, hash, func(*trace.Set) *optionTable {
		table := newOptionTable(hash)
		table.matches = new(trace.Memo[*Key, *keyOptions])
		return table
	})
}
