package plugins

import (
	"slices"
	"sync"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
)

const maxMemoised = 20000

// memo keeps results that the nodes of a fleet mostly share. It forgets them all when it is full.
type memo[V any] struct {
	mu      sync.RWMutex
	results map[value.Digest]V
}

// get returns the result under a key. compute also says whether its result depends on nothing else.
func (m *memo[V]) get(key value.Digest, compute func() (V, bool)) V {
	if !caching.On() {
		result, _ := compute()
		return result
	}
	m.mu.RLock()
	result, ok := m.results[key]
	m.mu.RUnlock()
	if ok {
		return result
	}
	if result, ok = compute(); ok {
		m.mu.Lock()
		defer m.mu.Unlock()
		if len(m.results) >= maxMemoised {
			m.results = nil
		}
		remember(&m.results, key, result)
	}
	return result
}

// sharedResults gives the revisions that have the same file for a type one memo of its results.
var sharedResults = &files.Parser[*memo[agentResult]]{Parse: func(*files.Blob) (*memo[agentResult], error) { return new(memo[agentResult]), nil }}

// codeIdentity covers the code that loading a type read, so it is equal where the type is the same.
func (l *Loader) codeIdentity(reads *trace.Set) value.Digest {
	digest := value.NewFingerprinter(value.Digest{}).Value(l.ServerVersion)
	inputs := l.env.Tree.Inputs().Inputs()
	for _, id := range reads.IDs() {
		if input := inputs[id]; input.Kind == trace.Ruby || input.Kind == trace.Manifest {
			if blob, err := l.env.Tree.Read(trace.Untracked, input.Kind, input.Path); err == nil {
				digest.Text(blob.Path).Text(blob.Text)
			}
		}
	}
	return digest.Sum()
}

// agentResult is what the agent makes of one resource.
type agentResult struct {
	refusal   *restype.Refusal
	relations []restype.Relation
	catalogUse
	// local says that it rests on more of the revision than the code of the type.
	local bool
}

func (t *customType) validate(r *catalog.Resource, c restype.Catalog) *restype.Refusal {
	if refusal := t.judge(r, c).refusal; refusal != nil {
		own := *refusal
		return &own
	}
	return nil
}

func (t *customType) relations(found []restype.Relation, r *catalog.Resource, c restype.Catalog) []restype.Relation {
	return append(found, t.judge(r, c).relations...)
}

// judge returns what the agent makes of a resource. Most results depend on the resource alone, and are cached under its
// digest. If the type's code listed catalog.resources, that first entry only says which types it looked into, and the
// result is cached under a second key: the resources of those types, and the number of each other type that it names.
// For example, a Concat_file is judged again only when the node's set of Concat_fragment resources is a new one.
func (t *customType) judge(r *catalog.Resource, c restype.Catalog) agentResult {
	var fresh *agentResult
	evaluate := func() (agentResult, bool) {
		if fresh == nil {
			fresh = t.evaluate(r, c)
		}
		return *fresh, !fresh.searched
	}
	key := t.identity.Then(c.Digests().Of(r))
	first := t.recall(key, evaluate)
	if !first.listed || first.searched {
		return first
	}
	for _, name := range t.mentioned {
		if slices.Contains(first.opened, name) {
			key = key.Then(c.Digests().OfType(c, name))
		} else {
			key = key.Then(value.Digest{Lo: uint64(len(c.OfType(name)))})
		}
	}
	return t.recall(key, func() (agentResult, bool) {
		found, cacheable := evaluate()
		return found, cacheable && !slices.ContainsFunc(found.opened, func(name string) bool { return !slices.Contains(first.opened, name) })
	})
}

// recall is get on the memo that the result belongs in.
func (t *customType) recall(key value.Digest, evaluate func() (agentResult, bool)) agentResult {
	return t.sharedResults.get(key, func() (agentResult, bool) {
		cacheable := false
		found := t.localResults.get(key, func() (fresh agentResult, _ bool) {
			fresh, cacheable = evaluate()
			return fresh, cacheable && fresh.local
		})
		return found, cacheable && !found.local
	})
}

func (t *customType) evaluate(r *catalog.Resource, c restype.Catalog) *agentResult {
	var reads trace.Set
	s := t.newSession(&reads)
	s.agent = &agentCatalog{catalog: c, mentioned: t.mentioned}
	e := evaluation{customType: t, vm: s.vm}
	e.run(r)
	if !t.readAtLoad(&reads) {
		e.agentResult = agentResult{}
	}
	e.catalogUse = s.agent.catalogUse
	e.local = e.usedOtherType || len(reads.IDs()) > 0
	return &e.agentResult
}
