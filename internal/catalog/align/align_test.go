package align

import (
	"fmt"
	"testing"

	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/catjson"
	"puppet-impact/internal/catalog/diff"
)

func TestOnlyWhatPuppetDBDoesIsNoDifference(t *testing.T) {
	const sensitive = `{"__ptype": "Sensitive", "__pvalue": "hunter-22"}`
	for _, test := range []struct {
		name, stored, compiled string
		differs                bool
		unkept, unknown        int
	}{
		{name: "alias of the namevar", stored: `{"key": "k", "alias": ["k", "own"]}`, compiled: `{"key": "k", "alias": "own"}`},
		{name: "alias removed", stored: `{"key": "k", "alias": ["k", "own"]}`, compiled: `{"key": "k"}`, differs: true},
		{name: "sorted tags", stored: `{"tag": ["a", "z"]}`, compiled: `{"tag": ["z", "a"]}`},
		{name: "other tags", stored: `{"tag": ["a", "z"]}`, compiled: `{"tag": ["z", "b"]}`, differs: true},
		{name: "order of another array", stored: `{"v": ["a", "z"]}`, compiled: `{"v": ["z", "a"]}`, differs: true},
		{name: "dropped Sensitive", stored: `{}`, compiled: `{"v": ` + sensitive + `}`, unkept: 1},
		{name: "no longer Sensitive", stored: `{}`, compiled: `{"v": "a"}`, differs: true},
		{name: "nested Sensitive", stored: `{"v": [1, "#<Sensitive [value redacted]:8>"]}`, compiled: `{"v": [1, ` + sensitive + `]}`, unkept: 1},
		{name: "beside a Sensitive", stored: `{"v": [1, "#<Sensitive [value redacted]:8>"]}`, compiled: `{"v": [2, ` + sensitive + `]}`, differs: true, unkept: 1},
		{name: "redacted twice", stored: `{"v": "#<Sensitive [value redacted]:8>"}`, compiled: `{"v": "#<Sensitive [value redacted]:19>"}`, unkept: 1},
		{name: "keys as strings", stored: `{"v": {"3": "a"}}`, compiled: `{"v": {"__ptype": "Hash", "__pvalue": [3, "a"]}}`},
		{name: "Regexp", stored: `{"v": "/a/"}`, compiled: `{"v": {"__ptype": "Regexp", "__pvalue": "a"}}`},
		{name: "other Regexp", stored: `{"v": "/a/"}`, compiled: `{"v": {"__ptype": "Regexp", "__pvalue": "b"}}`, differs: true},
		{name: "Binary", stored: `{"v": "AAEC"}`, compiled: `{"v": {"__ptype": "Binary", "__pvalue": "AAEC"}}`},
		{name: "default", stored: `{"v": "default"}`, compiled: `{"v": {"__ptype": "Default"}}`},
		{name: "other Deferred", stored: `{"v": "Deferred({'name' => 'f', 'arguments' => [1]})"}`, compiled: `{"v": {"__ptype": "Deferred", "name": "f", "arguments": [2]}}`, differs: true},
		{name: "unknown", stored: `{"v": "a"}`, compiled: `{"v": {"__ptype": "PuppetImpact::Unknown", "__pvalue": "dns"}}`, unknown: 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			read := func(key, parameters string) *catalog.Catalog {
				c, err := catjson.Unmarshal(key, fmt.Appendf(nil, `{%q: "n", "resources": [{"type": "Thing", "title": "t", "parameters": %s}]}`, key, parameters))
				if err != nil {
					t.Fatal(err)
				}
				return c
			}
			stored := read("certname", test.stored)
			compiled := read("name", test.compiled)
			for _, pair := range []*Pair{Catalogs(stored, compiled), Catalogs(compiled, stored)} {
				changes := new(diff.Differ).Compare(&diff.Side{Catalog: pair.Old}, &diff.Side{Catalog: pair.New}).Changes
				if len(changes) > 0 != test.differs || pair.Unkept != test.unkept || len(pair.Unknowns) != test.unknown {
					t.Errorf("%d changes, %d unkept, %d unknown", len(changes), pair.Unkept, len(pair.Unknowns))
				}
			}
		})
	}
}
