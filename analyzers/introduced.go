package analyzers

import (
	"regexp"
	"sync"
)

// identity is what can tell a finding in another revision.
type identity struct {
	rule, key, file string
	// text is the start of the source line, without its white space.
	text string
}

var words = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w:./-]+`) })

// likenesses go from the closest match to the loosest: the same code in the same file, moved to
// another file, edited, and with its names changed.
var likenesses = []func(identity) identity{
	func(id identity) identity { return id },
	func(id identity) identity { return identity{rule: id.rule, key: id.key, text: id.text} },
	func(id identity) identity { return identity{rule: id.rule, key: id.key} },
	func(id identity) identity {
		return identity{rule: id.rule, text: words().ReplaceAllString(id.text, "_")}
	},
}

// introduced returns the findings of head that base does not have. Each finding of base accounts
// for at most one of head, so a fault that is copied is introduced, and one that is moved is not.
func introduced(base, head []*gathered) []*gathered {
	for _, likeness := range likenesses {
		if len(base) == 0 || len(head) == 0 {
			break
		}
		of := func(g *gathered) identity { return likeness(identity{g.rule, g.key, g.file, g.text}) }
		base, head = unmatched(base, head, of), unmatched(head, base, of)
	}
	return head
}

// unmatched returns what is left of findings once each of others has taken the first one like it.
func unmatched(findings, others []*gathered, of func(*gathered) identity) (left []*gathered) {
	spare := make(map[identity]int, len(others))
	for _, g := range others {
		spare[of(g)]++
	}
	for _, g := range findings {
		if like := of(g); spare[like] > 0 {
			spare[like]--
		} else {
			left = append(left, g)
		}
	}
	return left
}
