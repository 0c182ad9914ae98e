package analyzers

import (
	"regexp"
	"slices"
	"sync"

	"puppet-impact/internal/project/index"
	"puppet-impact/rules"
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

// introduced returns the findings of head that base does not have, or has with a lower severity. Each finding of base
// accounts for at most one of head, so a problem that is copied is introduced, and one that is moved is not.
func introduced(base, head []*gathered) []*gathered {
	isOld := map[*gathered]bool{}
	unmatched := head
	for _, likeness := range likenesses {
		if len(base) == 0 || len(unmatched) == 0 {
			break
		}
		of := func(g *gathered) identity { return likeness(identity{g.rule, g.key, g.file, g.text}) }
		spare := map[identity][]*gathered{}
		for _, g := range base {
			spare[of(g)] = append(spare[of(g)], g)
		}
		taken := map[*gathered]bool{}
		for _, g := range unmatched {
			if like := of(g); len(spare[like]) > 0 {
				before := spare[like][0]
				spare[like] = spare[like][1:]
				taken[before] = true
				taken[g] = true
				isOld[g] = !gotWorse(before, g)
			}
		}
		isLeft := func(g *gathered) bool { return !taken[g] }
		base = index.Filter(base, isLeft)
		unmatched = index.Filter(unmatched, isLeft)
	}
	return index.Filter(head, func(g *gathered) bool { return !isOld[g] })
}

// gotWorse reports whether a finding has risen in severity, as that of a legacy fact does with an upgrade. Code that the
// nodes do not reach can wait.
func gotWorse(before, after *gathered) bool {
	order := []rules.Severity{rules.Note, rules.Warning, rules.Error}
	return slices.Index(order, after.severity) > slices.Index(order, before.severity) && (!before.details.Unreached || !after.details.Unreached)
}
