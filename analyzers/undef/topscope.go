package undef

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef/flow"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

// fromPuppet are the variables that Puppet itself sets.
var fromPuppet = strings.Fields(`
	facts trusted server_facts environment name title module_name caller_module_name servername serverip serverip6 serverversion`)

// fromStdlib are the facts of stdlib, which nearly every site has, and of Puppet Enterprise, whether or not it is installed here.
var fromStdlib = strings.Fields(`
	is_pe package_provider pe_build pe_server_version pe_version puppet_environmentpath puppet_server puppet_vardir root_home service_provider`)

// fromSites are what many sites have their ENC or their facts say of a node.
var fromSites = strings.Fields(`application cluster datacenter env location role site tier zone`)

// Top is what is known of the top scope. It is complete only after the nodes.
type Top struct {
	// unreadable says that a main manifest does not parse, so it may set anything.
	unreadable bool
	assigned   []string
	repo       *analyzers.Repo
	// inHierarchy are the variables that the site's hierarchy names.
	inHierarchy []string
	// inOtherManifests returns the variables that manifests outside modules assign. Any of those may be the server's main one.
	inOtherManifests func() []string
	// factScripts is possibleFactScripts, worked out once.
	factScripts func() []string
	// hasUnseenSource is findUnseenSource, worked out once.
	hasUnseenSource func() bool
	// readAsFacts returns the names that code reads from the top scope or from $facts, as far as a word tells.
	readAsFacts func(word string) map[string]bool

	mu sync.Mutex
	// nodes counts the real nodes, and having those that have each fact or ENC parameter.
	nodes  int
	having map[string]int
}

// TopScope gathers what is known of the top scope.
var TopScope = analyzers.NewShared("topscope", "lists the variables of the top scope", func(pass *analyzers.Pass) *Top {
	t := &Top{repo: pass.Repo, having: map[string]int{}, inHierarchy: hierarchyVariables(pass.Repo)}
	t.readAsFacts = analyzers.Search(pass.Repo, pass.ManifestPaths, func(files []string) map[string]bool { return factsReadIn(pass.Sources(files)) })
	t.factScripts = sync.OnceValue(func() []string { return possibleFactScripts(pass.Repo) })
	t.hasUnseenSource = sync.OnceValue(t.findUnseenSource)
	t.inOtherManifests = sync.OnceValue(func() []string { return assignedOutsideModules(pass.Repo) })
	for _, main := range pass.MainManifests() {
		t.unreadable = t.unreadable || main.File == nil
		if main.File != nil {
			t.assigned = append(t.assigned, flow.Assigns(main.Body)...)
		}
	}
	pass.EachNode(t.observe)
	return t
})

func (t *Top) observe(node *analyzers.Node) {
	if node.StandIn {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.nodes++
	for _, hash := range []*value.Hash{node.Facts, node.Parameters} {
		for i := 0; hash != nil && i < len(hash.Entries); i++ {
			if name, ok := hash.Entries[i].Key.(*value.String); ok {
				t.having[name.Text]++
			}
		}
	}
}

// Sets reports whether code or Puppet itself sets a variable, which is no legacy fact then.
func (t *Top) Sets(name string) bool {
	return t.unreadable || slices.Contains(t.assigned, name) || slices.Contains(fromPuppet, name) || inventory.IsCoreFact(name)
}

// Having counts the real nodes that have a fact or an ENC parameter.
func (t *Top) Having(name string) int { return t.having[name] }

// MayHave reports whether the top scope may have a variable, or undef/legacy-fact speaks for it.
func (t *Top) MayHave(name string) bool {
	name = names.Relative(name)
	return t.Sets(name) || t.having[name] > 0 || inventory.IsLegacyFact(name) || slices.Contains(fromStdlib, name) ||
		slices.Contains(t.inHierarchy, name) || t.repo.DefinesFact(name)
}

// mayBeUnseen reports whether a name that nothing is seen to set is taken for a fact or an ENC's parameter. Only real
// nodes can settle that. Without them, it is one if other code reads it as one, if a manifest that may be a main one sets it,
// or if the code installs it as an external fact.
func (t *Top) mayBeUnseen(name string) bool {
	return t.nodes == 0 && (t.readAsFacts(name)[name] || slices.Contains(t.inOtherManifests(), name) || t.isInstalledFact(name))
}

// isInstalledFact reports whether a module that manages files in a facts.d folder has a file or a template that prints a name.
func (t *Top) isInstalledFact(name string) bool {
	prints := func(text string) bool { return strings.Contains(text, name+"=") || strings.Contains(text, name+":") }
	return slices.ContainsFunc(t.factScripts(), prints)
}

// possibleFactScripts returns the lower-case texts of the manifests that name a facts.d folder, and of their modules' files
// and templates.
func possibleFactScripts(repo *analyzers.Repo) []string {
	var sent []string
	for _, s := range repo.Sources(repo.FilesWith(repo.ManifestPaths(), "facts.d")) {
		if s.Module != nil {
			sent = slices.Concat(sent, repo.FilesBelow(s.Module.File("files")), repo.FilesBelow(s.Module.File("templates")), []string{s.Path})
		}
	}
	slices.Sort(sent)
	return index.Parallel(slices.Compact(sent), repo.LowerText)
}

func assignedOutsideModules(repo *analyzers.Repo) (assigned []string) {
	others := index.Filter(repo.AllFiles(), func(name string) bool {
		return strings.HasSuffix(name, ".pp") && repo.ModuleFolder(name) == "" && !repo.IsManifest(name)
	})
	for _, source := range index.Parsed(repo.Sources(others)) {
		assigned = append(assigned, flow.Assigns(source.Body)...)
	}
	return assigned
}

// findUnseenSource reports whether the repo shows that something outside it sets variables: its nodes get their classes from
// elsewhere, its hierarchy is not available, or that or the code names a variable of the top scope which nothing here sets.
func (t *Top) findUnseenSource() bool {
	isUnseen := func(name string) bool {
		return name != "" && !strings.Contains(name, "::") && !t.Sets(name) && !inventory.IsLegacyFact(name) && !t.repo.DefinesFact(name) &&
			!slices.Contains(fromStdlib, name) && !strings.HasPrefix(name, "client")
	}
	return t.isClassifiedElsewhere() || slices.ContainsFunc(t.inHierarchy, isUnseen) || !t.repo.KnowsHierarchy() && len(t.repo.SiteData())+len(t.repo.UnreadData()) > 0 ||
		len(t.repo.MainManifests()) > 0 && slices.ContainsFunc(slices.Collect(maps.Keys(t.readAsFacts(""))), isUnseen)
}

// isClassifiedElsewhere reports whether there are main manifests, and they leave it to an ENC or to files that are not here to
// say what a node gets. Those can set variables as well.
func (t *Top) isClassifiedElsewhere() bool {
	assignsClass := func(d *analyzers.Definition) bool {
		return slices.ContainsFunc(t.repo.References(d), func(r index.Reference) bool { return r.Kind == index.Class && r.Use == index.Evaluates })
	}
	imports := func(main *analyzers.Source) (found bool) {
		main.Inspect(func(n syntax.Node) bool {
			call, ok := n.(*syntax.Call)
			found = found || ok && call.Name == "import"
			return !found
		})
		return found
	}
	mains := index.Parsed(t.repo.MainManifests())
	return len(mains) > 0 && (!slices.ContainsFunc(t.repo.Entrypoints(), assignsClass) || slices.ContainsFunc(mains, imports))
}

// hierarchyVariables returns the first segment of each variable and fact that the site's hierarchy names.
func hierarchyVariables(repo *analyzers.Repo) (list []string) {
	// The text serves also for a hiera.yaml of version 3 that is not loaded, since the server may use it as its global one.
	texts := []string{repo.Text(repo.Env.HieraPath())}
	if repo.Env.GlobalHiera != "" {
		texts = append(texts, repo.Text(repo.Env.GlobalHiera))
	}
	for _, text := range texts {
		for token := range hierasim.Tokens(text) {
			name, _, _ := strings.Cut(strings.TrimPrefix(names.Relative(token.Argument), "facts."), ".")
			if token.IsVariable() {
				list = append(list, name)
			}
		}
	}
	return list
}

// factsReadIn returns the names in $::name and $facts['name'].
func factsReadIn(sources []*analyzers.Source) map[string]bool {
	read := map[string]bool{}
	for _, source := range index.Parsed(sources) {
		source.Inspect(func(n syntax.Node) bool {
			switch n := n.(type) {
			case *syntax.Variable:
				if name, isTop := strings.CutPrefix(n.Name, "::"); isTop {
					read[name] = true
				}
			case *syntax.Access:
				if holder, ok := n.X.(*syntax.Variable); ok && names.Relative(holder.Name) == "facts" && len(n.Keys) > 0 {
					name, _ := index.Literal(n.Keys[0])
					read[name] = true
				}
			}
			return true
		})
	}
	return read
}
