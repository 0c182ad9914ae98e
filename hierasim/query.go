package hierasim

import (
	"errors"
	"fmt"
	"slices"

	"puppet-impact/internal/base/limit"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
)

// query is the lookup of one key. An interpolated lookup gets a query of its own.
type query struct {
	*Session
	Request
	scope Scope
	key   *Key
	// globalOnly confines the hiera functions to the global layer, where the environment has no version 5 file.
	globalOnly bool
	// legacyScope is set while a configuration of version 3 is being read.
	legacyScope bool
	// doubts are what sources that may or may not apply would give. With any, the result is unknown.
	doubts []value.Value
	// explanation is nil unless one is wanted.
	explanation *Explanation
}

// found is the answer of a source, a level or a layer. Its value is nil for none.
type found struct {
	value value.Value
	// shared says that many nodes get this very value, so it pays to remember what it merges to.
	shared bool
}

func (q *query) lookup() (value.Value, error) {
	if q.key.err != nil || q.key.root.name == OptionsKey {
		return nil, q.key.err
	}
	q.recordKey(q.key.root)
	set, err := q.optionsFor(q.key.root.module)
	if err != nil {
		return nil, err
	}
	options, err := set.of(q.key.root)
	if err != nil {
		return nil, err
	}
	merge := q.Merge
	if merge == (Merge{}) {
		merge = options.merge
		if options.mergeErr != nil {
			return nil, options.mergeErr
		}
	}
	q.explanation.setMerge(merge, q.Merge != Merge{})
	v, err := q.search(merge)
	if v == nil && err == nil && set.environmentNames(q.key.root) {
		v = q.unavailable(q.key)
	}
	if v == nil && q.doubts == nil || err != nil {
		return nil, err
	}
	return q.finish(v, set, options)
}

// finish turns what the search found into the result.
func (q *query) finish(v value.Value, set *optionSet, options *keyOptions) (value.Value, error) {
	q.doubts = append(q.doubts, set.doubtsAbout(q.key.root)...)
	if len(q.doubts) > 0 {
		v = value.Derive("lookup", append(q.doubts, value.Str(q.key.name), v)...)
	}
	if options.isSensitive() || q.feedsSecret(q.key.root, 0) {
		v = value.MarkSecret(v)
		q.explanation.hide()
	}
	if options.convertTo == nil {
		return v, nil
	}
	converted, err := q.host.Convert(q.scope, options.convertTo[0], v, options.convertTo[1:])
	if err != nil {
		return nil, fmt.Errorf("convert_to: %w", err)
	}
	return converted, nil
}

func (q *query) search(merge Merge) (value.Value, error) {
	root := q.key.root
	if root.stub != nil {
		q.explanation.add(Step{Location: "the stub in the settings", Outcome: Found, Value: root.stub})
		return Dig(root.stub, q.key.segments)
	}
	owners := []*owner{q.data.global, q.data.environment, root.module}
	if q.globalOnly {
		answer, err := q.inLayer(q.data.global, false, merge)
		if err != nil {
			return nil, err
		}
		return Dig(answer.value, q.key.segments)
	}
	answer, err := q.fold(len(owners), merge, func(i int) (found, error) { return q.inLayer(owners[i], false, merge) })
	if err != nil {
		return nil, err
	}
	if v, err := Dig(answer.value, q.key.segments); v != nil || err != nil {
		return v, err
	}
	return q.searchDefaults()
}

// searchDefaults asks the module's default_hierarchy, which merges only as its own lookup_options say.
func (q *query) searchDefaults() (value.Value, error) {
	module := q.key.root.module
	if module == nil || q.state(module).config == nil || q.state(module).config.Defaults == nil {
		return nil, nil
	}
	set, err := q.defaultOptionsFor(module)
	if err != nil {
		return nil, err
	}
	options, err := set.of(q.key.root)
	if err != nil {
		return nil, err
	}
	if options.mergeErr != nil {
		return nil, options.mergeErr
	}
	answer, err := q.inLayer(module, true, options.merge)
	if err != nil {
		return nil, err
	}
	return Dig(answer.value, q.key.segments)
}

func (q *query) inLayer(o *owner, defaults bool, merge Merge) (found, error) {
	if o == nil {
		return found{}, nil
	}
	st := q.state(o)
	if st.config == nil {
		return found{}, st.err
	}
	if err := q.enter(q.key.name); err != nil {
		return found{}, err
	}
	defer q.leave()
	if err := q.refresh(st); err != nil {
		return found{}, err
	}
	if st.config.Version == 3 {
		return q.inLegacyLayer(st, merge)
	}
	if defaults {
		return q.inLevels(st, st.view.defaults, merge)
	}
	return q.inLevels(st, st.view.levels, merge)
}

func (q *query) inLegacyLayer(st *state, merge Merge) (found, error) {
	wasGlobalOnly := q.globalOnly
	q.legacyScope, q.globalOnly = true, q.globalOnly || !q.hasEnvironmentLayer()
	defer func() {
		q.legacyScope = false
		q.globalOnly = wasGlobalOnly
	}()
	wantsHash := q.Legacy && (merge.strategy == hashStrategy || merge.strategy == deepStrategy)
	if q.Legacy && merge.strategy == hashStrategy && st.config.hashMerge != (Merge{}) {
		merge = st.config.hashMerge
	}
	levels, err := q.withOrder(st)
	if err != nil {
		return found{}, err
	}
	answer, err := q.inLevels(st, levels, merge)
	switch {
	case answer.value == nil || !q.Legacy:
	case wantsHash && answer.value.Kind() != value.KindHash && answer.value.Kind() != value.KindUnknown:
		err = fmt.Errorf("hiera_hash found %s", kindName(answer.value))
	case len(q.key.segments) > 0 && (merge.strategy == hashStrategy || merge.strategy == uniqueStrategy):
		err = errors.New("hiera_array and hiera_hash cannot take a dotted key")
	}
	return answer, err
}

func (q *query) inLevels(st *state, levels []*filledLevel, merge Merge) (found, error) {
	return q.fold(len(levels), merge, func(i int) (found, error) {
		level := levels[i]
		return q.fold(len(level.sources), merge, func(j int) (found, error) {
			step := q.begin(st, level, j)
			answer, err := q.inSource(st, level, level.sources[j])
			step.end(answer.value, err)
			return answer, err
		})
	})
}

// fold merges the answers of n alternatives, highest priority first. Puppet does so at each of three
// depths, and treats a lone alternative apart, which shows in what a unique merge accepts and flattens.
func (q *query) fold(n int, merge Merge, ask func(int) (found, error)) (result found, err error) {
	for i := range n {
		answer, err := ask(i)
		switch {
		case err != nil:
			return found{}, err
		case answer.value == nil:
			continue
		case merge.strategy <= firstStrategy:
			return answer, nil
		case result.value != nil:
			result, err = q.data.combine(mergeKey{merge, both, result.value, answer.value}, result.shared && answer.shared)
		case merge.strategy != uniqueStrategy:
			result = answer
		case n == 1:
			result, err = q.data.combine(mergeKey{merge, alone, answer.value, nil}, answer.shared)
		default:
			result, err = q.data.combine(mergeKey{merge, opening, answer.value, nil}, answer.shared)
		}
		if err != nil {
			return found{}, err
		}
	}
	return result, nil
}

func (q *query) inSource(st *state, level *filledLevel, src *source) (found, error) {
	switch {
	case src.err != nil:
		return found{}, src.err
	case src.undecided != nil:
		return found{}, q.inCandidates(st, level, src)
	case src.state == outside:
		return q.inAbsent(level, src, q.outsideAbsence(level, src))
	case src.state == missing:
		return found{}, nil
	case src.file == nil:
		return q.inBackend(st, level, src)
	}
	e := src.file.entries[q.key.root]
	if e == nil {
		return found{}, nil
	}
	q.reads.Add(e.id.of(q.data, trace.DataKey, src.file.path, q.key.root.name))
	v, err := q.entryValue(st, level, src, e)
	if err != nil {
		return found{}, located(err, src.file.path, e.Key.Line)
	}
	return found{value: v, shared: !e.isDynamic && !level.perNode}, nil
}

func (q *query) entryValue(st *state, level *filledLevel, src *source, e *entry) (value.Value, error) {
	if e.err != nil {
		return nil, e.err
	}
	if err := q.charge(e.Value.Size); err != nil || !e.isDynamic {
		return e.value, err
	}
	in := interpolator{query: q, functions: true, decrypts: level.format == eyamlFormat}
	if !in.decrypts {
		return in.value(e.value)
	}
	// Puppet keeps what a lookup_key function answered, whatever scope asks next.
	return st.backend(level, src).remember(q.key.root, func() (value.Value, error) { return in.value(e.value) })
}

// inCandidates deals with a path that an unknown variable decides: any file that it could name may apply.
func (q *query) inCandidates(st *state, level *filledLevel, src *source) error {
	for _, candidate := range src.candidates {
		answer, err := q.inSource(st, level, candidate)
		if limit.Passed(err) {
			return err
		}
		if answer.value != nil || err != nil && q.key.root.name != OptionsKey {
			q.doubts = append(q.doubts, src.undecided, value.Str(candidate.path), answer.value)
		}
	}
	return nil
}

// feedsSecret reports whether some value in the node's data that is secret interpolates root.
func (q *query) feedsSecret(root *Key, depth int) bool {
	if !root.referred.Load() || depth > 3 {
		return false
	}
	for _, o := range []*owner{q.data.global, q.data.environment, root.module} {
		if o == nil || q.state(o).view == nil {
			continue
		}
		for _, f := range q.state(o).view.referring {
			if slices.ContainsFunc(f.references[root], func(r reference) bool { return q.isSecret(r, depth) }) {
				return true
			}
		}
	}
	return false
}

// isSecret goes by the environment's options where the compile has not yet needed the module's.
func (q *query) isSecret(r reference, depth int) bool {
	set := q.state(q.data.environment).options
	if module := r.from.module; module != nil && module.index < len(q.states) && q.states[module.index] != nil && q.states[module.index].options != nil {
		set = q.states[module.index].options
	}
	if set != nil {
		if options, err := set.of(r.from); err == nil && options.isSensitive() {
			return true
		}
	}
	return r.named || q.charge(tokenWork) != nil || q.feedsSecret(r.from, depth+1)
}
