package standin

import (
	"regexp"
	resyntax "regexp/syntax"
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/compile/parsecache"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/syntax"
)

// site is what the manifests say about nodes.
type site struct {
	// names has the names in node blocks, and an example for each regular expression in one.
	names      []string
	literal    map[string]bool
	patterns   []*regexp.Regexp
	domains    []string
	hasDefault bool
	// assigned holds the variables that the main manifests set.
	assigned map[string]bool
	// roles are the classes of the role module, and text is that of the main manifests.
	roles []string
	text  string
}

// read passes over what it cannot read or parse, which compiling the nodes will report.
func (s *site) read(env *environment.Environment) {
	if s.literal == nil {
		s.literal = map[string]bool{}
		s.assigned = map[string]bool{}
	}
	manifests, _ := env.Manifests(trace.Untracked)
	for _, name := range manifests {
		if file, err := parsecache.PP.Load(env.Tree, nil, name); err == nil {
			s.text += file.Text
			file.Inspect(s.visit)
		}
	}
	for _, name := range []string{"role", "roles"} {
		if module := env.Module(trace.Untracked, name); module != nil {
			s.readRoles(env, module)
		}
	}
}

func (s *site) readRoles(env *environment.Environment, module *environment.Module) {
	manifests, _ := env.Tree.Walk(trace.Untracked, module.File("manifests"))
	for _, file := range manifests {
		below, _ := files.Below(file, module.File("manifests"))
		if stem, ok := strings.CutSuffix(below, ".pp"); ok && stem != "init" {
			s.roles = addNew(s.roles, module.Name+"::"+strings.ReplaceAll(stem, "/", "::"))
		}
	}
}

// includable returns the classes of a module that can be included as they are, going by their code alone.
func includable(env *environment.Environment, module *environment.Module) (classes []string) {
	manifests, _ := env.Tree.Walk(trace.Untracked, module.File("manifests"))
	hasData := env.Tree.IsFile(trace.Untracked, module.File("hiera.yaml"))
	for _, name := range manifests {
		file, err := parsecache.PP.Load(env.Tree, nil, name)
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
func (s *site) derives(name string) bool {
	return s.assigned[name] && !strings.Contains(s.text, "extensions")
}

func (s *site) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Assignment:
		if variable, ok := node.Target.(*syntax.Variable); ok {
			s.assigned[variable.Name] = true
		}
	case *syntax.NodeDefinition:
		for _, match := range node.Matches {
			s.addMatch(match)
		}
		return false
	case *syntax.Class:
		return false
	}
	return true
}

func (s *site) addMatch(match syntax.Expr) {
	var name string
	switch match := match.(type) {
	case *syntax.String:
		name = strings.ToLower(match.Value)
		s.literal[name] = true
	case *syntax.Regex:
		// Ruby's syntax and Go's agree on what host names call for.
		if pattern, err := regexp.Compile(match.Pattern); err == nil {
			s.patterns = append(s.patterns, pattern)
			name = exampleOf(pattern)
		}
	default:
		name = "default"
	}
	s.hasDefault = s.hasDefault || name == "default"
	if name == "default" || name == "" {
		return
	}
	s.names = append(s.names, name)
	if _, domain, ok := strings.Cut(name, "."); ok {
		s.domains = addNew(s.domains, domain)
	}
}

func (s *site) mentions(class string) bool {
	return regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(class, "?")) + `([^\w:]|$)`).MatchString(s.text)
}

// blockOf returns the name or the pattern by which a node matches a node block, or "".
func (s *site) blockOf(name string) string {
	if s.literal[name] {
		return name
	}
	if i := slices.IndexFunc(s.patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(name) }); i >= 0 {
		return "/" + s.patterns[i].String()
	}
	return ""
}

// qualify gives a host the domain with which it matches a node block.
func (s *site) qualify(host string) string {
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

// exampleOf returns a host name that a pattern matches, or "" if it finds none.
func exampleOf(pattern *regexp.Regexp) string {
	tree, err := resyntax.Parse(pattern.String(), resyntax.Perl)
	if err != nil {
		return ""
	}
	stem := strings.TrimSuffix(strings.ToLower(spell(tree)), ".")
	candidates := []string{stem + "." + Domain, stem, "a" + stem, "a" + stem + "." + Domain}
	if strings.Contains(stem, ".") {
		// The pattern has a domain of its own.
		candidates = slices.Insert(candidates, 0, stem, "a"+stem)
	}
	for _, name := range candidates {
		if nodeName.MatchString(name) && pattern.MatchString(name) {
			return name
		}
	}
	return ""
}

func spell(re *resyntax.Regexp) string {
	switch re.Op {
	case resyntax.OpLiteral:
		return string(re.Rune)
	case resyntax.OpAnyChar, resyntax.OpAnyCharNotNL:
		// A lone dot is nearly always one that its author did not escape.
		return "."
	case resyntax.OpCharClass:
		return pickFrom(re.Rune)
	case resyntax.OpCapture, resyntax.OpAlternate:
		return spell(re.Sub[0])
	case resyntax.OpPlus, resyntax.OpStar:
		if op := re.Sub[0].Op; op == resyntax.OpAnyChar || op == resyntax.OpAnyCharNotNL {
			return "a"
		}
		return spell(re.Sub[0])
	case resyntax.OpRepeat:
		return strings.Repeat(spell(re.Sub[0]), re.Min)
	case resyntax.OpConcat:
		var text strings.Builder
		for _, part := range re.Sub {
			text.WriteString(spell(part))
		}
		return text.String()
	}
	return ""
}

// pickFrom returns a character of a host name that lies in one of the ranges.
func pickFrom(ranges []rune) string {
	for _, r := range "abcdefghijklmnopqrstuvwxyz1234567890-._" {
		for pair := range slices.Chunk(ranges, 2) {
			if pair[0] <= r && r <= pair[1] {
				return string(r)
			}
		}
	}
	return ""
}
