// Package plugins runs the Ruby that modules bring to a compile: functions of both APIs, ERB templates,
// Hiera backends and the declarations in custom resource types.
//
// It gives the sandboxed interpreter the parts of Puppet's Ruby API that such code uses. What cannot
// be run yields a value.Unknown, never a guess.
package plugins

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"puppet-impact/internal/base/coverage"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
	"puppet-impact/internal/ruby/parser"
)

// Options are what a Loader needs besides the environment.
type Options struct {
	// ServerVersion is $serverversion: a full version, or text with a hole for the part that is not stated.
	ServerVersion value.Value
	// Coverage, if set, records which parts of the templates and functions that it watches have run.
	Coverage *coverage.Recorder
	// Alias returns a type alias such as Stdlib::Port, or nil if there is none of that name.
	// It is safe for concurrent use.
	Alias func(reads *trace.Set, name string) (value.Type, error)
}

// Loader finds and loads the plugins of an environment, each once. It is safe for concurrent use.
type Loader struct {
	Options
	env              *environment.Environment
	functions        trace.Memo[string, []*Function]
	loaded           trace.Memo[*Function, loadedFunction]
	reaches          trace.Memo[*files.Blob, *reach]
	libraries        trace.Memo[string, *files.Blob]
	types            trace.Memo[string, *restype.Type]
	folders          trace.Memo[string, map[string][]string]
	providers        trace.Memo[string, providerSet]
	recordings       trace.Memo[*files.Blob, *recordings]
	possibleVersions []string
	// versionAnswers holds a value.Value for each versionQuestion.
	versionAnswers sync.Map
	// filtered holds a *files.FilteredError for each blob that stands for a file which cannot be read here.
	filtered      sync.Map
	recordedBytes atomic.Int64
	snapshots     trace.Memo[value.Digest, value.Value]
	programs      trace.Memo[*parser.File, *ruby.Program]
	inline        trace.Memo[string, *files.Blob]
}

// NewLoader returns a loader that has read nothing yet.
func NewLoader(env *environment.Environment, options Options) *Loader {
	if options.ServerVersion == nil {
		var version value.Builder
		version.WriteText(strconv.Itoa(env.PuppetVersion) + ".")
		version.WriteUnknown(value.NewUnknown(native.NewCause("Puppet.version", "it needs the server's version"), "Puppet.version"))
		options.ServerVersion = version.Value()
	}
	return &Loader{Options: options, env: env, possibleVersions: possibleVersions(env)}
}

// Function returns the Ruby function of a name as code in the given module sees it, or nil.
// A file that does not load is reported when the function is called.
func (l *Loader) Function(reads *trace.Set, name, module string) *Function {
	found := l.candidates(reads, name)
	if len(found) == 0 {
		return nil
	}
	// The environment's own function hides all others.
	if len(found) > 1 && found[0].Module != "" {
		for _, near := range l.nearest(reads, module) {
			if i := slices.IndexFunc(found, func(f *Function) bool { return f.Module == near }); i >= 0 {
				return found[i]
			}
		}
	}
	return found[0]
}

// nearest returns the modules whose functions a module sees before those of others: itself, and then its dependencies.
func (l *Loader) nearest(reads *trace.Set, name string) []string {
	names := []string{name}
	if module := l.env.Module(reads, name); module != nil {
		if metadata, _ := l.env.Metadata(reads, module); metadata != nil {
			for _, dependency := range metadata.Dependencies {
				names = append(names, dependency.Module())
			}
		}
	}
	return names
}

// candidates returns every function of a name, in the order in which Puppet looks.
func (l *Loader) candidates(reads *trace.Set, name string) []*Function {
	return l.functions.Get(reads, name, func(reads *trace.Set) []*Function { return l.findFunctions(reads, name) })
}

func (l *Loader) findFunctions(reads *trace.Set, name string) (found []*Function) {
	const modern, legacy = "lib/puppet/functions", "lib/puppet/parser/functions"
	look := func(module *environment.Module, folder string) {
		file := module.File(folder, strings.ReplaceAll(name, "::", "/")+".rb")
		if blob, err := l.readRuby(reads, file); err == nil {
			found = append(found, &Function{Name: name, Module: module.Name, File: blob, Legacy: folder == legacy})
		}
	}
	if prefix, _, qualified := strings.Cut(name, "::"); qualified {
		look(&environment.Module{Path: l.env.Path(".")}, modern)
		if module := l.env.Module(reads, prefix); module != nil {
			look(module, modern)
		}
		return found
	}
	withModern := l.env.Homes(reads, modern)
	withLegacy := l.env.Homes(reads, legacy)
	for _, module := range l.env.Homes(reads, "lib/puppet") {
		if slices.Contains(withModern, module) && !module.Hidden {
			look(module, modern)
		}
		if slices.Contains(withLegacy, module) {
			look(module, legacy)
		}
	}
	return found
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
