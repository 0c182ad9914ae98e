package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/inputs"
	"puppet-impact/internal/project/settings"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/internal/source/snapshot"
	"puppet-impact/rules"
)

// Fleet returns the nodes, classified and with their facts completed and overridden as the options and the
// settings say. It is never empty. They are read on the first call, and each caller gets its own Fleet value.
func (w *Workspace) Fleet(ctx context.Context) (*fleet.Fleet, error) {
	l := w.nodes
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.loaded == nil {
		loaded, err := l.load(ctx)
		if err != nil {
			return nil, err
		}
		l.loaded = loaded
	}
	own := *l.loaded
	own.Notes = slices.Clone(own.Notes)
	return &own, nil
}

// Snapshot returns the fleet of Options.PuppetDB, with the replies to the queries that compiles have made.
func (w *Workspace) Snapshot(ctx context.Context) (*snapshot.Snapshot, error) {
	taken, _, err := w.nodes.streams.take(ctx, w.builder.options, w.Head.Environment.Name)
	if err != nil {
		return nil, err
	}
	withReplies := *taken
	withReplies.Answers = w.builder.answers.Replies()
	return &withReplies, nil
}

// fleetLoader reads the nodes of a workspace.
type fleetLoader struct {
	*Workspace
	repo    inputs.Repo
	streams *streams
	// command returns the ENC that is a program, or nil if there is none.
	command func() (*inputs.Command, error)

	// mu guards what follows.
	mu     sync.Mutex
	loaded *fleet.Fleet
	places []*inputs.Found
	// opened is set once command has returned one.
	opened *inputs.Command
}

func newFleetLoader(w *Workspace, shared *streams) *fleetLoader {
	l := &fleetLoader{Workspace: w, streams: shared}
	l.repo = inputs.Repo{Dir: w.Dir, Store: w.Store, Head: w.Head.revision, Changes: w.Changes, Tracked: w.Committed}
	if w.Base != nil {
		l.repo.Base = &w.Base.revision
	}
	if !w.builder.options.NoCache {
		l.repo.CacheDir = w.builder.options.CacheDir
	}
	l.command = sync.OnceValues(l.findCommand)
	return l
}

func (l *fleetLoader) findCommand() (_ *inputs.Command, err error) {
	given := l.builder.options.ENC
	if given == "" || isLocalDir(l.Local(given)) {
		return nil, nil
	}
	var onDisk *gitfs.Snapshot
	if git := l.location.repo; git != nil && git.Dir != "" && l.repo.Head.Dir == "" {
		if onDisk, err = git.WorkingTree(); err != nil {
			return nil, err
		}
	}
	l.opened, err = l.repo.Command(given, l.workDir, onDisk)
	return l.opened, err
}

// unproven says why the nodes may not be those of the two revisions.
func (l *fleetLoader) unproven() []rules.Unproven {
	// load reports an error.
	if command, _ := l.command(); command == nil || !command.RunsElsewhere {
		return nil
	}
	return []rules.Unproven{{
		Part: rules.RightRevisions, Why: fmt.Sprintf("the ENC runs in the working tree, which differs from %s in more than data", l.Head.Name),
		Remedy: "check that commit out",
	}}
}

func (l *fleetLoader) load(ctx context.Context) (*fleet.Fleet, error) {
	nodes, err := l.facts(ctx)
	if err != nil {
		return nil, err
	}
	if !nodes.StandIn {
		adjustBoth(nodes, func(source fleet.Source) fleet.Source { return completed(source, l.Settings) })
	}
	if err := l.builder.options.OverrideFacts(nodes); err != nil {
		return nil, err
	}
	atHead, atBase, err := l.enc()
	if err != nil {
		return nil, err
	}
	classify(nodes, atHead, atBase)
	places := l.places
	nodes.DescribedBy = func(name string) bool {
		return slices.ContainsFunc(places, func(place *inputs.Found) bool { return place.Holds(name) })
	}
	env := l.Head.Environment
	if manifests, err := env.Manifests(trace.Untracked); len(manifests) == 0 && err == nil && atHead == nil && l.Head.Layout.HasEnvironment() {
		nodes.Notes = append(nodes.Notes, fmt.Sprintf("there is no main manifest in %s; name the environment's folder with --environment-dir, or the ENC with --enc", env.ManifestPath(trace.Untracked)))
	}
	if note := removedNodes(nodes); note != "" {
		nodes.Notes = append(nodes.Notes, note)
	}
	return nodes, nil
}

// classify gives the nodes their ENC. atHead is nil if there is none, and atBase if atHead serves both sides.
func classify(nodes *fleet.Fleet, atHead, atBase fleet.ENC) {
	if atHead == nil {
		return
	}
	if atBase != nil {
		facts := cmp.Or(nodes.Base, nodes.Source)
		nodes.Base = fleet.Classified(facts, fleet.AllowingNewNodes(atBase, facts.Names()))
	} else if nodes.Base != nil {
		nodes.Base = fleet.Classified(nodes.Base, atHead)
	}
	nodes.Source = fleet.Classified(nodes.Source, atHead)
}

// removedNodes returns a note on the nodes whose facts the change deletes, or "".
func removedNodes(nodes *fleet.Fleet) string {
	if nodes.Base == nil {
		return ""
	}
	removed := slices.DeleteFunc(slices.Clone(nodes.Base.Names()), func(name string) bool {
		_, stays := slices.BinarySearch(nodes.Names(), name)
		return stays
	})
	if len(removed) == 0 {
		return ""
	}
	return fmt.Sprintf("the change removes the facts of %s, so it is not checked there", humanize.Nodes(removed, 3))
}

func adjustBoth(nodes *fleet.Fleet, adjust func(fleet.Source) fleet.Source) {
	nodes.Source = adjust(nodes.Source)
	if nodes.Base != nil {
		nodes.Base = adjust(nodes.Base)
	}
}

// completed returns the nodes with what the settings state and their facts do not carry.
func completed(source fleet.Source, s *settings.Settings) fleet.Source {
	key := value.NewFingerprinter(value.Digest{})
	for _, stated := range []*value.Hash{s.Extensions, s.External} {
		key.Value(value.Bool(stated != nil)).Value(cmp.Or(stated, value.EmptyHash))
	}
	if s.IncludeLegacyFacts != nil {
		key.Value(value.Bool(*s.IncludeLegacyFacts))
	}
	return fleet.Adjusted(source, fmt.Sprint(key.Sum()), func(loaded *inventory.Node) *inventory.Node {
		node := *loaded
		if node.ExtensionsUnknown && s.Extensions != nil {
			node.Extensions = s.Extensions
			node.ExtensionsUnknown = false
		}
		node.External = cmp.Or(node.External, s.External)
		agent := fleet.AgentVersion(&node)
		switch {
		case s.IncludeLegacyFacts != nil && !*s.IncludeLegacyFacts:
			return node.WithoutLegacyFacts()
		case s.IncludeLegacyFacts != nil || agent > 0 && agent < 8:
			return fleet.WithLegacyFacts(&node)
		}
		return &node
	})
}

// OverrideFacts applies FactOverrides to a fleet.
func (o Options) OverrideFacts(nodes *fleet.Fleet) error {
	overrides, err := parseOverrides("--fact", o.FactOverrides)
	if len(overrides) > 0 {
		adjustBoth(nodes, func(source fleet.Source) fleet.Source { return fleet.Overridden(source, overrides) })
	}
	return err
}

func parseOverrides(flag string, assignments []string) ([]fleet.Override, error) {
	overrides := make([]fleet.Override, len(assignments))
	for i, assignment := range assignments {
		var err error
		overrides[i], err = fleet.ParseOverride(assignment)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
	}
	return overrides, nil
}

// enc returns the ENC of each side, as classify takes them.
func (l *fleetLoader) enc() (atHead, atBase fleet.ENC, _ error) {
	command, err := l.command()
	switch {
	case err != nil:
		return nil, nil, err
	case command != nil:
		return command.Head, command.Base, nil
	case l.builder.options.ENC == "" && l.Settings.ENCAnswers == "":
		return nil, nil, nil
	}
	found, label, err := l.find("--enc", l.builder.options.ENC, "enc_answers", l.Settings.ENCAnswers)
	if err != nil {
		return nil, nil, err
	}
	if found.File != "" {
		return nil, nil, fmt.Errorf("%s is a file; name a folder that has CERTNAME.yaml or default.yaml", label)
	}
	if atHead, err = fleet.FolderENC(found.Head, label); err != nil || found.Base == nil {
		return atHead, nil, err
	}
	atBase, err = fleet.FolderENC(found.Base, label)
	return atHead, atBase, err
}

// find returns the place that a flag names or, if it is not given, a setting.
func (l *fleetLoader) find(flag, given, setting, stated string) (_ *inputs.Found, label string, _ error) {
	place := inputs.Place{Path: stated}
	if given != "" {
		place = inputs.Place{Path: l.Path(given), ByFlag: true}
	}
	found, err := l.repo.Find(place)
	switch {
	case err == nil:
		l.places = append(l.places, found)
		return found, cmp.Or(given, stated), nil
	case place.ByFlag && errors.Is(err, fs.ErrNotExist):
		return nil, "", fmt.Errorf("%s: there is nothing at %s; name a folder of CERTNAME.json files, or one file", flag, l.Local(given))
	case place.ByFlag:
		return nil, "", fmt.Errorf("%s: %w", flag, err)
	}
	return nil, "", fmt.Errorf("%w; correct %s in %s, or pass %s", err, setting, l.Settings.File, flag)
}

func (l *fleetLoader) close() (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, place := range l.places {
		place.Save()
	}
	if l.opened == nil {
		return nil
	}
	return l.opened.Close()
}
