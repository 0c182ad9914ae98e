package project

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/standin"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/internal/source/gitfs"
)

// Fleet returns the nodes, classified and with their facts overridden as the options say. It is never
// empty. Call it once, since it may read standard input, and before reading Notes.
func (w *Workspace) Fleet(ctx context.Context) (*fleet.Fleet, error) {
	nodes, err := w.facts(ctx)
	if err != nil {
		return nil, err
	}
	if err := w.options.OverrideFacts(nodes); err != nil {
		return nil, err
	}
	enc, err := w.enc()
	if enc != nil {
		nodes.Source = fleet.Classified(nodes.Source, enc)
	}
	if manifests, unreadable := w.Head.Environment.Manifests(trace.Untracked); len(manifests) == 0 && unreadable == nil && enc == nil && w.hasEnvironment() {
		w.note("there is no main manifest in %s; name the environment's folder with --environment-dir, or the ENC with --enc", w.Head.Environment.ManifestPath(trace.Untracked))
	}
	// Catalogs from a guessed hierarchy prove nothing.
	nodes.Whole = nodes.Whole && !w.Head.guessedHiera
	return nodes, err
}

// OverrideFacts applies FactOverrides to a fleet.
func (o Options) OverrideFacts(nodes *fleet.Fleet) error {
	overrides, err := parseOverrides("--fact", o.FactOverrides)
	if len(overrides) > 0 {
		nodes.Source = fleet.Overridden(nodes.Source, overrides)
	}
	return err
}

func (w *Workspace) facts(ctx context.Context) (*fleet.Fleet, error) {
	nodes, err := w.liveFleet(ctx)
	if nodes != nil || err != nil {
		return nodes, err
	}
	nodes = &fleet.Fleet{Whole: w.options.WholeFleet}
	switch given := w.options.Facts; {
	case given == "-":
		nodes.Origin = "facts from standard input"
		nodes.Source, err = factsFromStream(w.options.Stdin)
	case given != "":
		nodes.Origin = "facts in " + given
		nodes.Source, err = localFacts(w.Local(given), given)
	case w.Settings.Facts != "":
		nodes.Origin = "facts in " + w.Settings.Facts
		nodes.Source, err = w.factsInRepo(w.Settings.Facts)
	default:
		return w.standIns(ctx)
	}
	return nodes, err
}

func (w *Workspace) standIns(ctx context.Context) (*fleet.Fleet, error) {
	if w.options.WholeFleet {
		return nil, errors.New("--whole-fleet needs the facts of real nodes; name their folder with --facts")
	}
	var revisions []standin.Revision
	for _, side := range w.sides() {
		revision := standin.Revision{Environment: side.Environment, DataPaths: dataPaths(side)}
		if len(w.options.Targets) == 0 {
			revision.Module = side.config.Lone
		}
		revisions = append(revisions, revision)
	}
	w.note("there are no facts, so the nodes are stand-ins; save `puppet facts show` from real ones as CERTNAME.json, and name their folder with --facts")
	source, err := standin.New(revisions, func(node *inventory.Node) bool { return w.Head.Compiler.Compile(ctx, node).Err == nil })
	return &fleet.Fleet{Source: source, StandIn: true, Origin: "stand-ins"}, err
}

func factsFromStream(stream io.Reader) (fleet.Source, error) {
	data, err := io.ReadAll(stream)
	if err != nil {
		return nil, fmt.Errorf("reading facts from standard input: %w", err)
	}
	return fleet.FromFile("standard input", data)
}

// checkLinks is gitfs.CheckLinks for a file, or for a folder and all that is directly in it.
func checkLinks(local string) error {
	entries, _ := os.ReadDir(local)
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink != 0 {
			if err := gitfs.CheckLinks(filepath.Join(local, entry.Name())); err != nil {
				return err
			}
		}
	}
	return gitfs.CheckLinks(local)
}

func localFacts(local, label string) (fleet.Source, error) {
	if err := checkLinks(local); err != nil {
		return nil, fmt.Errorf("--facts: %w", err)
	}
	if isLocalDir(local) {
		return fleet.FromFolder(os.DirFS(local), label)
	}
	data, err := os.ReadFile(local)
	if err != nil {
		return nil, fmt.Errorf("--facts: %w; name a folder of CERTNAME.json files, or one file", err)
	}
	return fleet.FromFile(label, data)
}

// inRepo returns the files in which to look for a path that the settings name: those of the head, or of
// the disk if git ignores the path. Neither follows a symlink, which could lead out of the repo.
func (w *Workspace) inRepo(name string) fs.FS {
	if w.Head.files.Has(name) {
		return w.Head.files
	}
	return w.folder(w.Dir).files
}

func (w *Workspace) factsInRepo(name string) (fleet.Source, error) {
	system := w.inRepo(name)
	tree := files.NewTree(w.Store, system, files.Access{})
	if tree.IsDir(trace.Untracked, name) {
		folder, err := fs.Sub(system, name)
		if err != nil {
			return nil, err
		}
		return fleet.FromFolder(folder, name)
	}
	blob, err := tree.Read(trace.Untracked, trace.Bytes, name)
	if err != nil {
		return nil, fmt.Errorf("%w; correct facts in %s, or pass --facts", err, w.Settings.File)
	}
	return fleet.FromFile(name, []byte(blob.Text))
}

// enc returns nil if there is none.
func (w *Workspace) enc() (fleet.ENC, error) {
	switch given, answers := w.options.ENC, w.Settings.ENCAnswers; {
	case given != "" && isLocalDir(w.Local(given)):
		if err := checkLinks(w.Local(given)); err != nil {
			return nil, fmt.Errorf("--enc: %w", err)
		}
		return fleet.FolderENC(os.DirFS(w.Local(given)), given)
	case given != "":
		return fleet.CommandENC(given, w.options.Dir), nil
	case answers != "":
		folder, err := fs.Sub(w.inRepo(answers), answers)
		if err != nil {
			return nil, err
		}
		return fleet.FolderENC(folder, answers)
	}
	return nil, nil
}
