package change

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/change/build"
	"puppet-impact/internal/change/policy"
	"puppet-impact/internal/project"
	"puppet-impact/internal/source/fleet"
)

// Selection picks some nodes of a fleet. The zero value picks all.
type Selection struct {
	// Globs are patterns of certnames, of which any may match.
	Globs []string
	// Where is CEL over a node's name, facts, trusted and classes.
	Where string
}

// Narrow returns the picked nodes of a fleet. What is left is not the whole fleet.
func (s Selection) Narrow(ctx context.Context, side *project.Side, nodes *fleet.Fleet, workers build.Workers) (*fleet.Fleet, error) {
	if len(s.Globs) == 0 && s.Where == "" {
		return nodes, nil
	}
	names, err := s.matchingNames(nodes)
	if err != nil {
		return nil, err
	}
	if s.Where != "" {
		if names, err = s.meetingWhere(ctx, side, nodes, names, workers); err != nil {
			return nil, fmt.Errorf("--where: %w", err)
		}
	}
	narrowed := *nodes
	narrowed.Source = someOf{nodes.Source, names}
	narrowed.Whole = false
	return &narrowed, nil
}

// IsOneNode reports whether the selection is a single name without a pattern.
func (s Selection) IsOneNode() bool {
	return s.Where == "" && len(s.Globs) == 1 && !isGlob(s.Globs[0])
}

func isGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[") }

func (s Selection) matchingNames(nodes *fleet.Fleet) (names []string, _ error) {
	if len(s.Globs) == 0 {
		return nodes.Names(), nil
	}
	for _, glob := range s.Globs {
		if !isGlob(glob) {
			// Select suggests the name that was meant.
			if _, err := nodes.Select([]string{glob}); err != nil {
				return nil, err
			}
		}
		before := len(names)
		for _, name := range nodes.Names() {
			matches, err := path.Match(strings.ToLower(glob), strings.ToLower(name))
			if err != nil {
				return nil, fmt.Errorf("--node %s: %w", glob, err)
			}
			if matches {
				names = append(names, name)
			}
		}
		if len(names) == before {
			return nil, fmt.Errorf("--node %s matches none of the nodes", glob)
		}
	}
	return sortedSet(names), nil
}

// meetingWhere leaves out a node that lacks a fact which the expression reads. It keeps one for which the answer
// is unknown, since to leave that out could hide a change.
func (s Selection) meetingWhere(ctx context.Context, side *project.Side, nodes *fleet.Fleet, names []string, workers build.Workers) ([]string, error) {
	condition, err := policy.CompileWhere(s.Where)
	if err != nil {
		return nil, err
	}
	// These compiles must not count as exercising an edit.
	revision := build.Apart(side)
	kept := make([]bool, len(names))
	failures := make([]error, len(names))
	err = workers.Each(ctx, len(names), func(ctx context.Context, i int) error {
		node, err := nodes.Load(ctx, names[i])
		if err != nil {
			return err
		}
		classes := func() ([]string, error) { return policy.ClassesOf(revision.Compile(ctx, node, nodes.Exports)) }
		kept[i], failures[i] = condition.Holds(&policy.Subject{Node: side.Node(node), Classes: classes})
		kept[i] = kept[i] || policy.IsUnknown(failures[i])
		return nil
	})
	if err != nil {
		return nil, err
	}
	var meeting []string
	for i, name := range names {
		if kept[i] {
			meeting = append(meeting, name)
		}
	}
	if len(meeting) > 0 {
		return meeting, nil
	}
	if i := slices.IndexFunc(failures, func(err error) bool { return err != nil }); i >= 0 {
		return nil, fmt.Errorf("it holds for no node; for %s: %w", names[i], failures[i])
	}
	return nil, errors.New("it holds for no node")
}

// someOf is a source with fewer names.
type someOf struct {
	fleet.Source
	names []string
}

func (s someOf) Names() []string { return s.names }
