package compiler

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/compile/parsecache"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

// definition is a class, a define, a node block or the main class.
type definition struct {
	kind catalog.Kind
	// name is in lower case, and title is that of a class's or node's resource.
	name, title string
	module      string
	moduleName  *value.String
	pos         *catalog.Pos
	tags        *catalog.Tags
	parent      *lazy[found[*definition]]
	parentName  string
	parentPos   *catalog.Pos
	// body translates the code when it is first needed. It is nil for a class that is not here.
	body func() *body
	// keys holds the Hiera key of each parameter of a class.
	keys func() []*hierasim.Key
	// neighbours are the definitions in the same file of a module.
	neighbours []*definition
	// evaluated is the trace input that says that this class was evaluated.
	evaluated trace.ID
}

type moduleFile struct{ module, path string }

func (r *revision) newDefinition(kind catalog.Kind, name, module string) *definition {
	d := &definition{kind: kind, name: name, title: name, module: module, moduleName: value.Str(module)}
	switch kind {
	case catalog.Class:
		d.title = names.Capitalize(name)
		d.tags = classType.tags.With(tagsOf(name)...)
		d.evaluated = r.env.Tree.Inputs().ID(trace.Input{Kind: trace.Class, Name: name})
	case catalog.Node:
		d.tags = nodeType.tags.With(tagsOf(name)...)
	}
	return d
}

// definitionOf returns the class or define that a statement defines, or nil for any other statement.
func (r *revision) definitionOf(file *syntax.File, module string, statement syntax.Definition) (*definition, error) {
	var d *definition
	t := r.translator(file, module)
	switch statement := statement.(type) {
	case *syntax.Class:
		d = r.newDefinition(catalog.Class, names.Canonical(statement.Name), module)
		d.parentName = names.Canonical(statement.Parent)
		if d.parentName != "" {
			d.parent = r.classes.of(d.parentName)
			d.parentPos = t.pos(statement.ParentSpan)
		}
		d.keys = sync.OnceValue(func() []*hierasim.Key { return r.parameterKeys(d) })
	case *syntax.Define:
		d = r.newDefinition(catalog.Defined, names.Canonical(statement.Name), module)
	default:
		return nil, nil
	}
	signature := syntax.SignatureOf(statement)
	d.pos = t.pos(statement)
	for _, param := range signature.Params {
		if param.Default == nil && restype.IsMetaparameter(param.Name) {
			return nil, &Error{
				Code: Syntax, Name: param.Name, Pos: t.pos(param),
				Message: fmt.Sprintf("$%s is a metaparameter, so as a parameter of %s it needs a default", param.Name, d.name),
			}
		}
	}
	d.body = sync.OnceValue(func() *body {
		t.discard(signature.Body)
		code := t.body(statement, containerVariables, signature.Params, nil, signature.Body)
		for i := range code.parameters {
			code.parameters[i].ofResource = true
		}
		return code
	})
	return d, nil
}

// findDefinition looks in the main manifests, then in the file of that name, then in those of its namespaces.
func (r *revision) findDefinition(reads *trace.Set, name string, kind catalog.Kind) found[*definition] {
	if site := r.site.load(reads).value; site != nil {
		if d := site.definitions[name]; d != nil && d.kind == kind {
			return found[*definition]{value: d}
		}
	}
	if !syntax.IsClassName(name) {
		return found[*definition]{}
	}
	module, paths := r.env.Autoload(reads, environment.ManifestsFolder, name)
	if module == nil {
		return found[*definition]{notInstalled: r.env.Lacks(reads, names.Module(name))}
	}
	for _, path := range paths {
		within, _ := files.Below(path, module.Path)
		loaded := r.loadManifest(reads, moduleFile{module.Name, path}, within)
		if loaded.err != nil {
			return found[*definition]{err: loaded.err}
		}
		for _, d := range loaded.value {
			if d.name == name && d.kind == kind {
				return found[*definition]{value: d}
			}
		}
	}
	return found[*definition]{}
}

func (r *revision) findClass(reads *trace.Set, name string) found[*definition] {
	class := r.findDefinition(reads, name, catalog.Class)
	if class.notInstalled {
		class.value = r.newDefinition(catalog.Class, name, names.Module(name))
	}
	return class
}

func (r *revision) loadManifest(reads *trace.Set, at moduleFile, within string) found[[]*definition] {
	return r.manifests.Get(reads, at, func(reads *trace.Set) (result found[[]*definition]) {
		file, err := r.parseManifest(reads, at.path)
		if file == nil {
			return found[[]*definition]{err: err}
		}
		if err := syntax.CheckLocation(file, at.module, within); err != nil {
			return found[[]*definition]{err: err}
		}
		for _, statement := range file.Definitions {
			d, err := r.definitionOf(file, at.module, statement)
			if err != nil {
				return found[[]*definition]{err: err}
			} else if d == nil {
				continue
			}
			if i := slices.IndexFunc(result.value, func(other *definition) bool { return other.name == d.name }); i >= 0 {
				return found[[]*definition]{err: redefined(d, result.value[i])}
			}
			result.value = append(result.value, d)
		}
		for _, d := range result.value {
			d.neighbours = result.value
		}
		return result
	})
}

// parseManifest returns nil and no error for a file that does not exist.
func (r *revision) parseManifest(reads *trace.Set, name string) (*syntax.File, error) {
	file, err := r.parse(reads, parsecache.PP, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return file, err
}

func (r *revision) parse(reads *trace.Set, parser *files.Parser[*syntax.File], name string) (*syntax.File, error) {
	return r.accept(parser.Load(r.env.Tree, reads, name))
}

// accept adds the checks that only a strict server makes to the outcome of parsing.
func (r *revision) accept(file *syntax.File, err error) (*syntax.File, error) {
	if err == nil && r.isStrict() {
		err = file.StrictError()
	}
	if err != nil {
		return nil, err
	}
	return file, nil
}

// loadSingle returns the function or type alias that a module, or the environment, keeps in a file of
// its own under folder. With no such file the statement is nil.
func (r *revision) loadSingle(reads *trace.Set, folder, name string) (*translator, found[syntax.Definition]) {
	if !syntax.IsClassName(name) {
		return nil, found[syntax.Definition]{}
	}
	module, paths := r.env.Autoload(reads, folder, name)
	if paths == nil {
		return nil, found[syntax.Definition]{notInstalled: r.env.Lacks(reads, names.Module(name))}
	}
	file, err := r.parseManifest(reads, paths[0])
	if file == nil {
		return nil, found[syntax.Definition]{err: err, notInstalled: err == nil && !strings.Contains(name, "::") && r.env.LacksAny(reads)}
	}
	moduleName := ""
	if module != nil {
		moduleName = module.Name
	}
	if len(file.Definitions) != 1 || len(file.Body.Statements) != 1 || singleName(file.Definitions[0], folder) != name {
		return nil, found[syntax.Definition]{err: &Error{
			Code: Syntax, Pos: &catalog.Pos{File: file.Path, Line: 1, Column: 1},
			Message: fmt.Sprintf("a file under %s/ must define %s and nothing else", folder, name),
		}}
	}
	return r.translator(file, moduleName), found[syntax.Definition]{value: file.Definitions[0]}
}

func singleName(statement syntax.Definition, folder string) string {
	if function, ok := statement.(*syntax.Function); ok && folder == "functions" {
		return names.Canonical(function.Name)
	}
	if alias, ok := statement.(*syntax.TypeAlias); ok && folder == "types" {
		return names.Canonical(alias.Name)
	}
	return ""
}

func redefined(d, first *definition) *Error {
	return &Error{
		Code: Syntax, Name: d.name, Pos: d.pos, Related: first.pos,
		Message: fmt.Sprintf("%s is already defined at %s", d.name, first.pos),
	}
}
