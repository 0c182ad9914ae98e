package outline

import (
	"slices"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/rules"
)

// Row is the nodes, or the probes, for which a change has the same outcome.
type Row struct {
	Outcome rules.Outcome
	// Label follows the count: "changed" for nodes, and "changed probes" for probes.
	Label string
	Names []string
}

// NodeRows returns the outcomes that some node has, the worst first. A node can be both changed and uncertain.
func NodeRows(nodes *rules.Nodes) []Row {
	return slices.DeleteFunc([]Row{
		{rules.Failed, "broken", nodes.Failed},
		{rules.Changed, "changed", nodes.Changed},
		{rules.Repaired, "repaired", nodes.Repaired},
		{rules.AlreadyBroken, "broken already", nodes.AlreadyBroken},
		{rules.Uncertain, "uncertain", nodes.Uncertain},
	}, func(row Row) bool { return len(row.Names) == 0 })
}

// ProbeRows returns the outcomes that some probe has. A probe that does not compile for a reason of its own is
// inconclusive: that is a limit of the probe, and nothing for the user to fix.
func ProbeRows(probes []rules.Probe) (rows []Row) {
	names := map[rules.Outcome][]string{}
	for _, probe := range probes {
		outcome := probe.Outcome
		if outcome == rules.AlreadyBroken || outcome == rules.Unchanged && probe.Problem != "" {
			outcome = rules.Uncertain
		}
		names[outcome] = append(names[outcome], probe.Name)
	}
	for _, row := range []Row{
		{Outcome: rules.Failed, Label: "broken"}, {Outcome: rules.Changed, Label: "changed"}, {Outcome: rules.Repaired, Label: "repaired"},
		{Outcome: rules.Uncertain, Label: "inconclusive"}, {Outcome: rules.Unchanged, Label: "unchanged"},
	} {
		if found := names[row.Outcome]; found != nil {
			rows = append(rows, Row{row.Outcome, row.Label + humanize.Pick(len(found), " probe", " probes"), found})
		}
	}
	return rows
}

// Count words how many nodes and probes there are: "2 nodes and 1 probe".
func Count(nodes, probes int) string {
	switch {
	case probes == 0:
		return humanize.Count(nodes, "node")
	case nodes == 0:
		return humanize.Count(probes, "probe")
	}
	return humanize.Count(nodes, "node") + " and " + humanize.Count(probes, "probe")
}

// Doubts returns what leaves real nodes uncertain. Doubts that differ only in their subject, as do those of all
// the missing modules, become one that names at most limit subjects.
func Doubts(doubts []rules.Doubt, limit int) (merged []rules.Doubt) {
	var subjects [][]string
	indexes := map[[2]string]int{}
	for _, doubt := range doubts {
		if len(doubt.Nodes) == 0 {
			continue
		}
		key := [2]string{doubt.Why, doubt.Remedy}
		if _, known := indexes[key]; !known {
			indexes[key] = len(merged)
			merged = append(merged, rules.Doubt{Why: doubt.Why, Remedy: doubt.Remedy})
			subjects = append(subjects, nil)
		}
		i := indexes[key]
		subjects[i] = append(subjects[i], doubt.What)
		merged[i].Nodes = append(merged[i].Nodes, doubt.Nodes...)
	}
	for i := range merged {
		merged[i].What = humanize.List(subjects[i], limit)
		merged[i].Nodes = sortedSet(merged[i].Nodes)
	}
	return merged
}

// ProbeLimits names what kept probes, and no real node, from running all of their code.
func ProbeLimits(doubts []rules.Doubt) (subjects []string) {
	for _, doubt := range doubts {
		if len(doubt.Nodes) == 0 {
			subjects = append(subjects, doubt.What)
		}
	}
	return subjects
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
