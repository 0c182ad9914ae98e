package change

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/rules"
)

// newFact is a fact that the change defines, and that no node can have sent yet.
type newFact struct {
	name  string
	value *value.Unknown
	edit  *edit
}

// newFacts leaves out a fact that only moves from one file to another.
func newFacts(edits []*edit) (facts []newFact) {
	known := map[string]bool{}
	for _, e := range edits {
		if e.class.Purpose == rules.Fact {
			for _, name := range factNames(e.versions().before) {
				known[name] = true
			}
		}
	}
	for _, e := range edits {
		if e.class.Purpose != rules.Fact {
			continue
		}
		for _, name := range factNames(e.versions().after) {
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

var (
	rubyFact = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^[^#\n]*\bFacter\.(?:add|define_fact)[( ]\s*(?::?["']|:)(\w+)[^\w#]`)
	})
	// This also finds the lines that a script prints.
	externalFact = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^\s*(?:(?:echo|printf|puts|print|Write-Output|Write-Host)[ (]+f?["']?)?([A-Za-z]\w*)=`)
	})
)

func factNames(blob *files.Blob) (names []string) {
	if blob == nil {
		return nil
	}
	pattern := externalFact
	switch extension := path.Ext(blob.Path); {
	case !strings.Contains(blob.Path, "/facts.d/"):
		pattern = rubyFact
	case extension == ".yaml" || extension == ".json":
		for _, key := range datafile.Diff(nil, blob).Keys {
			names = append(names, strings.ToLower(key.Key))
		}
		return names
	}
	for _, match := range pattern().FindAllStringSubmatch(blob.Text, -1) {
		names = append(names, strings.ToLower(match[1]))
	}
	return names
}

// withNewFacts returns the node as it would be once it has the change, and the edits that make it differ.
func withNewFacts(node *inventory.Node, facts []newFact) (*inventory.Node, []touch) {
	var entries []value.Entry
	var touches []touch
	for _, fact := range facts {
		if node.Facts.Field(fact.name) == nil {
			entries = append(entries, value.Entry{Key: value.Str(fact.name), Value: fact.value})
			touches = append(touches, touch{edit: fact.edit})
		}
	}
	if entries == nil {
		return node, nil
	}
	changed := *node
	changed.Facts = node.Facts.Merge(value.NewHash(entries...))
	return &changed, touches
}
