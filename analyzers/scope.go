package analyzers

import (
	"maps"
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/project/puppetfile"
	"puppet-impact/internal/project/settings"
	"puppet-impact/internal/puppet/datafile"
)

// KeyScope is how far a key of a data file is worth analysing.
type KeyScope uint8

// The scopes of a key.
const (
	// KeyUntouched has the findings that it had before the change.
	KeyUntouched KeyScope = iota
	// KeyValue has another value, while its name and the code that takes it are as they were.
	KeyValue
	// KeyWhole may have any new finding.
	KeyWhole
)

// KeyScope returns how far a top-level key of a data file that is in scope is worth analysing.
func (r *Repo) KeyScope(file, key string) KeyScope {
	if r.change == nil || r.change.keys[file] == nil {
		return KeyWhole
	}
	return r.change.keys[file][key]
}

// RepeatsOldKey reports whether the change adds to a data file a key that another file already had. If nothing looks the
// key up, that is no news.
func (r *Repo) RepeatsOldKey(file, key string) bool {
	if r.change == nil || r != r.change.head {
		return false
	}
	base := r.change.base
	before := base.DataFile(file)
	return (before == nil || before.Root().Field(key) == nil) && len(base.Holders(key)) > 0
}

// MayBeNewlyUnused reports whether it is worth a search of the repo to find out if anything declares a class.
func (r *Repo) MayBeNewlyUnused(class string) bool {
	return r.change == nil || r.change.mayBeUnused[class]
}

// changeScope is what a change can give new findings.
type changeScope struct {
	base, head *Repo
	files      map[string]bool
	// keys has those that matter of a data file. All do in a file that is not here.
	keys map[string]map[string]KeyScope
	// words are texts in lower case. A manifest or an EPP template that has one is affected.
	words []string
	// defined are the definitions that look different from outside. Their users and their keys are affected.
	defined []*Definition
	// mayBeUnused are the classes that are new, or that some manifest no longer declares.
	mayBeUnused map[string]bool
}

// Narrow limits the scope of two revisions to what a change of some paths can give new findings: those files, the ones
// that name them, and the ones that they name. A change of configuration leaves all in scope.
//
// The work follows the change. A new value for a Hiera key puts that key in scope, and reads no other file. An edit of
// the resources in a class puts that manifest in scope. Only an edit of its parameters or variables searches the text of
// the manifests and the data for its name, and then parses those that have it.
func Narrow(base, head *Repo, changed []string) {
	s := &changeScope{base: base, head: head, files: map[string]bool{}, keys: map[string]map[string]KeyScope{}, mayBeUnused: map[string]bool{}}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(changed))) {
		if !s.add(name) {
			return
		}
	}
	// Past this, searching every file for each name costs more than analysing it.
	const maxNames = 200
	if len(s.words)+len(s.defined) > maxNames {
		return
	}
	s.addUsers()
	for _, repo := range []*Repo{base, head} {
		repo.change = s
		repo.Scope = func(name string) bool { return s.files[name] }
	}
}

func (s *changeScope) paths() []string { return slices.Sorted(maps.Keys(s.files)) }

// add takes in one changed path. It returns false if the change can bear on every file.
func (s *changeScope) add(name string) bool {
	s.files[name] = true
	folder := s.head.ModuleFolder(name)
	switch {
	case slices.Contains([]string{"hiera.yaml", "environment.conf", settings.FileName}, path.Base(name)):
		return false
	case name == s.head.Env.PuppetfilePath():
		return s.addPuppetfile(name)
	case s.head.IsMain(name):
		return s.addMainManifest(name)
	case s.head.DataFile(name) != nil:
		s.addData(name)
	case s.head.IsManifest(name):
		s.addDeclared(name)
		s.addManifest(s.base, s.head, name)
		s.addManifest(s.head, s.base, name)
	case folder == "templates" || folder == "files":
		s.addTemplateOrFile(name, folder)
	case folder == "facts.d" || s.head.IsPlugin(name):
		// Code names a fact, a function or a type, and a file of those is named for it.
		s.words = slices.Concat(s.words, []string{stemOf(name)}, index.FactsIn(s.base.Blob(name)), index.FactsIn(s.head.Blob(name)))
	}
	return true
}

func stemOf(name string) string {
	return strings.ToLower(strings.TrimSuffix(path.Base(name), path.Ext(name)))
}

// addPuppetfile takes in the modules that come or go. The files of one that is bumped are changed paths themselves.
func (s *changeScope) addPuppetfile(name string) bool {
	before, baseErr := puppetfile.Parser.Load(s.base.Env.Tree, trace.Untracked, name)
	after, headErr := puppetfile.Parser.Load(s.head.Env.Tree, trace.Untracked, name)
	if baseErr != nil || headErr != nil {
		return false
	}
	// The functions and types of a module that goes need not have its name, so any code may miss them.
	if slices.ContainsFunc(before.Modules, func(m *puppetfile.Module) bool { return after.Module(m.Name) == nil }) {
		return false
	}
	for _, module := range after.Modules {
		if before.Module(module.Name) == nil {
			s.words = append(s.words, module.Name)
		}
	}
	return true
}

func (s *changeScope) addData(name string) {
	changes := s.head.Env.Server().Diff(s.base.Blob(name), s.head.Blob(name))
	if !changes.Loadability {
		s.keys[name] = map[string]KeyScope{}
	}
	for _, change := range changes.Keys {
		scope := KeyWhole
		if change.Action == datafile.Modified {
			scope = KeyValue
		}
		s.addKey(name, change.Key, scope)
		// A key that gets a value can only settle findings in the code that takes it.
		if now := s.head.DataFile(name).Root().Field(change.Key); now != nil && now.Value != value.Undef {
			continue
		}
		s.words = append(s.words, strings.ToLower(change.Key))
		if split := strings.LastIndex(change.Key, "::"); split > 0 {
			s.addClassOrDefine(change.Key[:split])
		}
		for _, referrer := range s.head.Referrers(change.Key) {
			s.addKey(referrer.In.File, referrer.In.Name, KeyValue)
		}
	}
}

func (s *changeScope) addKey(file, key string, scope KeyScope) {
	if !s.files[file] {
		s.files[file] = true
		s.keys[file] = map[string]KeyScope{}
	}
	if s.keys[file] != nil {
		s.keys[file][key] = max(s.keys[file][key], scope)
	}
}

// addTemplateOrFile takes in the code that names a template or a served file.
func (s *changeScope) addTemplateOrFile(name, folder string) {
	if folder == "files" && s.head.Env.Tree.IsFile(trace.Untracked, name) {
		return // only one that goes can be missed
	}
	_, spelled := s.head.NameByPath(name)
	// A folder may be served whole, and its files may be named by a variable.
	_, below, _ := strings.Cut(spelled, "/")
	first, _, _ := strings.Cut(below, "/")
	s.words = append(s.words, stemOf(name), stemOf(first))
}

// addUsers searches the head for the code and the data that name what has changed.
func (s *changeScope) addUsers() {
	if len(s.words)+len(s.defined) == 0 {
		return
	}
	repo := s.head
	code := index.Filter(repo.AllFiles(), func(name string) bool {
		return repo.IsManifest(name) || path.Ext(name) == ".epp" && repo.IsTemplate(name)
	})
	for _, word := range slices.Compact(slices.Sorted(slices.Values(s.words))) {
		for _, name := range repo.FilesWith(code, word) {
			s.files[name] = true
		}
	}
	for _, d := range s.defined {
		s.addUsersOf(d, code)
	}
}

func (s *changeScope) addUsersOf(d *Definition, code []string) {
	kinds := []index.Kind{d.Kind}
	if d.Node == nil && d.Kind == index.Class {
		kinds = append(kinds, index.ResourceType) // a file that does not parse may hold either
	}
	for _, kind := range kinds {
		for _, r := range s.head.UsersAmong(code, kind, d.Name) {
			s.files[r.In.File] = true
		}
	}
	if d.Kind != index.Class && d.Kind != index.ResourceType || s.hasSameParameters(d) {
		return
	}
	for _, f := range s.head.AllData() {
		if !strings.Contains(s.head.Text(f.Path), d.Name) {
			continue
		}
		for _, entry := range f.Entries() {
			if strings.HasPrefix(entry.Name+"::", d.Name+"::") {
				s.addKey(f.Path, entry.Name, KeyWhole)
			}
		}
	}
}
