package unused

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

var class = analyzers.New(analyzers.Doc{
	ID:       "unused/class",
	Severity: rules.Note,
	Summary:  "Nothing declares a class",
	Why: "No manifest, data file or node names the class, so it reaches no catalog. Remove it, unless an ENC assigns it. With " +
		"`lint --whole-fleet` the rule reports every class that no node has, roles included, whatever names it.",
	Quiet: `Modules with a metadata.json other than roles and profiles, which are written for more than this site. Without the
whole fleet: roles, which are often assigned from outside; classes that an interpolated name could match; and all classes
where the main manifest assigns none, or assigns one whose name comes from elsewhere. Without facts, only profiles are reported, and more than five are one note.`,
	Bad: `
node default { include profile::base }
-- modules/profile/manifests/base.pp --
class profile::base {}
-- modules/profile/manifests/backup.pp --
class profile::backup {}`,
	Good: `node default { include profile::base, profile::backup }`,
}, func(pass *analyzers.Pass) {
	reportDead(pass, index.Class, "class")
	fleet := reachOfFleet.Of(pass)
	candidates := unnamedClasses(pass)
	pass.AfterNodes(func() {
		left := 0
		for input := range candidates {
			// An ENC that is not available may assign any class but a profile, which the repo's own roles include.
			if fleet.isConclusive || fleet.realNodes == 0 && !isProfile(input.Name) {
				candidates[input] = nil
			} else {
				left++
			}
		}
		// So many profiles are not dead one by one: something outside the repo assigns them.
		if fleet.realNodes == 0 && left > maxForgotten {
			for _, findings := range candidates {
				for i := range findings {
					findings[i].Group = "assigned from outside"
				}
			}
		}
	})
	analyzers.UnlessRead(pass, candidates, pass.Report)
}, reachOfFleet)

const maxForgotten = 5

// unnamedClasses returns a finding for each class in scope that no code or data names.
func unnamedClasses(pass *analyzers.Pass) map[trace.Input][]analyzers.Finding {
	findings := map[trace.Input][]analyzers.Finding{}
	if len(pass.Manifests()) == 0 || !assignsClasses(pass.Repo) {
		return findings
	}
	spelled := analyzers.Search(pass.Repo, pass.ManifestPaths, func(files []string) map[string]bool { return wordsIn(pass.Repo, files) })
	for _, source := range index.Parsed(pass.Manifests()) {
		if source.Module == nil || pass.IsPublished(source.Path) {
			continue
		}
		for _, d := range pass.Definitions(source.Path) {
			if d.Kind != index.Class || isRole(d.Name) || holdsNamespace(d) || !pass.MayBeNewlyUnused(d.Name) || spelled(d.Name)[d.Name] || isNamed(pass.Repo, d) {
				continue
			}
			findings[trace.Input{Kind: trace.Class, Name: d.Name}] = []analyzers.Finding{{
				At: source.At(d.NameSpan), Key: d.Name, Remedy: "remove it, unless an ENC assigns it",
				Message: "nothing in the repo declares class " + d.Name,
			}}
		}
	}
	return findings
}

// assignsClasses reports whether the repo shows how nodes get their profiles: the main manifests assign classes, and take
// no name from outside, or only that of a role.
func assignsClasses(repo *analyzers.Repo) bool {
	var assigned []index.Reference
	for _, entrypoint := range repo.Entrypoints() {
		assigned = append(assigned, index.Filter(repo.References(entrypoint), func(r index.Reference) bool {
			return r.Kind == index.Class && r.Use == index.Evaluates
		})...)
	}
	isFromOutside := func(r index.Reference) bool {
		return r.IsOpen() || r.ViaKey != "" && (repo.Hiera().MayHaveUnseen(r.ViaKey) || len(repo.Holders(r.ViaKey)) == 0)
	}
	hasRoles := repo.Env.Module(trace.Untracked, "role") != nil || repo.Env.Module(trace.Untracked, "roles") != nil
	return len(assigned) > 0 && (hasRoles || !slices.ContainsFunc(assigned, isFromOutside))
}

// isNamed reports whether other code, the data or a plan names a class.
func isNamed(repo *analyzers.Repo, d *analyzers.Definition) bool {
	return slices.ContainsFunc(repo.Users(index.Class, d.Name), func(r index.Reference) bool { return r.In != d }) ||
		len(repo.FilesWith(filesOfBolt(repo), d.Name)) > 0
}

// wordsIn returns the strings of some manifests, any of which may be handed to an include from afar.
func wordsIn(repo *analyzers.Repo, files []string) map[string]bool {
	words := map[string]bool{}
	for _, source := range repo.Sources(files) {
		if source.File == nil {
			for _, word := range analyzers.Words(repo.Text(source.Path)) {
				words[word] = true
			}
			continue
		}
		source.Inspect(func(n syntax.Node) bool {
			if e, ok := n.(syntax.Expr); ok {
				if text, ok := index.Literal(e); ok && syntax.IsClassName(names.Relative(text)) {
					words[names.Relative(text)] = true
				}
			}
			return true
		})
	}
	return words
}

// holdsNamespace tells the empty init.pp of a module that has only other classes and defines.
func holdsNamespace(d *analyzers.Definition) bool {
	class, ok := d.Node.(*syntax.Class)
	return ok && !strings.Contains(class.Name, "::") && len(class.Body.Statements) == 0
}

func isProfile(class string) bool { return strings.Contains(names.Module(class), "profile") }

// isRole knows role::web as well as site::roles::web.
func isRole(class string) bool {
	return slices.ContainsFunc(strings.Split(class, "::"), func(segment string) bool {
		return strings.Contains(segment, "role") && !strings.Contains(segment, "profile")
	})
}
