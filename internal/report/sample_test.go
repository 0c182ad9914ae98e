package report

import (
	"fmt"

	"puppet-impact/impact"
	"puppet-impact/rules"
)

// quoting returns a report that has text from the repo in every field that can.
func quoting(text func() string) *impact.Report {
	names := func() []string { return []string{text(), text()} }
	at := func() rules.Location { return rules.Location{File: "x" + text(), Line: 1, Column: 1} }
	steps := func() []rules.Step { return []rules.Step{{Location: at(), Message: text()}} }
	parameters := func() []impact.Parameter {
		return []impact.Parameter{
			{Name: text(), Old: text(), New: text()},
			{Name: text(), Note: text()},
			{Name: text(), Diff: fmt.Sprintf("@@ -1,2 +1,2 @@\n %s\n-%s\n+%s\n", text(), text(), text())},
		}
	}
	return &impact.Report{
		Impact: &impact.Impact{
			Base: impact.Revision{Name: text()}, Head: impact.Revision{Name: text(), Branch: text()}, Reasons: names(),
			Files: []impact.File{{Path: "x" + text(), OldPath: text(), Level: rules.LevelDanger, Reason: text(), Evidence: text()}},
			Fleet: impact.Fleet{Source: text(), Members: []impact.Member{
				{Name: text(), Outcome: impact.Changed, Labels: map[string]string{"role": text(), text(): text()}},
			}},
			Nodes: impact.Nodes{Changed: names(), Failed: names()},
			Plan:  impact.Plan{Change: 1, Restarts: []impact.Reach{{Resource: text(), Nodes: names()}}},
			Changes: []impact.Change{{
				Resource: text(), Action: impact.Modified, Nodes: names(), Cause: &impact.Cause{Location: at(), Key: text()},
				Variants: []impact.Variant{{Nodes: names(), Parameters: parameters()}, {Nodes: names(), Ordering: names()}},
			}},
			Doubts: []impact.Doubt{{What: text(), Why: text(), Remedy: text(), Nodes: names()}}, Canaries: names(),
			Infrastructure: []impact.InfrastructureChange{{Address: text(), Action: "update", Parameters: parameters()}},
		},
		Findings: []rules.Finding{{
			Rule: "a/b", Severity: rules.Error, Location: at(), Message: text(), Remedy: text(), Excerpt: text(), Nodes: names(),
			Related: steps(), Flow: steps(), Ordering: []rules.Link{{From: text(), To: text(), Label: "before"}}, Fingerprint: "f",
			Fixes: []rules.Fix{{Title: text(), Edits: []rules.Edit{{Location: at(), Text: text()}}}},
		}},
		Notes: names(),
	}
}

// fleetWide returns a report in which node i has the role i%10, and change j reaches the nodes of role j%5.
// The last node is broken by a cycle.
func fleetWide(nodes, changes int) *impact.Report {
	r := &impact.Impact{Level: rules.LevelDanger, Reasons: []string{"breaks 1 node"}, Plan: impact.Plan{Change: changes}}
	var byRole [10][]string
	for i := range nodes {
		member := impact.Member{
			Name: fmt.Sprintf("node%05d.example.com", i), Outcome: impact.Unchanged,
			Labels: map[string]string{"role": fmt.Sprint("role", i%10), "os": fmt.Sprint("os", i%3)},
		}
		byRole[i%10] = append(byRole[i%10], member.Name)
		switch {
		case i == nodes-1:
			member.Outcome, r.Nodes.Failed = impact.Failed, []string{member.Name}
		case i%10 < 5:
			member.Outcome, r.Nodes.Changed = impact.Changed, append(r.Nodes.Changed, member.Name)
		}
		r.Fleet.Members = append(r.Fleet.Members, member)
	}
	for j := range changes {
		file, reached := fmt.Sprintf("data/role%d.yaml", j%5), byRole[j%5]
		if j < 5 {
			r.Files = append(r.Files, impact.File{Path: file, Status: "modified", Level: rules.LevelWarning, Line: 1})
		}
		r.Changes = append(r.Changes, impact.Change{
			Resource: fmt.Sprintf("File[/etc/app/%d.conf]", j), Action: impact.Modified, Nodes: reached,
			Cause: &impact.Cause{Location: rules.Location{File: file, Line: j + 1}},
			Variants: []impact.Variant{{Nodes: reached, Parameters: []impact.Parameter{
				{Name: "content", Diff: fmt.Sprintf("@@ -7,2 +7,2 @@\n [app]\n-port = 80\n+port = %d\n", 8000+j)},
			}}},
		})
	}
	return &impact.Report{Impact: r, Findings: []rules.Finding{{
		Rule: "ordering/cycle", Severity: rules.Error, Message: "dependency cycle", Nodes: r.Nodes.Failed, Fingerprint: "f",
		Location: rules.Location{File: "site.pp", Line: 3, Column: 1},
		Ordering: []rules.Link{{From: "A[a]", To: "B[b]", Label: "before", Fault: true}, {From: "B[b]", To: "A[a]", Label: "automatic", Fault: true}},
	}}}
}
