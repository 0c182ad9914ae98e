package compiler

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/compile/parsecache"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/puppet/types"
)

// site is the main manifests.
type site struct {
	main        *definition
	code        []*body
	definitions map[string]*definition
	// singles holds the functions and type aliases, by the folder that a module would keep them in.
	singles  map[singleKey]single
	nodes    map[string]*definition
	patterns []nodePattern
}

type singleKey struct{ folder, name string }

type single struct {
	t         *translator
	statement syntax.Definition
}

type nodePattern struct {
	pattern *regex.Regexp
	node    *definition
}

func (r *revision) loadSite(reads *trace.Set) found[*site] {
	paths, err := r.env.Manifests(reads)
	if r.mainManifests.ignored {
		paths = nil
	} else if err != nil {
		return found[*site]{err: err}
	}
	preconditions := strings.FieldsFunc(r.mainManifests.preconditions, func(c rune) bool { return c == '\n' })
	s := &site{
		main:        &definition{kind: catalog.Class, title: "main", moduleName: value.Empty, tags: classType.tags},
		definitions: map[string]*definition{},
		singles:     map[singleKey]single{},
		nodes:       map[string]*definition{},
	}
	for i, name := range slices.Concat(paths, preconditions) {
		file, err := r.parse(reads, parsecache.PP, name)
		if err != nil {
			return found[*site]{err: err}
		}
		code := r.translator(file, "").topLevel()
		code.isPrecondition = i >= len(paths)
		s.code = append(s.code, code)
		for _, statement := range file.Definitions {
			if err := r.addToSite(s, file, statement); err != nil {
				return found[*site]{err: err}
			}
		}
	}
	return found[*site]{value: s}
}

func (r *revision) addToSite(s *site, file *syntax.File, statement syntax.Definition) error {
	t := r.translator(file, "")
	if d, err := r.definitionOf(file, "", statement); err != nil {
		return err
	} else if d != nil {
		return addDefinition(d, s.definitions, s.nodes)
	}
	if block, ok := statement.(*syntax.NodeDefinition); ok {
		return r.addNodeBlock(s, t, block)
	}
	key := singleKey{"functions", singleName(statement, "functions")}
	if key.name == "" {
		key = singleKey{"types", singleName(statement, "types")}
	}
	if _, taken := s.singles[key]; taken {
		return &Error{Code: Syntax, Name: key.name, Pos: t.pos(statement), Message: key.name + " is already defined"}
	}
	if key.folder == "types" && isReservedType(key.name) {
		return &Error{Code: Syntax, Name: key.name, Pos: t.pos(statement), Message: "a type alias cannot have the name of the built-in type " + names.Capitalize(key.name)}
	}
	s.singles[key] = single{t, statement}
	return nil
}

func isReservedType(name string) bool {
	_, isDataType := types.Named(name)
	return isDataType && name != "error" || restype.Core(name) != nil
}

// addDefinition adds d to a table. Classes and node blocks may not share a name either.
func addDefinition(d *definition, table, rivals map[string]*definition) error {
	if first := table[d.name]; first != nil {
		return redefined(d, first)
	}
	if first := rivals[d.name]; first != nil && first.kind != catalog.Defined && d.kind != catalog.Defined {
		return redefined(d, first)
	}
	table[d.name] = d
	return nil
}

func (r *revision) addNodeBlock(s *site, t *translator, block *syntax.NodeDefinition) error {
	code := sync.OnceValue(func() *body {
		t.discard(block.Body)
		return t.body(block, containerVariables, nil, nil, block.Body)
	})
	for _, match := range block.Matches {
		name := "default"
		var pattern *regex.Regexp
		switch match := match.(type) {
		case *syntax.String:
			name = strings.ToLower(match.Value)
		case *syntax.Regex:
			var err error
			if pattern, err = regex.Compile(match.Pattern, 0); err != nil {
				return &Error{Code: Syntax, Pos: t.pos(match), Message: fmt.Sprintf("invalid regular expression: %s", err)}
			}
			name = r.patternName(match.Pattern)
		}
		d := r.newDefinition(catalog.Node, name, "")
		d.pos = t.pos(match)
		d.body = code
		if err := addDefinition(d, s.nodes, s.definitions); err != nil {
			return err
		}
		if pattern != nil {
			s.patterns = append(s.patterns, nodePattern{pattern, d})
		}
	}
	return nil
}

var (
	specialGroup  = regexp.MustCompile(`\(\?[^)]*\)`)
	notInNodeName = regexp.MustCompile(`[^-\w:.]`)
	spelledOut    = strings.NewReplacer("(", "LP", "?", "QU", "<", "LT", ">", "GT", "!", "EX", "=", "EQ", ")", "RP")
)

// patternName is the title that Puppet gives a node block with a regular expression.
func (r *revision) patternName(pattern string) string {
	name := strings.ToLower(pattern)
	if r.env.PuppetVersion >= 8 {
		name = specialGroup.ReplaceAllStringFunc(name, spelledOut.Replace)
	}
	return catalog.PatternNodePrefix + strings.TrimLeft(notInNodeName.ReplaceAllString(name, ""), ".")
}

// evaluateSite sets up the top scope and runs the main manifests in it.
func (c *compilation) evaluateSite() {
	loaded := c.site.get(c)
	c.check(nil, loaded.err)
	c.openTopScope(loaded.value.main)
	f := &c.top.frame
	c.enter(nil).container = c.top.resource
	c.resolveParameterTypes(loaded.value)
	for _, code := range loaded.value.code {
		f.block = code.layout
		f.vars = make([]value.Value, code.size)
		c.tolerate(func() { code.run(f) })
	}
	c.leave()
}

// resolveParameterTypes fails if a class or define of the main manifests has a parameter of a type that does not
// exist. Puppet resolves those when it loads the file, whether or not the node uses the definition.
func (c *compilation) resolveParameterTypes(s *site) {
	for _, name := range slices.Sorted(maps.Keys(s.definitions)) {
		code := s.definitions[name].body()
		for i := range code.parameters {
			if p := &code.parameters[i]; p.hasConstantType {
				c.tolerate(func() { p.typ(c.newFrame(c.top, code)) })
			}
		}
	}
}

func (c *compilation) evaluateNodeBlock() {
	s := c.site.get(c).value
	if len(s.nodes) == 0 {
		return
	}
	d, groups := c.matchNode(s, strings.ToLower(c.node.Name))
	if d == nil {
		d, groups = c.matchNode(s, "default")
	}
	if d == nil {
		c.refuse(nil, "no node block matches %s, and there is no default one", c.node.Name)
	}
	// Puppet 8 looks the block up again by its title in lower case, which only a pattern can then match.
	// OpenVox 8.28 has fixed that.
	if title := strings.ToLower(d.name); title != d.name && !c.env.MayBeAtLeast(8, 28) {
		if again, _ := c.matchNode(s, title); again == nil {
			c.refuse(d.pos, "Puppet 8 cannot evaluate a node block whose pattern has a (?...) group; OpenVox 8.28.1 can")
		}
	}
	r := c.addContainer(c.top, nodeType, d, d.pos, nil)
	c.nodeScope = c.newScope(r, c.top)
	c.nodeScope.match = groups
	if groups != nil && c.doubts(DoubtFacts) {
		c.nodeScope.match = &captures{unknown: value.NewUnknown(madeUpFact("trusted"), "node name")}
	}
	c.evaluateIn(r, c.nodeScope)
}

func (c *compilation) matchNode(s *site, name string) (*definition, *captures) {
	if d := s.nodes[name]; d != nil {
		return d, nil
	}
	text := value.Str(name)
	for _, candidate := range s.patterns {
		if groups := c.find(candidate.node.pos, candidate.pattern, text); groups != nil {
			return candidate.node, groups
		}
	}
	return nil, nil
}

// declareNodeClasses declares the ENC's classes. They are evaluated along with the first defines.
func (c *compilation) declareNodeClasses() {
	at := c.top
	if c.nodeScope != nil {
		at = c.nodeScope
	}
	for _, withParameters := range []bool{true, false} {
		for _, class := range c.node.Classes {
			if withParameters != (class.Parameters != nil && class.Parameters.Len() > 0) {
				continue
			}
			d := c.class(nil, c.classes.of(names.Canonical(class.Name)), class.Name)
			if withParameters {
				c.waiting = append(c.waiting, c.declareClass(at, d, nil, c.settingsOf(at, nil, class.Parameters, nil)))
			} else {
				c.waiting = append(c.waiting, c.ensureClass(at, d, nil, "include"))
			}
		}
	}
}
