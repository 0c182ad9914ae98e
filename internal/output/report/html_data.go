package report

import (
	"fmt"
	"slices"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/rules"
)

// pageData is a report as the page's script reads it. A list of nodes is an index into Sets, so the
// page grows with the number of distinct lists rather than with nodes times changes.
type pageData struct {
	Nodes          []rules.Member               `json:"nodes"`
	Sets           []nodeSet                    `json:"sets"`
	Files          []rules.File                 `json:"files"`
	Plan           *pagePlan                    `json:"plan,omitzero"`
	Causes         []pageCause                  `json:"causes"`
	Findings       []pageFinding                `json:"findings"`
	Doubts         []pageDoubt                  `json:"doubts"`
	Infrastructure []rules.InfrastructureChange `json:"infrastructure"`
	Canaries       setIndex                     `json:"canaries"`
	Trial          string                       `json:"trial"`
	Rules          map[string]rules.Rule        `json:"rules"`
	Notes          []string                     `json:"notes"`

	nodeIndexes map[string]int
	setIndexes  map[string]setIndex
}

type setIndex int

type nodeSet struct {
	// Runs are the first and last index of each run of Nodes.
	Runs  [][2]int `json:"runs"`
	Label string   `json:"label"`
}

type pagePlan struct {
	rules.Plan
	Restarts []pageReach `json:"restarts"`
	Execs    []pageReach `json:"execs"`
	Hidden   int         `json:"hidden"`
}

type pageReach struct {
	Resource string   `json:"resource"`
	Nodes    setIndex `json:"nodes"`
}

type pageCause struct {
	*rules.Cause
	Changes []pageChange `json:"changes"`
}

type pageChange struct {
	// ID stays the same for as long as the change does, so that a tick outlives a new report.
	ID       string        `json:"id"`
	Resource string        `json:"resource"`
	Verb     string        `json:"verb"`
	Nodes    setIndex      `json:"nodes"`
	Variants []pageVariant `json:"variants"`
}

type pageVariant struct {
	rules.Variant
	Nodes setIndex `json:"nodes"`
}

type pageFinding struct {
	rules.Finding
	Nodes setIndex `json:"nodes"`
}

type pageDoubt struct {
	rules.Doubt
	Nodes setIndex `json:"nodes"`
}

func newPageData(r *rules.Report) *pageData {
	d := &pageData{Notes: r.Notes, Rules: map[string]rules.Rule{}, nodeIndexes: map[string]int{}, setIndexes: map[string]setIndex{}}
	d.set(nil) // so that the zero setIndex is the empty set
	if r.Impact != nil {
		d.addImpact(r.Impact)
	}
	named := map[string]bool{}
	for _, f := range rules.ErrorsFirst(r.Findings) {
		d.Findings = append(d.Findings, pageFinding{f, d.set(f.Nodes)})
		named[f.Rule] = true
	}
	for _, rule := range r.Rules {
		if named[rule.ID] {
			d.Rules[rule.ID] = rule
		}
	}
	return d
}

func (d *pageData) addImpact(r *rules.Impact) {
	for _, member := range r.Fleet.Members {
		d.addNode(member)
	}
	d.Files, d.Infrastructure, d.Canaries, d.Trial = r.Files, r.Infrastructure, d.set(r.Canaries), trialCommand(r)
	d.Plan = &pagePlan{r.Plan, d.reaches(r.Plan.Restarts), d.reaches(r.Plan.Execs), r.Hidden}
	for _, changes := range r.ChangesByCause() {
		cause := pageCause{Cause: changes[0].Cause}
		for _, change := range changes {
			cause.Changes = append(cause.Changes, d.change(change))
		}
		d.Causes = append(d.Causes, cause)
	}
	for _, doubt := range mergeDoubts(r.Doubts, maxItems) {
		d.Doubts = append(d.Doubts, pageDoubt{doubt, d.set(doubt.Nodes)})
	}
}

func (d *pageData) change(change rules.Change) pageChange {
	c := pageChange{Resource: change.Resource, Verb: verbOf(change), Nodes: d.set(change.Nodes)}
	identity := []string{c.Verb}
	for _, variant := range change.Variants {
		c.Variants = append(c.Variants, pageVariant{variant, d.set(variant.Nodes)})
		identity = append(append(identity, fmt.Sprint(variant.Parameters, variant.Ordering)), variant.Nodes...)
	}
	c.ID = rules.Fingerprint(change.Resource, identity...)
	return c
}

func (d *pageData) reaches(reaches []rules.Reach) (list []pageReach) {
	for _, reach := range reaches {
		list = append(list, pageReach{reach.Resource, d.set(reach.Nodes)})
	}
	return list
}

func (d *pageData) addNode(member rules.Member) int {
	index, known := d.nodeIndexes[member.Name]
	if !known {
		index = len(d.Nodes)
		d.Nodes = append(d.Nodes, member)
		d.nodeIndexes[member.Name] = index
	}
	return index
}

func (d *pageData) set(names []string) setIndex {
	indexes := make([]int, len(names))
	for i, name := range names {
		indexes[i] = d.addNode(rules.Member{Name: name}) // lint has no fleet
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
		d.Sets = append(d.Sets, nodeSet{runs, humanize.Nodes(names, maxNodeGroups)})
		d.setIndexes[key] = index
	}
	return index
}
