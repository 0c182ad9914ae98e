package differential

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
)

// document is the part of a catalog that is compared. Puppet's and ours are both read into it.
type document struct {
	Resources []struct {
		Type, Title string
		Tags        []string
		Exported    bool
		Parameters  map[string]jsontext.Value
		Sensitive   []string `json:"sensitive_parameters"`
	}
	Edges []struct{ Source, Target string }
}

// everyCatalogHas lists the resources that say nothing about a case, unless it gives them parameters.
var everyCatalogHas = []string{"Stage[main]", "Class[Settings]", "Class[main]"}

// isBare reports whether a resource has no parameter but its name.
func isBare(parameters map[string]jsontext.Value) bool {
	return len(parameters) == 0 || len(parameters) == 1 && parameters["name"] != nil
}

// result spells a catalog as the lines of a recording.
func (c *testCase) result(t *testing.T, catalog []byte) (lines []string) {
	t.Helper()
	var doc document
	if err := json.Unmarshal(catalog, &doc, json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		t.Fatal(err)
	}
	for _, r := range doc.Resources {
		ref := r.Type + "[" + r.Title + "]"
		suffix := listing(" sensitive", r.Sensitive)
		if c.isExpression() && ref == "Notify[case result]" {
			return []string{literal(t, r.Parameters["message"]) + suffix}
		}
		if slices.Contains(everyCatalogHas, ref) && isBare(r.Parameters) {
			continue
		}
		var parameters, containers []string
		for _, name := range slices.Sorted(maps.Keys(r.Parameters)) {
			parameters = append(parameters, value.Quote(name)+" => "+literal(t, r.Parameters[name]))
		}
		for _, edge := range doc.Edges {
			if edge.Target == ref {
				containers = append(containers, edge.Source)
			}
		}
		if r.Exported {
			suffix += " exported"
		}
		line := fmt.Sprintf("%s {%s}%s%s%s", ref, strings.Join(parameters, ", "), suffix, listing(" in", containers), listing(" tags", r.Tags))
		lines = append(lines, strings.ReplaceAll(line, "\n", `\n`))
	}
	if lines == nil {
		return []string{"no resources"}
	}
	return lines
}

func listing(label string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return label + " " + strings.Join(slices.Sorted(slices.Values(items)), " ")
}

func literal(t *testing.T, raw jsontext.Value) string {
	t.Helper()
	if raw == nil {
		return "undef"
	}
	v, err := datafile.DecodeJSON("catalog", string(raw), datafile.Options{})
	if err != nil {
		return string(raw)
	}
	return value.Inspect(v)
}
