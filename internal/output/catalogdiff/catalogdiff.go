// Package catalogdiff writes a report as the JSON of puppet-catalog-diff, which puppet-catalog-diff-viewer shows.
//
// The viewer takes any top-level key that it does not know for a node, lists a changed node as
// unchanged unless most_differences has it, and fails on null. It puts names, ids and errors into the
// page as HTML, and diffs as text.
package catalogdiff

import (
	"cmp"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"
	"time"

	"puppet-impact/rules"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Options are what a report does not say.
type Options struct {
	Date time.Time
	// Depth is how many nodes most_changed lists.
	Depth int
}

type document struct {
	Nodes           map[string]*node     `json:",embed"`
	TotalPercentage float64              `json:"total_percentage"`
	WithChanges     int                  `json:"with_changes"`
	MostChanged     []map[string]float64 `json:"most_changed"`
	MostDifferences []map[string]int     `json:"most_differences"`
	TotalNodes      int                  `json:"total_nodes"`
	Date            string               `json:"date"`
	AllChangedNodes []string             `json:"all_changed_nodes"`
	PullOutput      failures             `json:"pull_output"`
}

var reserved = []string{
	"date", "max_diff", "most_changed", "most_differences", "total_nodes", "total_percentage", "with_changes",
	"pull_output", "fact_search", "all_changed_nodes", "no_changes",
}

type failures struct {
	Nodes      map[string]string   `json:"failed_nodes"`
	Total      int                 `json:"failed_nodes_total"`
	TotalNodes int                 `json:"total_nodes"`
	Percentage float64             `json:"total_percentage"`
	Files      []map[string]int    `json:"failed_to_compile_files"`
	Examples   []map[string]string `json:"example_compile_errors"`
}

// Marshal returns the JSON. It shows no more of a secret than the report does.
func Marshal(r *rules.Report, options Options) ([]byte, error) {
	d := &document{Nodes: map[string]*node{}, Date: options.Date.Format(time.RFC3339), PullOutput: failuresOf(r)}
	for _, member := range r.Fleet.Members {
		if name := nodeKey(member.Name); d.PullOutput.Nodes[name] == "" || member.Outcome == rules.Changed {
			d.Nodes[name] = newNode(r.Impact, member)
		}
	}
	for _, change := range r.Changes {
		for _, variant := range change.Variants {
			for _, name := range variant.Nodes {
				if n := d.Nodes[nodeKey(name)]; n != nil {
					n.add(change, variant)
				}
			}
		}
	}
	d.summarize(options.Depth)
	out, err := json.Marshal(d, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	return append(out, '\n'), err
}

func (d *document) summarize(depth int) {
	d.TotalNodes = len(d.Nodes)
	for _, name := range slices.Sorted(maps.Keys(d.Nodes)) {
		n := d.Nodes[name]
		n.count()
		d.TotalPercentage += n.Percentage / float64(d.TotalNodes)
		if n.Differences > 0 {
			d.AllChangedNodes = append(d.AllChangedNodes, name)
		}
	}
	d.WithChanges = len(d.AllChangedNodes)
	ranked := slices.Clone(d.AllChangedNodes)
	slices.SortStableFunc(ranked, func(a, b string) int { return d.Nodes[b].Differences - d.Nodes[a].Differences })
	for _, name := range ranked {
		d.MostDifferences = append(d.MostDifferences, map[string]int{name: d.Nodes[name].Differences})
	}
	slices.SortStableFunc(ranked, func(a, b string) int { return cmp.Compare(d.Nodes[b].Percentage, d.Nodes[a].Percentage) })
	for _, name := range ranked[:min(max(depth, 0), len(ranked))] {
		d.MostChanged = append(d.MostChanged, map[string]float64{name: d.Nodes[name].Percentage})
	}
}

// failuresOf also lists the uncertain nodes, which the viewer could otherwise only call unchanged.
func failuresOf(r *rules.Report) failures {
	f := failures{Nodes: map[string]string{}, TotalNodes: r.Nodes.Total}
	add := func(message string, nodes []string) {
		for _, name := range nodes {
			f.Nodes[nodeKey(name)] = strings.TrimPrefix(f.Nodes[nodeKey(name)]+"\n"+markup(message), "\n")
		}
		f.Examples = append(f.Examples, map[string]string{markup(message): nodeKey(nodes[0])})
	}
	files := map[string]int{}
	for _, finding := range r.Findings {
		if len(finding.Nodes) > 0 {
			add(finding.Message, finding.Nodes)
			files[cmp.Or(finding.File, "(no file)")] += len(finding.Nodes)
		}
	}
	for _, doubt := range r.Doubts {
		add("uncertain: "+doubt.What+": "+doubt.Why, doubt.Nodes)
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		f.Files = append(f.Files, map[string]int{markup(file): files[file]})
	}
	f.Total = len(f.Nodes)
	f.Percentage = percent(len(f.Nodes), f.TotalNodes)
	return f
}

func nodeKey(name string) string {
	if slices.Contains(reserved, name) {
		name += " (node)"
	}
	return markup(name)
}

// markup returns HTML that reads as the text. The viewer also passes it to btoa, which takes only Latin-1.
func markup(text string) string {
	var out strings.Builder
	for _, r := range html.EscapeString(text) {
		if r > 0xFF {
			fmt.Fprintf(&out, "&#%d;", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func percent(part, whole int) float64 { return min(100, 100*float64(part)/float64(max(whole, 1))) }
