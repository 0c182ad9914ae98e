package undef

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef/flow"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

// supplies is what the whole repo gives to parameters. It reads only what a finding depends on.
type supplies struct {
	repo *analyzers.Repo
	// callers returns how each class or define is used, as far as a word of its name tells.
	callers  func(word string) map[string]*usage
	assigned trace.Memo[string, map[string][]syntax.Expr]
}

// usage is how the manifests use a class or a define.
type usage struct {
	declarations []declaration
	// defaults are those that some scope sets for it.
	defaults []*syntax.Attribute
	// included says that it is also included, without parameters.
	included bool
	// conditional says that some use lies in a branch. users are the definitions that the uses lie in.
	conditional bool
	users       []string
}

// declaration is the attributes that a resource is given, in the class or define user.
type declaration struct {
	attributes []*syntax.Attribute
	user       string
}

var supply = analyzers.NewShared("supply", "finds what data and callers give to parameters", func(pass *analyzers.Pass) *supplies {
	summarise := func(files []string) map[string]*usage { return callersIn(pass.Sources(files)) }
	return &supplies{repo: pass.Repo, callers: analyzers.Search(pass.Repo, pass.ManifestPaths, summarise)}
})

// usageOf returns how the manifests use a class or a define, or nil if none does.
func (s *supplies) usageOf(name string) *usage {
	if name == "" {
		return nil
	}
	return s.callers(name)[name]
}

func callersIn(sources []*analyzers.Source) map[string]*usage {
	byName := map[string]*usage{}
	var visit func(n syntax.Node, user string, conditional bool)
	visit = func(n syntax.Node, user string, conditional bool) {
		use := func(name string) *usage {
			name = names.Canonical(name)
			if byName[name] == nil {
				byName[name] = new(usage)
			}
			byName[name].conditional = byName[name].conditional || conditional
			byName[name].users = append(byName[name].users, user)
			return byName[name]
		}
		switch n := n.(type) {
		case *syntax.Class, *syntax.Define:
			user = syntax.SignatureOf(n).Name
		case *syntax.If, *syntax.Case, *syntax.Lambda:
			conditional = true
		case *syntax.Resource:
			for _, d := range analyzers.Declarations(n) {
				u := use(d.Name)
				u.declarations = append(u.declarations, declaration{slices.Concat(d.Attributes, d.Defaults), user})
			}
		case *syntax.Call:
			for _, name := range analyzers.NamedBy(n) {
				text, _ := index.Literal(name)
				u := use(text)
				u.included = u.included || analyzers.Created(n) == nil
			}
		case *syntax.Assignment:
			// A variable may name a class to include.
			if text, _ := index.Literal(n.Value); conditional && strings.Contains(text, "::") {
				use(text).included = true
			}
		case *syntax.ResourceDefaults:
			u := use(n.Type.(*syntax.TypeName).Value)
			u.defaults = append(u.defaults, n.Attributes...)
		}
		syntax.Children(n, func(child syntax.Node) { visit(child, user, conditional) })
	}
	for _, s := range index.Parsed(sources) {
		visit(s.Body, "", false)
	}
	return byName
}

// assignedIn returns the expressions that each variable of a class may take its value from.
func (s *supplies) assignedIn(pass *analyzers.Pass, class string) map[string][]syntax.Expr {
	return s.assigned.Get(trace.Untracked, class, func(*trace.Set) map[string][]syntax.Expr {
		values := map[string][]syntax.Expr{}
		if d := pass.ClassOrDefine(class); d != nil && d.Node != nil {
			syntax.Inspect(d.Node, func(n syntax.Node) bool {
				_, isAssignment := n.(*syntax.Assignment)
				name, assigned := analyzers.Named(n)
				if isAssignment {
					values[name] = append(values[name], outcomes(assigned)...)
				}
				return !isAssignment
			})
		}
		return values
	})
}

// alwaysPassed reports whether a class or a define is declared, and may be given a parameter wherever it is.
func (s *supplies) alwaysPassed(owner, parameter string) bool {
	u := s.usageOf(owner)
	if u == nil || u.included {
		return false
	}
	return analyzers.AttributeNamed(u.defaults, parameter) != nil || !slices.ContainsFunc(u.declarations, func(d declaration) bool { return !d.mayGive(parameter) })
}

// sometimesPassed reports whether some declaration of a define gives it a parameter.
func (s *supplies) sometimesPassed(owner, parameter string) bool {
	u := s.usageOf(owner)
	return u != nil && slices.ContainsFunc(u.declarations, func(d declaration) bool { return d.mayGive(parameter) })
}

func (d declaration) mayGive(parameter string) bool {
	given := analyzers.AttributeNamed(d.attributes, parameter)
	return analyzers.AttributeNamed(d.attributes, "*") != nil || given != nil && !isUndef(given.Value)
}

func isUndef(e syntax.Expr) bool {
	_, ok := e.(*syntax.Undef)
	return ok
}

// systems end the names of classes that are included for one operating system, often by a computed name.
var systems = strings.Fields("aix apt archlinux centos darwin debian freebsd gentoo linux openbsd redhat solaris suse ubuntu windows yum")

// guardedByCaller reports whether a class or a define may be used only under some condition.
func (s *supplies) guardedByCaller(name string, seen map[string]bool) bool {
	if slices.Contains(systems, bareName(name)) {
		return true
	}
	u := s.usageOf(name)
	if u == nil || seen[name] {
		return false
	}
	seen[name] = true
	return u.conditional || slices.ContainsFunc(u.users, func(user string) bool { return s.guardedByCaller(user, seen) })
}

// crossesGuard reports whether a value comes from another class, and the test that makes its use
// safe may lie where the user is included or rendered.
func crossesGuard(pass *analyzers.Pass, use flow.Use) bool {
	s := supply.Of(pass)
	if use.Origin.Owner == use.Owner || !pass.IsTemplate(use.Source.Path) {
		return use.Origin.Owner != use.Owner && s.guardedByCaller(use.Owner, map[string]bool{})
	}
	return !slices.ContainsFunc(flows.Of(pass).renderings[use.Source.Path], func(call flow.Rendering) bool {
		isGuarded := call.Conditional && (use.Kind == flow.Unset || isTested(call.Source.Body, use.Name))
		return !isGuarded && (call.Owner == use.Origin.Owner || !s.guardedByCaller(call.Owner, map[string]bool{}))
	})
}

// filesSetting returns the data files that give a key a value. The key may be "".
func (s *supplies) filesSetting(key string) (files []string) {
	if key == "" {
		return nil
	}
	for _, entry := range s.repo.Holders(key) {
		if entry.Value.Value != value.Undef {
			files = append(files, entry.File.Path)
		}
	}
	return files
}

// maySet reports whether any YAML file of the repo gives a key a value, whether or not a known hierarchy names the file.
func (s *supplies) maySet(key string) bool {
	return len(s.filesSetting(key)) > 0 || s.repo.IsSetOutsideHierarchy(key)
}

// hieraKey returns the top-level key that would replace an undef, or "".
func hieraKey(origin *flow.Origin) string {
	switch {
	case origin.Kind == flow.Lookup:
		root, _, _ := hierasim.SplitKey(origin.Name) // a malformed key has no root
		return root
	case origin.IsClass:
		return origin.Owner + "::" + origin.Name
	}
	return ""
}

// reportUndef reports a use of a value that can be undef, unless the repo is seen to supply it.
// If only some data does, it reports the nodes that get none.
func reportUndef(pass *analyzers.Pass, use flow.Use, finding analyzers.Finding) {
	s := supply.Of(pass)
	origin := use.Origin
	key := hieraKey(origin)
	finding.At = use.At
	finding.Key = use.Name
	if origin.Kind == flow.Fact {
		reportOnNodes(pass, finding, func(node *analyzers.Node) bool {
			return use.Always && lacksFact(node, origin.Name) && pass.DidRead(node, trace.Input{Kind: trace.Class, Name: use.Owner})
		})
		return
	}
	// Any condition around a dug value may be a test for its key.
	if crossesGuard(pass, use) || origin.Kind == flow.Parameter && isPassed(pass, use) && !isHandedUndef(pass, use) || origin.Kind == flow.Dug && !use.Always {
		return
	}
	// A define may need a parameter only for some values of another, and its callers then give the two together.
	if origin.Kind == flow.Parameter && !origin.IsClass && !use.Always && s.sometimesPassed(origin.Owner, origin.Name) {
		return
	}
	switch files := s.filesSetting(key); {
	case len(files) > 0 && use.Always && (origin.Kind == flow.Lookup || origin.Owner == use.Owner):
		reportOnNodes(pass, finding, func(node *analyzers.Node) bool { return missed(pass, node, key, files) })
	case len(files) > 0 || key != "" && origin.Required && len(pass.Holders(key)) == 0:
	case !pass.HasOwnHierarchy() && pass.IsSetOutsideHierarchy(key):
		noteUnreadData(pass)
	case use.Kind == flow.Defaulted:
		// The message already says "unless it is given a value".
		pass.Report(finding)
	default:
		pass.AfterNodes(func() { reportUnsupplied(pass, origin, finding) })
	}
}

// lacksFact reports whether a node has no value at a path. Below a core fact, of which the given facts may be
// only a part, the key must also look like a slip for one that is there.
func lacksFact(node *analyzers.Node, path string) bool {
	if name, ok := strings.CutPrefix(path, flow.Extensions); ok {
		return node.Extensions.Field(name) == nil
	}
	name, key, isNested := strings.Cut(path, ".")
	fact := node.Facts.Field(name)
	hash, isHash := fact.(*value.Hash)
	if !isNested || !isHash {
		return !isNested && fact == nil
	}
	return hash.Field(key) == nil && slices.ContainsFunc(hash.Entries, func(e value.Entry) bool { return isSlipFor(key, value.Display(e.Key)) })
}

func reportOnNodes(pass *analyzers.Pass, finding analyzers.Finding, holds func(*analyzers.Node) bool) {
	pass.EachNode(func(node *analyzers.Node) {
		if !node.StandIn && holds(node) {
			onNode := finding
			onNode.Node = node
			pass.Report(onNode)
		}
	})
}

// isPassed reports whether every caller in the repo gives a parameter that has a default.
func isPassed(pass *analyzers.Pass, use flow.Use) bool {
	if use.Origin.Owner != "" {
		return supply.Of(pass).alwaysPassed(use.Origin.Owner, use.Origin.Name)
	}
	calls := flows.Of(pass).renderings[use.Source.Path]
	return len(calls) > 0 && !slices.ContainsFunc(calls, func(call flow.Rendering) bool {
		return !call.Open && analyzers.AttributeNamed(call.Arguments, use.Origin.Name) == nil
	})
}

// missed reports whether a node looked a key up and found it in none of the files.
func missed(pass *analyzers.Pass, node *analyzers.Node, key string, files []string) bool {
	return pass.DidRead(node, trace.Input{Kind: trace.Key, Name: key}) && !slices.ContainsFunc(files, func(file string) bool {
		return pass.DidRead(node, trace.Input{Kind: trace.DataKey, Path: file, Name: key})
	})
}
