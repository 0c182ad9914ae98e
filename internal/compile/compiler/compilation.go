package compiler

import (
	"context"

	"github.com/bits-and-blooms/bitset"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/compile/plugins"
	"puppet-impact/internal/puppet/inventory"
)

// compilation is the state of one node's compile.
type compilation struct {
	*Compiler
	ctx      context.Context
	node     *inventory.Node
	reads    *trace.Set
	replayed bitset.BitSet
	spent    spending
	trail    []step
	loops    []loop

	facts       *value.Hash
	globals     map[string]value.Value
	top         *scope
	nodeScope   *scope
	classScopes map[string]*scope

	resources  []*resource
	table      map[resourceKey]*resource
	ofType     [][]*resource
	waiting    []*resource // defines and classes that are yet to be evaluated
	edges      []edge
	classNames []string
	tags       *catalog.Tags
	inclusions []catalog.Inclusion
	// namedValues become catalog.Catalog.NamedValues.
	namedValues []catalog.Param

	collectors []*collector
	// searchIndex is nil while it would be out of date.
	searchIndex map[*resourceType]map[term][]*resource
	arrows      []arrow
	// appended holds what arrows add to the array of a before or notify attribute.
	appended  map[*value.Array][]value.Value
	overrides []*override // of resources that were not declared yet
	// overriding holds the code that has overridden through a collector, and so may override anything.
	overriding map[*definition]bool

	annotations map[annotated]value.Value

	rubySession *plugins.Session
	dataSession *hierasim.Session

	uncertainty
	unknownTitles []unknownTitle
	// settingPaths maps the origin of each unknown setting that was read and holds a path to its usual value.
	settingPaths map[value.Digest]string
	tagCalls     []string
	// hasUnknownTags says that some resource has a tag which is unknown.
	hasUnknownTags bool

	notices  []*Error
	collects []string
	// secretNames are the secrets that have served as names.
	secretNames []string
	questions   []question

	// probe is nil unless the compile is one.
	probe *probing
	// keepsGoing says that statements which fail are passed over.
	keepsGoing bool
}

// step is a class, define or call that is being evaluated.
type step struct {
	container *resource
	function  string
	// args are set for a call of Ruby.
	args []value.Value
	pos  *catalog.Pos
}

func (c *Compiler) newCompilation(ctx context.Context, node *inventory.Node) *compilation {
	size := int(c.usualSize.Load())
	return &compilation{
		Compiler:    c,
		ctx:         ctx,
		node:        node,
		reads:       new(trace.Set),
		classScopes: make(map[string]*scope, size/6),
		resources:   make([]*resource, 0, size),
		table:       make(map[resourceKey]*resource, size+size/4),
		edges:       make([]edge, 0, size+size/8),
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
	c.uncertainty.report(result)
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
