package compiler

import (
	"context"
	"path"
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/compile/parsecache"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

// isCertain reports whether a probe's error rests on nothing that was made up.
//
// It takes the made-up things away and compiles again. With branches on unknowns skipped, a duplicate that is
// still there owes nothing to a choice. With the facts unknown as well, an error that is still there happens on
// every node. So in
//
//	if $a { file { '/x': } }   if $b { file { '/x': } }   file { '/y': }   file { '/y': }
//
// the duplicate /x is not certain, since $a and $b may never both be true, and the duplicate /y is.
func (c *Compiler) isCertain(ctx context.Context, node *inventory.Node, probe Probe, failure *Error) bool {
	blind := true
	switch failure.Code {
	case Limit, Canceled:
		return false
	case Syntax:
		return true
	case UnknownClass, UnknownType, UnknownFunction, UnknownFile, UnknownParameter:
		if c.isSpelledOut(failure) {
			return true
		}
	case DuplicateDeclaration, MissingTarget, MissingParameter:
		blind = false
	case Failed:
		// A class that only fails is the usual way to retire one.
		if probe.Subject != WholeNode {
			return false
		}
	}
	if failure.Pos == nil {
		// The error is in how the probe was set up: its subject does not exist, or no node block matches.
		return false
	}
	strict := Probe{Subject: probe.Subject, Name: probe.Name, SkipBranches: true}
	again := c.runProbe(ctx, node, &probing{Probe: strict, chooser: newChooser(probe.Choices.fixed()), blind: blind}).Err
	return again != nil && again.Code == failure.Code && samePlace(again.Pos, failure.Pos)
}

func samePlace(a, b *catalog.Pos) bool { return a != nil && b != nil && *a == *b }

// isSpelledOut reports whether the name that does not exist is written in the file as it is. The statement
// then fails whenever it runs.
func (r *revision) isSpelledOut(failure *Error) (found bool) {
	if failure.Pos == nil {
		return false
	}
	parser := parsecache.EPP
	if path.Ext(failure.Pos.File) == ".pp" {
		parser = parsecache.PP
	}
	file, err := parser.Load(r.env.Tree, trace.Untracked, failure.Pos.File)
	if err != nil {
		return false
	}
	file.Inspect(func(n syntax.Node) bool {
		found = found || strings.EqualFold(names.Relative(spelling(n)), names.Relative(failure.Name))
		return !found
	})
	return found
}

// spelling returns the name that a node spells, or "".
func spelling(n syntax.Node) string {
	switch n := n.(type) {
	case *syntax.String:
		return n.Value
	case *syntax.Name:
		return n.Value
	case *syntax.TypeName:
		return n.Value
	case *syntax.Call:
		return n.Name
	case *syntax.Attribute:
		return n.Name
	case *syntax.Class:
		return n.Parent
	}
	return ""
}
