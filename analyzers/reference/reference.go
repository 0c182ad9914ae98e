// Package reference holds the reference/ rules: names of things that do not exist.
package reference

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

// Checks are the rules of this package.
var Checks = []*analyzers.Check{
	unknownClass, unknownType, unknownFunction, unknownAttribute, unknownTemplate, unknownSource, missingModule,
}

// sort is the sort of thing that a name refers to.
type sort uint8

const (
	class sort = iota
	resourceType
	dataType
	function
	template
	source
)

// mention is one place where code names something.
type mention struct {
	sort   sort
	name   string
	source *analyzers.Source
	node   syntax.Node
	// module is the one that the name leads to, or "" if the name does not say.
	module string
}

// survey is the names in scope that nothing defines.
type survey struct {
	// unknown are those whose module is available or unnamed, and homeless the others, by module.
	unknown  map[sort][]mention
	homeless map[string][]mention
	// listed says that the repo or the user has said which modules there are, so that a missing one is a problem.
	listed bool
}

var unresolved = analyzers.NewShared("unresolved", "finds the names that nothing defines", func(pass *analyzers.Pass) *survey {
	s := &survey{unknown: map[sort][]mention{}, homeless: map[string][]mention{}}
	s.listed = pass.Env.Tree.IsFile(trace.Untracked, pass.Env.PuppetfilePath()) || pass.Env.Module(trace.Untracked, "stdlib") != nil
	isInRefusedFile := refusedFileTest(pass.Repo)
	missing := func(source *analyzers.Source) []mention {
		return slices.DeleteFunc(missingIn(pass, source), isInRefusedFile)
	}
	for _, mentions := range index.Parallel(index.Parsed(pass.Manifests(), pass.Templates()), missing) {
		for _, m := range mentions {
			if m.module == "" || pass.HasModule(m.module) {
				s.unknown[m.sort] = append(s.unknown[m.sort], m)
			} else {
				s.homeless[m.module] = append(s.homeless[m.module], m)
			}
		}
	}
	return s
})

// report gives a finding for each unknown name of one sort. A name that does not say its module
// could be in any, so it counts only if all are available, and is certain only where a node fails.
func report(pass *analyzers.Pass, of sort, code compiler.Code, describe func(mention) (message, remedy string)) {
	s := unresolved.Of(pass)
	allAvailable := s.listed && !pass.Env.LacksAny(trace.Untracked) && len(s.homeless) == 0 && len(s.unknown[of]) > 0 &&
		!slices.ContainsFunc(pass.Env.Modules(trace.Untracked), func(m *environment.Module) bool { return !pass.HasModule(m.Name) })
	for _, m := range s.unknown[of] {
		finding := analyzers.Finding{At: m.source.At(m.node), Key: m.name, Group: m.name, Explains: analyzers.Explanation{Code: code}}
		if m.module == "" {
			if !allAvailable {
				continue
			}
			finding.Severity = rules.Warning
		}
		// Data or a caller may always replace a default.
		if isInDefault(pass.Repo, m) {
			finding.Severity = rules.Warning
		}
		finding.Message, finding.Remedy = describe(m)
		if of == source && isCredential(m.name) {
			finding.Severity = rules.Note
			finding.Message += ", unless it is put on the server in another way"
		}
		if home := hiddenHome(pass.Repo, m); home != "" {
			finding.Group = home
			finding.Remedy = pass.Env.Module(trace.Untracked, m.module).Path + " hides " + home + ", which has it; keep one module of that name"
		}
		if file := miscasedManifest(pass.Repo, m); file != "" {
			finding.Severity = rules.Warning
			finding.Message = "Puppet finds " + m.name + " in " + path.Base(file) + " only where the file system ignores case, and elsewhere the compile fails here"
			finding.Remedy = "give " + file + " a name in lower case"
		}
		pass.Report(finding)
	}
}

// isCredential reports whether a file is named like a key, a certificate or a list of passwords, which sites keep out of git.
func isCredential(name string) bool {
	base := path.Base(name)
	return value.SecretName(base) || strings.HasPrefix(base, "id_") ||
		slices.Contains([]string{".key", ".pem", ".crt", ".p12", ".pfx", ".jks", ".keytab", ".htpasswd"}, path.Ext(base))
}

// isInDefault reports whether a name is in the default of a parameter.
func isInDefault(repo *analyzers.Repo, m mention) bool {
	at := m.node.Range().Start
	d := repo.DefinitionAt(m.source.Path, at)
	return d != nil && slices.ContainsFunc(d.Params(), func(param *syntax.Param) bool {
		return param.Default != nil && param.Default.Range().Start <= at && at < param.End
	})
}
