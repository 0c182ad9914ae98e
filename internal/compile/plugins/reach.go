package plugins

import (
	"maps"
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/parsecache"
	"puppet-impact/internal/puppet/builtin"
	"puppet-impact/internal/ruby/parser"
)

// reach is all that some Ruby could depend on or affect, as far as its source tells. It decides what
// the unknown result of code that cannot be run is a function of.
type reach struct {
	// identity stands for the syntax of the code, and of the libraries and functions that it names.
	identity string
	// variables are those that it names, and allVariables says that it can list them.
	variables    []string
	allVariables bool
	// functions are those that it calls by name, also through other functions.
	functions []string
	// open says that it can look up data, read or change the catalog, or do what its source does not show.
	open bool
}

var (
	openMethods = strings.Fields(`catalog compiler findresource setvar resource classes all_tags lookupdefaults
		eval binding method loader loaders`)
	readingMethods = strings.Fields("read readlines binread load_file safe_load_file foreach open glob entries children")
	listingMethods = strings.Fields("instance_variables instance_variable_get instance_variable_defined?")
)

func (r *reach) variablesIn(scope Scope) (values []value.Value) {
	for _, name := range r.variables {
		values = append(values, scope.Var(name))
	}
	if r.allVariables {
		all := maps.Collect(scope.Vars())
		for _, name := range slices.Sorted(maps.Keys(all)) {
			values = append(values, value.Str(name), all[name])
		}
	}
	return values
}

// reachFinder walks the code that some roots can lead to.
type reachFinder struct {
	reach
	loader *Loader
	reads  *trace.Set
	seen   map[*files.Blob]bool
}

// reachOf examines a template or a function, with the libraries that it is known to have loaded.
func (l *Loader) reachOf(reads *trace.Set, sources *treeParser, blob *files.Blob, libraries ...*files.Blob) *reach {
	return l.reaches.Get(reads, blob, func(reads *trace.Set) *reach {
		f := &reachFinder{loader: l, reads: reads, seen: map[*files.Blob]bool{}}
		f.file(sources, blob)
		for _, library := range libraries {
			f.file(parsecache.Ruby, library)
		}
		return &f.reach
	})
}

// MayCall reports whether the source of one Ruby function leads to a call of another.
func (l *Loader) MayCall(caller, callee string) bool {
	f := &reachFinder{loader: l, seen: map[*files.Blob]bool{}}
	f.function(caller)
	return slices.Contains(f.functions, callee)
}

func (f *reachFinder) file(sources *treeParser, blob *files.Blob) {
	if blob == nil || f.seen[blob] {
		return
	}
	f.seen[blob] = true
	parsed, err := sources.Of(blob)
	if err != nil || f.loader.filterOf(blob) != nil {
		f.identity += blob.Text
		f.open = true
		return
	}
	digest := parsed.Digest()
	f.identity += string(digest[:])
	locates := false
	reads := false
	parser.Walk(parsed.Body, func(n *parser.Node) bool {
		switch {
		case n.Kind == parser.IVar && sources == parsecache.ERB:
			f.variables = append(f.variables, n.Text[1:])
		case n.Kind == parser.Unsupported:
			f.allVariables = true // its text was not parsed
		case n.Kind == parser.Const:
			f.open = f.open || n.Text == "Hiera" || n.Text == "Lookup" || n.Text == "TemplateWrapper"
		case n.Kind == parser.Call && n.Text == "environment":
			return false // compiler.environment is only a name
		case n.Kind == parser.FileName:
			locates = true
		case n.Kind == parser.Call:
			locates = locates || n.Text == "__dir__"
			reads = reads || slices.Contains(readingMethods, n.Text)
			f.call(blob, n.Kids[0], n.Text, n.Kids[2:])
		}
		return true
	})
	f.open = f.open || locates && reads // it may read the files around it
}

func literal(args []*parser.Node) (text string, ok bool) {
	if len(args) == 0 || args[0].Kind != parser.Str && args[0].Kind != parser.Sym {
		return "", false
	}
	return args[0].Text, true
}

func isScope(receiver *parser.Node) bool {
	return receiver == nil || receiver.Kind == parser.Self || strings.HasSuffix(receiver.Text, "scope")
}

func (f *reachFinder) call(from *files.Blob, receiver *parser.Node, method string, args []*parser.Node) {
	name, isLiteral := literal(args)
	if function, ok := strings.CutPrefix(method, "function_"); ok {
		f.function(function)
	}
	switch {
	case method == "require" && isLiteral:
		f.file(parsecache.Ruby, f.loader.library(f.reads, name, ""))
	case method == "require_relative" && isLiteral:
		f.file(parsecache.Ruby, f.loader.library(f.reads, name, from.Path))
	case method == "call_function_with_scope" && len(args) > 0:
		f.call(from, receiver, "call_function", args[1:])
	case method == "call_function" && isLiteral:
		f.function(name)
	case method == "send" && isLiteral:
		f.call(from, receiver, name, args[1:])
	case method == "lookupvar", isScope(receiver) && slices.Contains([]string{"[]", "exist?", "include?", "has_variable?"}, method):
		f.variables = append(f.variables, name)
		f.open = f.open || !isLiteral
	case method == "call_function", isScope(receiver) && (method == "[]=" || strings.HasSuffix(method, "send") || slices.Contains(openMethods, method)):
		f.open = true
	case method == "to_hash" && isScope(receiver), slices.Contains(listingMethods, method):
		f.allVariables = true
	}
}

func (f *reachFinder) function(name string) {
	f.functions = append(f.functions, name)
	if builtin.TraitsOf(name).Has(builtin.Effects &^ builtin.Fails) {
		f.open = true
	} else if function := f.loader.Function(f.reads, name, ""); function != nil {
		f.file(parsecache.Ruby, function.File)
	} else {
		f.open = f.open || strings.Contains(name, "::") // it is written in Puppet
	}
}
