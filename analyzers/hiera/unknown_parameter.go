package hiera

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

var unknownParameter = analyzers.New(analyzers.Doc{
	ID:       "hiera/unknown-parameter",
	Severity: rules.Warning,
	Summary:  "A key looks like a class parameter, but there is no such parameter",
	Why: `Hiera never complains about a key, so a misspelt name, a missing colon or a parameter that was renamed leaves the
class at its default. Defined types take nothing from Hiera, and a module's data can set only that module's keys.
A wrong attribute in a hash that resources are made from is reported where a node is seen to fail on it.`,
	Quiet: "A key that any code or data could look up by name, one that holds a YAML anchor, and one whose module is not installed. " +
		"The keys of others in the data of a module that is also an environment or a Bolt project.",
	Bad: `
-- modules/app/manifests/init.pp --
class app (Integer $port = 80) {}
-- data/common.yaml --
app::prot: 8080`,
	Good: `
-- data/common.yaml --
app::port: 8080`,
}, func(pass *analyzers.Pass) {
	k := usersOfKeys.Of(pass)
	report := func(e index.Entry) {
		if finding, ok := k.unknownParameter(e); ok {
			pass.Report(finding)
		}
	}
	var candidates []index.Entry
	for _, e := range inScope.Of(pass).entries {
		switch {
		// A new value can only matter here by being a hash of parameters.
		case pass.KeyScope(e.File.Path, e.Name) != analyzers.KeyWhole && !k.nestsParameters(e):
		case k.isForeign(e):
			report(e)
		default:
			candidates = append(candidates, e)
		}
	}
	unlessLookedUp(pass, candidates, report)
	reportAttributes(pass, compiler.UnknownParameter, "correct the name, or remove the key")
}, inScope, usersOfKeys)

// isForeign reports whether the entry is in a module's data without being one of its keys.
func (k *keyUsers) isForeign(e index.Entry) bool {
	return e.File.Module != "" && moduleOf(e.Name) != e.File.Module && !k.isAlsoEnvironment(e.File.Module)
}

// isAlsoEnvironment reports whether a module is deployed as an environment or run as a Bolt project too. Its hiera.yaml
// then serves any key.
func (k *keyUsers) isAlsoEnvironment(name string) bool {
	module := k.Env.Module(trace.Untracked, name)
	return module != nil && slices.ContainsFunc([]string{"environment.conf", "bolt-project.yaml"}, func(file string) bool {
		return k.Env.Tree.IsFile(trace.Untracked, module.File(file))
	})
}

func (k *keyUsers) unknownParameter(e index.Entry) (finding analyzers.Finding, ok bool) {
	finding = analyzers.Finding{At: e.At(), Key: e.Name, Group: e.Name, Remedy: "remove the key"}
	if k.isForeign(e) && !hasAnchor(e) {
		finding.Group = "foreign to " + e.File.Module
		finding.Message = e.Name + " is not a key of module " + e.File.Module + ", so Puppet ignores it in that module's data"
		finding.Remedy = "move it to the environment's data"
		return finding, true
	}
	if !strings.Contains(e.Name, ":") && !k.nestsParameters(e) || strings.Contains(e.Name, ".") || parameterOf(k.Repo, e.Name) != nil || hasAnchor(e) || k.isAskedFor(e.Name) && !k.nestsParameters(e) {
		return finding, false
	}
	owner, name := ownerOf(k.Repo, e.Name)
	likely := k.likelyParameter(e.Name, owner)
	switch {
	case likely == "" && k.mayBeComputed(e.Name):
		return finding, false
	case k.nestsParameters(e):
		finding.Message = "class " + e.Name + " takes no parameters from a hash under its name"
		likely = e.Name + "::" + e.Value.Pairs[0].Key.Text
	case owner == nil && likely != "":
		finding.Message = e.Name + " names no class parameter"
	case owner == nil || owner.Node == nil:
		return finding, false
	case isClass(owner):
		finding.Message = "class " + strings.TrimSuffix(e.Name, "::"+name) + " has no parameter " + name
		if likely == "" && len(e.Value.Pairs) > 0 && k.IsClass(e.Name) {
			finding.Remedy = "give each parameter of class " + e.Name + " a key of its own, as " + e.Name + "::NAME"
		}
	default:
		finding.Message = strings.TrimSuffix(e.Name, "::"+name) + " is a defined type, which takes no parameters from Hiera"
		finding.Remedy = "pass " + name + " where the resource is declared"
	}
	finding.Message += ", and nothing looks the key up, so it does nothing"
	if likely != "" {
		finding.Remedy = "did you mean " + likely + "?"
	} else if owner != nil && k.countStale(ownedKeys{owner, e.File}) > maxSlips {
		finding.Group = owner.Name // so many are left over from one rewrite of the class
	}
	return finding, true
}

const maxSlips = 3

// ownedKeys stands for the keys of one data file that are named for one class or define.
type ownedKeys struct {
	owner *analyzers.Definition
	file  *index.DataFile
}

// countStale counts the keys of a file that are named for a class or a define, set no parameter of it, and are not looked up.
func (k *keyUsers) countStale(keys ownedKeys) int {
	prefix := keys.owner.Name + "::"
	isStale := func(e index.Entry) bool {
		name, ok := strings.CutPrefix(e.Name, prefix)
		return ok && !strings.Contains(name, ":") && keys.owner.Param(name) == nil && !k.isAskedFor(e.Name)
	}
	return k.staleCounts.Get(trace.Untracked, keys, func(*trace.Set) int { return len(index.Filter(keys.file.Entries(), isStale)) })
}

// nestsParameters reports whether an entry has the name of a class, holds its parameters, and is not looked up.
func (k *keyUsers) nestsParameters(e index.Entry) bool {
	return len(e.Value.Pairs) > 0 && parameterOf(k.Repo, e.Name+"::"+e.Value.Pairs[0].Key.Text) != nil &&
		len(k.lookups(e.Name)) == 0 && !k.of(e.Name).dugInto[e.Name]
}

func isClass(d *analyzers.Definition) bool {
	_, ok := d.Node.(*syntax.Class)
	return ok
}

// likelyParameter returns the key of the parameter that a key is probably a slip for, or "".
func (k *keyUsers) likelyParameter(key string, owner *analyzers.Definition) string {
	segments := strings.FieldsFunc(strings.ReplaceAll(strings.ToLower(key), "-", "_"), func(r rune) bool { return r == ':' })
	if len(segments) < 2 {
		return ""
	}
	tidy := strings.Join(segments, "::")
	last := segments[len(segments)-1]
	if parameterOf(k.Repo, tidy) != nil {
		return tidy
	}
	if owner != nil && isClass(owner) {
		var names []string
		for _, param := range owner.Params() {
			names = append(names, param.Name)
		}
		class := strings.TrimSuffix(tidy, last)
		if name := humanize.Closest(last, slices.Values(names)); name != "" {
			return class + name
		}
		if parent := owner.Node.(*syntax.Class).Parent; parameterOf(k.Repo, parent+"::"+last) != nil {
			return parent + "::" + last
		}
	}
	if owner != nil {
		return ""
	}
	return k.inLikelyClass(strings.TrimSuffix(tidy, "::"+last), last)
}

// inLikelyClass looks for a class of nearly the given name that has the parameter.
func (k *keyUsers) inLikelyClass(class, name string) string {
	module, rest, _ := strings.Cut(class+"::", "::")
	if k.Env.Module(trace.Untracked, module) == nil {
		if k.Env.Lacks(trace.Untracked, module) {
			return ""
		}
		var modules []string
		for _, m := range k.Env.Modules(trace.Untracked) {
			modules = append(modules, m.Name)
		}
		if key := humanize.Closest(module, slices.Values(modules)) + "::" + rest + name; parameterOf(k.Repo, key) != nil {
			return key
		}
		return ""
	}
	var classes []string
	for _, other := range k.classesWith(module, name) {
		classes = append(classes, strings.TrimPrefix(other, module))
	}
	if likely := humanize.Closest(strings.TrimPrefix(class, module), slices.Values(classes)); likely != "" {
		return module + likely + "::" + name
	}
	return ""
}

// parameterOwners lists classes by the names of their parameters.
type parameterOwners map[string][]string

// classesWith returns the classes of a module that have a parameter of a name.
func (k *keyUsers) classesWith(module, parameter string) []string {
	search := k.parameters.Get(trace.Untracked, module, func(*trace.Set) func(string) parameterOwners {
		files := func() []string { return moduleFiles(k.Repo, module, "manifests") }
		return analyzers.Search(k.Repo, files, k.ownersIn)
	})
	return search("$" + parameter)[parameter]
}

func (k *keyUsers) ownersIn(files []string) parameterOwners {
	owners := parameterOwners{}
	for _, file := range files {
		for _, d := range index.Filter(k.Definitions(file), isClass) {
			for _, param := range d.Params() {
				owners[param.Name] = append(owners[param.Name], d.Name)
			}
		}
	}
	return owners
}
