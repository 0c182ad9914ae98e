package hiera

import (
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

var unusedClass = analyzers.New(analyzers.Doc{
	ID:       "unused/class",
	Severity: rules.Note,
	Summary:  "Nothing declares a class",
	Why:      "No manifest, data file or node names the class, so it reaches no catalog. Remove it, unless an ENC assigns it.",
	Quiet: `Roles, which are often assigned from outside; classes that an interpolated name could match; modules with a
metadata.json other than profiles, which are written for more than this site; and repos without a main manifest.
Without facts, only profiles are reported.`,
	Bad: `
node default {}
-- modules/profile/manifests/backup.pp --
class profile::backup {}`,
	Good: `node default { include profile::backup }`,
}, func(pass *analyzers.Pass) {
	c := shared.Of(pass)
	if len(pass.MainManifests()) == 0 {
		return
	}
	findings := map[trace.Input][]analyzers.Finding{}
	for _, source := range index.Parsed(pass.Manifests()) {
		if source.Module == nil || c.IsPublished(source.Path) {
			continue
		}
		for _, definition := range source.Definitions {
			if class, ok := definition.(*syntax.Class); ok && !isRole(class.Name) && !holdsNamespace(class) && !c.usage().mayDeclare(class.Name) {
				findings[trace.Input{Kind: trace.Class, Name: class.Name}] = []analyzers.Finding{{
					At: source.At(class.NameSpan), Key: class.Name, Remedy: "remove it, unless an ENC assigns it",
					Message: "nothing declares class " + class.Name + ", so it reaches no node",
				}}
			}
		}
	}
	keepProfilesWithoutFacts(pass, findings)
	reportUnless(pass, findings)
}, shared)

// keepProfilesWithoutFacts drops the other classes unless real nodes are seen, since an ENC that is not
// at hand may assign them. Profiles are included by roles, which are in the repo.
func keepProfilesWithoutFacts(pass *analyzers.Pass, findings map[trace.Input][]analyzers.Finding) {
	var sawRealNode atomic.Bool
	pass.EachNode(func(node *analyzers.Node) { sawRealNode.CompareAndSwap(false, !node.StandIn) })
	pass.AfterNodes(func() {
		maps.DeleteFunc(findings, func(class trace.Input, _ []analyzers.Finding) bool {
			module, _, _ := strings.Cut(class.Name, "::")
			return !sawRealNode.Load() && !strings.Contains(module, "profile")
		})
	})
}

// holdsNamespace tells the empty init.pp of a module that has only other classes and defines.
func holdsNamespace(class *syntax.Class) bool {
	return !strings.Contains(class.Name, "::") && len(class.Body.Statements) == 0
}

// isRole knows role::web as well as site::roles::web.
func isRole(class string) bool {
	return slices.ContainsFunc(strings.Split(class, "::"), func(segment string) bool {
		return strings.Contains(segment, "role") && !strings.Contains(segment, "profile")
	})
}
