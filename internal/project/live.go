package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/project/settings"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/internal/source/snapshot"
)

// liveFleet returns the nodes of PuppetDB or of a snapshot, or nil if the facts come from elsewhere.
func (w *Workspace) liveFleet(ctx context.Context) (*fleet.Fleet, error) {
	if w.options.PuppetDB != nil {
		taken, notes, err := w.options.PuppetDB.Take(ctx, w.Head.Environment.Name, w.options.Narrowing)
		if err != nil {
			return nil, err
		}
		w.taken = taken
		w.Notes = append(w.Notes, notes...)
		return taken.Fleet(taken.Source)
	}
	if w.options.Narrowing.Any() {
		return nil, errors.New("--fact-search, --with-class, --pql and --node-list search PuppetDB, so add --puppetdb")
	}
	var folder fs.FS
	var err error
	label := cmp.Or(w.options.Facts, w.Settings.Facts)
	switch {
	case label == "" || label == "-":
		return nil, nil
	case w.options.Facts != "":
		if err := cmp.Or(checkLinks(w.Local(label)), checkLinks(filepath.Join(w.Local(label), snapshot.FactsDir))); err != nil {
			return nil, fmt.Errorf("--facts: %w", err)
		}
		folder = os.DirFS(w.Local(label))
	default:
		if folder, err = fs.Sub(w.inRepo(label), label); err != nil {
			return nil, err
		}
	}
	saved, err := snapshot.Open(folder, label)
	if errors.Is(err, snapshot.ErrNone) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return w.savedFleet(saved, label)
}

func (w *Workspace) savedFleet(saved *snapshot.Snapshot, label string) (*fleet.Fleet, error) {
	nodes, err := saved.Fleet("the snapshot " + label)
	if err != nil {
		return nil, err
	}
	nodes.Taken = saved.Taken
	w.answers.Recorded = saved.Answers
	if days := int(time.Since(saved.Taken).Hours() / 24); days > 0 {
		w.note("the snapshot %s is %s old; `puppet-impact snapshot` takes a new one", label, humanize.Count(days, "day"))
	}
	if name := w.Head.Environment.Name; saved.Environment != name {
		nodes.Whole = false
		w.note("the snapshot %s is of the environment %s, so it is not the whole fleet of %s", label, saved.Environment, name)
	} else if !saved.Whole {
		w.note("the snapshot %s holds only some nodes, so it is not the whole fleet", label)
	}
	return nodes, nil
}

// Snapshot returns what Fleet read from Options.PuppetDB, with the replies to the queries that compiles
// have made since.
func (w *Workspace) Snapshot() *snapshot.Snapshot {
	taken := *w.taken
	taken.Answers = w.answers.Replies()
	return &taken
}

// AskedPuppetDB reports whether a compile rests on a reply that may be another the next time.
func (w *Workspace) AskedPuppetDB() bool { return w.answers.Asked() }

// ReadSettings returns the settings that hold in a folder, for a command that needs nothing else of a repo.
func ReadSettings(options Options) (*settings.Settings, error) {
	w, err := locate(options, false)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	w.Head = w.folder(w.Dir)
	return w.readSettings()
}
