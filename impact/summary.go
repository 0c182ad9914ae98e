package impact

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

// TrialCommand is what to run on the canaries. Like r10k, it names the environment after the branch
// with _ for each character that Puppet does not allow, which also makes it safe to paste into a shell.
func (i *Impact) TrialCommand() string {
	environment := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, i.Head.Branch)
	return "puppet agent --test --noop --environment " + cmp.Or(environment, "BRANCH")
}
