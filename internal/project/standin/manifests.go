package standin

import (
	"regexp"
	"slices"
	"strings"

	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/names"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/compile/parsecache"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/syntax"
)

// manifests is what the main manifests and the role module say about nodes.
type manifests struct {
	// names has the names in node blocks, and an example for each regular expression in one.
	names []string
	// blocks holds the node blocks under what blockOf returns.
	blocks     map[string]*syntax.NodeDefinition
	patterns   []*regexp.Regexp
	domains    []string
	hasDefault bool
	// assigned holds the variables that the main manifests set.
	assigned map[string]bool
	// roles are the classes of the role module, and classes the names that the main manifests spell.
	roles   []string
	classes map[string]bool
	// readsExtensions says that they look at the extensions of the certificate.
	readsExtensions bool
	// unparsed says that one of them was passed over.
	unparsed bool
}

// read passes over what it cannot read or parse, which compiling the nodes will report.
func (s *manifests) read(env *environment.Environment) {
	if s.blocks == nil {
		s.blocks = map[string]*syntax.NodeDefinition{}
		s.assigned = map[string]bool{}
		s.classes = map[string]bool{}
	}
	main, _ := env.Manifests(trace.Untracked)
	for _, name := range main {
		file, err := parsecache.PP.Load(env.Tree, trace.Untracked, name)
		if err != nil {
			s.unparsed = true
			continue
		}
		file.Inspect(s.noteName)
		file.Inspect(s.visit)
	}
	for _, name := range []string{"role", "roles"} {
		if module := env.Module(trace.Untracked, name); module != nil {
			s.readRoles(env, module)
		}
	}
}

func (s *manifests) readRoles(env *environment.Environment, module *environment.Module) {
	paths, _ := env.Tree.Walk(trace.Untracked, module.File("manifests"))
	for _, file := range paths {
		below, _ := files.Below(file, module.File("manifests"))
		if stem, ok := strings.CutSuffix(below, ".pp"); ok && stem != "init" {
			s.roles = addNew(s.roles, module.Name+"::"+strings.ReplaceAll(stem, "/", "::"))
		}
	}
}

// includable returns the classes of a module that can be included as they are, going by their code alone.
func includable(env *environment.Environment, module *environment.Module) (classes []string) {
	paths, _ := env.Tree.Walk(trace.Untracked, module.File("manifests"))
	hasData := env.Tree.IsFile(trace.Untracked, module.File("hiera.yaml"))
	for _, name := range paths {
		file, err := parsecache.PP.Load(env.Tree, trace.Untracked, name)
		if err != nil || !strings.HasSuffix(name, ".pp") || strings.Contains(file.Text, "assert_private") {
			continue
		}
		file.Inspect(func(node syntax.Node) bool {
			class, isClass := node.(*syntax.Class)
			if isClass && (hasData || !slices.ContainsFunc(class.Params, func(p *syntax.Param) bool { return p.Default == nil })) {
				classes = append(classes, class.Name)
			}
			return !isClass
		})
	}
	return classes
}

// derives reports whether the main manifests work a variable out for themselves, so that no fact and no
// certificate extension can set it.
func (s *manifests) derives(name string) bool {
	return s.assigned[name] && !s.readsExtensions
}

func (s *manifests) noteName(node syntax.Node) bool {
	if expr, isExpr := node.(syntax.Expr); isExpr {
		if text, isLiteral := index.Literal(expr); isLiteral {
			s.classes[names.Canonical(text)] = true
			s.readsExtensions = s.readsExtensions || strings.Contains(text, "extensions")
		}
	}
	return true
}

func (s *manifests) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Assignment:
		if variable, ok := node.Target.(*syntax.Variable); ok {
			s.assigned[variable.Name] = true
		}
	case *syntax.NodeDefinition:
		for _, match := range node.Matches {
			s.addMatch(match, node)
		}
		return false
	case *syntax.Class:
		return false
	}
	return true
}

// namesMatching returns certnames that one match of a node block takes, or "default" for that.
func namesMatching(match syntax.Expr) (examples []string, pattern *regexp.Regexp) {
	switch match := match.(type) {
	case *syntax.String:
		return []string{strings.ToLower(match.Value)}, nil
	case *syntax.Regex:
		// Ruby's syntax and Go's agree on what host names call for.
		pattern, err := regexp.Compile(match.Pattern)
		if err != nil {
			return nil, nil
		}
		return examplesOf(pattern), pattern
	}
	return []string{"default"}, nil
}

func (s *manifests) addMatch(match syntax.Expr, block *syntax.NodeDefinition) {
	examples, pattern := namesMatching(match)
	if pattern != nil {
		s.patterns = append(s.patterns, pattern)
		s.blocks["/"+pattern.String()] = block
	}
	if len(examples) == 0 {
		return
	}
	name := examples[0]
	if pattern == nil {
		s.blocks[name] = block
	}
	if name == "default" {
		s.hasDefault = true
		return
	}
	s.names = append(s.names, name)
	if _, domain, ok := strings.Cut(name, "."); ok {
		s.domains = addNew(s.domains, domain)
	}
}

// mentions reports whether the main manifests name a class.
func (s *manifests) mentions(class string) bool { return s.classes[class] }

// blockOf returns the name or the pattern by which a node matches a node block, or "".
func (s *manifests) blockOf(name string) string {
	if s.blocks[name] != nil {
		return name
	}
	if i := slices.IndexFunc(s.patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(name) }); i >= 0 {
		return "/" + s.patterns[i].String()
	}
	return ""
}

// qualify gives a host the domain with which it matches a node block.
func (s *manifests) qualify(host string) string {
	for _, domain := range s.domains {
		if name := host + "." + domain; s.blockOf(name) != "" {
			return name
		}
	}
	if s.blockOf(host) != "" {
		return host
	}
	return host + "." + Domain
}
