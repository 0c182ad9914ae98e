package hiera

import (
	"errors"

	"puppet-impact/analyzers"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/rules"
)

var dataSyntax = analyzers.New(analyzers.Doc{
	ID:       "syntax/data",
	Severity: rules.Error,
	Summary:  "A data file is not valid YAML or JSON",
	Why:      "Every node whose hierarchy has the file fails to compile, whichever key it wants.",
	Quiet:    "YAML that Hiera does not read. Where it is unclear whether Puppet's own backend reads the file, this is a warning.",
	Bad: `
-- data/common.yaml --
motd::host: %{facts.networking.fqdn}`,
	Good: `
-- data/common.yaml --
motd::host: "%{facts.networking.fqdn}"`,
}, func(pass *analyzers.Pass) {
	for _, f := range inScope.Of(pass).files {
		refusal, ok := errors.AsType[*datafile.Error](f.Err())
		switch {
		case f.Err() == nil:
		case !ok || refusal.Limit:
			pass.Note("not checked: " + f.Err().Error())
		case refusal.Syntax:
			finding := refusalFinding(pass, refusal, failsNodes)
			finding.Severity = failureSeverity(f)
			pass.Report(finding)
		}
	}
}, inScope)

const failsNodes = "so every node that reads this file fails to compile"

func refusalFinding(pass *analyzers.Pass, refusal *datafile.Error, consequence string) analyzers.Finding {
	return analyzers.Finding{
		At:  pass.AtLine(refusal.File, refusal.Line, refusal.Column),
		Key: refusal.Cause, Message: refusal.Cause + ", " + consequence, Remedy: refusal.Remedy,
	}
}
