package compiler

import "cmp"

// Tighten sets the parts of the budget that are not zero.
func (c *Compiler) Tighten(steps, heap int) {
	c.budget = budget{cmp.Or(steps, c.budget.steps), cmp.Or(heap, c.budget.heap)}
}
