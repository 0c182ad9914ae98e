package rules

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/secret"
)

// Summary words the counts that are not zero.
func (p *Plan) Summary() string {
	var parts []string
	for _, part := range []struct {
		count int
		verb  string
	}{{p.Add, "add"}, {p.Change, "change"}, {p.Unmanage, "stop managing"}, {p.Destroy, "destroy"}, {p.Reorder, "reorder"}} {
		if part.count > 0 {
			parts = append(parts, fmt.Sprintf("%d to %s", part.count, part.verb))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing to do")
}

// Summary words the old and the new value, each cut to limit bytes, and the parameter that the key sets.
func (c *DataChange) Summary(limit int) string {
	text := transition(c.Old, c.New, limit)
	if c.Sets != "" {
		text += "; sets " + c.Sets
	}
	return text
}

// Summary names the module and its versions.
func (c *ModuleChange) Summary() string {
	return "module " + c.Module + ": " + transition(c.Old, c.New, math.MaxInt)
}

func transition(old, current string, limit int) string {
	switch {
	case old == current:
		// The values differ only in what is masked.
		return "changed " + secret.Mask
	case old == "":
		return "added as " + humanize.Clip(current, limit)
	case current == "":
		return "removed, was " + humanize.Clip(old, limit)
	}
	old, current = humanize.ClipPair(old, current, limit)
	return old + " -> " + current
}

// Summary says what is now applied after what.
func (c *OrderChange) Summary() string {
	subject := c.Resource + " is"
	if c.More > 0 {
		subject = c.Resource + " and " + humanize.Count(c.More, "more resource") + " are"
	}
	return subject + " now applied after " + c.Other + ", by manifest order alone"
}
