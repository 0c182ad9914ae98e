package hierasim

import (
	"cmp"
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
	// optionDoubts is filled in by the lookup of lookup_options only.
	optionDoubts optionDoubts
	// mergeIsUnknown says that the search gathers all the values of the key, which cannot be dug into.
	mergeIsUnknown bool
	// usedPrivate says that a private file had the key.
	usedPrivate bool
	// mayBeNull says that one of the values among which an unknown decides is a null.
	mayBeNull bool
	// explanation is nil unless one is wanted.
	explanation *Explanation
}

// found is the answer of a source, a level or a layer. Its value is nil for none.
type found struct {
	value value.Value
	// shared says that many nodes get this very value, so it pays to remember what it merges to.
	shared bool
	// unsure says that value is unknown, and that on the server there may be no answer at all.
	unsure bool
	// ifAny is, for an unsure answer, the only value that it can have if there is one. It is nil if that is unknown.
	ifAny value.Value
}

func (q *query) isForOptions() bool { return q.key.root == q.data.optionsKey }

func (q *query) lookup() (Answer, error) {
	if q.key.err != nil || q.isForOptions() {
		return Answer{}, q.key.err
	}
	root := q.key.root
	q.recordKey(root)
	set, err := q.optionsFor(root.module)
	if err != nil {
		return Answer{}, err
	}
	options, err := set.of(root)
	if err != nil {
		return Answer{}, err
	}
	unknownOptions := set.unknownsAbout(root, options)
	merge := q.Merge
	if merge == (Merge{}) {
		if options.mergeErr != nil {
			return Answer{}, options.mergeErr
		}
		merge = options.merge
		if unknownOptions != nil && root.stub == nil {
			merge.strategy = unknownStrategy
			q.mergeIsUnknown = true
		}
	}
	q.explanation.setMerge(merge, q.Merge != Merge{})
	result, err := q.search(merge)
	if err != nil {
		return Answer{}, err
	}
	if result.value == nil && q.passed != nil && set.environmentNames(root) {
		result = found{value: q.Required(q.key), unsure: true}
	}
	if result.value == nil {
		return Answer{}, nil
	}
	if root.stub == nil {
		for _, a := range set.unlisted {
			q.passOver(a)
		}
		if unknownOptions != nil {
			result.value = value.Derive("lookup", append(unknownOptions, options.entry, value.Str(q.key.name), result.value)...)
		}
	}
	v, err := q.convert(result.value, options)
	mayBeMissing := result.unsure || isOpaque(result.value) && (q.mayBeNull || len(q.key.segments) > 0)
	return Answer{Value: v, Unsure: mayBeMissing, Private: q.usedPrivate}, err
}

// convert marks a value that is secret, and applies its convert_to.
func (q *query) convert(v value.Value, options *keyOptions) (value.Value, error) {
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

// search asks the layers for the top-level key, and digs into what they give.
func (q *query) search(merge Merge) (found, error) {
	root := q.key.root
	if root.stub != nil {
		return q.dig(q.inStub(root.stub), nil)
	}
	owners := []*owner{q.data.global, q.data.environment, root.module}
	if q.globalOnly {
		owners = owners[:1]
	}
	inLayers := func() (found, error) {
		if q.globalOnly {
			return q.inLayer(owners[0], false, merge)
		}
		return q.fold(len(owners), merge, func(i int) (found, error) { return q.inLayer(owners[i], false, merge) })
	}
	var answer found
	var err error
	if root.mergedStub == nil {
		answer, err = q.dig(inLayers())
	} else {
		answer, err = q.dig(q.fold(2, merge, func(i int) (found, error) {
			if i == 0 {
				return q.inStub(root.mergedStub), nil
			}
			return inLayers()
		}))
	}
	if err != nil || q.globalOnly || answer.value != nil && !answer.unsure {
		return answer, err
	}
	fallback, err := q.searchDefaults()
	return firstOf(answer, fallback), err
}

func (q *query) inStub(stub value.Value) found {
	q.explanation.add(Step{Location: "the stub in the settings", Outcome: Found, Value: stub})
	return found{value: stub, shared: true}
}

// dig follows the segments of a dotted key into the answer for its top-level key.
func (q *query) dig(answer found, err error) (found, error) {
	if err != nil || len(q.key.segments) == 0 || q.mergeIsUnknown {
		return answer, err
	}
	v, err := Dig(answer.value, q.key.segments)
	return found{value: v, unsure: answer.unsure}, err
}

// searchDefaults asks the module's default_hierarchy, which merges only as its own lookup_options say.
func (q *query) searchDefaults() (found, error) {
	module := q.key.root.module
	if module == nil || q.state(module).config == nil || q.state(module).config.Defaults == nil {
		return found{}, nil
	}
	set, err := q.defaultOptionsFor(module)
	if err != nil {
		return found{}, err
	}
	options, err := set.of(q.key.root)
	if err != nil {
		return found{}, err
	}
	if options.mergeErr != nil {
		return found{}, options.mergeErr
	}
	return q.dig(q.inLayer(module, true, options.merge))
}

func (q *query) inLayer(o *owner, defaults bool, merge Merge) (found, error) {
	if o == nil {
		return found{}, nil
	}
	st := q.state(o)
	if st.config == nil {
		if st.err == nil && o == q.data.global && q.data.options.Unread {
			return q.inAbsent(unreadData), nil
		}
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
	q.legacyScope = true
	q.globalOnly = q.globalOnly || !q.hasEnvironmentLayer()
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
	// Only an explanation and a unique merge can tell how many sources had nothing to say.
	asksAll := q.explanation != nil || merge.strategy == uniqueStrategy
	for !asksAll && len(levels) > 0 && len(levels[0].sourcesFor(q.key.root)) == 0 {
		levels = levels[1:]
	}
	return q.fold(len(levels), merge, func(i int) (found, error) {
		level := levels[i]
		sources := level.sources
		if !asksAll {
			sources = level.sourcesFor(q.key.root)
		}
		answer, err := q.fold(len(sources), merge, func(j int) (found, error) {
			step := q.begin(st, level, j)
			answer, err := q.inSource(st, level, sources[j])
			step.end(answer, err)
			return answer, err
		})
		if level.serverOrder != nil && answer.value != nil {
			q.compareServerOrder(st, level, merge, answer.value)
		}
		return answer, err
	})
}

// fold merges the answers of n alternatives, highest priority first. Puppet does so at each of three
// depths, and treats a lone alternative apart, which shows in what a unique merge accepts and flattens.
func (q *query) fold(n int, merge Merge, ask func(int) (found, error)) (result found, err error) {
	for i := range n {
		answer, err := ask(i)
		if answer.value == value.Undef {
			q.mayBeNull = true
		}
		unsure := answer.unsure && (result.value == nil || result.unsure)
		switch {
		case err != nil:
			return found{}, err
		case answer.value == nil:
			continue
		case merge.strategy <= firstStrategy && !answer.unsure:
			return firstOf(result, answer), nil
		case merge.strategy <= firstStrategy:
			result = firstOf(result, answer)
		case answer.unsure || result.unsure:
			result = mergeUnsure(merge, result, answer)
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
		result.unsure = unsure
	}
	return result, nil
}

// mergeUnsure merges two answers of which at least one is unsure. high may be empty.
func mergeUnsure(merge Merge, high, low found) found {
	if high.value == nil && merge.strategy != uniqueStrategy {
		return low
	}
	merged := value.Derive("merge "+merge.String(), cmp.Or[value.Value](high.value, value.Undef), low.value)
	if merge.strategy == hashStrategy {
		merged = merged.Within(value.PossibleKinds(high.value) | value.PossibleKinds(low.value))
	}
	return found{value: merged}
}

// firstOf returns the answer of a lookup that takes high if the server has that, and otherwise low.
// high is unsure or empty. If both can only be the same value, it does not matter which is taken.
func firstOf(high, low found) found {
	switch {
	case high.value == nil:
		return low
	case low.value == nil:
		return high
	case high.ifAny != nil && !low.unsure && value.Identical(high.ifAny, low.value):
		return low
	}
	result := found{value: oneOf(high.value, low.value), unsure: low.unsure}
	if high.ifAny != nil && low.ifAny != nil && value.Identical(high.ifAny, low.ifAny) {
		result.ifAny = high.ifAny
	}
	return result
}

// oneOf returns the unknown that is one of two values, of which the first holds an unknown.
func oneOf(a, b value.Value) *value.Unknown {
	return value.Derive("one of", a, b).Within(value.PossibleKinds(a) | value.PossibleKinds(b))
}

func (q *query) inSource(st *state, level *filledLevel, src *source) (found, error) {
	switch {
	case src.err != nil:
		return found{}, src.err
	case src.undecided != nil:
		return q.inCandidates(st, level, src)
	case src.state == absent:
		return q.inAbsent(src.absence), nil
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
	q.usedPrivate = q.usedPrivate || src.isPrivate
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
	if holdsCiphertext(e.value) {
		q.assume(keyOrigin(level.options), func() *value.Cause { return keyCause(st.config) })
	}
	// Puppet keeps what a lookup_key function answered, whatever scope asks next.
	return st.backend(level, src).remember(q.key.root, func() (value.Value, error) { return in.value(e.value) })
}

// inCandidates answers for a path that an unknown variable decides: any file that it could name may apply, or none.
func (q *query) inCandidates(st *state, level *filledLevel, src *source) (found, error) {
	var operands []value.Value
	var common value.Value
	var kinds value.Kinds
	for _, candidate := range src.candidates {
		answer, err := q.inSource(st, level, candidate)
		if limit.Passed(err) {
			return found{}, err
		}
		if err != nil {
			q.assumeUnused(src, candidate, err)
			continue
		}
		if answer.value == nil {
			continue
		}
		if q.isForOptions() {
			q.addPossibleOptions(answer, value.Derive("path", src.undecided, value.Str(candidate.path)))
			continue
		}
		if operands == nil {
			common = answer.value
		}
		if answer.unsure || common != nil && !value.Identical(common, answer.value) {
			common = nil
		}
		q.mayBeNull = q.mayBeNull || answer.value == value.Undef
		kinds |= value.PossibleKinds(answer.value)
		operands = append(operands, value.Str(candidate.path), answer.value)
	}
	q.explanation.setOutcome(Undecided)
	if operands == nil {
		return found{}, nil
	}
	operands = slices.Insert(operands, 0, value.Value(src.undecided))
	return found{value: value.Derive("candidates", operands...).Within(kinds), unsure: true, ifAny: common}, nil
}

// assumeUnused notes that a file which would fail a lookup is taken not to be the one that an unknown variable names.
func (q *query) assumeUnused(src, candidate *source, err error) {
	key := q.key.root.name
	if candidate.err != nil {
		key = "" // the file fails the lookups of all keys alike
	}
	q.assume(value.DigestOf("unused file", src.undecided, value.Str(candidate.path), value.Str(key)), func() *value.Cause {
		variable := src.undecided.Cause
		why := fmt.Sprintf("it fails the lookup (%v), and %s decides whether the node reads it", located(err, "", 0).Err, variable.What)
		return &value.Cause{Source: value.Outside, What: "Hiera data in " + candidate.path, Why: why, Remedy: "fix the file, or " + variable.Remedy}
	})
}

// compareServerOrder notes an assumption if a level gives another answer when its globs are in JRuby's order.
// The origin holds that answer, so an edit that matters in either order is seen.
func (q *query) compareServerOrder(st *state, level *filledLevel, merge Merge, answer value.Value) {
	quiet := *q
	quiet.explanation = nil
	other, err := quiet.fold(len(level.serverOrder), merge, func(i int) (found, error) { return quiet.inSource(st, level, level.serverOrder[i]) })
	if err == nil && value.Identical(answer, other.value) {
		return
	}
	q.assume(value.DigestOf("glob order", value.Str(q.key.name), other.value), func() *value.Cause {
		return &value.Cause{
			Source: value.Outside,
			What:   "key " + q.key.root.name,
			Why:    fmt.Sprintf("several files of the Hiera level %q have it, and Puppet Server takes them in another order than puppet lookup does", level.Name),
			Remedy: "give the order with a list under globs or paths, or keep the key in one of those files",
		}
	})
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
