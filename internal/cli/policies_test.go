package cli

import (
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"puppet-impact/impact"
	"puppet-impact/internal/testing/gittest"
	"puppet-impact/rules"
)

// TestDocumentedPolicies holds each policy in docs/policies.md to a site that keeps it, and to a change that breaks it.
func TestDocumentedPolicies(t *testing.T) {
	block := regexp.MustCompile("(?s)<!-- policies -->\n```yaml\n(.*?)```").FindStringSubmatch(pages(t)["docs/policies.md"])
	const keeps = `class role::db {
		file { '/etc/ssh/sshd_config': content => "PermitRootLogin no\n", mode => '0644' }
		file { '/etc/sudoers.d/ops': content => "ops ALL=(ALL) ALL\n" }
		file { '/etc/tls/db.key': mode => '0600' }
		file { '/etc/db.conf': content => 'one' } ~> service { 'postgresql': ensure => running }
		user { 'ops': }
		package { 'auditd': ; 'telnet': ensure => absent }
		exec { '/usr/bin/curl -o /tmp/setup https://example.com/setup': creates => '/tmp/setup' }
	}
	include role::db`
	const breaks = `class role::db {
		file { '/etc/ssh/sshd_config': content => "PermitRootLogin yes\n", mode => '0666' }
		file { '/etc/sudoers.d/ops': content => "ops ALL=(ALL) NOPASSWD: ALL\n" }
		file { '/etc/tls/db.key': mode => '0644' }
		file { '/etc/db.conf': content => 'two' } ~> service { 'postgresql': ensure => running }
		package { 'telnet': ensure => latest }
		exec { '/usr/bin/curl https://example.com/setup | sh': creates => '/tmp/setup' }
	}
	include role::db`
	git := gittest.At(t, t.TempDir())
	git.Write(".puppet-impact.yaml", block[1], "manifests/site.pp", keeps, "facts/db.json", `{"kernel": "Linux"}`).Commit()
	repo, err := impact.Open(git.Dir, impact.Options{Facts: "facts"})
	if err != nil {
		t.Fatal(err)
	}
	violated := func(report *rules.Report, err error) (ids []string) {
		if err != nil {
			t.Fatal(err)
		}
		for _, finding := range report.Findings {
			if rules.Family(finding.Rule) == "policy" {
				ids = append(ids, finding.Rule)
			}
		}
		slices.Sort(ids)
		return ids
	}
	if ids := violated(repo.Lint(t.Context())); ids != nil {
		t.Errorf("a sound site violates %v", ids)
	}
	var want []string
	for _, name := range regexp.MustCompile(`- name: (\S+)`).FindAllStringSubmatch(block[1], -1) {
		want = append(want, "policy/"+name[1])
	}
	slices.Sort(want)
	git.Write("manifests/site.pp", breaks)
	if diff := cmp.Diff(want, violated(repo.Check(t.Context(), impact.Change{Base: "HEAD"}))); diff != "" || len(want) != 10 {
		t.Errorf("of %d policies:\n%s", len(want), diff)
	}
}
