package compiler

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/coverage"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/puppet/types"
)

// resourceType is a native type or a define, or one of the three below.
type resourceType struct {
	// name is capitalised.
	name  string
	index uint32
	kind  catalog.Kind
	tags  *catalog.Tags

	native     *restype.Type
	attributes map[string]bool
	definition *definition
	// isBoundary says that the type is in a module that is not installed.
	isBoundary bool
	// unrun stands for what a type would add to its resources, if its Ruby cannot be run. Otherwise it is nil.
	unrun *value.Unknown
}

var (
	classType = &resourceType{name: "Class", index: 0, kind: catalog.Class, tags: (*catalog.Tags)(nil).With("class")}
	nodeType  = &resourceType{name: "Node", index: 1, kind: catalog.Node, tags: (*catalog.Tags)(nil).With("node")}
	callsType = &resourceType{name: catalog.FunctionCalls, index: 2, isBoundary: true}
)

// findResourceType stands in for a type whose module is not here with one that takes any attribute,
// so that its resources still show in a diff.
func (r *revision) findResourceType(reads *trace.Set, name string) found[*resourceType] {
	// References spell the name with capitals, and are many: each spelling has its own entry.
	if normal := names.Canonical(name); normal != name {
		return r.resourceTypes.of(normal).load(reads)
	}
	native := r.findNative(reads, name)
	var define found[*definition]
	if native == nil {
		if define = r.findDefinition(reads, name, catalog.Defined); define.err != nil {
			return found[*resourceType]{err: define.err}
		}
	}
	notInstalled := false
	if native == nil && define.value == nil {
		if notInstalled = define.notInstalled || !strings.Contains(name, "::") && r.env.LacksAny(reads); !notInstalled {
			return found[*resourceType]{}
		}
		native = &restype.Type{Name: name, Open: true, Namevars: []string{"name"}, SharesNames: true}
	}
	t := &resourceType{
		name: names.Capitalize(name), index: r.typeCount.Add(1), kind: catalog.Defined,
		tags: (*catalog.Tags)(nil).With(tagsOf(name)...), native: native, definition: define.value, isBoundary: notInstalled,
	}
	if native != nil {
		t.kind = catalog.Native
		t.attributes = attributeSet(native)
	}
	if native != nil && native.Open && !notInstalled {
		t.unrun = unrunType(name)
	}
	if name == "stage" {
		t.kind = catalog.Stage
	}
	return found[*resourceType]{value: t, notInstalled: notInstalled}
}

func unrunType(name string) *value.Unknown {
	cause := &value.Cause{
		Source: value.UnrunRuby, What: "type " + name,
		Why:    "its file cannot be run to its end here, so its resources are not checked, and lack what it takes from their titles",
		Remedy: "load it with Puppet, or add --puppet-ruby",
	}
	return value.NewUnknown(cause, cause.What)
}

func (r *revision) findNative(reads *trace.Set, name string) *restype.Type {
	if strings.Contains(name, ":") || !syntax.IsClassName(name) {
		return nil
	}
	if name == "resources" {
		return restype.Resources(func(purged string) bool {
			return r.findNative(trace.Untracked, strings.ToLower(purged)) != nil || r.env.LacksAny(trace.Untracked)
		})
	}
	if core := restype.Core(name); core != nil {
		return r.inThisRelease(r.ruby.WithProviders(core))
	}
	if custom := r.ruby.Type(reads, name); custom != nil {
		return custom
	}
	return r.ruby.WithProviders(restype.Bundled(name))
}

// inThisRelease adds to a core type the attributes that releases after Puppet 8.10 have gained.
func (r *revision) inThisRelease(core *restype.Type) *restype.Type {
	if core.Name != "package" || !r.env.MayBeAtLeast(8, 26) {
		return core
	}
	later := *core
	later.Attributes = append(slices.Clip(core.Attributes), "environment")
	return &later
}

func attributeSet(native *restype.Type) map[string]bool {
	set := map[string]bool{"name": true}
	for _, names := range [][]string{native.Attributes, restype.Metaparameters} {
		for _, name := range names {
			set[name] = true
		}
	}
	return set
}

// namedType is what a capitalised name stands for.
type namedType struct {
	found[value.Type]
	// units are the aliases in watched files that make up the type.
	units []*coverage.Unit
}

// findTypeName resolves a capitalised name that is not built in. With notInstalled set, the type may be
// there all the same: it is an alias with a part that is not here, and which accepts anything.
func (r *revision) findTypeName(reads *trace.Set, name string) namedType {
	if name == "puppet::lookupcontext" {
		return namedType{found: found[value.Type]{value: types.Any}}
	}
	if name == "node" {
		return namedType{found: found[value.Type]{value: types.NewResource(nodeType.name, "")}}
	}
	r.aliasLock.Lock()
	defer r.aliasLock.Unlock()
	root := r.resolveAlias(name)
	result := namedType{found: root.found}
	seen := map[*alias]bool{}
	var visit func(*alias)
	visit = func(a *alias) {
		if seen[a] {
			return
		}
		seen[a] = true
		reads.Add(a.reads.IDs()...)
		result.notInstalled = result.notInstalled || a.notInstalled
		if a.unit != nil {
			result.units = append(result.units, a.unit)
		}
		for _, part := range a.parts {
			visit(part)
		}
	}
	visit(root)
	return result
}

// alias is a type name with what it took to resolve it. Aliases may be recursive, which a lazy
// cannot be, so they are resolved under one lock.
type alias struct {
	found[value.Type]
	reads trace.Set
	parts []*alias
	unit  *coverage.Unit
}

func (r *revision) resolveAlias(name string) *alias {
	if known := r.aliases[name]; known != nil {
		return known
	}
	a := new(alias)
	r.aliases[name] = a
	if t := r.resourceTypes.of(name).load(&a.reads); t.err != nil || t.value != nil && !t.notInstalled {
		a.err = t.err
		if t.value != nil {
			a.value = types.NewResource(t.value.name, "")
		}
		return a
	}
	t, loaded := r.findSingle(&a.reads, "types", name)
	var set *syntax.TypeAlias
	if loaded.value == nil && loaded.err == nil && !loaded.notInstalled {
		t, set, loaded.value = r.findSetMember(&a.reads, name)
	}
	a.notInstalled = loaded.notInstalled
	a.err = loaded.err
	if loaded.value == nil {
		return a
	}
	statement := loaded.value.(*syntax.TypeAlias)
	named := types.NewAlias(statement.Name)
	a.value = named
	a.unit = t.unit(statement)
	meaning, err := types.Eval(statement.Type, func(inner string) (value.Type, error) {
		if set != nil {
			if _, sibling := types.SetMember(set.Type, inner); sibling != nil {
				inner = set.Name + "::" + inner
			}
		}
		return r.resolvePart(a, inner)
	})
	if err == nil {
		err = named.Define(meaning)
	}
	if err != nil {
		a.value = nil
		a.err = &Error{Code: UnknownType, Name: statement.Name, Pos: t.pos(statement), Message: err.Error(), Cause: err}
	}
	return a
}

// findSetMember finds a type that the TypeSet of its namespace defines, and returns it as an alias of its own.
func (r *revision) findSetMember(reads *trace.Set, name string) (_ *translator, set *syntax.TypeAlias, member syntax.Definition) {
	cut := strings.LastIndex(name, "::")
	if cut < 0 {
		return nil, nil, nil
	}
	t, loaded := r.findSingle(reads, "types", name[:cut])
	if loaded.value == nil && !strings.Contains(name[:cut], "::") {
		t, loaded.value = r.setOfModule(reads, name[:cut])
	}
	if loaded.value == nil {
		return nil, nil, nil
	}
	set = loaded.value.(*syntax.TypeAlias)
	own := *set
	own.Name, own.Type = types.SetMember(set.Type, name[cut+2:])
	if own.Type == nil {
		return nil, nil, nil
	}
	own.Name = set.Name + "::" + own.Name
	return t, set, &own
}

// setOfModule returns the TypeSet that is named after a module, or nil.
func (r *revision) setOfModule(reads *trace.Set, name string) (*translator, syntax.Definition) {
	if module := r.env.Module(reads, name); module != nil {
		// With an error in the file, its types are reported as missing.
		file, _ := r.parseManifest(reads, module.File("types/init_typeset.pp"))
		if file != nil && len(file.Definitions) == 1 && singleName(file.Definitions[0], "types") == name {
			return r.translator(file, module.Name), file.Definitions[0]
		}
	}
	return nil, nil
}

// resolvePart resolves a name within an alias. Puppet lets an unknown one stand, and nothing matches it.
func (r *revision) resolvePart(whole *alias, name string) (value.Type, error) {
	part := r.resolveAlias(names.Canonical(name))
	whole.parts = append(whole.parts, part)
	switch {
	case part.value != nil || part.err != nil:
		return part.value, part.err
	case part.notInstalled:
		return types.Any, nil
	}
	return types.Unresolved(name), nil
}

// findSingle is loadSingle after a look at the main manifests.
func (r *revision) findSingle(reads *trace.Set, folder, name string) (*translator, found[syntax.Definition]) {
	if site := r.site.load(reads).value; site != nil {
		if own, ok := site.singles[singleKey{folder, name}]; ok {
			return own.t, found[syntax.Definition]{value: own.statement}
		}
	}
	t, loaded := r.loadSingle(reads, folder, name)
	if loaded.value == nil && loaded.err == nil && !loaded.notInstalled {
		return r.singleInManifests(reads, folder, name)
	}
	return t, loaded
}

// singleInManifests finds a function or an alias that is written beside a class, in the module of its
// namespace or, for an alias without one, in a module of the repo. Puppet knows it once it has loaded that class.
func (r *revision) singleInManifests(reads *trace.Set, folder, name string) (*translator, found[syntax.Definition]) {
	var homes []*environment.Module
	if owner, _, qualified := strings.Cut(name, "::"); !qualified && folder == "types" {
		homes = slices.DeleteFunc(slices.Clone(r.env.Modules(reads)), func(m *environment.Module) bool { return r.env.ThirdParty(m.Path) })
	} else if module := r.env.Module(reads, owner); qualified && module != nil {
		homes = append(homes, module)
	}
	for _, module := range homes {
		paths, _ := r.env.Tree.Walk(reads, module.File("manifests"))
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return !strings.HasSuffix(path, ".pp") }) {
			file, _ := r.parseManifest(reads, path) // its class reports an error in it
			if file == nil {
				continue
			}
			if i := slices.IndexFunc(file.Definitions, func(d syntax.Definition) bool { return singleName(d, folder) == name }); i >= 0 {
				return r.translator(file, module.Name), found[syntax.Definition]{value: file.Definitions[i]}
			}
		}
	}
	return nil, found[syntax.Definition]{}
}

// ResolveType returns the alias or resource type of a name, or nil if there is none. A name whose
// module is not here stands for Any.
func (c *Compiler) ResolveType(reads *trace.Set, name string) (value.Type, error) {
	return c.typeNames.of(names.Canonical(name)).load(reads).orAny()
}

// resolveType is ResolveType during a compile, which exercises the alias.
func (r *revision) resolveType(reads *trace.Set, name string) (value.Type, error) {
	t := r.typeNames.of(names.Canonical(name)).load(reads)
	markRun(t.units)
	return t.orAny()
}

func (t namedType) orAny() (value.Type, error) {
	if t.value == nil && t.notInstalled {
		return types.Any, nil
	}
	return t.value, t.err
}

// typeResolver resolves the names in a type that is given as text.
func (c *compilation) typeResolver(name string) (value.Type, error) {
	t, err := c.resolveType(c.reads, name)
	if t == nil && err == nil {
		return types.Unresolved(name), nil
	}
	return t, err
}

var (
	stringType, _ = types.Named("String")
	arrayType, _  = types.Named("Array")
)
