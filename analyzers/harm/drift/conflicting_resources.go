package drift

import (
	"cmp"
	"regexp"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/rules"
)

var conflictingResources = analyzers.New(analyzers.Doc{
	ID:       "drift/conflicting-resources",
	Severity: rules.Warning,
	Summary:  "Two resources give one thing different values",
	Why: `Puppet tells resources apart by their titles, so it does not notice two ini_settings for one setting, two file_lines with
one match, or two files on Windows whose paths differ only in case. At each run both change the thing, and their services
restart. Keep one of the two.`,
	Quiet: "Two that agree, unknown values, and a pair of which the repo declares neither.",
	Bad: `
file { 'C:/app/motd.txt': content => 'Welcome' }
file { 'C:/App/motd.txt': content => 'Keep out' }
-- facts/win01.json --
{"kernel": "windows"}`,
	Good: `file { 'C:/app/motd.txt': content => 'Welcome' }`,
}, func(pass *analyzers.Pass) {
	pass.EachNode(func(node *analyzers.Node) {
		reportConflicts(pass, node, "Ini_setting", "value", iniSettingOf)
		reportConflicts(pass, node, "File_line", "line", matchedLineOf)
		if node.Catalog != nil && restype.SystemOf(node.Catalog) == restype.Windows {
			reportConflicts(pass, node, "File", "content", windowsFileOf)
		}
	})
})

// iniSettingOf, matchedLineOf and windowsFileOf name the thing that a resource sets, or return "" if they cannot.
func iniSettingOf(r *catalog.Resource) string {
	isKnown := r.Text("path") != "" && r.Text("setting") != "" && (r.Get("section") == nil || !value.HasUnknown(r.Get("section")))
	if !isKnown || r.Get("refreshonly") != nil && !isOff(r, "refreshonly") {
		return ""
	}
	return restype.JoinKey(r.Text("path"), r.Text("section"), r.Text("setting"))
}

func matchedLineOf(r *catalog.Resource) string {
	if r.Text("path") == "" || r.Text("match") == "" || !isOnByDefault(r, "replace") {
		return ""
	}
	// A line that no longer fits the match is safe from the other resource. A pattern that only Ruby reads is passed over.
	if fits, err := regexp.MatchString(r.Text("match"), r.Text("line")); err != nil || !fits {
		return ""
	}
	return restype.JoinKey(r.Text("path"), r.Text("match"))
}

func windowsFileOf(r *catalog.Resource) string {
	if name, isKnown := restype.FilePath(r); isKnown && isOnByDefault(r, "replace") {
		return strings.ToLower(name)
	}
	return ""
}

// reportConflicts compares one attribute among the resources of a type that set the same thing.
func reportConflicts(pass *analyzers.Pass, node *analyzers.Node, typeName, attribute string, thingOf func(*catalog.Resource) string) {
	resources := node.Resources(typeName)
	if len(resources) < 2 {
		return
	}
	first := map[string]*catalog.Resource{}
	for _, r := range resources {
		wanted := catalog.Word(r.Get(attribute))
		if wanted == "" || !isPresent(r) || !isEnforced(r) {
			continue
		}
		thing := thingOf(r)
		other := first[thing]
		if thing == "" || other == nil {
			first[thing] = r
			continue
		}
		declaration := cmp.Or(pass.OwnDeclaration(r), pass.OwnDeclaration(other))
		if declaration != nil && wanted != catalog.Word(other.Get(attribute)) {
			pass.Report(analyzers.Finding{
				At: pass.At(declaration.Pos), Key: typeName, Node: node,
				Message: r.ShownRef() + " and " + other.ShownRef() + " set the same thing, each to its own " + attribute + ", so each run undoes the last",
				Remedy:  "keep one of the two",
				Related: pass.At(pass.Blame(node.Catalog, other)).Related(other.ShownRef() + " comes from here"),
			})
		}
	}
}
