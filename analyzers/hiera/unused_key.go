package hiera

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/index"
	"puppet-impact/rules"
)

var unusedKey = analyzers.New(analyzers.Doc{
	ID:       "unused/key",
	Severity: rules.Note,
	Summary:  "Nothing looks up a key",
	Why:      "The key is no class parameter, and no code or data names it, so editing it changes nothing. Remove it, unless another tool reads it.",
	Quiet: `A key that an interpolated name could match, one that holds a YAML anchor, and one that a script outside the modules names. A key of a module that the server may
have and this machine lacks: one that the Puppetfile lists or the code names, one of Puppet Enterprise, or any where the
code needs modules and there is no Puppetfile. A key without a module in a file that a backend function reads. Repos of data alone.`,
	Bad: `
node default {}
-- data/common.yaml --
backup_host: backup.example.com`,
	Good: `notice(lookup('backup_host'))`,
}, func(pass *analyzers.Pass) {
	k := usersOfKeys.Of(pass)
	candidates := index.Filter(inScope.Of(pass).entries, func(e index.Entry) bool { return pass.KeyScope(e.File.Path, e.Name) == analyzers.KeyWhole })
	unlessLookedUp(pass, candidates, func(e index.Entry) {
		if !pass.RepeatsOldKey(e.File.Path, e.Name) && k.isUnused(e) {
			pass.Report(analyzers.Finding{
				At: e.At(), Key: e.Name, Group: k.causeOfUnused(e.Name),
				Message: "nothing looks up " + e.Name + ", so it has no effect", Remedy: "remove it, unless another tool reads it",
			})
		}
	})
}, inScope, usersOfKeys)

// causeOfUnused returns the module that has gone and left a key behind, with others, or else the key.
func (k *keyUsers) causeOfUnused(key string) string {
	module := moduleOf(key)
	if module != "" && k.Env.Module(trace.Untracked, module) == nil && !k.own(module).modulesOfKeys[module] {
		return module + "::"
	}
	return key
}

func (k *keyUsers) isUnused(e index.Entry) bool {
	if owner, _ := ownerOf(k.Repo, e.Name); owner != nil || hasAnchor(e) || k.isAskedFor(e.Name) || k.mayBeComputed(e.Name) {
		return false
	}
	// A backend function may take the keys at the top of its file for anything, such as groups of nodes.
	if level := e.File.Level; level != nil && level.IsCustom() && moduleOf(e.Name) == "" {
		return false
	}
	if module := moduleOf(e.Name); module != "" && k.mayBeOnServer(module) || !slices.ContainsFunc(k.AllFiles(), isCode) {
		return false
	}
	_, isMisspelt := k.unknownParameter(e)
	_, isDotted := k.dotted(e)
	return !isMisspelt && !isDotted && !k.isNamedByScript(e.Name)
}

// isNamedByScript reports whether a program other than Puppet has a key in quotes, and so may read it from the data.
func (k *keyUsers) isNamedByScript(key string) bool {
	key = strings.ToLower(key)
	return len(k.FilesWith(k.scripts(), "'"+key+"'"))+len(k.FilesWith(k.scripts(), `"`+key+`"`)) > 0
}

// mayBeOnServer reports whether the server may have a module that is not here, with a class whose parameter a key is.
func (k *keyUsers) mayBeOnServer(module string) bool {
	switch {
	case k.HasModule(module):
		return false
	case k.Env.Lacks(trace.Untracked, module) || k.IsInstalledOtherwise(module) || k.own(module).modules[module]:
		return true
	}
	// Nothing lists the modules that the absent ones depend on.
	return !k.Env.Tree.IsFile(trace.Untracked, k.Env.PuppetfilePath()) && k.lacksModules()
}
