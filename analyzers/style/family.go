package style

import (
	"io/fs"
	"path"
	"slices"

	"golang.org/x/tools/go/analysis"

	"puppet-impact/analyzers"
	"puppet-impact/rules"
)

// Checks returns the style/ family of rules. They are off until the settings turn them on.
//
// "style/*" turns on the checks that the style command would run in the repo, so it follows
// .puppet-lint.rc and the Rakefile. A rule that the settings name in full runs whatever those say.
func Checks() []*analyzers.Check {
	linted := analyzers.NewShared("style", "the problems that the style checks find in each file", lintRepo)
	var family []*analyzers.Check
	for _, check := range all {
		doc := analyzers.Doc{ID: ruleID(check), Severity: rules.Off, Summary: check.Summary, Why: check.Why, Bad: check.Bad + "\n", Good: check.Good + "\n"}
		if check.Set != Default {
			doc.Quiet = "`style/*` does not turn this rule on. Name it in the settings, or put `--" + check.Name + "-check` in `" + RCFile + "`."
		}
		family = append(family, analyzers.New(doc, func(pass *analyzers.Pass) {
			for _, finding := range linted.Of(pass)[check] {
				pass.Report(finding)
			}
		}, linted))
	}
	return family
}

// keepsCatalog lists the checks whose fixes can change no catalog, and so may be applied by lint --fix.
var keepsCatalog = []*Check{
	arrowAlignment, arrowOnRightOperandLine, doubleQuotedStrings, hardTabs, spaceBeforeArrow, starComments, trailingWhitespace,
	unquotedNodeName, unquotedResourceTitle, variablesNotEnclosed,
	referenceWithUnquotedTitle, topscopeVariable, unquotedStringInCase, unquotedStringInSelector,
}

func lintRepo(pass *analyzers.Pass) map[*Check][]analyzers.Finding {
	config := repoConfig(pass)
	findings := map[*Check][]analyzers.Finding{}
	lintFile := func(name, autoloadPath string) {
		if config.Ignores(name) || pass.Context().Err() != nil {
			return
		}
		for _, problem := range Lint(File{Path: autoloadPath, Text: pass.Text(name)}, config) {
			if !problem.Ignored {
				findings[problem.Check] = append(findings[problem.Check], finding(pass, name, problem))
			}
		}
	}
	for _, source := range pass.Manifests() {
		switch {
		case source.Err != nil:
			// The syntax/ family reports it.
		case source.Module != nil:
			// The module's folder may have another name, or be the top of the repo.
			lintFile(source.Path, path.Join(source.Module.Name, source.InModule))
		default:
			lintFile(source.Path, source.Path)
		}
	}
	for _, name := range pass.Files(".yaml") {
		if path.Base(name) == "hiera.yaml" || pass.DataFile(name) != nil {
			lintFile(name, name)
		}
	}
	return findings
}

func repoConfig(pass *analyzers.Pass) *Config {
	config := new(Config)
	_, err := config.ReadRepo(func(name string) (string, error) {
		blob := pass.Blob(path.Join(pass.Top, name))
		if blob == nil {
			return "", fs.ErrNotExist
		}
		return blob.Text, nil
	})
	if err != nil {
		pass.Note("not all of puppet-lint's settings were read: " + err.Error())
	}
	for _, note := range config.Notes {
		pass.Note(note)
	}
	for _, check := range all {
		if pass.NamedInSettings(ruleID(check)) {
			config.Switch(check, true)
		}
	}
	return config
}

func finding(pass *analyzers.Pass, name string, problem Problem) analyzers.Finding {
	f := analyzers.Finding{At: pass.AtOffsets(name, problem.Start, problem.End), Message: problem.Message, Key: problem.Check.Name}
	if len(problem.Edits) == 0 {
		return f
	}
	fix := analysis.SuggestedFix{Message: "Apply the fix of " + problem.Check.Name}
	for _, edit := range problem.Edits {
		at := pass.AtOffsets(name, edit.Start, edit.End)
		fix.TextEdits = append(fix.TextEdits, analysis.TextEdit{Pos: at.Pos(), End: at.End(), NewText: []byte(edit.Text)})
	}
	f.Fixes = []analysis.SuggestedFix{fix}
	f.SafeFix = slices.Contains(keepsCatalog, problem.Check)
	if !f.SafeFix {
		f.Remedy = "`puppet-impact style --fix` rewrites it, which may change the catalog"
	}
	return f
}
