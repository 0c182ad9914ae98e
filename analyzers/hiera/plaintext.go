package hiera

import (
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/datafile"
	"puppet-impact/internal/value"
	"puppet-impact/rules"
)

var plaintext = analyzers.New(analyzers.Doc{
	ID:       "secret/plaintext",
	Severity: rules.Note,
	Summary:  "A secret is in the data as plain text",
	Why: `Anyone who can read the repo, or any clone of it, has the secret, and git keeps it after it is removed. Change the
secret, then encrypt it with eyaml or move it to a secret store.`,
	Quiet: "Password hashes, paths, addresses, interpolations and obvious placeholders.",
	Bad: `
-- data/common.yaml --
db::password: correct-horse-battery`,
	Good: `
-- data/common.yaml --
db::password: ENC[PKCS7,MIIBeQYJKoZIhvcNAQcDoIIBajCCAWYCAQAx]`,
}, func(pass *analyzers.Pass) {
	c := shared.Of(pass)
	for _, e := range c.entries() {
		e.scalars(func(n *datafile.Node, name string) {
			isNamed := value.HasSecret(n.Value) && value.SecretName(name) && !switchName().MatchString(name) && !notSecret().MatchString(n.Text)
			if isComputed(n) || !isNamed && !strings.Contains(n.Text, "PRIVATE KEY-----") {
				return
			}
			pass.Report(analyzers.Finding{
				At: e.file.at(n), Key: e.key, Message: e.key + " holds a secret as plain text, which anyone with a clone can read",
				Remedy: "change the secret, and encrypt the new one with eyaml or move it to a secret store",
			})
		})
	}
}, shared)

// notSecret matches crypt hashes and locked accounts, paths, addresses, references and placeholders.
var notSecret = lazyPattern(`(?i)^(\$\w+\$|\{\w+\}|[!*]|/|\w+://[^@]*$|\$\{|<.*>$|x+$|\s*$)|^(change_?-?me|dummy|fake|example|placeholder|redacted|todo|not-?_?set)`)
