// Package snapshot holds what PuppetDB knew of a fleet at one time, in memory or in a folder.
package snapshot

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/catjson"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/source/fleet"
)

// Manifest describes a snapshot.
type Manifest struct {
	Format  string    `json:"format"`
	Version int       `json:"version"`
	Taken   time.Time `json:"taken"`
	// Source names the server.
	Source string `json:"source"`
	// Environment is that of the nodes, or "" if they are of any.
	Environment string `json:"environment"`
	// Whole says that no active node of the environment is left out.
	Whole bool `json:"whole"`
	// OtherEnvironments says that active nodes are in other environments. It is nil in a snapshot that was
	// taken before this was recorded, and there may then be some.
	OtherEnvironments *bool `json:"other_environments,omitzero"`
	// Nodes are sorted.
	Nodes []string `json:"nodes"`
}

// Snapshot is a fleet with what its nodes share. Its methods are safe for concurrent use.
type Snapshot struct {
	Manifest
	// Facts returns a node's row of PuppetDB's inventory, in JSON.
	Facts func(node string) ([]byte, error)
	// factsDigest, if set, tells the rows of a node apart without reading them.
	factsDigest func(node string) string
	// Exports is a JSON array of the exported resources of all active nodes, in PuppetDB's form.
	Exports []byte
	// Answers holds the JSON of replies by the JSON of their queries.
	Answers map[string][]byte
}

// Fleet returns the nodes. origin is how people know the snapshot.
func (s *Snapshot) Fleet(origin string) (*fleet.Fleet, error) {
	exports, err := parseExports(s.Exports)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", origin, err)
	}
	return &fleet.Fleet{
		Source: source{s, origin, s.answersDigest()}, Whole: s.Whole, Origin: origin, Exports: exports,
		OtherEnvironments: s.OtherEnvironments == nil || *s.OtherEnvironments,
	}, nil
}

func parseExports(data []byte) (fleet.Exports, error) {
	document, err := datafile.DecodeJSON(exportsFile, string(data), datafile.Options{MarkSecrets: true})
	if err != nil {
		return nil, err
	}
	// One catalog of them all finds a secret that one row names wherever another repeats it.
	all, err := catjson.FromData(value.NewHash(value.Entry{Key: value.Str("resources"), Value: document}))
	if err != nil {
		return nil, fmt.Errorf("the exported resources are %w", err)
	}
	exports := fleet.Exports{}
	for i, row := range catalog.Items(document) {
		r := all.Resources[i]
		// The place is a path on the server, at some earlier revision.
		r.Exported = true
		r.Pos = nil
		for j := range r.Params {
			r.Params[j].Pos = nil
		}
		exports[r.Type] = append(exports[r.Type], fleet.Export{Node: catalog.Word(row.(*value.Hash).Field("certname")), Resource: r})
	}
	return exports, nil
}

func (s *Snapshot) answersDigest() (sum uint64) {
	for query, answer := range s.Answers {
		sum += xxh3.HashSeed(answer, xxh3.HashString(query))
	}
	return sum
}

type source struct {
	*Snapshot
	origin  string
	answers uint64
}

func (s source) Names() []string { return s.Nodes }

func (s source) Load(_ context.Context, name string) (*inventory.Node, error) {
	if _, known := slices.BinarySearch(s.Nodes, name); !known {
		return nil, fmt.Errorf("%s has no node %s: %w", s.origin, name, fleet.ErrNoNode)
	}
	row, err := s.Facts(name)
	if err != nil {
		return nil, err
	}
	return fleet.FromRecords(s.origin, name, row)
}

// Identity covers the answers too, since any node may have asked for them.
func (s source) Identity(_ context.Context, name string) string {
	var row []byte
	if s.factsDigest != nil {
		row = []byte(s.factsDigest(name))
	} else {
		row, _ = s.Facts(name) // Load reports a row that cannot be read
	}
	if len(row) == 0 {
		return ""
	}
	return fmt.Sprintf("%x", xxh3.Hash128Seed(row, s.answers).Bytes())
}

// factsFile is safe for any certname.
func factsFile(node string) string { return path.Join(FactsDir, url.QueryEscape(node)+".json") }
