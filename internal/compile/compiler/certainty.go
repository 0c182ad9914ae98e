package compiler

import (
	"context"
	"path"
	"strings"

	"puppet-impact/hierasim"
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
	doubt := DoubtFacts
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
		doubt = probe.leastDoubt()
	case Failed:
		// A class that only fails is the usual way to retire one, and a default node block that does turns strangers away.
		if probe.Subject != WholeNode || c.isStranger(ctx, node) {
			return false
		}
	}
	if failure.Pos == nil {
		// The error is in how the probe was set up: its subject does not exist, or no node block matches.
		return false
	}
	strict := Probe{Subject: probe.Subject, Name: probe.Name, SkipBranches: true, Doubt: doubt, InUnreadData: probe.InUnreadData}
	again := c.runProbe(ctx, node, &probing{Probe: strict, chooser: newChooser(probe.Choices.fixed())}).Err
	return again != nil && again.Code == failure.Code && samePlace(again.Pos, failure.Pos)
}

// Strict returns the probe without its choices and its guesses. What its catalog still has, a real node's has too.
func (p Probe) Strict() Probe {
	p.SkipBranches = true
	p.Doubt = p.leastDoubt()
	return p
}

// leastDoubt lets an error rest on the facts of a system only if the repo is written for that system.
func (p Probe) leastDoubt() Doubt {
	if p.GuessedSystem {
		return DoubtFacts
	}
	return DoubtData
}

// isStranger reports whether a node has a made-up name that only the default one of several node blocks matches.
func (c *Compiler) isStranger(ctx context.Context, node *inventory.Node) bool {
	s := c.site.load(trace.Untracked).value
	if s == nil || len(s.nodes) < 2 {
		return false
	}
	own, _ := c.newCompilation(ctx, node).matchNode(s, strings.ToLower(node.Name))
	return own == nil
}

func (c *compilation) doubts(what Doubt) bool { return c.probe != nil && c.probe.Doubt >= what }

// lacksData reports whether the server may read Hiera data that this compile does not.
func (c *compilation) lacksData() bool {
	hasHierarchy := len(c.data.Datadirs(hierasim.GlobalLayer, ""))+len(c.data.Datadirs(hierasim.EnvironmentLayer, "")) > 0
	return !hasHierarchy || len(c.hiera().AbsentData()) > 0
}

// doubtsDefaultOf reports whether a class parameter that Hiera does not set is to be unknown. Most defaults hold on
// some node, so below DoubtFacts it takes a sign that the server sets this one.
func (c *compilation) doubtsDefaultOf(p *parameter, key *hierasim.Key) bool {
	if c.doubts(DoubtFacts) {
		// A default of undef is often a placeholder for a secret, which a classifier supplies.
		return p.defaultsToUndef || c.lacksData()
	}
	return c.doubts(DoubtData) && c.probe.InUnreadData != nil && c.probe.InUnreadData(key.String())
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
