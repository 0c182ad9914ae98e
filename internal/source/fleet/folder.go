package fleet

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/puppet/inventory"
)

// folder is a source with one file for each node, named after it.
type folder struct {
	system fs.FS
	label  string
	files  map[string]string
	names  []string
}

// FromFolder returns the nodes whose facts are in CERTNAME.json, .yaml or .yml at the top of a file
// system. label names that folder in messages.
func FromFolder(system fs.FS, label string) (Source, error) {
	files, err := filesByNode(system, label)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s holds no CERTNAME.json or CERTNAME.yaml; for each node, %s", label, factsRemedy)
	}
	return &folder{system, label, files, slices.Sorted(maps.Keys(files))}, nil
}

func filesByNode(system fs.FS, label string) (map[string]string, error) {
	entries, err := fs.ReadDir(system, ".")
	if err != nil {
		return nil, fmt.Errorf("%s cannot be listed: %w", label, err)
	}
	files := make(map[string]string, len(entries))
	for _, entry := range entries {
		file := entry.Name()
		if entry.IsDir() || file[0] == '.' || !isFactsFile(file) {
			continue
		}
		if other, taken := files[stem(file)]; taken {
			return nil, fmt.Errorf("%s holds both %s and %s; remove the stale one", label, other, file)
		}
		files[stem(file)] = file
	}
	return files, nil
}

func isFactsFile(name string) bool {
	return slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(path.Ext(name)))
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

func (f *folder) Names() []string { return f.names }

func (f *folder) Load(_ context.Context, name string) (*inventory.Node, error) {
	file, known := f.files[name]
	if !known {
		return nil, unknownNode(name, f.names)
	}
	shown := path.Join(f.label, file)
	data, err := fs.ReadFile(f.system, file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.label, err)
	}
	document, err := decodeFacts(shown, data)
	if err != nil {
		return nil, err
	}
	nodes, err := parseNodes(shown, document)
	if err != nil {
		return nil, err
	}
	if len(nodes) != 1 {
		return nil, fmt.Errorf("%s holds %d nodes, but a file in a folder of facts holds one; pass that file itself to --facts", shown, len(nodes))
	}
	nodes[0].Name = name
	return nodes[0], nil
}

func (f *folder) Identity(name string) string {
	data, err := fs.ReadFile(f.system, f.files[name])
	if err != nil {
		return ""
	}
	return digest(data)
}
