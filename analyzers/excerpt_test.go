package analyzers_test

import (
	"strings"
	"testing"

	"puppet-impact/analyzers/linttest"
	"puppet-impact/internal/puppet/environment"
)

func TestDataExcerptsMaskOnlyTheSecret(t *testing.T) {
	for text, want := range map[string]string{
		"tls: [TLSv1.3]\ndb: {user: me, password: 'a b', port: 5432}": "tls: [TLSv1.3]\ndb: {user: me, password: '*', port: 5432}",
		"a: &a one\r\npass: *a\r\nuse_token: no\r\npw: 57120938":      "a: &a *\npass: *a\nuse_token: no\npw: *",
		"password: \"one%{salt}two\"\ntoken: \"%{lookup('a')}\"":      "password: \"*%{salt}*\"\ntoken: \"%{lookup('a')}\"",
		"secret: >\n  one\n  two\nb: \"x\"\npw: \"a\\tb\"":            "secret: *\n*\n*\nb: \"x\"\npw: *",
		"conf: |\n  user = me\n  password = one\nurl: a://b:c@d":      "conf: |\n  user = me\n  password = *\nurl: a://b:*@d",
		"- name: DB_PASSWORD\n  value: one\n- {name: a, value: two}":  "- name: DB_PASSWORD\n  value: *\n- {name: a, value: two}",
		"a: [one\ntokens:\n- two\nb: three":                           "a: [one\ntokens:\n*\nb: three",
	} {
		repo, _ := linttest.Repo{"a.yaml": text}.Open(t, environment.Config{})
		var lines []string
		for line := range strings.Count(text, "\n") + 1 {
			lines = append(lines, strings.ReplaceAll(repo.Excerpt("a.yaml", line+1), "(sensitive)", "*"))
		}
		if got := strings.Join(lines, "\n"); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}
