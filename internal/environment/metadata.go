package environment

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"puppet-impact/internal/trace"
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
		if err := json.Unmarshal([]byte(blob.Text), metadata); err != nil {
			return described{err: fmt.Errorf("%s is not valid module metadata: %w", name, err)}
		}
		return described{metadata: metadata}
	})
	return found.metadata, found.err
}
