package hiera

import (
	"fmt"

	"puppet-impact/analyzers"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/rules"
)

var portability = analyzers.New(analyzers.Doc{
	ID:       "hiera/server-only-yaml",
	Severity: rules.Warning,
	Summary:  "Puppet Server reads a YAML file, but other Puppet tools refuse or misread it",
	Why: `The server runs on JRuby, whose YAML parser is more lenient than that of the C Ruby in "puppet apply", "puppet lookup",
rspec-puppet and Bolt. With a byte order mark, for one, those keep only the first key. Catalogs from the server are right,
but tests and local runs are not.`,
	Bad:  "\n-- data/common.yaml --\nadmins: &site::admins [ann]\napp::admins: *site::admins",
	Good: "\n-- data/common.yaml --\nadmins: &site_admins [ann]\napp::admins: *site_admins",
}, func(pass *analyzers.Pass) {
	report := func(file string, warnings []datafile.Warning) {
		for _, w := range warnings {
			kind := fmt.Sprint(w.Kind)
			pass.Report(analyzers.Finding{
				At: pass.AtLine(file, w.Line, w.Column), Key: kind, Group: file + " " + kind, Remedy: w.Remedy,
				Message: "this is " + w.Cause + ": the server accepts it, but puppet apply, rspec-puppet and Bolt refuse or misread it",
			})
		}
	}
	scope := inScope.Of(pass)
	for _, layer := range scope.layers {
		if layer.Config != nil {
			report(layer.Config.Path, layer.Config.Warnings)
		}
	}
	for _, f := range scope.files {
		if f.Err() == nil {
			report(f.Path, f.Root().Warnings)
		}
	}
}, inScope)
