package undef

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef/flow"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/puppet/names"
)

// fromPuppet are the variables that Puppet itself sets.
var fromPuppet = strings.Fields(`
	facts trusted server_facts environment name title module_name caller_module_name servername serverip serverip6 serverversion`)

// fromStdlib are the facts of stdlib, which nearly every site has, whether or not it is installed here.
var fromStdlib = strings.Fields(`
	is_pe package_provider pe_version puppet_environmentpath puppet_server puppet_vardir root_home service_provider`)

// fromSites are what many sites have their ENC or their facts say of a node.
var fromSites = strings.Fields(`application cluster datacenter env location role site tier zone`)

// Top is what is known of the top scope. It is complete only after the nodes.
type Top struct {
	// unreadable says that a main manifest does not parse, so it may set anything.
	unreadable bool
	assigned   []string
	// declared are the names that the modules' facts and the hierarchy speak of.
	declared func() map[string]bool

	mu sync.Mutex
	// nodes counts the real nodes, and having those that have each fact or ENC parameter.
	nodes  int
	having map[string]int
}

// TopScope gathers what is known of the top scope.
var TopScope = analyzers.NewShared("topscope", "lists the variables of the top scope", func(pass *analyzers.Pass) *Top {
	t := &Top{having: map[string]int{}, declared: sync.OnceValue(func() map[string]bool { return declaredNames(pass.Repo) })}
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
	return t.Sets(name) || t.having[name] > 0 || inventory.IsLegacyFact(name) || slices.Contains(fromStdlib, name) || t.declared()[name]
}

var (
	factDeclaration = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:Facter\.add|define_fact)[( ]\s*[:'"]+(\w+)|(?m)^\s*(?:echo\s+)?["']?(\w+)["']?\s*[=:]`)
	})
	hierarchyVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%\{\s*(?:::|facts\.)?(\w+)`) })
)

func declaredNames(repo *analyzers.Repo) map[string]bool {
	names := map[string]bool{}
	for _, match := range hierarchyVariable().FindAllStringSubmatch(repo.Text(repo.Env.HieraPath()), -1) {
		names[match[1]] = true
	}
	for _, module := range repo.Env.Modules(trace.Untracked) {
		for _, folder := range []string{"lib/facter", "facts.d"} {
			facts, _ := repo.Env.Tree.Walk(trace.Untracked, module.File(folder)) // most modules have neither
			for _, file := range facts {
				names[strings.TrimSuffix(path.Base(file), path.Ext(file))] = true
				for _, match := range factDeclaration().FindAllStringSubmatch(repo.Text(file), -1) {
					names[match[1]] = true
					if folder == "facts.d" {
						names[match[2]] = true
					}
				}
			}
		}
	}
	return names
}
