// Package mask is the one step that takes secrets out of a report, whatever its format and its source.
package mask

import (
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/rules"
)

// Secrets is the last defence. Secrets are masked where they are tracked, but the same text can also
// stand unmarked in a source line or under a harmless name. It is safe for concurrent use.
type Secrets struct {
	mu    sync.Mutex
	texts map[string]bool
}

// Collect notes the secrets in a catalog, which may be nil.
func (s *Secrets) Collect(c *catalog.Catalog) {
	if c == nil {
		return
	}
	var found []string
	note := func(leaf value.Value) {
		if text, ok := leaf.(*value.String); ok {
			for _, span := range text.Secrets() {
				found = append(found, strings.TrimSpace(text.Text[span.Start:span.End]))
			}
		}
	}
	for _, r := range c.Resources {
		for _, param := range r.Params {
			if sensitive, ok := param.Value.(*value.Sensitive); ok {
				value.Leaves(value.MarkSecret(sensitive.Value), note)
			}
			if value.HasSecret(param.Value) {
				value.Leaves(param.Value, note)
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, text := range found {
		if !s.texts[text] && distinctive(text) {
			if s.texts == nil {
				s.texts = map[string]bool{}
			}
			s.texts[text] = true
		}
	}
}

// AddEncodings also seeks each secret as base64 and as the usual digests. It is for catalogs of which
// nothing tracked what the code did with a secret.
func (s *Secrets) AddEncodings() {
	for _, text := range slices.Collect(maps.Keys(s.texts)) {
		s.texts[base64.StdEncoding.EncodeToString([]byte(text))] = true
		for _, digest := range []hash.Hash{md5.New(), sha1.New(), sha256.New()} {
			digest.Write([]byte(text))
			s.texts[hex.EncodeToString(digest.Sum(nil))] = true
		}
	}
}

// distinctive reports whether a text is unlikely to turn up by chance. To mask a word, a path or an
// address wherever it stands would spoil the report, and give away which word it is.
func distinctive(text string) bool {
	const shortest = 8
	_, err := netip.ParseAddr(text)
	return len(text) >= shortest && err != nil && text[0] != '/' && !strings.Contains(text, "\n") &&
		strings.ContainsFunc(text, func(r rune) bool { return r < 'a' || r > 'z' })
}

// Apply masks the secrets in all that a report quotes from catalogs and sources.
func (s *Secrets) Apply(r *rules.Report) {
	if len(s.texts) == 0 {
		return
	}
	var pairs []string
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, text := range slices.SortedFunc(maps.Keys(s.texts), longestFirst) {
		pairs = append(pairs, text, value.Mask)
	}
	m := masker{strings.NewReplacer(pairs...)}
	for i := range r.Changes {
		m.change(&r.Changes[i])
	}
	for _, reaches := range [][]rules.Reach{r.Plan.Restarts, r.Plan.Execs} {
		for i := range reaches {
			m.mask(&reaches[i].Resource)
		}
	}
	for i := range r.Notes {
		m.mask(&r.Notes[i])
	}
	for i := range r.Doubts {
		m.mask(&r.Doubts[i].What, &r.Doubts[i].Why, &r.Doubts[i].Remedy)
	}
	for i := range r.Findings {
		m.finding(&r.Findings[i])
	}
}

type masker struct{ *strings.Replacer }

func (m masker) mask(texts ...*string) {
	for _, text := range texts {
		*text = m.Replace(*text)
	}
}

func (m masker) change(c *rules.Change) {
	m.mask(&c.Resource)
	for _, variant := range c.Variants {
		for i := range variant.Parameters {
			p := &variant.Parameters[i]
			m.mask(&p.Old, &p.New, &p.Diff)
		}
		for i := range variant.Ordering {
			m.mask(&variant.Ordering[i])
		}
	}
}

func (m masker) finding(f *rules.Finding) {
	m.mask(&f.Message, &f.Remedy, &f.Excerpt)
	for _, steps := range [][]rules.Step{f.Related, f.Flow} {
		for i := range steps {
			m.mask(&steps[i].Message)
		}
	}
	for i := range f.Ordering {
		m.mask(&f.Ordering[i].From, &f.Ordering[i].To)
	}
	f.Fixes = slices.DeleteFunc(f.Fixes, func(fix rules.Fix) bool {
		return slices.ContainsFunc(fix.Edits, func(e rules.Edit) bool { return m.Replace(e.Text) != e.Text })
	})
}
