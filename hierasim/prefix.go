package hierasim

import (
	"maps"
	"slices"
	"strings"

	"puppet-impact/internal/base/limit"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
)

// InputsOfKey returns the inputs of which a trace has at least one if its compile would notice a new top-level
// key: the key itself, and each prefix that Session.Under could have been given. For a::b::c those are a:: and a::b::.
func InputsOfKey(key string) []trace.Input {
	inputs := []trace.Input{{Kind: trace.Key, Name: key}}
	for end := len("::"); end < len(key); end++ {
		if strings.HasSuffix(key[:end], "::") {
			inputs = append(inputs, trace.Input{Kind: trace.Key, Name: key[:end]})
		}
	}
	return inputs
}

// Under returns the top-level keys that start with a prefix such as "ntp::", in order, each with the value that
// a lookup gives. The prefix must end in "::". Keys that only a backend function has cannot be listed.
//
// The caller does not know which of the keys the server looks up, so a key whose lookup fails is an unknown
// value. The error, an *Error, is for a hierarchy or a file that fails all lookups.
func (s *Session) Under(scope Scope, prefix string) (*value.Hash, error) {
	// A lookup of the prefix itself records it in the trace, loads the files and passes over absent data.
	start := s.data.root(prefix)
	if _, err := s.Lookup(scope, start, Request{}); err != nil {
		return nil, err
	}
	names := slices.Clone(withPrefix(s.data.statedKeys(), prefix))
	for _, o := range []*owner{s.data.global, s.data.environment, start.module} {
		if o == nil || s.state(o).view == nil {
			continue
		}
		for src := range s.state(o).view.sources {
			if src.file != nil {
				names = append(names, withPrefix(src.file.names(), prefix)...)
			}
		}
	}
	slices.Sort(names)
	result := value.NewHashBuilder(len(names))
	for _, name := range slices.Compact(names) {
		answer, err := s.Lookup(scope, s.data.root(name), Request{})
		switch {
		case limit.Passed(err):
			return nil, err
		case err != nil:
			result.Set(value.Str(name), failedLookup(name, err))
		case answer.Value != nil:
			result.Set(value.Str(name), answer.Value)
		}
	}
	return result.Hash(), nil
}

func failedLookup(name string, err error) *value.Unknown {
	// The position is left out, since an origin never depends on one.
	why := located(err, "", 0).Err.Error()
	cause := &value.Cause{Source: value.Outside, What: "key " + name, Why: "its lookup fails: " + why, Remedy: "fix its value"}
	return value.NewUnknown(cause, "failed lookup", value.Str(name), value.Str(why))
}

// withPrefix returns the part of a sorted list whose names start with prefix.
func withPrefix(sorted []string, prefix string) []string {
	start, _ := slices.BinarySearch(sorted, prefix)
	end := start
	for end < len(sorted) && strings.HasPrefix(sorted[end], prefix) {
		end++
	}
	return sorted[start:end]
}

// stated returns the keys that the options name, sorted.
func (o Options) stated() []string {
	var names []string
	if listed := newAbsentKeys(o.AbsentKeys); listed != nil {
		names = slices.Collect(maps.Keys(listed.keys))
	}
	names = slices.AppendSeq(names, maps.Keys(o.Stubs))
	names = slices.AppendSeq(names, maps.Keys(o.MergedStubs))
	slices.Sort(names)
	return names
}

func (f *file) sortedNames() []string {
	names := make([]string, 0, len(f.entries))
	for key := range f.entries {
		names = append(names, key.name)
	}
	slices.Sort(names)
	return names
}
