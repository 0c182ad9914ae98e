package report

import (
	"fmt"

	"puppet-impact/rules"
)

// quoting returns a report that has text from the repo in every field that can.
func quoting(text func() string) *rules.Report {
	names := func() []string { return []string{text(), text()} }
	at := func() rules.Location { return rules.Location{File: "x" + text(), Line: 1, Column: 1} }
	steps := func() []rules.Step { return []rules.Step{{Location: at(), Message: text()}} }
	parameters := func() []rules.Parameter {
		return []rules.Parameter{
			{Name: text(), Old: text(), New: text()},
			{Name: text(), Note: text()},
			{Name: text(), Diff: fmt.Sprintf("@@ -1,2 +1,2 @@\n %s\n-%s\n+%s\n", text(), text(), text())},
		}
	}
	return &rules.Report{
		Impact: &rules.Impact{
			Base: rules.Revision{Name: text()}, Head: rules.Revision{Name: text(), Branch: text()}, Reasons: names(),
			Files: []rules.File{{Path: "x" + text(), OldPath: text(), Level: rules.LevelDanger, Reason: text(), Evidence: text()}},
			Fleet: rules.Fleet{Source: text(), Members: []rules.Member{
				{Name: text(), Outcome: rules.Changed, Labels: map[string]string{"role": text(), text(): text()}},
			}},
			Nodes: rules.Nodes{Changed: names(), Failed: names()},
			Plan:  rules.Plan{Change: 1, Restarts: []rules.Reach{{Resource: text(), Nodes: names()}}},
			Changes: []rules.Change{{
				Resource: text(), Action: rules.Modified, Nodes: names(), Cause: &rules.Cause{Location: at(), Key: text()},
				Variants: []rules.Variant{{Nodes: names(), Parameters: parameters()}, {Nodes: names(), Ordering: names()}},
			}},
			Doubts: []rules.Doubt{{What: text(), Why: text(), Remedy: text(), Nodes: names()}}, Canaries: names(),
			Infrastructure: []rules.InfrastructureChange{{Address: text(), Action: "update", Parameters: parameters()}},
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
func fleetWide(nodes, changes int) *rules.Report {
	r := &rules.Impact{Level: rules.LevelDanger, Reasons: []string{"breaks 1 node"}, Plan: rules.Plan{Change: changes}}
	var byRole [10][]string
	for i := range nodes {
		member := rules.Member{
			Name: fmt.Sprintf("node%05d.example.com", i), Outcome: rules.Unchanged,
			Labels: map[string]string{"role": fmt.Sprint("role", i%10), "os": fmt.Sprint("os", i%3)},
		}
		byRole[i%10] = append(byRole[i%10], member.Name)
		switch {
		case i == nodes-1:
			member.Outcome = rules.Failed
			r.Nodes.Failed = []string{member.Name}
		case i%10 < 5:
			member.Outcome = rules.Changed
			r.Nodes.Changed = append(r.Nodes.Changed, member.Name)
		}
		r.Fleet.Members = append(r.Fleet.Members, member)
	}
	for j := range changes {
		file := fmt.Sprintf("data/role%d.yaml", j%5)
		reached := byRole[j%5]
		if j < 5 {
			r.Files = append(r.Files, rules.File{Path: file, Status: "modified", Level: rules.LevelWarning, Line: 1})
		}
		r.Changes = append(r.Changes, rules.Change{
			Resource: fmt.Sprintf("File[/etc/app/%d.conf]", j), Action: rules.Modified, Nodes: reached,
			Cause: &rules.Cause{Location: rules.Location{File: file, Line: j + 1}},
			Variants: []rules.Variant{{Nodes: reached, Parameters: []rules.Parameter{
				{Name: "content", Diff: fmt.Sprintf("@@ -7,2 +7,2 @@\n [app]\n-port = 80\n+port = %d\n", 8000+j)},
			}}},
		})
	}
	return &rules.Report{Impact: r, Findings: []rules.Finding{{
		Rule: "ordering/cycle", Severity: rules.Error, Message: "dependency cycle", Nodes: r.Nodes.Failed, Fingerprint: "f",
		Location: rules.Location{File: "site.pp", Line: 3, Column: 1},
		Ordering: []rules.Link{{From: "A[a]", To: "B[b]", Label: "before", Fault: true}, {From: "B[b]", To: "A[a]", Label: "automatic", Fault: true}},
	}}}
}
