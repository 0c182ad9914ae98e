package unused

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/fileserver"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/names"
)

// fleetReach is all that the nodes reach. It is complete only after the nodes.
type fleetReach struct {
	repo   *analyzers.Repo
	server *fileserver.Server

	mu        sync.Mutex
	realNodes int
	failed    []string
	// reads joins the traces of all nodes.
	reads trace.Set
	// files are those that a compile read or that a node is served. classes and types are canonical names.
	files, classes, types map[string]bool
	// texts are the short strings in the catalogs, any of which a missing module or the agent may take for a name.
	texts map[string]bool
	// skipped are the places of the code that was not evaluated, and could reach other code.
	skipped map[catalog.Pos]bool
	// hasUnknownSource says that some source may be any served file.
	hasUnknownSource bool

	// allCompiled says that there are nodes, that they are the whole fleet, and that each has a catalog.
	allCompiled bool
	// isConclusive says besides that no skipped code can reach just anything.
	isConclusive bool
	// unevaluated is what the skipped code can reach.
	unevaluated *index.Closure
	modules     map[string]bool
}

var reachOfFleet = analyzers.NewShared("reach", "gathers what the nodes reach", func(pass *analyzers.Pass) *fleetReach {
	f := &fleetReach{
		repo: pass.Repo, server: fileserver.New(pass.Env), skipped: map[catalog.Pos]bool{},
		files: map[string]bool{}, classes: map[string]bool{}, types: map[string]bool{}, texts: map[string]bool{}, modules: map[string]bool{},
	}
	pass.EachNode(f.observe)
	if pass.WholeFleet && !pass.SomeNodes {
		pass.AfterNodes(func() { f.conclude(pass) })
	}
	return f
})

func (f *fleetReach) observe(node *analyzers.Node) {
	if node.StandIn {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.realNodes++
	switch {
	case !f.repo.WholeFleet:
		return
	case node.Catalog == nil:
		f.failed = append(f.failed, node.Name)
		return
	}
	f.reads.Add(node.Reads.IDs()...)
	for _, skip := range node.Skipped {
		if !skip.Closed && skip.Pos != nil {
			f.skipped[*skip.Pos] = true
		}
	}
	f.hasUnknownSource = f.hasUnknownSource || len(fileserver.UnknownSources(node.Catalog)) > 0
	for _, r := range node.Catalog.Resources {
		f.observeResource(node.Name, r)
	}
}

func (f *fleetReach) observeResource(node string, r *catalog.Resource) {
	const maxNameLength = 300
	f.types[r.Type] = true
	for _, served := range f.server.Fetch(trace.Untracked, node, r).Files {
		f.files[served.Path] = true
	}
	for _, param := range r.Params {
		value.Leaves(param.Value, func(leaf value.Value) {
			// A name has a separator. Any plain word would keep too much alive.
			if text, ok := leaf.(*value.String); ok && len(text.Text) < maxNameLength && text.Text != "" && text.Text[0] != '/' && strings.ContainsAny(text.Text, ":/") {
				f.texts[text.Text] = true
			}
		})
	}
}

func (f *fleetReach) conclude(pass *analyzers.Pass) {
	if len(f.failed) > 0 {
		slices.Sort(f.failed)
		pass.Note("what is dead was not worked out, since not every node compiles: " + humanize.Nodes(f.failed, 3))
	}
	f.allCompiled = f.realNodes > 0 && len(f.failed) == 0
	if !f.allCompiled {
		return
	}
	f.takeReads()
	f.unevaluated = f.repo.ClosureOf(f.skippedDefinitions()...)
	var open []string
	for _, r := range index.Filter(f.unevaluated.Open, func(r index.Reference) bool { return r.Kind != index.File && r.Kind != index.Template }) {
		open = append(open, r.In.File)
	}
	f.isConclusive = len(open) == 0
	if !f.isConclusive {
		pass.Note("what code is dead was not worked out, since code that could not be evaluated computes the name of a class or a function in " + slices.Min(open))
	}
	f.findModules()
}

// takeReads sorts the joined trace into classes and files.
func (f *fleetReach) takeReads() {
	tree := f.repo.Env.Tree
	inputs := tree.Inputs().Inputs()
	for _, id := range f.reads.IDs() {
		switch input := inputs[id]; input.Kind {
		case trace.Class:
			f.classes[input.Name] = true
		case trace.Bytes, trace.Manifest, trace.EPP, trace.Ruby, trace.ERB, trace.DataFile, trace.Exists:
			// Code that only asks whether a file exists, as with find_file(), depends on it too.
			isProbe := input.Kind == trace.Exists && !slices.Contains([]string{"files", "templates"}, f.repo.ModuleFolder(input.Path))
			if !isProbe && tree.IsFile(trace.Untracked, input.Path) {
				f.files[input.Path] = true
				if resolved, err := tree.Resolve(trace.Untracked, input.Path); err == nil {
					f.files[resolved] = true
				}
			}
		}
	}
	for _, name := range slices.Collect(maps.Keys(f.types)) {
		f.types[names.Canonical(name)] = true
	}
}

// skippedDefinitions returns those that hold code which was not evaluated.
func (f *fleetReach) skippedDefinitions() (list []*analyzers.Definition) {
	for pos := range f.skipped {
		if d := f.repo.DefinitionAt(pos.File, f.repo.Offset(pos.File, pos.Line, pos.Column)); d != nil {
			list = append(list, d)
		}
	}
	return list
}

// reaches reports whether some node reaches a definition, or may.
func (f *fleetReach) reaches(d *analyzers.Definition) bool {
	switch {
	case d.Kind == index.Class && f.classes[d.Name], d.Kind == index.ResourceType && f.types[d.Name]:
		return true
	case d.Kind != index.Class && d.Kind != index.ResourceType && f.files[d.File]:
		return true
	case d.Kind == index.File && (f.hasUnknownSource || f.texts["puppet:///modules/"+d.Name]):
		return true
	case f.texts[d.Name] || f.unevaluated.Has(d):
		return true
	case slices.ContainsFunc(f.unevaluated.Open, func(r index.Reference) bool { return r.Names(d.Kind, d.Name) }):
		return true
	case d.Kind == index.Function && strings.Contains(f.repo.Text(f.repo.Env.HieraPath()), d.Name):
		return true
	}
	// Ruby may have stopped short of a call, and a deferred call is made by the agent.
	isLive := func(r index.Reference) bool {
		return r.In != d && f.files[r.In.File] && r.Use == index.Evaluates && (r.In.Source == nil && r.In.Entry == nil || d.Kind == index.Function && d.Source == nil)
	}
	return slices.ContainsFunc(f.repo.Users(d.Kind, d.Name), isLive) || f.isUsedByBolt(d)
}

// isUsedByBolt reports whether a plan or a task names a definition, or something that leads to it.
func (f *fleetReach) isUsedByBolt(d *analyzers.Definition) bool {
	plans := filesOfBolt(f.repo)
	isNamed := func(d *analyzers.Definition) bool {
		// A task names a file with the folder that it is in.
		withFolder := strings.Replace(d.Name, "/", "/files/", 1)
		return len(f.repo.FilesWith(plans, strings.ToLower(d.Name)))+len(f.repo.FilesWith(plans, strings.ToLower(withFolder))) > 0
	}
	return len(plans) > 0 && (isNamed(d) || slices.ContainsFunc(f.repo.Reachers(d.Kind, d.Name), isNamed))
}

// filesOfBolt returns the repo's own plans and tasks.
func filesOfBolt(repo *analyzers.Repo) (files []string) {
	for _, folder := range []string{"plans", "tasks"} {
		for _, m := range repo.Env.Homes(trace.Untracked, folder) {
			if repo.IsOwn(m.Path) {
				files = append(files, repo.FilesBelow(m.File(folder))...)
			}
		}
	}
	return files
}

// usedOutsideCompiles are the folders whose content the agent, Bolt or the server's other parts use.
var usedOutsideCompiles = []string{"lib/facter", "facts.d", "lib/puppet/provider", "lib/puppet/reports", "lib/puppet/indirector", "lib/augeas", "tasks", "plans"}

// findModules works out the modules in use, with all that those depend on.
func (f *fleetReach) findModules() {
	env := f.repo.Env
	var use func(m *environment.Module)
	use = func(m *environment.Module) {
		if m == nil || f.modules[m.Name] {
			return
		}
		f.modules[m.Name] = true
		if metadata, _ := env.Metadata(trace.Untracked, m); metadata != nil {
			for _, dependency := range metadata.Dependencies {
				use(env.Module(trace.Untracked, dependency.Module()))
			}
		}
	}
	reached := slices.Collect(maps.Keys(f.files))
	for _, d := range f.unevaluated.Definitions {
		reached = append(reached, d.File)
	}
	for _, name := range reached {
		if m, rest := f.repo.ModuleOf(name); m != nil && strings.Contains(rest, "/") {
			use(env.Module(trace.Untracked, m.Name))
		}
	}
	plans := filesOfBolt(f.repo)
	for _, m := range env.Modules(trace.Untracked) {
		has := func(folder string) bool { return env.Tree.IsDir(trace.Untracked, m.File(folder)) }
		if slices.ContainsFunc(usedOutsideCompiles, has) || len(f.repo.FilesWith(plans, m.Name)) > 0 || f.mayBeNeededByAbsent(m) {
			use(m)
		}
	}
}

// mayBeNeededByAbsent reports whether a module may be one that a missing module depends on, or takes a file from.
func (f *fleetReach) mayBeNeededByAbsent(m *environment.Module) bool {
	if !f.repo.IsOwn(m.Path) {
		return len(f.unevaluated.Missing) > 0
	}
	for text := range f.texts {
		if strings.HasPrefix(strings.TrimPrefix(text, "puppet:///modules/"), m.Name+"/") || strings.HasPrefix(text, m.Name+"::") {
			return true
		}
	}
	return false
}

// usesModule reports whether some node uses anything of a module, or may.
func (f *fleetReach) usesModule(m *environment.Module) bool { return f.modules[m.Name] }
