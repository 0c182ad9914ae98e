package compiler

import (
	"runtime/metrics"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

// Limits on one compile, far above what real catalogs need.
const (
	maxDepth     = 1000
	maxResources = 1_000_000
	// maxRounds is Puppet's own limit on rounds of collecting and evaluating defines.
	maxRounds = 1000
)

// budget is what one compile may spend. Time is counted in steps, so a busy machine gives the same result.
type budget struct {
	steps int
	// heap is the live memory of the whole process. Only a compile that has built an eighth of it is
	// held to it, so an ordinary node never pays for a runaway beside it.
	heap int
}

var defaultBudget = budget{steps: 20_000_000, heap: 1 << 30}

// Rough sizes in bytes.
const (
	stepSize  = 256
	itemSize  = 32
	arrowSize = 64
	largeSize = 64 << 10
)

// spending is what a compile has spent.
type spending struct {
	steps int
	// built counts the bytes of the values made, garbage included, and written those of the catalog.
	built, written int
	// rubySteps are those of the Ruby session that steps already counts.
	rubySteps int
}

// tick counts one step of work. Whatever can repeat calls it.
func (c *compilation) tick(pos *catalog.Pos) {
	c.spent.steps++
	if c.spent.steps%64 == 0 {
		c.audit(pos)
	}
}

// audit ends a compile that is cancelled or past its budget.
func (c *compilation) audit(pos *catalog.Pos) {
	switch err := c.ctx.Err(); {
	case err != nil:
		panic(&Error{Code: Canceled, Message: err.Error(), Cause: err})
	case c.spent.steps > c.budget.steps:
		c.rememberEndlessLoop(pos)
		c.failForSteps(pos)
	case c.spent.built+c.spent.steps*stepSize > c.budget.heap/8 && liveHeap() > c.budget.heap:
		c.failf(pos, Limit, "", "the compile needs more memory than the limit of %d MiB", c.budget.heap>>20)
	}
}

func (c *compilation) failForSteps(pos *catalog.Pos) {
	c.failf(pos, Limit, "", "the compile takes more than the limit of %d steps", c.budget.steps)
}

// What costs about as much as a step of Puppet code.
const (
	bytesPerStep     = 4 << 10
	rubyStepsPerStep = 16
)

// scan counts the work of going through a value of some size.
func (c *compilation) scan(pos *catalog.Pos, size int) {
	if size >= bytesPerStep {
		c.spent.steps += size / bytesPerStep
		c.tick(pos)
	}
}

// countRuby counts the steps that Ruby has taken since it was last called.
func (c *compilation) countRuby(pos *catalog.Pos) {
	fresh := (c.session().Steps() - c.spent.rubySteps) / rubyStepsPerStep
	c.spent.rubySteps += fresh * rubyStepsPerStep
	c.spent.steps += fresh
	if c.spent.steps > c.budget.steps {
		c.audit(pos)
	}
}

func liveHeap() int {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}

// made accounts for the result of a call or an operator, and returns it.
func (c *compilation) made(pos *catalog.Pos, v value.Value) value.Value {
	switch v := v.(type) {
	case *value.String:
		c.build(pos, len(v.Text))
	case *value.Array:
		c.build(pos, len(v.Items)*itemSize)
	case *value.Hash:
		c.build(pos, v.Len()*2*itemSize)
	case *value.Unknown:
		// It may stand for Ruby or a regular expression that ran until it was stopped.
		c.audit(pos)
	case value.Sized:
		c.build(pos, v.Size())
	}
	return v
}

func (c *compilation) build(pos *catalog.Pos, size int) {
	c.spent.built += size
	c.scan(pos, size)
	if size > largeSize {
		c.audit(pos)
	}
}

// write accounts for an addition to the catalog, where shared values take their room each time.
func (c *compilation) write(pos *catalog.Pos, size int) {
	c.spent.written += size
	if c.spent.written > value.MaxSize {
		c.failf(pos, Limit, "", "the catalog is larger than the limit of %d MiB", value.MaxSize>>20)
	}
}

// enter adds a step to the trail, for the caller to fill in. Copying a struct that has just been written stalls the
// processor, which shows on a path that runs this often.
func (c *compilation) enter(pos *catalog.Pos) *step {
	if len(c.trail) >= maxDepth {
		c.failf(pos, Limit, "", "calls and includes nest deeper than the limit of %d", maxDepth)
	}
	c.tick(pos)
	c.trail = append(c.trail, step{})
	entered := &c.trail[len(c.trail)-1]
	entered.pos = pos
	return entered
}

func (c *compilation) leave() { c.trail = c.trail[:len(c.trail)-1] }

// limitValue keeps a value from doubling without end, which it can do only by way of variables.
func (c *compilation) limitValue(pos *catalog.Pos, v value.Value) {
	if v.Kind() <= value.KindString {
		return
	}
	size, depth := value.Measure(v)
	c.limitSize(pos, size)
	c.scan(pos, size)
	if depth > value.MaxDepth {
		c.failf(pos, Limit, "", "a value nests deeper than the limit of %d", value.MaxDepth)
	}
}

// limitArguments keeps a function such as flatten from unfolding many uses of one large value.
func (c *compilation) limitArguments(pos *catalog.Pos, args []value.Value) {
	total := 0
	for _, arg := range args {
		total += sizeOf(arg)
	}
	c.limitSize(pos, total)
	c.scan(pos, total)
}

func (c *compilation) limitSize(pos *catalog.Pos, size int) {
	if size > value.MaxSize {
		c.failf(pos, Limit, "", "a value is larger than the limit of %d MiB", value.MaxSize>>20)
	}
}

func sizeOf(v value.Value) int {
	size, _ := value.Measure(v)
	return size
}
