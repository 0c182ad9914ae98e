package meaning

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/harm/factpath"
	"puppet-impact/hierasim"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

var undecryptedCiphertext = analyzers.New(analyzers.Doc{
	ID:       "value/undecrypted-ciphertext",
	Severity: rules.Warning,
	Summary:  "An eyaml value lies where nothing decrypts it",
	Why: `Only the eyaml backend decrypts. In a file that another backend reads, or in a manifest, the text ENC[...] itself becomes
the password, and nothing fails. The backend of the Hiera level decides, and not the name of the file.`,
	Quiet: "Files that a backend in Ruby reads, a repo whose hierarchy is not known, and ciphertext that a manifest passes to a function.",
	Bad: `
-- hiera.yaml --
version: 5
hierarchy:
  - {name: Common, path: common.yaml}
-- data/common.yaml --
db::password: ENC[PKCS7,MIIBeQYJKoZIhvcNAQcDoIIBajCCAWYCAQAx]`,
	Good: `
-- hiera.yaml --
version: 5
hierarchy:
  - {name: Common, path: common.yaml, lookup_key: eyaml_lookup_key}`,
}, func(pass *analyzers.Pass) {
	for _, e := range pass.EntriesWith(func(text string) bool { return strings.Contains(text, "ENC[") }) {
		if !isOnlyReadAsPlain(e.File) {
			continue
		}
		e.Scalars(func(n *datafile.Node, _ string) {
			if ciphertext().MatchString(n.Text) {
				pass.Report(analyzers.Finding{
					At: e.File.At(n), Key: e.Name, Group: e.File.Path, HideValue: true,
					Message: e.Name + " is encrypted, but the Hiera level that reads this file does not decrypt, so nodes get the ciphertext",
					Remedy:  "move it to a file that an eyaml level reads, or give this level lookup_key: eyaml_lookup_key",
				})
			}
		})
	}
	for _, scope := range factpath.Scopes.Of(pass) {
		if strings.Contains(scope.Source.Text, "ENC[") && !strings.Contains(scope.Source.Text, "decrypt") {
			reportCiphertextInCode(pass, scope)
		}
	}
}, factpath.Scopes)

var ciphertext = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`ENC\[\w+,[[:alnum:]+/=\s]{20,}\]`) })

// isOnlyReadAsPlain allows for a hierarchy that lists one path twice, once for each backend.
func isOnlyReadAsPlain(file *index.DataFile) bool {
	if file.Level == nil || file.Level.Decrypts() || file.Level.IsCustom() {
		return false
	}
	isSame := func(location hierasim.Template) bool { return location.Text == file.Location.Text }
	return !slices.ContainsFunc(file.Config.Levels, func(level *hierasim.Level) bool {
		return level.Decrypts() && level.Datadir.Text == file.Level.Datadir.Text && slices.ContainsFunc(level.Locations, isSame)
	})
}

func reportCiphertextInCode(pass *analyzers.Pass, scope *factpath.Scope) {
	scope.Inspect(func(n syntax.Node) bool {
		name, given := analyzers.Named(n)
		if text, ok := given.(*syntax.String); ok && ciphertext().MatchString(text.Value) {
			pass.Report(analyzers.Finding{
				At: scope.Source.At(text), Key: name,
				Message: "nothing decrypts an eyaml value in a manifest, so nodes get the ciphertext",
				Remedy:  "move it to a data file that an eyaml level reads",
			})
		}
		return true
	})
}
