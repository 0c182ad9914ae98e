package hiera

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/puppet/names"
)

// mention is one interpolation of a variable, with what the nodes say of it.
type mention struct {
	text string
	at   analyzers.Range
	// entry and scalar are nil in a hiera.yaml.
	entry  *index.Entry
	scalar *datafile.Node
	// root is the variable without a leading "::", or the fact if it is read through facts.
	root      string
	segments  []value.Value
	viaFacts  bool
	malformed bool

	*tally
	// refused says that a node fails to compile because the variable is undefined.
	refused atomic.Bool
	// readers are the nodes that read the entry and have no value.
	mu      sync.Mutex
	readers []string
}

var variableName = lazyPattern(`^(::)?([a-z]\w*::)*([a-z_]\w*|\d+)$`)

func newMention(text string, at analyzers.Range, e *index.Entry, scalar *datafile.Node) *mention {
	root, segments, err := hierasim.SplitKey(text)
	m := &mention{text: text, at: at, entry: e, scalar: scalar, root: names.Relative(root), segments: segments}
	m.malformed = err != nil || !variableName().MatchString(root)
	if m.root == "facts" && len(segments) > 0 {
		m.root = value.Display(segments[0])
		m.segments = segments[1:]
		m.viaFacts = true
	}
	return m
}

func mentionsInConfigs(pass *analyzers.Pass) (mentions []*mention) {
	for _, l := range inScope.Of(pass).layers {
		for _, t := range templatesOf(pass.Repo, l) {
			for token := range hierasim.Tokens(t.Text) {
				m := newMention(token.Argument, t.at, nil, nil)
				if token.IsVariable() && pass.InScope(t.at.File) && m.root != t.level.Item && !strings.HasPrefix(m.root, "calling_") {
					mentions = append(mentions, m)
				}
			}
		}
	}
	return mentions
}

func (m *mention) isLegacy() bool { return !m.malformed && inventory.IsLegacyFact(m.root) }

// tally counts the real nodes, and those that have a value for one variable.
type tally struct{ seen, having atomic.Int32 }

// watch lets the mentions see each node, and then judges them.
func watch(pass *analyzers.Pass, mentions []*mention, judge func(*mention)) {
	distinct := map[string]*mention{}
	byEntry := map[trace.Input][]*mention{}
	for _, m := range mentions {
		if distinct[m.text] == nil {
			distinct[m.text] = m
			m.tally = new(tally)
		}
		m.tally = distinct[m.text].tally
		if m.entry != nil {
			byEntry[inputOf(*m.entry)] = append(byEntry[inputOf(*m.entry)], m)
		}
	}
	pass.EachNode(func(node *analyzers.Node) {
		if node.StandIn {
			return
		}
		for _, m := range distinct {
			m.seen.Add(1)
			if m.isSetOn(node) {
				m.having.Add(1)
			}
		}
		for _, input := range analyzers.ReadAmong(pass.Repo, node, byEntry) {
			for _, m := range byEntry[input] {
				m.noteReader(node)
			}
		}
	})
	pass.AfterNodes(func() {
		for _, m := range mentions {
			judge(m)
		}
	})
}

func (m *mention) noteReader(node *analyzers.Node) {
	if node.Err != nil && node.Err.Name == m.entry.Name {
		if undefined, ok := errors.AsType[*hierasim.UndefinedError](node.Err); ok && undefined.Variable == m.text {
			m.refused.Store(true)
		}
	}
	if !m.isSetOn(node) {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.readers = append(m.readers, node.Name)
	}
}

func (m *mention) isSetOn(node *analyzers.Node) bool {
	root := node.Facts.Field(m.root)
	segments := m.segments
	switch {
	case m.isExtension():
		root = node.Extensions
		segments = segments[1:]
	case !m.viaFacts && node.Parameters != nil && node.Parameters.Field(m.root) != nil:
		root = node.Parameters.Field(m.root)
	}
	v, _ := hierasim.Dig(root, segments) // digging into a scalar finds nothing
	return v != nil
}

func (m *mention) isExtension() bool {
	return m.root == "trusted" && !m.viaFacts && len(m.segments) > 1 && value.Display(m.segments[0]) == "extensions"
}
