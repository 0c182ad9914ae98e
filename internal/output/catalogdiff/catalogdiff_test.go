package catalogdiff

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"puppet-impact/rules"
)

func TestShapeIsWhatTheViewerReads(t *testing.T) {
	r := &rules.Report{Impact: &rules.Impact{Base: rules.Revision{Name: "old"}, Head: rules.Revision{Name: "new"}}}
	changed := []string{"date"}
	for i := range 11 {
		changed = append(changed, fmt.Sprintf("web%02d", i))
	}
	for _, name := range append([]string{"same", "broken", "unsure"}, changed...) {
		r.Fleet.Members = append(r.Fleet.Members, rules.Member{Name: name, Resources: [2]int{10, 20}})
	}
	r.Changes = []rules.Change{
		{Resource: "File[/<b>€]", Action: rules.Modified, Variants: []rules.Variant{{Nodes: changed, Parameters: []rules.Parameter{
			{Name: "content", Diff: "@@ -1 +1 @@\n-a\n+<b>\n"}, {Name: "mode", Old: "'0644'", New: "'0600'"},
		}}}},
		{Resource: "User[ann]", Action: rules.Added, Variants: []rules.Variant{{Nodes: []string{"web10"}}}},
	}
	r.Findings = []rules.Finding{{Location: rules.Location{File: "a.pp"}, Message: "no <class>", Nodes: []string{"broken"}}}
	r.Doubts = []rules.Doubt{{What: "no catalog", Why: "new has none", Nodes: []string{"unsure"}}}

	data, err := Marshal(r, Options{Depth: 1})
	var top map[string]jsontext.Value
	if err != nil || json.Unmarshal(data, &top) != nil || strings.Contains(string(data), "null") {
		t.Fatalf("%v, or a null in %s", err, data)
	}
	var listed []map[string]int
	if err := json.Unmarshal(top["most_differences"], &listed); err != nil || len(listed) != len(changed) || listed[0]["web10"] != 2 {
		t.Errorf("most_differences is %v (%v), want all %d changed nodes, web10 first", listed, err, len(changed))
	}
	nodes := slices.DeleteFunc(slices.Sorted(maps.Keys(top)), func(key string) bool { return slices.Contains(reserved, key) })
	if diff := cmp.Diff(append([]string{"date (node)", "same"}, changed[1:]...), nodes); diff != "" {
		t.Errorf("the keys that count as nodes: %s", diff)
	}
	for key, want := range map[string]string{
		"most_changed": `[{"date (node)": 10}]`,
		"web10": `{"old_environment": "old", "new_environment": "new", "total_resources_in_old": 10, "total_resources_in_new": 20,
			"only_in_old": [], "only_in_new": ["user[ann]"],
			"differences_as_diff": {"file[/&lt;b&gt;&#8364;]": ["  content: see its diff", "- mode => '0644'", "+ mode => '0600'"]},
			"params_in_old": {"file[/&lt;b&gt;&#8364;]": {"mode": "'0644'"}}, "params_in_new": {"file[/&lt;b&gt;&#8364;]": {"mode": "'0600'"}},
			"content_differences": {"file[/&lt;b&gt;&#8364;]": "--- old content\n+++ new content\n@@ -1 +1 @@\n-a\n+<b>\n"},
			"catalag_percentage_added": "5.00", "catalog_percentage_removed": "0.00", "catalog_percentage_changed": "10.00",
			"added_and_removed_resources": "+1 / 0", "node_percentage": 7.5, "node_differences": 2}`,
		"pull_output": `{"failed_nodes": {"broken": "no &lt;class&gt;", "unsure": "uncertain: no catalog: new has none"},
			"failed_nodes_total": 2, "total_nodes": 0, "total_percentage": 100, "failed_to_compile_files": [{"a.pp": 1}],
			"example_compile_errors": [{"no &lt;class&gt;": "broken"}, {"uncertain: no catalog: new has none": "unsure"}]}`,
	} {
		var got, wanted any
		if json.Unmarshal(top[key], &got) != nil || json.Unmarshal([]byte(want), &wanted) != nil || !cmp.Equal(wanted, got) {
			t.Errorf("%s: %s", key, cmp.Diff(wanted, got))
		}
	}
}
