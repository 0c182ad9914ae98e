package compiler

import (
	"cmp"
	"time"
)

// Tighten lowers the parts of the budget that are not zero.
func (c *Compiler) Tighten(steps int, patience time.Duration, heap int) {
	c.budget = budget{cmp.Or(steps, c.budget.steps), cmp.Or(patience, c.budget.time), cmp.Or(heap, c.budget.heap)}
}
