package compiler

import (
	"slices"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

// A loop that uses up one node's steps would do so on every node that gives it the same inputs. So it is
// remembered, and those nodes end as soon as they come to it.

// loop is an iteration that is running.
type loop struct {
	f    *frame
	args []value.Value
	body *region
	// stepsBefore is what the compile had spent when the loop began.
	stepsBefore int
}

// endlessLoop is the inputs on which a loop did not end, and where it was stopped.
type endlessLoop struct {
	inputs value.Digest
	pos    *catalog.Pos
}

// inputs returns a digest of the loop's arguments and of the variables that it reads from outside itself.
func (l loop) inputs() value.Digest {
	e := l.body.analyzed()
	inputs := slices.Clone(l.args)
	for _, name := range e.reads {
		if !slices.Contains(e.locals, name) && !isCapture(name) {
			inputs = append(inputs, l.f.variable(name))
		}
	}
	return value.DigestOf("loop", inputs...)
}

func (k call) invokeLoop(target *lazy[found[function]], body *region) value.Value {
	c := k.f.c
	running := loop{f: k.f, args: k.args, body: body, stepsBefore: c.spent.steps}
	if known := body.endless.Load(); known != nil && known.inputs == running.inputs() && caching.On() {
		c.failForSteps(known.pos)
	}
	c.loops = append(c.loops, running)
	result := k.invoke(target)
	c.loops = c.loops[:len(c.loops)-1]
	return result
}

// rememberEndlessLoop marks the outermost loop that took nearly all the steps and depends only on its inputs.
func (c *compilation) rememberEndlessLoop(pos *catalog.Pos) {
	for _, l := range c.loops {
		e := l.body.analyzed()
		if c.spent.steps-l.stepsBefore > c.budget.steps/10*9 && !e.open && e.readers == nil && e.templates == nil {
			l.body.endless.Store(&endlessLoop{l.inputs(), pos})
			return
		}
	}
}
