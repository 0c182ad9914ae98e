package deploy

import (
	"path"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/rules"
)

var stateFile = analyzers.New(analyzers.Doc{
	ID:       "secret/state-file",
	Severity: rules.Error,
	Summary:  "An OpenTofu or Terraform state file is committed",
	Why: `State holds every attribute of every resource in plain text, passwords and keys among them. Remove the file,
ignore it in git, keep the state in a backend, and change the secrets that it held, since they stay in the history.`,
	Quiet: "A file that git does not track, and state that OpenTofu has encrypted.",
	Bad: `
-- tofu/terraform.tfstate --
{"version": 4, "resources": []}`,
	Good: `
-- tofu/terraform.tfstate --
{"encryption_version": "v0", "encrypted_data": "..."}`,
}, func(pass *analyzers.Pass) {
	for _, name := range pass.Files("") {
		isState := strings.HasSuffix(name, ".tfstate") || strings.Contains(path.Base(name), ".tfstate.") && strings.HasSuffix(name, ".backup")
		if !isState || pass.Committed != nil && !pass.Committed(name) || strings.Contains(pass.Text(name), `"encrypted_data"`) {
			continue
		}
		pass.Report(analyzers.Finding{
			At: pass.AtLine(name, 1, 1), Key: path.Base(name),
			Message: "this state file holds its resources' secrets in plain text",
			Remedy:  "remove it, ignore *.tfstate* in git, and change the secrets that it held",
		})
	}
})
