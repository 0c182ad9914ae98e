// Package puppetfile reads a Puppetfile as r10k or g10k does, by running it as Ruby in the sandbox.
package puppetfile

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// File is what a Puppetfile declares. It is immutable.
type File struct {
	// Modules are in the order of the file.
	Modules []*Module
	// Variables are the environment variables that it reads, which are taken to be unset.
	Variables []string
	// ReadsEnvironmentName says that the modules may depend on the environment that it is deployed to.
	ReadsEnvironmentName bool
	// G10k is what it uses that only g10k takes. r10k refuses or ignores each.
	G10k []G10kFeature
}

// G10kFeature is a setting such as forge.cacheTtl, or an option such as :sha256sum.
type G10kFeature struct {
	Line int
	Name string
}

// Module returns the module of that name, or nil.
func (f *File) Module(name string) *Module {
	for _, module := range f.Modules {
		if module.Name == name {
			return module
		}
	}
	return nil
}

// Source is where a module comes from.
type Source string

// The sources. A local module is in the repo already.
const (
	Forge   Source = "forge"
	Git     Source = "git"
	SVN     Source = "svn"
	Tarball Source = "tarball"
	Local   Source = "local"
)

// Module is one mod declaration.
type Module struct {
	Name string
	Pin
	// Dir is the folder that it is installed into, relative to the Puppetfile unless it is absolute.
	Dir  string
	Line int
}

// Pin is all that decides a module's content. Two equal pins install the same, at any one time.
type Pin struct {
	Source Source
	// Origin is the name on the Forge, such as "puppetlabs-stdlib", or else an address. That may hold a
	// password, so people are shown Redact of it.
	Origin string
	// Version is that on the Forge, a git ref, or a revision. It is "" for the newest.
	Version string
	// Branch says that Version was given as a branch.
	Branch bool
	// ControlBranch asks for the branch that has the name of the control repo's.
	ControlBranch bool
	// DefaultBranch is used if the ref does not exist. For g10k it can be several, as in "next|main".
	DefaultBranch string
}

var (
	// Of a bare ref, only the spelling tells whether it is a commit or a release rather than a branch.
	fixedRef    = regexp.MustCompile(`^[0-9a-f]{7,40}$|\d+\.\d+(\.\d+\S*)?$`)
	credentials = regexp.MustCompile(`://[^/\s]*@`)
)

// Floats reports whether the content can change without an edit to the Puppetfile.
func (p Pin) Floats() bool { return p.Source != Local && (p.Version == "" || p.Branch) }

// LacksRef reports whether a git module names nothing to check out. r10k 4 and later then fail, unless their
// own settings have git.default_ref.
func (p Pin) LacksRef() bool {
	return p.Source == Git && p.Version == "" && !p.ControlBranch && p.DefaultBranch == ""
}

// String names the version for people.
func (p Pin) String() string {
	switch {
	case p.Source == Local:
		return "the local copy"
	case p.ControlBranch:
		return "the control repo's branch"
	case p.Branch || p.Version == "" && p.DefaultBranch != "":
		return "branch " + cmp.Or(p.Version, p.DefaultBranch)
	case p.Version == "":
		return "the latest"
	case len(p.Version) >= 40 && !strings.Contains(p.Version, "."):
		return p.Version[:12]
	}
	return p.Version
}

// Redact removes the user and password from the addresses in a text.
func Redact(text string) string { return credentials.ReplaceAllString(text, "://") }

// Error says why a Puppetfile cannot be read to its end.
type Error struct {
	Path    string
	Line    int
	Message string
	// Unsupported says that the file may be sound, but uses Ruby that cannot be run here.
	// Otherwise r10k would refuse it, and deploy nothing.
	Unsupported bool
	// Duplicate is the module whose second declaration is the problem, or "".
	Duplicate string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Message) }

// SameOrigin reports whether two pins name one source. The Forge ignores the case of an owner's name.
func (p Pin) SameOrigin(other Pin) bool {
	return p.Origin == other.Origin || p.Source == Forge && other.Source == Forge && strings.EqualFold(p.Origin, other.Origin)
}

// ShortName returns a module's name without its owner: "stdlib" for "puppetlabs-stdlib" or "puppetlabs/stdlib".
func ShortName(name string) string { return name[strings.LastIndexAny(name, "-/")+1:] }
