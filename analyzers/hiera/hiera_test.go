package hiera

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"puppet-impact/analyzers/linttest"
	"puppet-impact/internal/puppet/environment"
)

func TestRules(t *testing.T) { linttest.Run(t, Checks...) }

func TestFindingsShowNoSecret(t *testing.T) {
	repo := linttest.Repo{
		"manifests/site.pp":             "include app",
		"modules/app/manifests/init.pp": `class app (Enum[a] $password, Integer $token, Optional[String] $secret = 'canary', $url = '', $pin = '', $ok = '') {}`,
		"data/common.yaml": `lookup_options:
  app::url: {convert_to: Sensitive}
  app::ok: {convert_to: Sensitive}
app::password: canary
app::token: 77:11
app::secret: ~
app::url: "canary%{typo}"
app::pin: 07711
app::ok: "%{alias('app::pin')}"
tokens:
  a: canary
  a: ::canary
`,
	}
	findings := repo.Lint(t, environment.Config{}, Checks...).Findings
	text, err := json.Marshal(findings)
	if err != nil || len(findings) < 7 {
		t.Fatalf("%d findings, %v", len(findings), err)
	}
	for _, secret := range []string{"canary", "77:11", "07711"} {
		if strings.Contains(string(text), secret) {
			t.Errorf("the findings show %s: %s", secret, text)
		}
	}
}
