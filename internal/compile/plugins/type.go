package plugins

import (
	_ "embed"
	"errors"
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/compile/parsecache"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/parser"
)

//go:embed lib/type.rb
var typeSource string

// customType runs the blocks of one resource type.
type customType struct {
	*restype.Type
	loader *Loader
	unit   *ruby.Unit
	class  *ruby.Class
	// simple is whether it is a type of the Resource API.
	simple bool
	// order is that in which the agent sets the attributes.
	order []string
	// defaulted are those that have a default.
	defaulted []string
	// optional are the attributes that a provider without some feature ignores.
	optional  []string
	automatic []restype.Relation
	// mentioned are the types that the source could pick out of catalog.resources.
	mentioned []string

	// hasProviders says that Puppet gives the type its provider attribute. defaultProvider is "" if the node decides.
	hasProviders    bool
	defaultProvider string
	// loadReads is what loading the type read. It is in the trace of every node that has such a resource.
	loadReads *trace.Set

	// identity starts the key of each result.
	identity      value.Digest
	sharedResults *memo[agentResult]
	localResults  memo[agentResult]
	titles        memo[parsedTitle]
}

// Type returns the custom resource type of a lower-case name, or nil. A type whose file cannot be run
// to its end is Open, and has no hooks.
func (l *Loader) Type(reads *trace.Set, name string) *restype.Type {
	return l.types.Get(reads, name, func(reads *trace.Set) *restype.Type {
		file := l.env.FindPlugin(reads, "lib/puppet/type/"+name+".rb")
		if file == "" {
			return nil
		}
		t := &customType{Type: &restype.Type{Name: name}, loader: l}
		s := l.newAgentSession(reads)
		providers := l.providerFiles(reads, name)
		blob, err := l.env.Tree.Read(reads, trace.Ruby, file)
		if err == nil {
			err = s.vm.Protect(func() { s.runOnce(blob) })
		}
		t.class = s.declaredTypes[name]
		if t.class == nil || s.vm.Protect(func() { t.describe(s.vm) }) != nil || err != nil {
			t.Open = true
			t.SharesNames = true
		} else {
			t.unit = s.vm.Share()
			t.mentioned = mentionedTypes(blob)
			t.sharedResults, _ = sharedResults.Of(blob)
			if !t.simple && !slices.Contains(t.Attributes, "provider") {
				t.hasProviders = providers != nil
				t.defaultProvider = l.certainProvider(reads, name)
			}
			l.readLateLibraries(reads, s.required)
			t.loadReads = reads
			t.identity = value.NewFingerprinter(l.codeIdentity(reads)).Text(t.defaultProvider).Value(value.Bool(t.hasProviders)).Sum()
			t.Validate = t.validate
			if len(t.automatic) > 0 {
				t.Automatic = t.relations
			}
		}
		if t.unit == nil {
			t.Patterns = nil
		}
		if len(t.Namevars) == 0 {
			t.Namevars = []string{"name"}
		}
		if refusal := l.unloadable(reads, append([]string{file}, providers...)); refusal != nil {
			t.Validate = func(*catalog.Resource, restype.Catalog) *restype.Refusal { return new(*refusal) }
		}
		if !t.simple && !slices.Contains(t.Attributes, "provider") && providers != nil {
			t.Attributes = append(t.Attributes, "provider")
			if t.unit != nil {
				return l.WithProviders(t.Type)
			}
		}
		return t.Type
	})
}

// readLateLibraries reads the libraries that a type's blocks require when they run. By then the node's trace is complete.
func (l *Loader) readLateLibraries(reads *trace.Set, loaded []*files.Blob) {
	finder := &reachFinder{loader: l, reads: reads, seen: map[*files.Blob]bool{}}
	for _, blob := range loaded {
		finder.file(parsecache.Ruby, blob)
	}
}

// readAtLoad reports whether all that a block has read is in the trace of the node. If it is not, an edit could
// change what the block does without that node being compiled, so its outcome is not used.
func (t *customType) readAtLoad(reads *trace.Set) bool {
	return !slices.ContainsFunc(reads.IDs(), func(id trace.ID) bool { return !t.loadReads.Has(id) })
}

func nameList(vm *ruby.VM, list ruby.Value) (texts []string) {
	for _, item := range vm.AsArray(list).Items {
		texts = append(texts, vm.AsName(item))
	}
	return texts
}

// unloadable finds a syntax error in the files that Puppet loads with a type. Those of other people's
// modules are taken to have none, which spares parsing their providers.
func (l *Loader) unloadable(reads *trace.Set, paths []string) *restype.Refusal {
	for _, file := range slices.DeleteFunc(paths, l.env.ThirdParty) {
		blob, err := l.env.Tree.Read(reads, trace.Ruby, file)
		if err == nil {
			_, err = parsecache.Ruby.Of(blob)
		}
		if problem, ok := errors.AsType[*parser.Error](err); ok && !problem.Unsupported {
			return &restype.Refusal{Message: "its type cannot be loaded, as " + file + " is not valid Ruby", Remedy: "fix the syntax of that file"}
		}
	}
	return nil
}

func defines(vm *ruby.VM, class *ruby.Class, method string) bool {
	_, ok := vm.MethodParameters(class, method)
	return ok
}

// describe reads what the type's file declared.
func (t *customType) describe(vm *ruby.VM) {
	if defines(vm, t.class, "exists?") && defines(vm, t.class, "create") && defines(vm, t.class, "destroy") &&
		!ruby.Truthy(vm.Call(t.class, "validattr?", ruby.Symbol("ensure"))) {
		vm.Call(t.class, "ensurable")
	}
	t.order = nameList(vm, vm.Call(t.class, "allattrs"))
	t.Attributes = slices.Clone(t.order)
	t.Namevars = slices.Sorted(slices.Values(nameList(vm, vm.Call(t.class, "key_attributes"))))
	t.SharesNames = !ruby.Truthy(vm.Call(t.class, "isomorphic?"))
	t.simple = ruby.Truthy(vm.Call(t.class, "simple"))
	t.Refreshes = defines(vm, t.class, "refresh")
	t.SelfRefresh = ruby.Truthy(vm.Call(t.class, "self_refresh"))
	if defines(vm, t.class.Meta(), "title_patterns") {
		t.Patterns = t.parseTitle
	} else if ruby.Truthy(vm.Call(t.class, "nameless?")) {
		t.Patterns = func(*value.String) ([]catalog.Param, bool) { return nil, false }
	}
	for _, name := range t.order {
		attribute, _ := vm.Call(t.class, "attrclass", ruby.Symbol(name)).(*ruby.Class)
		if ruby.Truthy(vm.Call(attribute, "required_features")) {
			t.optional = append(t.optional, name)
		}
		if defines(vm, attribute, "default") {
			t.defaulted = append(t.defaulted, name)
		}
	}
	for _, entry := range vm.AsArray(vm.Call(t.class, "automatic")).Items {
		fields := vm.AsArray(entry).Items
		how := restype.Relationship(vm.AsInt(fields[0])) //nolint:gosec // one of four
		t.automatic = append(t.automatic, restype.Relation{How: how, Type: names.Capitalize(vm.AsText(fields[1]))})
	}
}

// mentionedTypes returns the words in a type's source that could name the types which it looks for in the
// catalog. It is empty if the source never lists the catalog. Showing the blocks only these resources
// keeps a catalog with many of one type from costing their number squared.
func mentionedTypes(blob *files.Blob) (words []string) {
	parsed, _ := parsecache.Ruby.Of(blob)
	lists := false
	declared := map[*parser.Node]bool{}
	parser.Walk(parsed.Body, func(n *parser.Node) bool {
		switch {
		case n.Kind == parser.Call && len(n.Kids) > 2 && (strings.HasPrefix(n.Text, "auto") || strings.HasPrefix(n.Text, "new")):
			declared[n.Kids[2]] = true
		case n.Kind == parser.Call:
			lists = lists || n.Text == "resources"
		case (n.Kind == parser.Sym || n.Kind == parser.Str || n.Kind == parser.Const) && !declared[n] && !strings.ContainsAny(n.Text, " \n"):
			if n.Kind != parser.Const || n.Text != "File" || n.Kids[0] != nil {
				words = append(words, names.Capitalize(strings.TrimPrefix(n.Text, "Puppet::Type::")))
			}
		}
		return true
	})
	if !lists {
		return nil
	}
	slices.Sort(words)
	return slices.Compact(words)
}
