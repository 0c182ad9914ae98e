// Package unused holds the rules about code, files and modules that nothing uses. All but unused/class need the whole
// fleet, since only its compiles show what is reached.
package unused

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/project/index"
	"puppet-impact/rules"
)

// Checks are the rules of this package.
var Checks = []*analyzers.Check{class, define, function, template, file, module, dataFile}

const (
	needsWholeFleet = "It needs `lint --whole-fleet`, and says nothing while a node does not compile."
	quietForAll     = `What code that could not be evaluated may reach, what a plan or a catalog names, and the parts of a module
with a metadata.json, which is written for more than this site.`
)

// reportDead reports each definition of a kind, in the files in scope, that no node reaches. noun is what to call it.
func reportDead(pass *analyzers.Pass, kind index.Kind, noun string) {
	fleet := reachOfFleet.Of(pass)
	pass.AfterNodes(func() {
		if !fleet.isConclusive {
			return
		}
		for _, name := range pass.Files("") {
			owner, _ := pass.ModuleOf(name)
			if pass.IsPublished(name) || owner != nil && !fleet.usesModule(owner) || !mayDefine(pass.Repo, name, kind) {
				continue
			}
			for _, d := range pass.Definitions(name) {
				if d.Kind == kind && !holdsNamespace(d) && !fleet.reaches(d) {
					pass.Report(deadFinding(pass, d, noun))
				}
			}
		}
	})
}

// mayDefine spares the parsing of files that cannot hold a kind of definition, and leaves out placeholders such as .gitkeep.
func mayDefine(repo *analyzers.Repo, name string, kind index.Kind) bool {
	if repo.IsManifest(name) {
		return repo.Source(name).File != nil
	}
	byPath, _ := repo.NameByPath(name)
	base := name[strings.LastIndexByte(name, '/')+1:]
	return byPath == kind && kind != index.ResourceType && base[0] != '.' && !strings.HasPrefix(base, "README")
}

func deadFinding(pass *analyzers.Pass, d *analyzers.Definition, noun string) analyzers.Finding {
	finding := analyzers.Finding{
		At: pass.AtOffsets(d.File, d.NameSpan.Start, d.NameSpan.End), Key: d.Name,
		Message: "no node uses the " + noun + " " + d.Name, Remedy: "remove it, unless a future node needs it",
	}
	users := slices.DeleteFunc(slices.Clone(pass.Users(d.Kind, d.Name)), func(r index.Reference) bool {
		return r.In == d || r.Name.IsDynamic() || r.Use == index.Spells && !strings.ContainsAny(d.Name, ":/")
	})
	const maxUsers = 5
	for _, user := range users[:min(len(users), maxUsers)] {
		finding.Remedy = "remove it and the code that names it, unless a future node needs it"
		finding.Related = append(finding.Related, pass.AtOffsets(user.In.File, user.Span.Start, user.Span.End).Related("it is named here")...)
	}
	return finding
}

// newRule returns the rule for one kind of definition.
func newRule(doc analyzers.Doc, kind index.Kind, noun string) *analyzers.Check {
	doc.Severity = rules.Note
	doc.Why += " " + needsWholeFleet
	doc.Quiet = strings.TrimSpace(quietForAll + " " + doc.Quiet)
	return analyzers.New(doc, func(pass *analyzers.Pass) { reportDead(pass, kind, noun) }, reachOfFleet)
}
