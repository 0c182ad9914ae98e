package hiera

import (
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/rules"
)

var plaintext = analyzers.New(analyzers.Doc{
	ID:       "secret/plaintext",
	Severity: rules.Note,
	Summary:  "A secret is in the data as plain text",
	Why: `Anyone who can read the repo, or any clone of it, has the secret, and git keeps it after it is removed. Change the
secret, then encrypt it with eyaml or move it to a secret store.`,
	Quiet: "Password hashes, names of keys and of algorithms, paths, addresses, interpolations and obvious placeholders.",
	Bad: `
-- data/common.yaml --
db::password: correct-horse-battery`,
	Good: `
-- data/common.yaml --
db::password: ENC[PKCS7,MIIBeQYJKoZIhvcNAQcDoIIBajCCAWYCAQAx]`,
}, func(pass *analyzers.Pass) {
	for _, e := range inScope.Of(pass).entries {
		e.Scalars(func(n *datafile.Node, name string) {
			isNamed := value.HasSecret(n.Value) && value.SecretName(name) && endsWithSecret().MatchString(name) && !switchName().MatchString(name) && !isHarmless(name, n.Text)
			if isComputed(n) || !isNamed && !strings.Contains(n.Text, "PRIVATE KEY-----") {
				return
			}
			pass.Report(analyzers.Finding{
				At: e.File.At(n), Key: e.Name, Group: e.Name, HideValue: true, Message: e.Name + " holds a secret as plain text, which anyone with a clone can read",
				Remedy: "change the secret, and encrypt the new one with eyaml or move it to a secret store",
			})
		})
	}
}, inScope)

// endsWithSecret matches the names that stand for the secret itself. Masking goes further and hides password_file too, since
// a needless mask costs less than a false alarm.
var endsWithSecret = lazyPattern(`(?i)(password|passwd|passphrase|(^|[_:. -]|db|root|admin|bind)(pass|pw|pwd)|secret|token|key)[_-]?\d*$`)

// notSecret matches crypt hashes and locked accounts, files, addresses, Hiera keys, references and placeholders.
var notSecret = lazyPattern(`(?i)^(\$\w+\$|md5[0-9a-f]{32}$|\{\w+\}|[!*]|/|[\w./-]+/[\w.-]+\.[a-z]{2,4}$|\w+://[^@]*$|\w+(::\w+)+$|[\w.-]+\.(key|pem|p12|pfx|jks|keytab)$|\$\{|<.*>$|x+$|(foo|bar|baz|qux)+$|\s*$)|placeholder|^(change_?-?(me|it)|dummy|fake|example|redacted|todo|not-?_?set)`)

// namesOther matches a name and a value, as "name=value", that choose a key or an algorithm rather than give a secret.
var namesOther = lazyPattern(`(?i:existing_?secret|(md5|sha\d+|hashed)_\w+)=|key=[a-z\d]{2,12}(_[a-z]{2,12})+$|=(?i:s?sha|s?md5|b?crypt|argon2|scram-sha)[\d-]*$`)

func isHarmless(name, text string) bool {
	return notSecret().MatchString(text) || namesOther().MatchString(name+"="+text)
}
