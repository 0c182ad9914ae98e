package compiler

import (
	"strings"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/syntax"
)

// With fewer pairs of a collector and a resource than this, testing each is quicker than an index.
const worthIndexing = 50_000

// term is a title or a tag, in lower case. The zero value is none.
type term struct{ attribute, text string }

// requiredTerm returns what a search's one test asks every resource to have, if an index can find that.
func requiredTerm(op syntax.Op, attribute string, wanted value.Value) term {
	if text, ok := wanted.(*value.String); ok && op == syntax.OpEqual && (attribute == "tag" || attribute == "title") {
		return term{attribute, strings.ToLower(text.Text)}
	}
	return term{}
}

// candidates returns, in order, the resources among which a collector's finds are. The index lasts for
// one round of collectors, and only while no resource is added or tagged.
func (c *compilation) candidates(k *collector) []*resource {
	all := c.allOf(k.typ)
	if k.term == (term{}) || c.searchIndex == nil || c.hasUnknownTags || !caching.On() || len(all)*len(c.collectors) < worthIndexing {
		return all
	}
	if c.searchIndex[k.typ] == nil {
		c.searchIndex[k.typ] = indexByTerm(all)
	}
	return c.searchIndex[k.typ][k.term]
}

func indexByTerm(resources []*resource) map[term][]*resource {
	index := map[term][]*resource{}
	for _, r := range resources {
		file := func(t term) {
			if have := index[t]; len(have) == 0 || have[len(have)-1] != r {
				index[t] = append(have, r)
			}
		}
		file(term{"title", strings.ToLower(r.Title)})
		for holder := r; holder != nil; holder = holder.parent {
			for _, tag := range holder.Tags.All() {
				file(term{"tag", tag})
			}
		}
	}
	return index
}
