// Package plugins runs the Ruby that modules bring to a compile: functions of both APIs, ERB templates,
// Hiera backends and the declarations in custom resource types.
//
// It gives the sandboxed interpreter the parts of Puppet's Ruby API that such code uses. What cannot
// be run yields a value.Unknown, never a guess.
package plugins

import (
	"path"
	"strings"

	"puppet-impact/internal/files"
	"puppet-impact/internal/trace"
	"puppet-impact/internal/value"
)

// Module is a module on the module path. Dir is a path in the tree.
type Module struct{ Name, Dir string }

// Environment is what a Loader needs to know of one revision of a Puppet environment.
// Its functions are safe for concurrent use, and record what they read.
type Environment struct {
	Name string
	Tree *files.Tree
	// Dir is the environment's folder in the tree.
	Dir string
	// PuppetVersion is a full version, such as 8.10.0.
	PuppetVersion string
	// Modules returns all modules, in the order of the module path.
	Modules func(reads *trace.Set) []Module
	// ModuleDir returns the folder of one module.
	ModuleDir func(reads *trace.Set, name string) (dir string, ok bool)
	// Alias returns a type alias such as Stdlib::Port, or nil if there is none of that name.
	Alias func(reads *trace.Set, name string) (value.Type, error)
}

// Loader finds and loads the plugins of an environment, each once. It is safe for concurrent use.
type Loader struct {
	env       Environment
	functions trace.Memo[string, []*Function]
}

// NewLoader returns a loader that has read nothing yet.
func NewLoader(env Environment) *Loader { return &Loader{env: env} }

// Function returns the Ruby function of a name as code in the given module sees it, or nil.
// A file that does not load is reported when the function is called.
func (l *Loader) Function(reads *trace.Set, name, module string) *Function {
	found := l.functions.Get(reads, name, func(reads *trace.Set) []*Function { return l.findFunctions(reads, name) })
	if len(found) == 0 {
		return nil
	}
	// The environment's own function hides all others, and a module's own hides those of other modules.
	if found[0].Module != "" {
		for _, function := range found {
			if function.Module == module {
				return function
			}
		}
	}
	return found[0]
}

func (l *Loader) findFunctions(reads *trace.Set, name string) (found []*Function) {
	look := func(module Module, folder string, legacy bool) bool {
		file := path.Join(module.Dir, folder, strings.ReplaceAll(name, "::", "/")+".rb")
		blob, err := l.env.Tree.Read(reads, trace.Ruby, file)
		if err == nil {
			found = append(found, &Function{Name: name, Module: module.Name, File: blob, Legacy: legacy})
		}
		return err == nil
	}
	prefix, _, qualified := strings.Cut(name, "::")
	for _, module := range l.homesOf(reads, prefix, qualified) {
		if !look(module, "lib/puppet/functions", false) && !qualified {
			look(module, "lib/puppet/parser/functions", true)
		}
	}
	return found
}

// homesOf returns the places that can hold a name, the environment as a module without a name.
func (l *Loader) homesOf(reads *trace.Set, prefix string, qualified bool) []Module {
	homes := []Module{{Dir: l.env.Dir}}
	if !qualified {
		return append(homes, l.env.Modules(reads)...)
	}
	if dir, ok := l.env.ModuleDir(reads, prefix); ok {
		homes = append(homes, Module{prefix, dir})
	}
	return homes
}

// Function is a function that is written in Ruby.
type Function struct {
	Name string
	// Module is "" for a function of the environment.
	Module string
	File   *files.Blob
	// Legacy is whether it is under lib/puppet/parser/functions.
	Legacy bool
}
