package plugins

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"puppet-impact/internal/base/coverage"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/compile/parsecache"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
	"puppet-impact/internal/ruby/parser"
	"puppet-impact/internal/ruby/stdlib"
)

// program returns the code in a file, which trees parses as Ruby or as ERB. It raises SyntaxError where Ruby would,
// and aborts on syntax that is not supported.
func (s *Session) program(trees *treeParser, blob *files.Blob) *ruby.Program {
	if filtered := s.loader.filterOf(blob); filtered != nil {
		s.vm.CannotRun("%s is %s", blob.Path, filtered.Error())
	}
	tree, err := trees.Of(blob)
	if problem, ok := errors.AsType[*parser.Error](err); ok && !problem.Unsupported {
		s.vm.Raise(ruby.SyntaxError, "%s:%v", blob.Path, err)
	} else if err != nil {
		s.vm.CannotRun("%s:%v", blob.Path, err)
	}
	return s.loader.programs.Get(trace.Untracked, tree, func(*trace.Set) *ruby.Program {
		if s.loader.Coverage.Watches(blob.Path) {
			return compileWatched(s.loader.Coverage, blob, tree)
		}
		shared, _ := sharedPrograms[trees].Of(blob) // it parsed above
		return shared
	})
}

// treeParser is parsecache.Ruby or parsecache.ERB.
type treeParser = files.Parser[*parser.File]

// sharedPrograms compile a blob once for all revisions.
var sharedPrograms = map[*treeParser]*files.Parser[*ruby.Program]{
	parsecache.Ruby: programsOf(parsecache.Ruby),
	parsecache.ERB:  programsOf(parsecache.ERB),
}

func programsOf(trees *treeParser) *files.Parser[*ruby.Program] {
	return &files.Parser[*ruby.Program]{Kind: trees.Kind, Parse: func(blob *files.Blob) (*ruby.Program, error) {
		tree, err := trees.Of(blob)
		if err != nil {
			return nil, err
		}
		return ruby.Compile(blob.Path, tree), nil
	}}
}

// compileWatched compiles a file whose coverage is recorded. The program marks the units of one revision, so it is
// never shared with another.
func compileWatched(recorder *coverage.Recorder, blob *files.Blob, tree *parser.File) *ruby.Program {
	// A file is compiled only in order to run it.
	recorder.Unit(blob.Path, coverage.Span{End: len(blob.Text)}).MarkRun()
	byteOrderMark := len(blob.Text) - len(parsecache.AsRead(blob.Text))
	return ruby.CompileWatched(blob.Path, tree, func(span coverage.Span) *coverage.Unit {
		return recorder.Unit(blob.Path, coverage.Span{Start: byteOrderMark + span.Start, End: byteOrderMark + span.End})
	})
}

// readRuby reads a Ruby file. For one behind a git filter it returns a blob that cannot be run, and whose text
// changes with the file.
func (l *Loader) readRuby(reads *trace.Set, name string) (*files.Blob, error) {
	blob, err := l.env.Tree.Read(reads, trace.Ruby, name)
	filtered, ok := errors.AsType[*files.FilteredError](err)
	if !ok {
		return blob, err
	}
	blob = &files.Blob{Path: filtered.Path, Text: filtered.Identity}
	l.filtered.Store(blob, filtered)
	return blob, nil
}

func (l *Loader) filterOf(blob *files.Blob) *files.FilteredError {
	found, _ := l.filtered.Load(blob)
	filtered, _ := found.(*files.FilteredError)
	return filtered
}

// library returns the file that require finds for a name, or require_relative when from is the calling file.
// The result is nil if there is none in the environment or its modules.
func (l *Loader) library(reads *trace.Set, name, from string) *files.Blob {
	name = strings.TrimSuffix(name, ".rb") + ".rb"
	if from != "" && !path.IsAbs(name) {
		name = path.Join(path.Dir(from), name)
	}
	return l.libraries.Get(reads, name, func(reads *trace.Set) *files.Blob {
		// A path made from __FILE__ is relative when that file is in the repo.
		if from != "" || path.IsAbs(name) || strings.Contains("/"+name, "/lib/") {
			blob, err := l.readRuby(reads, name)
			if !errors.Is(err, fs.ErrNotExist) || from != "" {
				return blob
			}
		}
		if found := l.env.FindPlugin(reads, path.Join("lib", name)); found != "" {
			blob, _ := l.readRuby(reads, found)
			return blob
		}
		return nil
	})
}

// puppetX is the file in which Puppet opens the namespace for the libraries of modules.
var puppetX = &files.Blob{Path: "puppet_x.rb", Text: "module PuppetX; end"}

// isProvided reports whether a name given to require is part of Ruby, of Puppet or of what Puppet loads.
func isProvided(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return stdlib.Has(name) || top == "puppet" || top == "facter" || top == "semantic_puppet"
}

func require(vm *ruby.VM, name, from string) bool {
	s := sessionOf(vm)
	if s.forAgent {
		// A type's libraries mostly serve its providers. What the type itself needs of one that
		// cannot be loaded shows as a missing constant.
		_ = vm.Protect(func() { s.require(name, from) })
		return true
	}
	return s.require(name, from)
}

func (s *Session) require(name, from string) bool {
	if from == "" && (stdlib.Has(name) || name == "puppet" || name == "puppet/parser/functions") {
		return false
	}
	switch blob := s.loader.library(s.reads, name, from); {
	case blob != nil:
		return s.runOnce(blob)
	case from == "" && name == "puppet_x":
		return s.runOnce(puppetX)
	case from == "" && isProvided(name):
	case from != "" && !s.loader.env.LacksAny(s.reads):
		s.vm.Raise(ruby.LoadError, "cannot load such file -- %s", name)
	default:
		native.Call{VM: s.vm}.Refuse("require", "the library "+name+", which may be installed on the server")
	}
	return false
}

// runOnce loads a library. One that did not get to its end fails in the same way each time it is required.
func (s *Session) runOnce(blob *files.Blob) bool {
	if !s.vm.Provide(blob.Path) {
		if err := s.brokenLibraries[blob]; err != nil {
			s.vm.Resume(err)
		}
		return false
	}
	s.required = append(s.required, blob)
	run := func() {
		s.vm.NoteWrite(blob.Path)
		s.vm.Run(s.program(parsecache.Ruby, blob))
	}
	if err := s.vm.Protect(func() { s.vm.Load(blob.Path, run) }); err != nil {
		remember(&s.brokenLibraries, blob, err)
		s.vm.Resume(err)
	}
	return true
}

func remember[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = v
}
