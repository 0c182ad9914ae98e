package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/internal/source/gitfs"
)

const (
	format = "puppet-impact snapshot"
	// version changes when an older program would misread the folder.
	version = 1

	manifestFile = "snapshot.json"
	exportsFile  = "exports.json"
	queriesFile  = "queries.json"
	// FactsDir is the folder within a snapshot that has a file for each node.
	FactsDir = "facts"

	remedy = "take it again with `puppet-impact snapshot`"
)

// ErrNone is the error for a folder that is not a snapshot.
var ErrNone = errors.New("not a snapshot")

type storedQuery struct {
	Query  jsontext.Value `json:"query"`
	Answer jsontext.Value `json:"answer"`
}

// Open reads the snapshot at the top of a file system. label names that folder in messages.
func Open(system fs.FS, label string) (*Snapshot, error) {
	damaged := func(err error) error { return fmt.Errorf("the snapshot %s is damaged (%w); %s", label, err, remedy) }
	if !isSnapshot(system) {
		return nil, ErrNone
	}
	s := &Snapshot{Answers: map[string][]byte{}}
	var header struct {
		Version int `json:"version"`
	}
	if err := readJSON(system, manifestFile, &header); err != nil {
		return nil, damaged(err)
	}
	if header.Version != version {
		return nil, fmt.Errorf("the snapshot %s has version %d, and this program reads version %d; upgrade it, or %s", label, header.Version, version, remedy)
	}
	var queries []storedQuery
	err := errors.Join(readJSON(system, manifestFile, &s.Manifest), readJSON(system, queriesFile, &queries),
		readJSON(system, exportsFile, (*jsontext.Value)(&s.Exports)), s.checkNodes(system))
	if err != nil {
		return nil, damaged(err)
	}
	for _, q := range queries {
		s.Answers[Key(q.Query)] = q.Answer
	}
	s.Facts = func(node string) (row []byte, _ error) {
		if err := readJSON(system, factsFile(node), (*jsontext.Value)(&row)); err != nil {
			return nil, damaged(err)
		}
		return row, nil
	}
	s.factsDigest = func(node string) string { return fleet.DigestOf(system, factsFile(node)) }
	return s, nil
}

// Key returns the key of a query in Answers, whatever the layout of its JSON.
func Key(query []byte) string {
	compact, _ := jsontext.AppendFormat(nil, query) // it is left as it is if it is not JSON
	return string(compact)
}

// isSnapshot also recognises one that has lost its manifest, so that it is not taken for a folder of facts.
func isSnapshot(system fs.FS) bool {
	if text, err := fs.ReadFile(system, manifestFile); err == nil && strings.Contains(string(text), format) {
		return true
	}
	_, noQueries := fs.Stat(system, queriesFile)
	_, noFacts := fs.Stat(system, FactsDir)
	return noQueries == nil && noFacts == nil
}

func (s *Snapshot) checkNodes(system fs.FS) error {
	if len(s.Nodes) == 0 || s.Taken.IsZero() {
		return errors.New(manifestFile + " lacks its nodes or its time")
	}
	slices.Sort(s.Nodes)
	s.Nodes = slices.Compact(s.Nodes)
	entries, err := fs.ReadDir(system, FactsDir)
	if err != nil {
		return err
	}
	present := make(map[string]bool, len(entries))
	for _, entry := range entries {
		present[path.Join(FactsDir, entry.Name())] = true
	}
	for _, node := range s.Nodes {
		if !present[factsFile(node)] {
			return fmt.Errorf("%s: %w", factsFile(node), fs.ErrNotExist)
		}
	}
	return nil
}

func readJSON[T any](system fs.FS, name string, into *T) error {
	data, err := fs.ReadFile(system, name)
	if err != nil {
		return err
	}
	// The decoder's own message could quote a secret.
	if text, err := datafile.Text(data); err != nil || json.Unmarshal([]byte(text), into) != nil {
		return fmt.Errorf("%s is cut short, or is not the JSON that it should be", name)
	}
	return nil
}

// CheckTarget returns an error unless Write may use a folder: it is absent, empty or a snapshot.
func CheckTarget(dir string) error {
	if err := gitfs.CheckLinks(filepath.Join(dir, FactsDir)); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	visible := func(entry fs.DirEntry) bool { return !strings.HasPrefix(entry.Name(), ".") }
	if slices.ContainsFunc(entries, visible) && !isSnapshot(os.DirFS(dir)) {
		return fmt.Errorf("%s holds other files than a snapshot; name a new or an empty folder", dir)
	}
	return err
}

// Write saves the snapshot for its owner alone, in place of any that the folder holds. The manifest
// is removed first and written last, so a write that is interrupted leaves nothing that opens.
func (s *Snapshot) Write(dir string) error {
	if err := CheckTarget(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(dir, FactsDir), 0o700); err != nil {
		return err
	}
	queries := []storedQuery{}
	for _, query := range slices.Sorted(maps.Keys(s.Answers)) {
		queries = append(queries, storedQuery{jsontext.Value(query), s.Answers[query]})
	}
	if err := errors.Join(os.RemoveAll(filepath.Join(dir, manifestFile)), writeJSON(dir, queriesFile, queries),
		writeJSON(dir, exportsFile, jsontext.Value(s.Exports))); err != nil {
		return err
	}
	if err := s.writeFacts(dir); err != nil {
		return err
	}
	manifest := s.Manifest
	manifest.Format = format
	manifest.Version = version
	return writeJSON(dir, manifestFile, manifest)
}

func (s *Snapshot) writeFacts(dir string) error {
	current := make(map[string]bool, len(s.Nodes))
	for _, node := range s.Nodes {
		row, err := s.Facts(node)
		if err != nil {
			return err
		}
		if err := writeJSON(dir, factsFile(node), jsontext.Value(row)); err != nil {
			return err
		}
		current[factsFile(node)] = true
	}
	all, err := fs.Glob(os.DirFS(dir), path.Join(FactsDir, "*.json"))
	for _, name := range all {
		if !current[name] {
			err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
		}
	}
	return err
}

func writeJSON[T any](dir, name string, content T) error {
	data, err := json.Marshal(content, jsontext.WithIndent("  "))
	if err != nil {
		return fmt.Errorf("%s cannot be written as JSON", name)
	}
	// A file that is replaced would hand on its mode.
	local := filepath.Join(dir, name)
	if err := os.Remove(local); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.WriteFile(local, append(data, '\n'), 0o600)
}
