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
	file := "x" + text()
	return &rules.Report{
		Impact: &rules.Impact{
			Base: rules.Revision{Name: text()}, Head: rules.Revision{Name: text(), Branch: "x" + text()}, Reasons: names(),
			Files: []rules.File{{Path: file, OldPath: text(), Level: rules.LevelDanger, Reason: text(), Evidence: text()}},
			Fleet: rules.Fleet{Source: text(), Members: []rules.Member{
				{Name: text(), Outcome: rules.Changed, Labels: map[string]string{"role": text(), text(): text()}},
			}},
			Nodes: rules.Nodes{Total: 2, Changed: names(), Failed: names()},
			Plan:  rules.Plan{Change: 1, Restarts: []rules.Reach{{Resource: text(), Nodes: names()}}},
			Changes: []rules.Change{{
				Resource: text(), Action: rules.Modified, Nodes: names(), Cause: &rules.Cause{Location: at(), Key: text()},
				Variants: []rules.Variant{{Nodes: names(), Parameters: parameters()}, {Nodes: names(), Ordering: names()}},
			}},
			Unproven:      []rules.Unproven{{Part: rules.WholeFleet, Why: "x" + text(), Remedy: "x" + text()}},
			Probes:        []rules.Probe{{Name: "p" + text(), Outcome: rules.Changed, Problem: text()}},
			DataChanges:   []rules.DataChange{{File: file, Line: 1, Key: text(), Old: "a" + text(), New: "b" + text(), Sets: "x" + text()}},
			ModuleChanges: []rules.ModuleChange{{File: file, Line: 1, Module: text(), Old: "a" + text(), New: "b" + text()}},
			CodeChanges:   []rules.CodeChange{{File: file, Defines: names(), Roles: names()}},
			Unexercised:   []rules.Lines{{File: file, Line: 1, EndLine: 2}},
			ClassChanges:  []rules.ClassChange{{Class: text(), Action: rules.Added, By: text(), With: names(), Probes: names()}},
			OrderChanges:  []rules.OrderChange{{Resource: text(), Other: text(), Nodes: names(), Cause: &rules.Cause{Location: rules.Location{File: "y" + text(), Line: 1}}}},
			Doubts:        []rules.Doubt{{What: text(), Why: text(), Remedy: text(), Nodes: names()}}, Canaries: names(),
			Infrastructure: []rules.InfrastructureChange{{Address: text(), Action: "update", Parameters: parameters()}},
		},
		Findings: []rules.Finding{{
			Rule: "a/b", Severity: rules.Error, Location: at(), Message: text(), Remedy: text(), Excerpt: text(), Nodes: names(),
			Related: steps(), Flow: steps(), Ordering: []rules.Link{{From: text(), To: text(), Label: "before"}}, Fingerprint: "f",
			Fixes: []rules.Fix{{Title: text(), Edits: []rules.Edit{{Location: at(), Text: text()}}}},
		}},
		Notes: names(), SetupGaps: names(), Gates: []rules.Gate{{Name: "x" + text(), Why: text()}},
	}
}

// fleetWide returns a report in which node i has the role i%10, and change j reaches the nodes of role j%5.
// The last node is broken by a cycle.
func fleetWide(nodes, changes int) *rules.Report {
	r := &rules.Impact{Level: rules.LevelDanger, Reasons: []string{"breaks 1 node"}, Plan: rules.Plan{Change: changes}, Nodes: rules.Nodes{Total: nodes}}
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

// review returns a report with what a reviewer looks for: web01 to web06 each get their own address in one file
// and have a second variant of another, db01 is broken by an edit in another file than its error, and mail01 is unchanged.
func review() *rules.Report {
	r := &rules.Impact{
		Level: rules.LevelDanger, Reasons: []string{"breaks 1 of 8 nodes"}, Head: rules.Revision{Name: "feature", Branch: "feature"},
		Base: rules.Revision{Name: "production"}, Nodes: rules.Nodes{Total: 8, Failed: []string{"db01.example.com"}},
	}
	addresses := rules.Change{
		Resource: "File[/etc/app.conf]", Action: rules.Modified, Cause: &rules.Cause{Location: rules.Location{File: "app.epp", Line: 2}},
		OtherCauses: []rules.Cause{{Location: rules.Location{File: "common.yaml", Line: 4}, Key: "app::backlog"}},
	}
	peers := rules.Change{Resource: "File[/etc/peers]", Action: rules.Modified, Cause: &rules.Cause{Location: rules.Location{File: "peers.pp", Line: 1}}}
	for i := 1; i <= 6; i++ {
		name := fmt.Sprintf("web%02d.example.com", i)
		r.Nodes.Changed = append(r.Nodes.Changed, name)
		r.Fleet.Members = append(r.Fleet.Members, rules.Member{
			Name: name, Outcome: rules.Changed, Labels: map[string]string{"role": "shop_frontend_with_a_very_long_name_indeed", "site": []string{"ams", "fra"}[i%2]},
		})
		addresses.Variants = append(addresses.Variants, rules.Variant{Nodes: []string{name}, Parameters: []rules.Parameter{
			{Name: "content", Diff: fmt.Sprintf("@@ -1,2 +1,4 @@\n name %s\n workers 4\n+listen 192.0.2.%d:80\n+backlog 512\n", name, i)},
		}})
		// The parameters differ, so these variants are not folded. Each names the next node.
		peers.Variants = append(peers.Variants, rules.Variant{Nodes: []string{name}, Parameters: []rules.Parameter{
			{Name: fmt.Sprint("peer", i), New: fmt.Sprintf("'web%02d.example.com'", i%6+1)},
		}})
	}
	r.Fleet.Members = append(r.Fleet.Members,
		rules.Member{Name: "db01.example.com", Outcome: rules.Failed, Labels: map[string]string{"role": "z"}},
		rules.Member{Name: "mail01.example.com", Outcome: rules.Unchanged, Labels: map[string]string{"role": "z"}})
	web := r.Nodes.Changed
	addresses.Nodes = web
	peers.Nodes = web
	r.Changes = []rules.Change{addresses, peers}
	r.Nodes.Uncertain = web[:2]
	r.Canaries = web[:1]
	r.Plan = rules.Plan{Change: 12, Restarts: []rules.Reach{{Resource: "Service[nginx]", Nodes: web}}}
	for _, path := range []string{"app.epp", "common.yaml", "peers.pp"} {
		r.Files = append(r.Files, rules.File{Path: path, Status: "modified", Level: rules.LevelWarning, Line: 1, Nodes: web})
	}
	r.Files = append(r.Files, rules.File{
		Path: "db.yaml", Status: "modified", Level: rules.LevelDanger, Line: 1, Reason: "data", Evidence: "breaks 1 of 8 nodes", Nodes: r.Nodes.Failed,
	})
	return &rules.Report{Impact: r, Findings: []rules.Finding{{
		Rule: "compile/failure", Severity: rules.Error, Message: "port expects an Integer", Nodes: r.Nodes.Failed, Fingerprint: "f",
		Location: rules.Location{File: "db.pp", Line: 3, Column: 1},
	}}}
}

// probed returns the report of a role that gains a class, in a repo without facts.
func probed() *rules.Report {
	const file = "site/role/manifests/web.pp"
	probes := []string{"role::web on Debian 12"}
	r := &rules.Impact{
		Level: rules.LevelWarning, Reasons: []string{"was not tried on any real node"}, Head: rules.Revision{Name: "the working tree"},
		Base:         rules.Revision{Name: "production"},
		Files:        []rules.File{{Path: file, Status: "modified", Level: rules.LevelWarning, Reason: "a manifest", Line: 3}},
		Unproven:     []rules.Unproven{{Part: rules.WholeFleet, Why: "there are no facts of real nodes", Remedy: "name them with --facts"}},
		Unexercised:  []rules.Lines{{File: file, Line: 3, EndLine: 3, Probed: true}},
		CodeChanges:  []rules.CodeChange{{File: file, Defines: []string{"role::web"}, NodeBlocks: []string{"/^web/"}}},
		Probes:       []rules.Probe{{Name: probes[0], Outcome: rules.Changed}},
		ClassChanges: []rules.ClassChange{{Class: "profile::tls", Action: rules.Added, By: "role::web", With: []string{"acme"}, Probes: probes}},
	}
	for i := range 40 {
		r.Changes = append(r.Changes, rules.Change{
			Resource: fmt.Sprintf("File[/etc/tls/%02d]", i), Action: rules.Added, Probes: probes, Within: "profile::tls",
			Cause:    &rules.Cause{Location: rules.Location{File: file, Line: 3}},
			Variants: []rules.Variant{{Probes: probes, Parameters: []rules.Parameter{{Name: "mode", New: "'0600'"}}}},
		})
	}
	return &rules.Report{Impact: r, SetupGaps: []string{"facts", "3 modules"}}
}
