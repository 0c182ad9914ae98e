package fleet

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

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

// FromFile returns the nodes in one file: the facts of a node, a reply of PuppetDB, or the archive that
// `puppet db export` writes.
func FromFile(file string, data []byte) (Source, error) {
	if bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		return fromExport(file, data)
	}
	if source, ok := fromReply(file, data); ok {
		return source, nil
	}
	nodes, err := readNodes(file, data)
	if err != nil {
		return nil, err
	}
	if len(nodes) == 0 {
		return nil, emptyError(file)
	}
	source, err := FromNodes(nodes, digest(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return source, nil
}

func emptyError(file string) error {
	return fmt.Errorf("%s holds no node; check the query or the export that made it", file)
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
		if !isList && isNamedAfterNode(file, node.Name) {
			if err := checkName(file, node); err != nil {
				return nil, err
			}
			node.Name = stem(file)
		}
		node.Name = cmp.Or(node.Name, fqdnOf(node))
		if node.Name == "" {
			return nil, fmt.Errorf("%s does not say whose facts it holds; save them as CERTNAME.json, or add the fact clientcert", file)
		}
	}
	return nodes, nil
}

// isNamedAfterNode reports whether the name of a single file was meant as a certname, which facts.json is
// not. stated is the certname in the file, or "".
func isNamedAfterNode(file, stated string) bool {
	name := stem(file)
	switch {
	case !isFactsFile(file) || name == "facts" || name == "facter":
		return false
	case stated == "":
		return true
	}
	// Neither web01.json nor web01.example.com.old.json contradicts the certname web01.example.com.
	return strings.Contains(name, ".") && !strings.Contains(name, stated)
}

// unparsed is a source that keeps each node as JSON, which takes a fraction of the memory of its values.
type unparsed struct {
	file  string
	texts map[string][][]byte
	names []string
}

// recordHeader is the part of a record of PuppetDB that says whose it is.
type recordHeader struct {
	Certname string `json:"certname"`
	// Fact is set in a row of the facts endpoint, of which a node has many.
	Fact string `json:"name"`
}

// fromReply splits a JSON array of PuppetDB's records by their certnames. It reports false for anything
// else, which the full parser then reads or explains.
func fromReply(file string, data []byte) (Source, bool) {
	var records []jsontext.Value
	if jsontext.Value(data).Kind() != '[' || json.Unmarshal(data, &records) != nil || len(records) == 0 {
		return nil, false
	}
	texts := map[string][][]byte{}
	for _, record := range records {
		var header recordHeader
		if json.Unmarshal(record, &header) != nil || header.Certname == "" || header.Fact == "" && texts[header.Certname] != nil {
			return nil, false
		}
		texts[header.Certname] = append(texts[header.Certname], record)
	}
	return &unparsed{file, texts, slices.Sorted(maps.Keys(texts))}, true
}

func (u *unparsed) Names() []string { return u.names }

func (u *unparsed) Identity(_ context.Context, name string) string {
	return digest(bytes.Join(u.texts[name], nil))
}

func (u *unparsed) Load(_ context.Context, name string) (*inventory.Node, error) {
	if u.texts[name] == nil {
		return nil, unknownNode(name, u.names)
	}
	return FromRecords(u.file, name, u.texts[name]...)
}

// FromRecords returns a node from PuppetDB's records of it, in JSON. origin names their source in messages.
func FromRecords(origin, name string, records ...[]byte) (*inventory.Node, error) {
	label := fmt.Sprintf("%s (facts of %s)", origin, name)
	document, err := decodeFacts(label, slices.Concat([]byte("["), bytes.Join(records, []byte(",")), []byte("]")))
	if err != nil {
		return nil, err
	}
	nodes, err := parseNodes(label, document)
	if err != nil {
		return nil, err
	}
	if len(nodes) != 1 || text(field(document.(*value.Array).Items[0], "certname")) != name {
		return nil, fmt.Errorf("%s does not hold just that node; save it from PuppetDB again", label)
	}
	nodes[0].Name = name
	return nodes[0], nil
}

func fromExport(file string, data []byte) (Source, error) {
	damaged := func(err error) error { return fmt.Errorf("%s: %w; make it again with `puppet db export`", file, err) }
	inflated, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, damaged(err)
	}
	archive := tar.NewReader(inflated)
	texts := map[string][][]byte{}
	for {
		member, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, damaged(err)
		}
		if path.Base(path.Dir(member.Name)) != "facts" || path.Ext(member.Name) != ".json" {
			continue
		}
		record, err := io.ReadAll(io.LimitReader(archive, files.MaxSize))
		if err != nil {
			return nil, damaged(err)
		}
		// A member is named by a digest when the certname is long, so only its content counts.
		var header recordHeader
		if json.Unmarshal(record, &header) != nil || header.Certname == "" {
			return nil, damaged(fmt.Errorf("%s is not the facts of a node", member.Name))
		}
		if texts[header.Certname] != nil {
			return nil, fmt.Errorf("%s: %w", file, duplicateError(header.Certname))
		}
		texts[header.Certname] = [][]byte{record}
	}
	if len(texts) == 0 {
		return nil, emptyError(file)
	}
	return &unparsed{file, texts, slices.Sorted(maps.Keys(texts))}, nil
}
