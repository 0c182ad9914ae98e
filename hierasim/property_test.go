package hierasim

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
)

// randomSite maps "FILE KEY" to the YAML of that key's value, and "default" to what the caller falls back on.
type randomSite map[string]string

var (
	randomFiles  = []string{"high", "hidden", "roles/a", "roles/b", "low"}
	randomValues = map[string][]string{
		"k":        {"x", "z", "~", "[x]", "[z]", "{a: x}", "{a: z}", "{b: x}", `"%{lookup('other')}"`, `"%{alias('other')}"`},
		"other":    {"x", "z", "[z]"},
		OptionsKey: {"{k: {merge: unique}}", "{k: {merge: hash}}", "{k: {merge: deep}}", "{'^k': {merge: deep}}", "{other: {merge: unique}}"},
	}
)

// edit sets or removes one value in one of the given files.
func (r randomSite) edit(random *rand.Rand, files []string) {
	key := []string{"k", "k", "k", "other", OptionsKey}[random.IntN(5)]
	name := files[random.IntN(len(files))] + " " + key
	switch random.IntN(8) {
	case 0:
		r["default"] += "!"
	case 1, 2:
		delete(r, name)
	default:
		r[name] = randomValues[key][random.IntN(len(randomValues[key]))]
	}
}

// lookup returns the result for a key, which is nil if the lookup fails, and what it assumes. Unless
// complete is set, the role is unknown, and only the names of the hidden file's keys are known.
func (r randomSite) lookup(t *testing.T, key string, complete bool) (value.Value, []value.Assumption) {
	archive := "-- hiera.yaml --\nversion: 5\nhierarchy: [{name: a, paths: [high.yaml, hidden.yaml, 'roles/%{role}.yaml', low.yaml]}]\n"
	for _, file := range randomFiles {
		archive += "-- data/" + file + ".yaml --\n"
		for _, key := range slices.Sorted(maps.Keys(randomValues)) {
			if text, ok := r[file+" "+key]; ok {
				archive += key + ": " + text + "\n"
			}
		}
	}
	scope := variables{"role": value.Str("a")}
	var options Options
	if !complete {
		root, _ := newData(t, archive, Layout{}, Options{}).tree.Read(trace.Untracked, trace.Bytes, "data/hidden.yaml")
		parsed, _ := yamlFormat.parser(datafile.Server8).Of(root)
		listed := map[string]bool{}
		addKeys(listed, parsed)
		options.AbsentKeys = slices.AppendSeq([]string{}, maps.Keys(listed))
		archive = strings.Replace(archive, "-- data/hidden.yaml --", "-- .gitignore --\nhidden.yaml\n-- elsewhere.yaml --", 1)
		scope["role"] = opaque
	}
	s := newData(t, archive, Layout{}, options).Session(trace.Untracked, nil)
	answer, err := s.Lookup(scope, s.data.Key(key), Request{})
	fallback := value.Str(r["default"])
	switch {
	case err != nil:
		return nil, s.Assumed()
	case answer.Unsure:
		return answer.Or(fallback), s.Assumed()
	case answer.Value == nil || answer.Value == value.Undef:
		return fallback, s.Assumed()
	}
	return answer.Value, s.Assumed()
}

// With data and a variable hidden, a known answer is the true one, and an edit that changes the true answer
// changes the answer or makes a new assumption.
func TestHiddenInputsHideNoChange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	digest := func(v value.Value) value.Digest { return value.DigestOf("", v) }
	changes := 0
	for range 1000 {
		before := randomSite{}
		for range random.IntN(7) {
			before.edit(random, randomFiles)
		}
		after := maps.Clone(before)
		after.edit(random, slices.DeleteFunc(slices.Clone(randomFiles), func(file string) bool { return file == "hidden" }))
		key := []string{"k", "k", "k.a"}[random.IntN(3)]
		trueBefore, _ := before.lookup(t, key, true)
		trueAfter, _ := after.lookup(t, key, true)
		seenBefore, assumedBefore := before.lookup(t, key, false)
		seenAfter, assumedAfter := after.lookup(t, key, false)
		if trueBefore == nil {
			continue // the server compiles the base
		}
		describe := fmt.Sprintf("%s in %q, then %q", key, before, after)
		if seenBefore == nil || !value.HasUnknown(seenBefore) && digest(seenBefore) != digest(trueBefore) {
			t.Errorf("%s: got %s, but the truth is %s", describe, show(Answer{Value: seenBefore}, nil), value.Inspect(trueBefore))
		}
		if digest(trueBefore) == digest(trueAfter) {
			continue
		}
		changes++
		if digest(seenBefore) == digest(seenAfter) && len(assumedAfter) <= len(assumedBefore) {
			t.Errorf("%s: the change is not seen", describe)
		}
	}
	if changes < 200 {
		t.Errorf("only %d edits changed an answer", changes)
	}
}
