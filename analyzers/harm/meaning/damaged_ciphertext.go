package meaning

import (
	"encoding/base64"
	"regexp"
	"strings"
	"sync"

	"github.com/smallstep/pkcs7"

	"puppet-impact/analyzers"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/rules"
)

var damagedCiphertext = analyzers.New(analyzers.Doc{
	ID:       "value/damaged-ciphertext",
	Severity: rules.Warning,
	Summary:  "An eyaml value is not a whole PKCS7 message",
	Why: `A value that lost a part when it was pasted or merged fails every compile that looks it up. One that lost its closing
bracket, or has a stray character, is not decrypted at all. So is a DEC::PKCS7[...]! that "eyaml edit" never saved,
which holds the secret as plain text. No key is needed to see any of these.`,
	Quiet: "Other schemes than PKCS7, short placeholders, and damage that only decrypting shows: pass --eyaml-key for that.",
	Bad: `
-- hiera.yaml --
version: 5
hierarchy:
  - {name: Secrets, path: secrets.eyaml, lookup_key: eyaml_lookup_key}
-- data/secrets.eyaml --
db::password: ENC[PKCS7,MIIBeQYJKoZIhvcNAQcDoIIBajCCAWYCAQAx]`,
	Good: `
-- data/secrets.eyaml --
db::password: >
  ENC[PKCS7,MIHQBgkqhkiG9w0BBwOggcIwgb8CAQAxfDB6AgEAMCQwDDEKMAgGA1UEAwwBYQIUIj
  OlSkIslNhpcOOcdShBf6acAzowDQYJKoZIhvcNAQEBBQAEQD5pISmXPiu/KW8+loWtuIYW/Jjr6b
  wDo0m118PZBsJFJ1rRznQub2vkP/z0jH96JP84mSbZLCBKhGGou09oFE8wPAYJKoZIhvcNAQcBMB
  0GCWCGSAFlAwQBKgQQdu7Do/DKrWCztWuSdRtS0IAQLPFj6wa0A2cKf3iKkSOmCw==]`,
}, func(pass *analyzers.Pass) {
	for _, e := range pass.EntriesWith(func(text string) bool { return strings.Contains(text, "PKCS7") }) {
		if isOnlyReadAsPlain(e.File) {
			continue
		}
		e.Scalars(func(n *datafile.Node, _ string) {
			if damage := damageOf(n.Text); damage != "" {
				pass.Report(analyzers.Finding{
					At: e.File.At(n), Key: e.Name, HideValue: true,
					Message: "the eyaml value of " + e.Name + " " + damage, Remedy: "encrypt the value again",
				})
			}
		})
	}
})

var stillOpen = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`DEC(\(\d+\))?::PKCS7\[`) })

// damageOf says what is wrong with the PKCS7 values in a text, or returns "".
func damageOf(text string) string {
	if stillOpen().MatchString(text) {
		return "was left decrypted, so it is plain text in the repo and nodes get its markers too"
	}
	for _, rest := range strings.Split(text, "ENC[PKCS7,")[1:] {
		body, _, isClosed := strings.Cut(rest, "]")
		body = strings.Join(strings.Fields(body), "")
		// Every real message starts so, and is far longer than this.
		const longestPlaceholder = 100
		if !strings.HasPrefix(body, "MII") && len(body) <= longestPlaceholder {
			continue
		}
		if !isClosed {
			return "lacks its closing bracket, so nodes get the ciphertext"
		}
		if !isWholeMessage(body) {
			return "is cut short or damaged, so no key can decrypt it"
		}
	}
	return ""
}

func isWholeMessage(encoded string) bool {
	der, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	if err != nil {
		return false
	}
	_, err = pkcs7.Parse(der)
	return err == nil
}
