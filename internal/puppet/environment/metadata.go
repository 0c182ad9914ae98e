package environment

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/datafile"
)

// Metadata is what matters here of a module's metadata.json.
type Metadata struct {
	// Name is the name on the Forge, such as "puppetlabs-stdlib".
	Name         string       `json:"name"`
	Version      string       `json:"version"`
	Dependencies []Dependency `json:"dependencies"`
}

// Dependency is a module that another needs.
type Dependency struct {
	Name  string `json:"name"`
	Range string `json:"version_requirement"`
}

// Module returns the name without its owner.
func (d Dependency) Module() string { return d.Name[strings.LastIndexAny(d.Name, "/-")+1:] }

// decodeAsRuby accepts what Ruby's parser of JSON does.
func decodeAsRuby[T any](text string, into *T) error {
	return json.Unmarshal([]byte(datafile.BlankJSONComments(text)), into, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

type described struct {
	metadata *Metadata
	err      error
}

// Metadata returns a module's metadata, or nil if it has none.
func (e *Environment) Metadata(reads *trace.Set, module *Module) (*Metadata, error) {
	name := module.File("metadata.json")
	found := e.metadata.Get(reads, name, func(reads *trace.Set) described {
		blob, err := e.Tree.Read(reads, trace.Document, name)
		switch {
		case errors.Is(err, fs.ErrNotExist), err == nil && blob.Text == "":
			return described{}
		case err != nil:
			return described{err: err}
		}
		metadata := new(Metadata)
		if err := decodeAsRuby(blob.Text, metadata); err != nil {
			return described{err: fmt.Errorf("%s is not valid module metadata: %w", name, err)}
		}
		return described{metadata: metadata}
	})
	return found.metadata, found.err
}

// MetadataFault returns why Puppet leaves one of the repo's own modules out of the environment, or "".
// Other people's modules have passed the Forge's check of the same file.
func (e *Environment) MetadataFault(reads *trace.Set, module *Module) string {
	if e.ThirdParty(module.Path) {
		return ""
	}
	blob, err := e.Tree.Read(reads, trace.Document, module.File("metadata.json"))
	if err != nil || blob.Text == "" {
		return ""
	}
	var fields map[string]jsontext.Value
	if err := decodeAsRuby(blob.Text, &fields); err != nil && e.PuppetVersion != 7 {
		return "is not a JSON object: " + err.Error()
	}
	if len(fields) == 0 {
		return ""
	}
	for _, name := range []string{"source", "author", "version", "license", "dependencies"} {
		if field := fields[name]; field == nil || string(field) == "null" {
			return "has no " + name
		}
	}
	if fields["dependencies"][0] != '[' {
		return "has dependencies that are not an array"
	}
	return ""
}
