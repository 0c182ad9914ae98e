package change

import (
	"puppet-impact/internal/project/index"

	"puppet-impact/internal/change/edits"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/rules"
)

// newFact is a fact that the change defines, and that no node can have sent yet.
type newFact struct {
	name  string
	value *value.Unknown
	edit  *edits.Edit
}

// newFacts leaves out a fact that only moves from one file to another.
func newFacts(all []*edits.Edit) (facts []newFact) {
	known := map[string]bool{}
	for _, e := range all {
		if e.Class.Purpose == rules.Fact {
			for _, name := range factNames(e.Versions().Before) {
				known[name] = true
			}
		}
	}
	for _, e := range all {
		if e.Class.Purpose != rules.Fact {
			continue
		}
		for _, name := range factNames(e.Versions().After) {
			if known[name] {
				continue
			}
			known[name] = true
			cause := &value.Cause{
				Source: value.Outside, What: "fact " + name, Why: "this change adds it, so no node has sent it yet",
				Remedy: "merge the fact first, or try a value with --head-fact " + name + "=VALUE",
			}
			facts = append(facts, newFact{name, value.NewUnknown(cause, "fact", value.Str(name)), e})
		}
	}
	return facts
}

func factNames(blob *files.Blob) (names []string) {
	if blob == nil {
		return nil
	}
	return index.FactsIn(blob)
}

// withNewFacts returns the node as it would be once it has the change, and the edits that make it differ.
func withNewFacts(node *inventory.Node, facts []newFact) (*inventory.Node, []edits.AffectedRead) {
	var entries []value.Entry
	var affected []edits.AffectedRead
	for _, fact := range facts {
		if node.Facts.Field(fact.name) == nil {
			entries = append(entries, value.Entry{Key: value.Str(fact.name), Value: fact.value})
			affected = append(affected, edits.AffectedRead{Edit: fact.edit})
		}
	}
	if entries == nil {
		return node, nil
	}
	changed := *node
	changed.Facts = node.Facts.Merge(value.NewHash(entries...))
	return &changed, affected
}
