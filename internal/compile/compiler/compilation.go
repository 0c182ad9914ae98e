package compiler

import (
	"context"

	"github.com/bits-and-blooms/bitset"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/plugins"
	"puppet-impact/internal/puppet/inventory"
)

// compilation is the state of one node's compile. Each embedded part has one job, and its own file.
type compilation struct {
	*Compiler
	ctx  context.Context
	node *inventory.Node
	// reads is the trace. replayed marks the lazies whose reads it already has.
	reads    *trace.Set
	replayed bitset.BitSet

	scopes
	resourceSet
	collection
	ordering
	diagnostics
	uncertainty
	copying

	spent spending
	// loops are the iterations that are running, outermost first.
	loops []loop

	annotations map[annotated]value.Value
	rubySession *plugins.Session
	dataSession *hierasim.Session

	// probe is nil unless the compile is one.
	probe *probing
	// keepsGoing says that statements which fail are passed over.
	keepsGoing bool
}

func (c *Compiler) newCompilation(ctx context.Context, node *inventory.Node) *compilation {
	size := int(c.usualSize.Load())
	return &compilation{
		Compiler:    c,
		ctx:         ctx,
		node:        node,
		reads:       new(trace.Set),
		scopes:      scopes{classScopes: make(map[string]*scope, size/6)},
		resourceSet: newResourceSet(size),
	}
}

// compile runs evaluate, finishes the catalog and gathers the result. A compilation serves for one call.
func (c *compilation) compile(evaluate func()) *Result {
	result := &Result{Reads: c.reads}
	result.Err = c.attempt(func() {
		evaluate()
		c.sealClosedSkips()
		c.assumeDistinctTitles()
		finished := c.finish()
		result.Premature = c.premature()
		result.Catalog = finished
	})
	// What is kept, as an exported resource is, must not keep the whole compile alive.
	for _, r := range c.resources {
		r.scope = nil
	}
	for i := range c.skipped {
		c.skipped[i].scope = nil
	}
	result.Notices = c.notices
	result.Collects = c.collects
	c.report(result)
	c.reportData(result)
	return result
}

// evaluateNode evaluates all that the node is classified with, in Puppet's order.
func (c *compilation) evaluateNode() {
	c.evaluateSite()
	c.evaluateNodeBlock()
	c.declareNodeClasses()
	c.evaluateToFixpoint()
}

// evaluateToFixpoint alternates between collectors and defines until neither finds more to do.
func (c *compilation) evaluateToFixpoint() {
	for range maxRounds + 1 {
		collected := false
		c.tolerate(func() { collected = c.runCollectors() })
		if evaluated := c.evaluateWaiting(); !collected && !evaluated {
			return
		}
	}
	c.failf(nil, Evaluation, "", "defines and collectors still add resources after %d rounds", maxRounds)
}

// evaluateWaiting evaluates what was waiting when it was called. What that declares waits for the next round.
func (c *compilation) evaluateWaiting() bool {
	var due []*resource
	still := c.waiting[:0]
	for _, r := range c.waiting {
		if r.virtual {
			still = append(still, r)
		} else if !r.evaluated {
			due = append(due, r)
		}
	}
	c.waiting = still
	for _, r := range due {
		c.tolerate(func() { c.evaluate(r) })
	}
	return len(due) > 0
}
