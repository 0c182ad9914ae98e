package report

import (
	"fmt"
	"slices"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/output/outline"
	"puppet-impact/rules"
)

// pageData is a report as the page's script reads it. A list of nodes and probes is an index into Sets, so the
// page grows with the number of distinct lists rather than with nodes times changes.
type pageData struct {
	// Members are the nodes, and then the probes.
	Members []pageMember `json:"members"`
	Sets    []memberSet  `json:"sets"`
	// Outcomes count the nodes as the verdict does, so a node can be in two. ProbeOutcomes count the probes.
	Outcomes      []pageOutcome         `json:"outcomes"`
	ProbeOutcomes []pageOutcome         `json:"probe_outcomes"`
	Files         []pageFile            `json:"files"`
	Totals        *pageTotals           `json:"totals,omitzero"`
	Entries       []pageEntry           `json:"entries"`
	Refreshes     []pageRefresh         `json:"refreshes"`
	Canaries      setIndex              `json:"canaries"`
	Trial         string                `json:"trial"`
	Rules         map[string]rules.Rule `json:"rules"`
	Notes         []string              `json:"notes"`
	// Empty is what to say if there are no entries.
	Empty string `json:"empty"`

	limits pageLimits
	// capped says that something was left out.
	capped        bool
	memberIndexes map[string]int
	setIndexes    map[string]setIndex
}

// pageLimits is how much a page holds of what can be very long.
type pageLimits struct {
	// entries caps each section, items each list within an entry, and bytes each value or diff.
	entries, items, bytes int
}

type pageMember struct {
	Name    string            `json:"name"`
	Outcome rules.Outcome     `json:"outcome,omitzero"`
	Labels  map[string]string `json:"labels,omitempty"`
	Probe   bool              `json:"probe,omitzero"`
	Problem string            `json:"problem,omitzero"`
}

type setIndex int

type memberSet struct {
	// Runs are the first and last index of each run of Members.
	Runs [][2]int `json:"runs"`
	// Label lists the members briefly. A set of one has none.
	Label string `json:"label,omitzero"`
}

type pageOutcome struct {
	Outcome rules.Outcome `json:"outcome"`
	Label   string        `json:"label"`
	Who     setIndex      `json:"who"`
}

type pageFile struct {
	Path        string      `json:"path"`
	OldPath     string      `json:"old_path,omitzero"`
	Status      string      `json:"status"`
	Level       rules.Level `json:"level"`
	Explanation string      `json:"explanation"`
	// Who are the changed and broken nodes that read the edit.
	Who setIndex `json:"who"`
}

type pageTotals struct {
	Add      int `json:"add"`
	Change   int `json:"change"`
	Reorder  int `json:"reorder"`
	Unmanage int `json:"unmanage"`
	Destroy  int `json:"destroy"`
	Hidden   int `json:"hidden"`
}

type pageRefresh struct {
	Verb     string   `json:"verb"`
	Resource string   `json:"resource"`
	Who      setIndex `json:"who"`
}

// newPageData takes the plan of the report, or nil for lint.
func newPageData(r *rules.Report, plan *outline.Plan, limits pageLimits) *pageData {
	d := &pageData{
		Rules: map[string]rules.Rule{}, Empty: "There are no findings.",
		limits: limits, memberIndexes: map[string]int{}, setIndexes: map[string]setIndex{},
	}
	d.set(nil, nil) // so that the zero setIndex is the empty set
	if r.Impact != nil {
		d.addFleet(r.Impact)
	}
	d.addFindings(r)
	if r.Impact != nil {
		d.addImpact(r.Impact, plan)
	}
	d.Notes = slices.Clone(first(d, r.Notes, limits.entries))
	if d.capped {
		d.Notes = append(d.Notes, "The longest lists and values are cut short, to keep this page small. `--format json` has everything.")
	}
	return d
}

// first returns at most limit items.
func first[T any](d *pageData, items []T, limit int) []T {
	d.capped = d.capped || len(items) > limit
	return items[:min(len(items), limit)]
}

func (d *pageData) clip(text string) string {
	d.capped = d.capped || len(text) > d.limits.bytes
	return humanize.Clip(text, d.limits.bytes)
}

func (d *pageData) addFleet(r *rules.Impact) {
	var unchanged []string
	for _, member := range r.Fleet.Members {
		d.addMember(pageMember{Name: member.Name, Outcome: member.Outcome, Labels: member.Labels})
		if member.Outcome == rules.Unchanged {
			unchanged = append(unchanged, member.Name)
		}
	}
	for _, probe := range r.Probes {
		d.addMember(pageMember{Name: probe.Name, Probe: true, Problem: d.clip(probe.Problem)})
	}
	rows := outline.NodeRows(&r.Nodes)
	if unchanged != nil {
		rows = append(rows, outline.Row{Outcome: rules.Unchanged, Label: "unchanged", Names: unchanged})
	}
	for _, row := range rows {
		d.Outcomes = append(d.Outcomes, pageOutcome{row.Outcome, row.Label, d.set(row.Names, nil)})
	}
	for _, row := range outline.ProbeRows(r.Probes) {
		d.ProbeOutcomes = append(d.ProbeOutcomes, pageOutcome{row.Outcome, row.Label, d.set(nil, row.Names)})
		for _, name := range row.Names {
			d.Members[d.memberIndexes[name]].Outcome = row.Outcome
		}
	}
}

func (d *pageData) addImpact(r *rules.Impact, plan *outline.Plan) {
	d.Totals = &pageTotals{r.Plan.Add, r.Plan.Change, r.Plan.Reorder, r.Plan.Unmanage, r.Plan.Destroy, r.Hidden}
	d.Empty = "No catalog changes, and there are no findings."
	if len(r.Unproven) > 0 {
		d.Empty = "No change was found, but that is no proof: the top of the page says what the proof lacks."
	}
	d.Trial = trialCommand(r)
	if d.Trial != "" {
		d.Canaries = d.set(r.Canaries, nil)
	}
	for _, reach := range first(d, r.Plan.Restarts, d.limits.entries) {
		d.Refreshes = append(d.Refreshes, pageRefresh{"restarts", reach.Resource, d.set(reach.Nodes, nil)})
	}
	for _, reach := range first(d, r.Plan.Execs, d.limits.entries) {
		d.Refreshes = append(d.Refreshes, pageRefresh{"runs", reach.Resource, d.set(reach.Nodes, nil)})
	}
	files := outline.Files(r)
	slices.SortStableFunc(files, func(a, b outline.File) int { return int(b.Level) - int(a.Level) })
	files = first(d, files, d.limits.entries)
	for _, file := range files {
		d.Files = append(d.Files, pageFile{file.Path, file.OldPath, file.Status, file.Level, file.Explanation(), d.set(file.Nodes, nil)})
	}
	d.addPlan(plan)
	d.addInfrastructure(r.Infrastructure)
	d.addEdits(r, files)
	d.addDoubts(r.Doubts)
}

func (d *pageData) addMember(member pageMember) int {
	index, known := d.memberIndexes[member.Name]
	if !known {
		index = len(d.Members)
		d.Members = append(d.Members, member)
		d.memberIndexes[member.Name] = index
	}
	return index
}

// set returns the set of some nodes and probes. It adds the members that are not known yet: lint has no fleet.
func (d *pageData) set(nodes, probes []string) setIndex {
	indexes := make([]int, 0, len(nodes)+len(probes))
	for _, name := range nodes {
		indexes = append(indexes, d.addMember(pageMember{Name: name}))
	}
	for _, name := range probes {
		indexes = append(indexes, d.addMember(pageMember{Name: name, Probe: true}))
	}
	slices.Sort(indexes)
	var runs [][2]int
	for _, index := range indexes {
		if last := len(runs) - 1; last >= 0 && runs[last][1]+1 >= index {
			runs[last][1] = index
		} else {
			runs = append(runs, [2]int{index, index})
		}
	}
	key := fmt.Sprint(runs)
	index, known := d.setIndexes[key]
	if !known {
		index = setIndex(len(d.Sets))
		set := memberSet{Runs: runs}
		if len(nodes) > 1 && len(probes) == 0 {
			set.Label = humanize.Nodes(nodes, maxNodeGroups)
		}
		d.Sets = append(d.Sets, set)
		d.setIndexes[key] = index
	}
	return index
}
