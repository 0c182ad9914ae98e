package environment

import (
	"path"
	"strings"

	"puppet-impact/internal/base/trace"
)

// The folders in which Puppet looks for definitions.
const (
	// ManifestsFolder has classes and defines.
	ManifestsFolder = "manifests"
	// FunctionsFolder has the functions that are written in Puppet.
	FunctionsFolder = "functions"
	// TypesFolder has type aliases.
	TypesFolder = "types"
)

// Autoload returns the files in which Puppet looks for a definition that the main manifests lack, in order. They
// need not exist. The name must be valid and in lower case. module is nil if the files are the environment's own,
// and with no files, the module that would have them is not there.
//
// The class a::b::c may be in manifests/b/c.pp, manifests/b.pp or manifests/init.pp of the module a. The function
// a::b can only be in its functions/b.pp, and the function b only in the environment's.
func (e *Environment) Autoload(reads *trace.Set, folder, name string) (module *Module, paths []string) {
	segments := strings.Split(name, "::")
	file := func(segments []string) string { return path.Join(folder, path.Join(segments...)+".pp") }
	switch {
	case folder != ManifestsFolder && len(segments) == 1:
		return nil, []string{e.Path(file(segments))}
	case folder == FunctionsFolder && segments[0] == "environment":
		return nil, []string{e.Path(file(segments[1:]))}
	}
	module = e.Module(reads, segments[0])
	if module == nil {
		return nil, nil
	}
	for n := len(segments); n > 1; n-- {
		paths = append(paths, module.File(file(segments[1:n])))
	}
	if folder != ManifestsFolder {
		return module, paths[:1]
	}
	return module, append(paths, module.File(folder, "init.pp"))
}
