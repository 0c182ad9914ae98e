package content

import (
	"testing"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/linttest"
	"puppet-impact/internal/puppet/environment"
)

func TestRules(t *testing.T) { linttest.Run(t, Checks...) }

func TestChange(t *testing.T) {
	tests := []struct {
		name, before, after string
		findings            int
	}{
		{"stops parsing", `{"a": 1}`, `{"a": 1,}`, 1},
		{"gains a comment", `{"a": 1}`, `{"a": 1 /* one */}`, 1},
		{"always had a comment", `{"a": 1 /* one */}`, `{"a": 2 /* two */}`, 0},
		{"was already malformed", `{a: 1}`, `{a: 2}`, 0},
		{"is repaired", `{a: 1}`, `{"a": 1}`, 0},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			start := func(content string) (*analyzers.Run, analyzers.Compiled) {
				repo, nodes := linttest.Repo{"manifests/site.pp": "file { '/a.json': content => '" + content + "' }"}.Open(t, environment.Config{})
				run, err := analyzers.StartContext(t.Context(), repo, Checks, analyzers.Options{})
				if err != nil {
					t.Fatal(err)
				}
				return run, analyzers.Compiled{Node: nodes[0], Result: repo.Compiler.Compile(t.Context(), nodes[0])}
			}
			base, before := start(test.before)
			head, after := start(test.after)
			head.ObserveSince(base, before, after)
			if got := head.FinishSince(base).Findings; len(got) != test.findings {
				t.Errorf("got %v, want %d findings", got, test.findings)
			}
		})
	}
}
