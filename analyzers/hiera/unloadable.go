package hiera

import (
	"errors"

	"puppet-impact/analyzers"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/rules"
)

var unloadable = analyzers.New(analyzers.Doc{
	ID:       "hiera/unloadable",
	Severity: rules.Error,
	Summary:  "A data file is valid YAML, but Puppet refuses it or drops part of it",
	Why: `A data file must be one hash of plain data. Without the space after a colon the whole file is one string, which
Puppet 8 refuses and Puppet 7 ignores. A Ruby tag is refused too. A first line that is indented
makes Puppet stop after the first key without a word, and it never reads a second document.`,
	Bad: `
-- data/common.yaml --
app::port:8080`,
	Good: `
-- data/common.yaml --
app::port: 8080`,
}, func(pass *analyzers.Pass) {
	for _, f := range inScope.Of(pass).files {
		if f.Level != nil && f.Level.IsCustom() {
			continue
		}
		if finding := loadProblem(pass, f); finding.Message != "" {
			pass.Report(finding)
		}
	}
}, inScope)

func loadProblem(pass *analyzers.Pass, f *index.DataFile) (finding analyzers.Finding) {
	refusal, isRefused := errors.AsType[*datafile.Error](f.Err())
	switch {
	case isRefused && !refusal.Syntax && !refusal.Limit && !errors.Is(refusal, datafile.ErrDate):
		finding = refusalFinding(pass, refusal, failsNodes)
		finding.Severity = failureSeverity(f)
	case f.Err() != nil:
	case f.Root().Style != datafile.Mapping && (!f.Root().IsBlank() || f.Level != nil && f.Level.IsJSON()):
		finding = notHash(pass, f)
	case f.Root().IgnoredFrom > 0:
		finding = analyzers.Finding{
			At: pass.AtLine(f.Path, f.Root().IgnoredFrom, 1), Key: "rest", Severity: rules.Warning, Remedy: "keep to one document, and indent all top-level keys alike",
			Message: "the first YAML document ends here, so Puppet ignores the rest of the file",
		}
	}
	return finding
}

func notHash(pass *analyzers.Pass, f *index.DataFile) analyzers.Finding {
	finding := analyzers.Finding{
		At: f.At(f.Root()), Key: "not a hash", Severity: failureSeverity(f),
		Message: "the file is one value, not a hash of keys, ", Remedy: "write each key as \"key: value\", with a space after the colon",
	}
	if f.Root().Style == datafile.Sequence {
		finding.Message = "the file is a list, not a hash of keys, "
		finding.Remedy = "put the list under a key"
	}
	if pass.Env.PuppetVersion == 7 && !datafile.IsJSON(f.Path) {
		finding.Message += "so Puppet ignores it"
	} else {
		finding.Message += failsNodes
	}
	return finding
}
