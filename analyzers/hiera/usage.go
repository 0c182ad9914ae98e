package hiera

import (
	"path"
	"slices"
	"strings"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/syntax"
)

// keyUsers answers how code and data use a key. It reads only what a question needs.
type keyUsers struct {
	*analyzers.Repo
	// own returns the usage of a word in the repo's own code and data.
	own     func(word string) *usage
	modules trace.Memo[string, *usage]
	// parameters holds, for each module, the search for the owners of a parameter.
	parameters  trace.Memo[string, func(word string) parameterOwners]
	staleCounts trace.Memo[ownedKeys, int]
	// lacksModules reports whether code names a module that is not here.
	lacksModules func() bool
	// scripts returns the repo's own programs outside modules.
	scripts func() []string
}

var usersOfKeys = analyzers.NewShared("keyusers", "finds the code and the data that use a key", func(pass *analyzers.Pass) *keyUsers {
	repo := pass.Repo
	files := sync.OnceValue(func() []string {
		return index.Filter(repo.AllFiles(), func(name string) bool {
			return isCode(name) && repo.ModuleFolder(name) != "spec" || repo.ModuleFolder(name) == "plans" || repo.DataFile(name) != nil
		})
	})
	return &keyUsers{
		Repo:         repo,
		own:          analyzers.Search(repo, files, func(files []string) *usage { return usageIn(repo, files) }),
		lacksModules: sync.OnceValue(func() bool { return namesAbsentModule(repo) }),
		scripts: sync.OnceValue(func() []string {
			return index.Filter(repo.AllFiles(), func(name string) bool { return isScript(name) && repo.ModuleFolder(name) == "" })
		}),
	}
})

func isCode(name string) bool {
	return slices.Contains([]string{".pp", ".epp", ".erb", ".rb"}, path.Ext(name))
}

func isScript(name string) bool {
	return slices.Contains([]string{".py", ".sh", ".pl"}, path.Ext(name)) || slices.Contains([]string{"Vagrantfile", "Rakefile"}, path.Base(name))
}

func namesAbsentModule(repo *analyzers.Repo) bool {
	return slices.ContainsFunc(repo.ManifestPaths(), func(file string) bool {
		return slices.ContainsFunc(repo.Definitions(file), func(d *analyzers.Definition) bool {
			return slices.ContainsFunc(repo.References(d), func(r index.Reference) bool {
				return r.Kind == index.Class && r.Module() != "" && repo.Env.Module(trace.Untracked, r.Module()) == nil && len(repo.Resolve(r)) == 0
			})
		})
	})
}

// usage is what some code and data can be seen to do with names. It is more generous than the index's references: any
// string counts, since it may be handed to a lookup from afar.
type usage struct {
	// words are the literal texts that could be a key, and keys the top-level keys that they name.
	words, keys map[string]bool
	// modules are those that code uses, or that a list or the data could name a class of.
	modules map[string]bool
	// modulesOfKeys are the first segments of the keys that are looked up by name.
	modulesOfKeys map[string]bool
	// lookups lists the calls for each literal name, as it is written.
	lookups map[string][]lookupCall
	// variables are the names that manifests give to variables and parameters, and indexes the literal keys that they read.
	variables, indexes map[string]bool
	// switches are the parameters and attributes that are seen to take a Boolean.
	switches map[string]bool
	// dugInto are the top-level keys that a lookup follows with a dot.
	dugInto map[string]bool
	// spellsBooleans says that some code turns Booleans into words.
	spellsBooleans bool
}

// lookupCall is a call of lookup or of a hiera function, or a lookup in the data, which has no call. What it does not give is nil.
type lookupCall struct {
	source *analyzers.Source
	call   *syntax.Call
	merge  syntax.Expr
	receiver
}

// receiver is the code that takes a key's value.
type receiver struct {
	valueType, fallback syntax.Expr
	// variable holds the value within scope. It is "" if the call is not assigned to one.
	variable string
	scope    syntax.Node
	// source is the manifest of scope.
	source *analyzers.Source
	// inText says that the call itself is interpolated.
	inText bool
}

// moduleFiles returns the files in some folders of a module.
func moduleFiles(repo *analyzers.Repo, name string, folders ...string) (files []string) {
	if module := repo.Env.Module(trace.Untracked, name); module != nil {
		for _, folder := range folders {
			files = append(files, repo.FilesBelow(module.File(folder))...)
		}
	}
	return files
}

// thirdPartyCode returns the code of the module that a key belongs to, if that is not the repo's own.
func (k *keyUsers) thirdPartyCode(key string) []string {
	module := k.Env.Module(trace.Untracked, moduleOf(key))
	if module == nil || k.IsOwn(module.File("manifests")) {
		return nil
	}
	return index.Filter(moduleFiles(k.Repo, module.Name, "manifests", "functions", "templates", "lib/puppet/functions", "lib/puppet/parser"), isCode)
}

// usages returns those that can answer for a word in connection with a key: the repo's, and that of a third-party
// module that owns the key.
func (k *keyUsers) usages(key, word string) []*usage {
	code := k.thirdPartyCode(key)
	if code == nil {
		return []*usage{k.own(word)}
	}
	return []*usage{k.own(word), k.modules.Get(trace.Untracked, moduleOf(key), func(*trace.Set) *usage {
		for _, f := range k.ModuleData(moduleOf(key)) {
			code = append(code, f.Path)
		}
		return usageIn(k.Repo, code)
	})}
}

// searchWord returns the part of a key that any text which names it must have. The rest may be ${module_name}, or dig into the value.
func searchWord(key string) string {
	root, _, _ := strings.Cut(key, ".")
	return root[strings.LastIndex(root, ":")+1:]
}

// of returns the usage of a key in the repo's own code and data.
func (k *keyUsers) of(key string) *usage { return k.own(searchWord(key)) }

// isAskedFor reports whether some code or data could look up a top-level key by name.
func (k *keyUsers) isAskedFor(key string) bool {
	return slices.ContainsFunc(k.usages(key, searchWord(key)), func(u *usage) bool { return u.keys[key] })
}

// mayBeComputed reports whether a lookup with interpolation in its name could ask for a top-level key.
func (k *keyUsers) mayBeComputed(key string) bool {
	return len(k.Users(index.Key, key)) > 0 || len(k.UsersAmong(k.thirdPartyCode(key), index.Key, key)) > 0
}

// lookups returns the calls that look a name up as it is written, dots included.
func (k *keyUsers) lookups(name string) (calls []lookupCall) {
	for _, u := range k.usages(name, searchWord(name)) {
		calls = append(calls, u.lookups[name]...)
	}
	return calls
}

// receivers returns the code that is seen to take a key's value.
func (k *keyUsers) receivers(key string) (list []receiver) {
	if p := parameterOf(k.Repo, key); p != nil {
		return []receiver{{valueType: p.Type, fallback: p.Default, variable: p.Name, scope: p.class, source: p.source}}
	}
	for _, call := range k.lookups(key) {
		list = append(list, call.receiver)
	}
	return list
}

// mayShow reports whether a message can quote part of a scalar.
func mayShow(repo *analyzers.Repo, e index.Entry, n *datafile.Node) bool {
	return !n.Secret && !value.HasSecret(n.Value) && !isSecretElsewhere(repo, e.Name)
}

// isSecretElsewhere reports whether lookup_options make a key Sensitive, or a secret key takes its value.
func isSecretElsewhere(repo *analyzers.Repo, key string) bool {
	return isSensitive(repo, key) || slices.ContainsFunc(repo.Referrers(key), func(from index.Reference) bool {
		return value.SecretName(from.In.Name) || isSensitive(repo, from.In.Name)
	})
}
