package annotate

import (
	"strings"
	"testing"

	"puppet-impact/rules"
)

func changeAt(file string, line int) rules.Change {
	return rules.Change{Resource: "File[/a]", Nodes: []string{"n"}, Cause: &rules.Cause{Location: rules.Location{File: file, Line: line}}}
}

func TestDeletedFileIsAnnotatedOnOneThatRemains(t *testing.T) {
	deleted := rules.File{Path: "env/data/web.yaml", Status: "deleted", Level: rules.LevelWarning, Line: 1}
	for want, files := range map[rules.Location][]rules.File{
		{File: "env/hiera.yaml", Line: 1}: {{Path: "README.md", Line: 3}, deleted},
		{File: "env/site.pp", Line: 7}:    {deleted, {Path: "env/site.pp", Level: rules.LevelDanger, Line: 7}},
	} {
		got := New(&rules.Report{
			Impact: &rules.Impact{Files: files, Changes: []rules.Change{changeAt(deleted.Path, 1)}},
			Source: func(file string) string { return map[string]string{"env/hiera.yaml": "version: 5"}[file] },
		}).Findings[0]
		if got.Location != want || !strings.Contains(got.Message, deleted.Path) {
			t.Errorf("%q is at %v, want %v", got.Message, got.Location, want)
		}
	}
}

func TestFingerprintsDifferAndSurviveMovedLines(t *testing.T) {
	fingerprints := func(first, second int) [2]string {
		found := New(&rules.Report{Impact: &rules.Impact{Changes: []rules.Change{changeAt("a.pp", first), changeAt("a.pp", second)}}}).Findings
		return [2]string{found[0].Fingerprint, found[1].Fingerprint}
	}
	if before, after := fingerprints(1, 2), fingerprints(11, 15); before != after || before[0] == before[1] {
		t.Errorf("the fingerprints go from %v to %v", before, after)
	}
}
