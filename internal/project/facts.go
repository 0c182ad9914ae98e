package project

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"time"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/internal/source/snapshot"
)

// streams holds what can or should be read only once, for all the workspaces of one comparison.
type streams struct {
	mu    sync.Mutex
	stdin []byte
	// taken holds PuppetDB's fleet of each environment that was asked for.
	taken map[string]takenFleet
}

type takenFleet struct {
	snapshot *snapshot.Snapshot
	notes    []string
}

func (s *streams) readStdin(stdin io.Reader) (_ []byte, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stdin == nil {
		s.stdin, err = io.ReadAll(stdin)
	}
	return s.stdin, err
}

func (s *streams) take(ctx context.Context, options Options, environment string) (*snapshot.Snapshot, []string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, ok := s.taken[environment]; ok {
		return known.snapshot, known.notes, nil
	}
	taken, notes, err := options.PuppetDB.Take(ctx, environment, options.Narrowing)
	if err != nil {
		return nil, nil, err
	}
	if s.taken == nil {
		s.taken = map[string]takenFleet{}
	}
	s.taken[environment] = takenFleet{taken, notes}
	return taken, notes, nil
}

// facts returns the nodes as their facts alone describe them.
func (l *fleetLoader) facts(ctx context.Context) (*fleet.Fleet, error) {
	options := l.builder.options
	switch {
	case options.PuppetDB != nil:
		return l.fromPuppetDB(ctx)
	case options.Narrowing.Any():
		return nil, errors.New("--fact-search, --with-class, --pql and --node-list search PuppetDB, so add --puppetdb")
	case options.Facts == "-":
		return l.fromStdin()
	case l.builder.hasFacts():
		return l.fromFiles()
	case options.WholeFleet:
		return nil, errors.New("--whole-fleet needs the facts of real nodes; name their folder with --facts")
	}
	return l.standIns(ctx)
}

func (l *fleetLoader) fromPuppetDB(ctx context.Context) (*fleet.Fleet, error) {
	taken, notes, err := l.streams.take(ctx, l.builder.options, l.Head.Environment.Name)
	if err != nil {
		return nil, err
	}
	nodes, err := taken.Fleet(taken.Source)
	if err != nil {
		return nil, err
	}
	nodes.Notes = append(nodes.Notes, notes...)
	return nodes, nil
}

func (l *fleetLoader) fromStdin() (*fleet.Fleet, error) {
	data, err := l.streams.readStdin(l.builder.options.Stdin)
	if err != nil {
		return nil, fmt.Errorf("reading facts from standard input: %w", err)
	}
	source, err := fleet.FromFile("standard input", data)
	return &fleet.Fleet{Source: source, Whole: l.builder.options.WholeFleet, Origin: "facts from standard input"}, err
}

func (l *fleetLoader) fromFiles() (*fleet.Fleet, error) {
	found, label, err := l.find("--facts", l.builder.options.Facts, "facts", l.Settings.Facts)
	if err != nil {
		return nil, err
	}
	nodes, saved, err := readFacts(found.Head, found.File, label)
	if err != nil {
		return nil, err
	}
	if found.Base != nil {
		// Facts that cannot be read at the base describe nothing there, and the change must be able to fix them.
		if atBase, _, err := readFacts(found.Base, found.File, label); err == nil {
			nodes.Base = fleet.OrElse(atBase.Source, nodes.Source)
		}
	}
	if saved != nil {
		l.useSnapshot(nodes, saved, label)
		return nodes, nil
	}
	nodes.Whole = l.builder.options.WholeFleet
	if nodes.Whole && fleet.HoldsFactSets(label) {
		return nil, fmt.Errorf("%s holds onceover's samples of systems, which are not the fleet; leave out --whole-fleet", label)
	}
	return nodes, nil
}

// readFacts reads one file of a folder or, if file is "", the whole folder. saved is set if that is a snapshot.
func readFacts(folder fs.FS, file, label string) (nodes *fleet.Fleet, saved *snapshot.Snapshot, err error) {
	nodes = &fleet.Fleet{Origin: "facts in " + label}
	if file != "" {
		data, err := fs.ReadFile(folder, file)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", label, err)
		}
		nodes.Source, err = fleet.FromFile(label, data)
		return nodes, nil, err
	}
	saved, err = snapshot.Open(folder, label)
	switch {
	case errors.Is(err, snapshot.ErrNone):
		nodes.Source, err = fleet.FromFolder(folder, label)
	case err == nil:
		nodes, err = saved.Fleet("the snapshot " + label)
	}
	return nodes, saved, err
}

// useSnapshot lets compiles have the snapshot's answers, and says how far it stands for the fleet.
func (l *fleetLoader) useSnapshot(nodes *fleet.Fleet, saved *snapshot.Snapshot, label string) {
	note := func(format string, args ...any) { nodes.Notes = append(nodes.Notes, fmt.Sprintf(format, args...)) }
	nodes.Taken = saved.Taken
	l.builder.answers.Recorded = saved.Answers
	if days := int(time.Since(saved.Taken).Hours() / 24); days > 0 {
		note("the snapshot %s is %s old; `puppet-impact snapshot` takes a new one", label, humanize.Count(days, "day"))
	}
	if name := l.Head.Environment.Name; saved.Environment != name {
		nodes.Whole = false
		note("the snapshot %s is of the environment %s, so it is not the whole fleet of %s", label, saved.Environment, name)
	} else if !saved.Whole {
		note("the snapshot %s holds only some nodes, so it is not the whole fleet", label)
	}
}
