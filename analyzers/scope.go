package analyzers

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/settings"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/syntax"
)

// reach gathers what a change can alter the findings of.
type reach struct {
	files map[string]bool
	// A manifest or a template that has one of inCode may be affected, and any file that has one of anywhere.
	inCode, anywhere []string
	// rendering are the modules whose EPP templates may be called differently.
	rendering []string
}

// Affected returns the Scope, for both revisions, that holds the files whose findings a change of
// some paths may alter: those, the files that name them, and the ones that they name.
func Affected(base, head *Repo, changed []string) func(string) bool {
	r := reach{files: map[string]bool{}}
	for _, name := range changed {
		if reachesAll(base, name) || reachesAll(head, name) {
			return nil
		}
		r.files[name] = true
		r.addKeys(base, head, name)
		r.add(base, name)
		r.add(head, name)
	}
	for _, list := range []*[]string{&r.inCode, &r.anywhere, &r.rendering} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	// Past this, searching every file for each name costs more than analysing it.
	const maxNames = 200
	if len(r.inCode)+len(r.anywhere) > maxNames {
		return nil
	}
	var memo trace.Memo[string, bool]
	return func(name string) bool {
		return r.files[name] || memo.Get(trace.Untracked, name, func(*trace.Set) bool { return r.holds(head, name) })
	}
}

func reachesAll(repo *Repo, name string) bool {
	configuration := []string{"hiera.yaml", "environment.conf", "Puppetfile", settings.FileName}
	folder := repo.ModuleFolder(name)
	return slices.Contains(configuration, path.Base(name)) || repo.IsMain(name) || folder == "lib" || folder == "facts.d" ||
		path.Ext(name) == ".rb" && within(name, repo.Env.Path("lib"))
}

// IsData reports whether a file is YAML or JSON, by its name.
func IsData(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".eyaml", ".json"}, path.Ext(name))
}

func (r *reach) addKeys(base, head *Repo, name string) {
	if !IsData(name) {
		return
	}
	read := func(repo *Repo) *files.Blob {
		blob, _ := repo.Env.Tree.Read(trace.Untracked, trace.Bytes, name) // nil stands for an absent file
		return blob
	}
	for _, change := range datafile.Diff(read(base), read(head)).Keys {
		if change.Action != datafile.Modified {
			r.inCode = append(r.inCode, strings.ToLower(change.Key))
		}
		if split := strings.LastIndex(change.Key, "::"); split > 0 {
			r.addDefinition(head, change.Key[:split])
		}
	}
}

func (r *reach) addDefinition(repo *Repo, name string) {
	if d := repo.ClassOrDefine(name); d != nil {
		r.files[d.Source.Path] = true
	}
}

func (r *reach) add(repo *Repo, name string) {
	module, rest := repo.Env.ModuleOf(trace.Untracked, name)
	folder, below, _ := strings.Cut(rest, "/")
	stem := strings.ToLower(strings.TrimSuffix(below, path.Ext(below)))
	switch {
	case module == nil && path.Ext(name) == ".pp":
		r.inCode = append(r.inCode, strings.TrimSuffix(path.Base(name), ".pp"))
	case module == nil:
	case folder == "templates" || folder == "files":
		// A folder may be served whole, and its files named by a variable.
		first, _, _ := strings.Cut(stem, "/")
		r.inCode = append(r.inCode, path.Base(stem), first)
	case repo.isManifest(name):
		r.anywhere = append(r.anywhere, strings.TrimSuffix(module.Name+"::"+strings.ReplaceAll(stem, "/", "::"), "::init"))
		r.rendering = append(r.rendering, module.Path)
		r.addNamed(repo, repo.Source(name))
	}
}

// addNamed adds the classes and defines that a manifest uses, whose parameters it may have supplied.
func (r *reach) addNamed(repo *Repo, source *Source) {
	if source.File == nil {
		return
	}
	source.Inspect(func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Resource:
			for _, d := range Declarations(n) {
				r.addDefinition(repo, d.Name)
			}
		case *syntax.Call:
			for _, named := range NamedBy(n) {
				name, _ := Literal(named)
				r.addDefinition(repo, name)
			}
		}
		return true
	})
}

func (r *reach) holds(repo *Repo, name string) bool {
	names := r.anywhere
	switch ext := path.Ext(name); {
	case ext == ".epp" && slices.ContainsFunc(r.rendering, func(module string) bool { return within(name, module) }):
		return true
	case ext == ".pp" || ext == ".epp":
		names = slices.Concat(names, r.inCode)
	case !IsData(name):
		return false
	}
	if len(names) == 0 {
		return false
	}
	text := strings.ToLower(repo.Text(name))
	return slices.ContainsFunc(names, func(wanted string) bool { return strings.Contains(text, wanted) })
}
