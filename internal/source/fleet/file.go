package fleet

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/inventory"
)

// memory is a source whose nodes are all at hand.
type memory struct {
	nodes    map[string]*inventory.Node
	names    []string
	identity string
}

// FromNodes returns a source of the given nodes. identity is that of each, or "".
func FromNodes(nodes []*inventory.Node, identity string) (Source, error) {
	byName := make(map[string]*inventory.Node, len(nodes))
	for _, node := range nodes {
		if byName[node.Name] != nil {
			return nil, fmt.Errorf("the node %s is there twice; keep its newest facts", node.Name)
		}
		byName[node.Name] = node
	}
	return &memory{byName, slices.Sorted(maps.Keys(byName)), identity}, nil
}

func (m *memory) Names() []string        { return m.names }
func (m *memory) Identity(string) string { return m.identity }

func (m *memory) Load(_ context.Context, name string) (*inventory.Node, error) {
	if node := m.nodes[name]; node != nil {
		return node, nil
	}
	return nil, unknownNode(name, m.names)
}

// FromFile returns the nodes in one file: the facts of a node, a reply of PuppetDB, or the archive that
// `puppet db export` writes.
func FromFile(file string, data []byte) (Source, error) {
	read := readNodes
	if bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		read = readExport
	}
	nodes, err := read(file, data)
	if err != nil {
		return nil, err
	}
	if len(nodes) == 0 {
		return nil, fmt.Errorf("%s holds no node; check the query or the export that made it", file)
	}
	source, err := FromNodes(nodes, digest(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return source, nil
}

func readNodes(file string, data []byte) ([]*inventory.Node, error) {
	document, err := decodeFacts(file, data)
	if err != nil {
		return nil, err
	}
	nodes, err := parseNodes(file, document)
	if err != nil {
		return nil, err
	}
	_, isList := document.(*value.Array)
	for _, node := range nodes {
		if !isList {
			node.Name = cmp.Or(nameOfFile(file, node.Name), text(field(document, "trusted", "certname")))
		}
		node.Name = cmp.Or(node.Name, text(node.Facts.Field("clientcert")),
			strings.ToLower(cmp.Or(text(field(node.Facts, "networking", "fqdn")), text(node.Facts.Field("fqdn")))))
		if node.Name == "" {
			return nil, fmt.Errorf("%s does not say whose facts it holds; save them as CERTNAME.json, or add the fact clientcert", file)
		}
	}
	return nodes, nil
}

// nameOfFile chooses between the name of a single file and the certname that it declares, which may be
// "". A name such as facts.json was not meant as a certname.
func nameOfFile(file, declared string) string {
	name := stem(file)
	if !isFactsFile(file) || name == "facts" || name == "facter" || declared != "" && !strings.Contains(name, ".") {
		return declared
	}
	return name
}

func readExport(file string, data []byte) (nodes []*inventory.Node, err error) {
	damaged := func(err error) error { return fmt.Errorf("%s: %w; make it again with `puppet db export`", file, err) }
	inflated, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, damaged(err)
	}
	for archive := tar.NewReader(inflated); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nodes, nil
		}
		if err != nil {
			return nil, damaged(err)
		}
		if path.Base(path.Dir(header.Name)) != "facts" || path.Ext(header.Name) != ".json" {
			continue
		}
		member, err := io.ReadAll(io.LimitReader(archive, files.MaxSize))
		if err != nil {
			return nil, damaged(err)
		}
		// A member is named by a digest when the certname is long, so only its content counts.
		found, err := readNodes(file+", member "+stem(header.Name)+" of facts", member)
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, found...)
	}
}
