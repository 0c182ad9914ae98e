package fleet

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/puppet/inventory"
)

// Digester is a file system that can tell the content of files apart without reading them.
type Digester interface {
	// Digest returns text that changes whenever the content of a file does, or "" if it has none.
	Digest(name string) string
}

// DigestOf returns text that changes whenever the content of a file does, or "" if the file cannot be read.
func DigestOf(system fs.FS, name string) string {
	if digester, ok := system.(Digester); ok {
		if known := digester.Digest(name); known != "" {
			return known
		}
	}
	data, err := fs.ReadFile(system, name)
	if err != nil {
		return ""
	}
	return digest(data)
}

// folder is a source with one file for each node, named after it.
type folder struct {
	system fs.FS
	label  string
	files  map[string]string
	names  []string
	// isFromFacter reports whether the folder holds the output of Facter, and not just a few typed facts.
	isFromFacter func() bool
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
	f := &folder{system: system, label: label, files: files, names: slices.Sorted(maps.Keys(files))}
	f.isFromFacter = sync.OnceValue(func() bool {
		const sampled = 5
		return slices.ContainsFunc(f.names[:min(sampled, len(f.names))], func(name string) bool {
			node, err := f.read(name)
			return err == nil && node.Facts.Field("kernel") != nil && node.Facts.Field("networking") != nil
		})
	})
	return f, nil
}

// HoldsFactSets reports whether a folder is onceover's, in which a file is named after a system, not a node.
func HoldsFactSets(dir string) bool { return path.Base(filepath.ToSlash(dir)) == "factsets" }

func filesByNode(system fs.FS, label string) (map[string]string, error) {
	entries, err := fs.ReadDir(system, ".")
	if err != nil {
		return nil, fmt.Errorf("%s cannot be listed: %w", label, err)
	}
	files := make(map[string]string, len(entries))
	for _, entry := range entries {
		file := entry.Name()
		if entry.IsDir() || !IsNodeFile(file) {
			continue
		}
		if other, taken := files[stem(file)]; taken {
			return nil, fmt.Errorf("%s holds both %s and %s; remove the stale one", label, other, file)
		}
		files[stem(file)] = file
	}
	return files, nil
}

// IsNodeFile reports whether a file of that name counts in a folder of facts or of ENC answers.
func IsNodeFile(name string) bool { return !strings.HasPrefix(name, ".") && isFactsFile(name) }

func isFactsFile(name string) bool {
	return slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(path.Ext(name)))
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

func (f *folder) Names() []string { return f.names }

func (f *folder) Load(_ context.Context, name string) (*inventory.Node, error) {
	if f.files[name] == "" {
		return nil, unknownNode(name, f.names)
	}
	node, err := f.read(name)
	if err != nil {
		return nil, err
	}
	shown := path.Join(f.label, f.files[name])
	if !hasFactsOfFacter(node.Facts) && f.isFromFacter() {
		return nil, fmt.Errorf("%s holds no facts of Facter, unlike the files beside it; remove it, or %s", shown, factsRemedy)
	}
	if err := checkName(shown, node); err != nil {
		return nil, err
	}
	node.Name = name
	return node, nil
}

// read returns the node in a file, with the name that the file states.
func (f *folder) read(name string) (*inventory.Node, error) {
	shown := path.Join(f.label, f.files[name])
	data, err := fs.ReadFile(f.system, f.files[name])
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
	return nodes[0], nil
}

func (f *folder) Identity(_ context.Context, name string) string {
	return DigestOf(f.system, f.files[name])
}

// checkName refuses a file that is named after another node than the one in it. Under the wrong name a node
// would miss its node block and its data, and a change to them would seem to reach nobody.
func checkName(file string, node *inventory.Node) error {
	name := stem(file)
	switch fqdn := fqdnOf(node); {
	case name == node.Name || HoldsFactSets(path.Dir(file)):
		return nil
	case node.Name != "":
		return fmt.Errorf("%s holds the facts of %s; rename it to %s%s, or save the facts of %s in it", file, node.Name, node.Name, path.Ext(file), name)
	case name != fqdn && (strings.EqualFold(name, fqdn) || strings.HasPrefix(fqdn, strings.ToLower(name)+".")):
		// A certname is the fqdn in lower case unless puppet.conf says otherwise.
		return fmt.Errorf("%s holds the facts of %s; rename it to %s%s or, if the certname is %s, add that as the fact clientcert", file, fqdn, fqdn, path.Ext(file), name)
	}
	return nil
}

func fqdnOf(node *inventory.Node) string {
	return strings.ToLower(cmp.Or(text(field(node.Facts, "networking", "fqdn")), text(node.Facts.Field("fqdn"))))
}
