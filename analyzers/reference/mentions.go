package reference

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

// finder gathers the names in one file that nothing defines.
type finder struct {
	*analyzers.Pass
	source  *analyzers.Source
	missing []mention
	// probed are the names that the file asks defined() about, and so knows may be missing.
	probed []string
}

func missingIn(pass *analyzers.Pass, source *analyzers.Source) []mention {
	if isHidden(pass.Repo, source) {
		return nil
	}
	f := &finder{Pass: pass, source: source}
	source.Inspect(f.visit)
	// Bolt brings modules of its own, which are there for all code that only plans use.
	if slices.ContainsFunc(f.missing, comesWithBolt) && onlyPlansUse(pass.Repo, source) {
		f.missing = slices.DeleteFunc(f.missing, comesWithBolt)
	}
	return slices.DeleteFunc(f.missing, func(m mention) bool {
		return slices.Contains(f.probed, m.name) || slices.Contains(f.probed, m.module) || isWithheld(pass.Repo, m)
	})
}

func (f *finder) add(of sort, name, module string, n syntax.Node) {
	f.missing = append(f.missing, mention{of, name, f.source, n, module})
}

func (f *finder) visit(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Class:
		if n.Parent != "" && n.Parent != "default" {
			f.class(n.Parent, n.ParentSpan)
		}
	case *syntax.Param:
		if n.Type != nil {
			syntax.Inspect(n.Type, f.dataType)
		}
	case *syntax.Resource:
		for _, d := range analyzers.Declarations(n) {
			if d.IsClass {
				f.class(d.Name, d.NameNode)
			} else {
				f.resourceType(d.Name, d.NameNode)
			}
			f.served(d.Attributes)
		}
	case *syntax.Call:
		f.call(n)
	}
	return true
}

func (f *finder) class(name string, n syntax.Node) {
	name = names.Canonical(name)
	if d := f.ClassOrDefine(name); d == nil && name != "settings" && name != "main" || d != nil && isDefine(d) {
		f.add(class, name, names.Module(name), n)
	}
}

func isDefine(d *analyzers.Definition) bool {
	_, ok := d.Node.(*syntax.Define)
	return ok
}

func (f *finder) resourceType(name string, n syntax.Node) {
	name = names.Canonical(name)
	if d := f.ClassOrDefine(name); d != nil && (d.Node == nil || isDefine(d)) || f.Compiler.NativeType(name) != nil {
		return
	}
	f.add(resourceType, name, qualifier(name), n)
}

// qualifier returns the module of a qualified name, or "".
func qualifier(name string) string {
	if !strings.Contains(name, "::") || names.Module(name) == "environment" {
		return ""
	}
	return names.Module(name)
}

func (f *finder) dataType(n syntax.Node) bool {
	if t, ok := n.(*syntax.TypeName); ok && qualifier(names.Canonical(t.Value)) != "" {
		name := names.Canonical(t.Value)
		if f.TypeAlias(name) == nil && f.ClassOrDefine(name) == nil && !f.definesTypesOtherwise(names.Module(name)) {
			f.add(dataType, t.Value, names.Module(name), t)
		}
	}
	return true
}

// definesTypesOtherwise reports whether a module has data types that no file in types/ is named for.
func (f *finder) definesTypesOtherwise(name string) bool {
	module := f.Env.Module(trace.Untracked, name)
	return name == "puppet" && module == nil || module != nil &&
		(f.Env.Tree.IsDir(trace.Untracked, module.File("lib/puppet/datatypes")) || f.Env.Tree.IsFile(trace.Untracked, module.File("types/init_typeset.pp")))
}

func (f *finder) call(n *syntax.Call) {
	for _, named := range analyzers.Included(n) {
		name, _ := index.Literal(named)
		f.class(name, named)
	}
	if created := analyzers.Created(n); created != nil {
		name, _ := index.Literal(created)
		f.resourceType(strings.TrimLeft(name, "@"), created)
	}
	module := qualifier(n.Name)
	if !f.Compiler.HasFunction(trace.Untracked, n.Name) || module != "" && f.Env.Module(trace.Untracked, module) == nil && f.Function(n.Name) == nil && f.Env.Lacks(trace.Untracked, module) {
		f.add(function, n.Name, module, n.NameSpan)
	}
	switch {
	case len(n.Args) == 0:
	case n.Name == "defined":
		f.probe(n)
	case n.Name == "template":
		for _, arg := range n.Args {
			f.file(template, []syntax.Expr{arg}, f.Env.FindTemplate)
		}
	case n.Name == "epp":
		f.file(template, n.Args[:1], f.findEPP)
	case n.Name == "file" || n.Name == "binary_file":
		f.file(template, n.Args, f.Env.FindFile)
	}
}

func (f *finder) probe(call *syntax.Call) {
	syntax.Inspect(call, func(n syntax.Node) bool {
		if t, ok := n.(*syntax.TypeName); ok {
			f.probed = append(f.probed, names.Canonical(t.Value))
		} else if e, ok := n.(syntax.Expr); ok {
			if name, ok := index.Literal(e); ok && name != "" {
				f.probed = append(f.probed, names.Canonical(name))
			}
		}
		return true
	})
}

const modulesMount = "puppet:///modules/"

func (f *finder) served(attributes []*syntax.Attribute) {
	given := analyzers.AttributeNamed(attributes, "source")
	ensure := analyzers.AttributeNamed(attributes, "ensure")
	if given == nil {
		return
	}
	if ensure != nil {
		if state, _ := index.Literal(ensure.Value); state == "absent" {
			return
		}
	}
	f.file(source, index.Elements(given.Value), f.findSource)
}

// file adds the first of some alternatives if each is written out and none exists.
func (f *finder) file(of sort, alternatives []syntax.Expr, find locator) {
	var first mention
	for i, alternative := range alternatives {
		reference, ok := f.text(alternative)
		if !ok || path.IsAbs(reference) {
			return
		}
		if _, err := find(trace.Untracked, reference); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, environment.ErrLacking) {
			return
		}
		module, _, _ := strings.Cut(strings.TrimPrefix(reference, modulesMount), "/")
		if i == 0 {
			first = mention{of, reference, f.source, alternative, module}
		}
	}
	if environment.ValidModuleName(first.module) {
		f.missing = append(f.missing, first)
	}
}

// text returns a string that is written out, apart from ${module_name}.
func (f *finder) text(e syntax.Expr) (string, bool) {
	interpolation, ok := e.(*syntax.Interpolation)
	if !ok {
		return index.Literal(e)
	}
	var text strings.Builder
	for _, part := range interpolation.Parts {
		literal, ok := index.Literal(part)
		if v, isVariable := part.(*syntax.Variable); isVariable && v.Name == "module_name" && f.source.Module != nil {
			literal = f.source.Module.Name
			ok = true
		}
		if !ok {
			return "", false
		}
		text.WriteString(literal)
	}
	return text.String(), true
}

// locator is one of the environment's ways to find a file.
type locator func(reads *trace.Set, reference string) (string, error)

func (f *finder) findEPP(reads *trace.Set, reference string) (string, error) {
	if found, err := f.Env.FindTemplate(reads, reference); err == nil {
		return found, nil
	}
	return f.Env.FindTemplate(reads, reference+".epp")
}

func (f *finder) findSource(reads *trace.Set, reference string) (string, error) {
	if !strings.HasPrefix(reference, modulesMount) {
		return "", environment.ErrNotServed
	}
	return f.Env.FindSource(reads, reference, "")
}
