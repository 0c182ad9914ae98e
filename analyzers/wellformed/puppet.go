package wellformed

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

var manifest = analyzers.New(analyzers.Doc{
	ID:       "syntax/manifest",
	Severity: rules.Error,
	Summary:  "A manifest does not parse, or fails Puppet's validation",
	Why: `Every node that loads the file stops compiling. The rule refuses what "puppet parser validate"
refuses, and also what a server refuses in a module: code outside a definition, and a definition whose
name does not match its file.`,
	Quiet: "Examples and tests are not read. Plans are only parsed.",
	Bad: `
file { '/etc/motd':
  owner => 'root'
  mode  => '0644',
}`,
	Good: `
file { '/etc/motd':
  owner => 'root',
  mode  => '0644',
}`,
}, func(pass *analyzers.Pass) {
	checkPuppet(pass, pass.Manifests())
	checkPlans(pass)
	noteUnread(pass)
})

var epp = analyzers.New(analyzers.Doc{
	ID:       "syntax/epp",
	Severity: rules.Error,
	Summary:  "An EPP template does not parse, or fails Puppet's validation",
	Why:      `Every node that renders the template stops compiling. The rule refuses what "puppet epp validate" refuses.`,
	Bad: `
-- modules/app/templates/app.conf.epp --
<% if $debug { -%>
log_level = debug`,
	Good: `
-- modules/app/templates/app.conf.epp --
<% if $debug { -%>
log_level = debug
<% } -%>`,
}, func(pass *analyzers.Pass) { checkPuppet(pass, pass.Templates()) })

func checkPuppet(pass *analyzers.Pass, sources []*analyzers.Source) {
	for _, source := range sources {
		const consequence = "no node that loads this file can compile"
		if err := problemIn(pass, source); err != nil {
			reportErrors(pass, source.Path, err, consequence)
			continue
		}
		// The misplaced manifests of one folder have one cause, such as a folder that was renamed.
		for _, each := range syntax.Errors(misplaced(pass, source)) {
			finding := syntaxFinding(pass.AtLine(source.Path, each.Line, each.Column), each.Message, consequence)
			if path.Dir(source.InModule) != "manifests" {
				finding.Group = path.Dir(source.Path)
			}
			pass.Report(finding)
		}
	}
}

// checkPlans only parses them, since what a plan can name depends on Bolt's own modules and inventory.
func checkPlans(pass *analyzers.Pass) {
	for _, name := range index.Filter(pass.Files(".pp"), pass.IsPlan) {
		if blob := pass.Blob(name); blob != nil {
			_, err := syntax.ParsePlan(name, blob.Text)
			reportErrors(pass, name, err, "Bolt cannot load this plan")
		}
	}
}

// noteUnread says which of the files that the user named no rule reads, so that silence about one is not taken for a pass.
func noteUnread(pass *analyzers.Pass) {
	for name := range pass.Targets {
		if pass.IsOwn(name) && pass.Env.Tree.IsFile(trace.Untracked, name) && !isRead(pass.Repo, name) {
			pass.Note(name + " was not checked: it is not a manifest, a plan, a template, a plugin, Hiera data or configuration that Puppet loads from there")
		}
	}
}

func isRead(repo *analyzers.Repo, name string) bool {
	isTemplate := repo.IsTemplate(name) && (path.Ext(name) == ".erb" || path.Ext(name) == ".epp")
	isConfiguration := slices.Contains([]string{"hiera.yaml", "Puppetfile", "metadata.json", "environment.conf"}, path.Base(name))
	return repo.IsListed(name) && (repo.IsManifest(name) || repo.IsPlan(name) || isTemplate || repo.IsPlugin(name) || repo.DataFile(name) != nil || isConfiguration)
}

func reportErrors(pass *analyzers.Pass, file string, err error, consequence string) {
	list := syntax.Errors(err)
	if len(list) == 0 && err != nil {
		pass.Note("not checked: " + err.Error())
	}
	for _, each := range list {
		finding := syntaxFinding(pass.AtLine(file, each.Line, each.Column), each.Message, consequence)
		// A repeated error is one habit, such as a syntax that only old versions of Puppet took.
		finding.Group = file + " " + each.Message
		// Errors that differ only in the variable that they start with, such as each $::a::b among the parameters, have one cause.
		if subject, problem, _ := strings.Cut(each.Message, " "); strings.HasPrefix(subject, "$") {
			finding.Group = file + " " + problem
		}
		pass.Report(finding)
	}
}

func syntaxFinding(at analyzers.Range, message, consequence string) analyzers.Finding {
	return analyzers.Finding{At: at, Key: message, Message: message, Remedy: "fix the syntax: " + consequence}
}

func problemIn(pass *analyzers.Pass, source *analyzers.Source) error {
	if source.Err != nil {
		return source.Err
	}
	if err := source.StrictError(); err != nil && pass.Env.PuppetVersion != 7 {
		return err
	}
	return invalidRegex(source)
}

// misplaced returns the error for what does not belong in a manifest of a module, or nil.
func misplaced(pass *analyzers.Pass, source *analyzers.Source) error {
	if source.Module == nil || pass.IsTemplate(source.Path) || pass.IsMain(source.Path) {
		return nil
	}
	return syntax.CheckLocation(source.File, source.Module.Name, source.InModule)
}

// invalidRegex finds the problems that only a full parser of Ruby's regular expressions can.
func invalidRegex(source *analyzers.Source) (problem error) {
	source.Inspect(func(n syntax.Node) bool {
		if literal, ok := n.(*syntax.Regex); ok {
			if _, err := regex.Compile(literal.Pattern, 0); err != nil {
				line, column := source.Position(literal.Start)
				problem = &syntax.Error{Line: line, Column: column, Message: "Ruby refuses this regular expression"}
			}
		}
		return problem == nil
	})
	return problem
}
