package drift

import (
	"path"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/rules"
)

var purgedByCase = analyzers.New(analyzers.Doc{
	ID:       "drift/purged-by-case",
	Severity: rules.Warning,
	Summary:  "On Windows, a purge deletes a managed file whose folder is spelt in another case",
	Why: `A purge spares only the paths that the catalog spells exactly as the purge does. Windows ignores case, so the agent deletes
the file as unmanaged and makes it again, at every run. The case of the drive counts too; the kind of slash does not.`,
	Quiet: "Nodes that do not run Windows.",
	Bad: `
file { 'C:/checks': ensure => directory, recurse => true, purge => true }
file { 'c:/checks/disk.txt': content => '90' }
-- facts/win01.json --
{"kernel": "windows"}`,
	Good: `
file { 'C:/checks': ensure => directory, recurse => true, purge => true }
file { 'C:/checks/disk.txt': content => '90' }`,
}, func(pass *analyzers.Pass) {
	pass.EachNode(func(node *analyzers.Node) {
		if node.Catalog == nil || restype.SystemOf(node.Catalog) != restype.Windows {
			return
		}
		files := node.Resources("File")
		byLowerPath := map[string]*catalog.Resource{}
		for _, file := range files {
			name, _ := restype.FilePath(file)
			if key := strings.ToLower(name); byLowerPath[key] == nil || purges(file) {
				byLowerPath[key] = file
			}
		}
		for _, file := range files {
			if folder := misspeltPurger(file, byLowerPath); folder != nil && isPresent(file) {
				pass.Report(analyzers.Finding{
					At: pass.At(pass.Blame(node.Catalog, file)), Node: node,
					Message: file.ShownRef() + " spells its folder in another case than " + folder.ShownRef() + ", whose purge deletes it at every run",
					Remedy:  "spell the two paths alike",
					Related: pass.At(pass.Blame(node.Catalog, folder)).Related("the folder is purged here"),
				})
			}
		}
	})
})

func purges(folder *catalog.Resource) bool {
	return catalog.IsTrue(folder.Get("purge")) && catalog.IsTrue(folder.Get("recurse"))
}

// misspeltPurger returns the folder that purges a file for being spelt in another case, or nil. A managed folder in between
// shields the file if the two agree, and is then reported itself.
func misspeltPurger(file *catalog.Resource, byLowerPath map[string]*catalog.Resource) *catalog.Resource {
	name, isKnown := restype.FilePath(file)
	for dir := path.Dir(name); isKnown && dir != path.Dir(dir); dir = path.Dir(dir) {
		folder := byLowerPath[strings.ToLower(dir)]
		if folder == nil {
			continue
		}
		if spelt, _ := restype.FilePath(folder); spelt != dir && purges(folder) {
			return folder
		}
		break
	}
	return nil
}
