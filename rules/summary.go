package rules

import (
	"cmp"
	"fmt"
	"strings"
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
